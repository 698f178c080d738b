"""The arguments that all drivers share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

from ..ir.core.events import Listener
from ..ir.core.plugins import load_dialect
from ..strategies.basic import choice, limited, observe, progress
from ..strategies.core import Strategy, StrategyLike, as_strategy
from ..strategies.first_match import FirstMatch
from ..strategies.groups import Group, by_benefit, produced_by
from ..strategies.rules import Rule

if TYPE_CHECKING:
    from ..ir.mlir.ssa.op import Op

Rules: TypeAlias = "StrategyLike | str | Iterable[Rules]"
"""A rule or any other strategy, a registered group's name, or a list of them, which may nest."""
Order: TypeAlias = Literal["bottom_up", "top_down"]
KeepPolicy: TypeAlias = "Callable[[Sequence[Op], Op], Mapping[str, object] | None]"
"""Given the old ops and a new op that replaces them, it returns attributes to set on the new op."""
Keep: TypeAlias = "str | Iterable[str] | KeepPolicy"


def is_post_order(order: Order) -> bool:
    if order not in ("bottom_up", "top_down"):
        raise ValueError(f"order must be 'bottom_up' or 'top_down', not {order!r}")
    return order == "bottom_up"


def flatten(rules: Rules) -> list[Strategy]:
    """The strategies, in order of decreasing benefit. It loads the dialects that they produce."""
    found = by_benefit(_listed(rules))
    for dialect in sorted(produced_by(found)):
        load_dialect(dialect)
    return found


def _listed(rules: Rules) -> list[Strategy]:
    if isinstance(rules, str):
        return list(Group.named(rules))
    if isinstance(rules, Iterable):
        return [found for each in rules for found in _listed(each)]
    strategy = as_strategy(rules)
    return [strategy] if strategy.plain_rules is None else list(strategy.plain_rules)


def first_edit(rules: Rules) -> Strategy:
    """`choice(*map(progress, rules))`: what a driver does at one place."""
    options = flatten(rules)
    plain = tuple(option for option in options if isinstance(option, Rule))
    if len(plain) == len(options):
        return FirstMatch(plain, skip_no_ops=True)
    return choice(*map(progress, options))


def with_options(
    driver: Strategy,
    *,
    listeners: Iterable[Listener] = (),
    keep: Keep | None = None,
    max_steps: int | None = None,
) -> Strategy:
    """Wrap `driver` in the strategies that implement the shared options."""
    if keep is not None:
        from .mlir.keeping import keeping  # late, so that work on trees loads no MLIR

        driver = keeping(keep, driver)
    driver = limited(driver, max_steps)
    return observe(driver, *listeners) if listeners else driver
