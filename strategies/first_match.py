"""Applying the first of several rules that matches: the step of `normalize` and of each driver."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..ir.core.failure import Failure
from ..ir.core.handle import Handle
from .basic import any_head, progress, try_
from .budget import Budget
from .core import Result, Strategy, all_local, as_strategy
from .places import stay
from .rules import Rule, RuleIndex


def first_match(
    rules: Iterable[Rule], here: Handle, budget: Budget, skip_no_ops: bool = True
) -> Any:
    """The result of the first rule that succeeds, or None if none does or that one made no edit.

    With `skip_no_ops`, a rule that succeeds without an edit does not hide the rules after it.
    """
    for rule in rules:
        result = rule.attempt(here, budget)
        if result is not None and isinstance(result, Handle):
            if result.ir_version.step is not here.ir_version.step:
                return result
            if not skip_no_ops:
                break
    return None


class FirstMatch(Strategy):
    """`progress(choice(*rules))`, or with `skip_no_ops`, `choice(*map(progress, rules))`.

    It is faster than those, because its failure has no causes.
    """

    index: RuleIndex
    skip_no_ops: bool
    takes_place: bool
    has_depths: bool

    def __init__(self, rules: tuple[Rule, ...], skip_no_ops: bool) -> None:
        index, miss = RuleIndex(rules), Failure("no rule makes an edit", self)

        def apply(here: Handle, budget: Budget) -> Result:
            result = first_match(index[here.ir_key], here, budget, skip_no_ops)
            return miss if result is None else result

        super().__init__(
            apply, any_head(*rules), all_local(*rules), rules=rules if skip_no_ops else None
        )
        takes_place = any(rule.takes_place for rule in rules)
        vars(self).update(index=index, skip_no_ops=skip_no_ops, takes_place=takes_place)
        vars(self).update(has_depths=any(rule.depth is not None for rule in rules))


def as_first_match(s: Strategy) -> FirstMatch | None:
    """A `FirstMatch` that makes the edits of `s`, if that is a choice of rules, wrapped or not."""
    while (made := s.expression).function in (progress, try_, stay) and made.args:
        s = as_strategy(made.args[0])
    if isinstance(s, FirstMatch):
        return s
    return None if s.plain_rules is None else FirstMatch(s.plain_rules, skip_no_ops=False)
