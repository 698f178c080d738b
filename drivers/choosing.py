"""What a driver does at one place: apply the first of its rules that makes an edit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from ..ir.failure import Failure
from ..ir.handle import Handle
from ..strategies.basic import choice, progress
from ..strategies.budget import Budget
from ..strategies.core import Result, Strategy, StrategyLike, as_strategy
from ..strategies.rules import Rule, RuleIndex

Rules: TypeAlias = "StrategyLike | Iterable[Rules]"
"""A rule or any other strategy, or a list of them, which may nest."""


def flatten(rules: Rules) -> list[Strategy]:
    if isinstance(rules, Iterable) and not isinstance(rules, str):
        return [found for each in rules for found in flatten(each)]
    strategy = as_strategy(rules)
    return [strategy] if strategy._rules is None else list(strategy._rules)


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
        for rule in index[here._key]:
            result = rule._attempt(here, budget)
            if result and result._version.step is not here._version.step:
                return result  # type: ignore[no-any-return]
        return miss

    made = Strategy(apply, general.heads, rules=plain)
    miss = Failure("no rule applies", made)
    return made
