"""What a driver does at one place: apply the first of its rules that makes an edit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias

from ..ir.core.events import Listener
from ..ir.core.failure import Failure
from ..ir.core.handle import Handle
from ..ir.core.plugins import load_dialect
from ..strategies.basic import choice, limited, observe, progress
from ..strategies.budget import Budget
from ..strategies.core import Result, Strategy, StrategyLike, as_strategy
from ..strategies.groups import Group, by_benefit, produced_by
from ..strategies.rules import Rule, RuleIndex
from .mlir.keeping import Keep, keeping

Rules: TypeAlias = "StrategyLike | str | Iterable[Rules]"
"""A rule or any other strategy, a registered group's name, or a list of them, which may nest."""


Order: TypeAlias = Literal["bottom_up", "top_down"]


def is_post_order(order: Order) -> bool:
    if order not in ("bottom_up", "top_down"):
        raise ValueError(f"order must be 'bottom_up' or 'top_down', not {order!r}")
    return order == "bottom_up"


def flatten(rules: Rules) -> list[Strategy]:
    """The strategies, by falling benefit. The dialects that they produce are loaded."""
    found = by_benefit(_listed(rules))
    for dialect in sorted(produced_by(found)):
        load_dialect(dialect)
    return found


def finished(
    driver: Strategy,
    *,
    listeners: Iterable[Listener] = (),
    keep: Keep | None = None,
    max_steps: int | None = None,
) -> Strategy:
    """A driver with the options that all drivers share."""
    driver = limited(driver if keep is None else keeping(keep, driver), max_steps)
    return observe(driver, *listeners) if listeners else driver


def _listed(rules: Rules) -> list[Strategy]:
    if isinstance(rules, str):
        return list(Group.named(rules))
    if isinstance(rules, Iterable):
        return [found for each in rules for found in _listed(each)]
    strategy = as_strategy(rules)
    return [strategy] if strategy.plain_rules is None else list(strategy.plain_rules)


def first_edit(rules: Rules) -> Strategy:
    """`choice(*map(progress, rules))`, for a caller that never asks why it failed.

    If they are all plain rules, it lists them as its `_rules`.
    """
    options = flatten(rules)
    general = choice(*map(progress, options))
    plain = tuple(option for option in options if isinstance(option, Rule))
    if len(plain) < len(options):
        return general
    index = RuleIndex(plain)

    def apply(here: Handle, budget: Budget) -> Result:
        for rule in index[here.ir_key]:
            result = rule.attempt(here, budget)
            if result and result.ir_version.step is not here.ir_version.step:
                return result  # type: ignore[no-any-return]
        return miss

    made = Strategy(apply, general.heads, rules=plain)
    miss = Failure("no rule applies", made)
    return made
