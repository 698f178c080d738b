"""The search for a chain of rules that ends in legal ops, or nodes.

It goes depth first. Each place has a *likeness*, and places that are alike are taken to fare alike
within one search: so a cycle is cut, and a dead end is explored once, not once for each way to it.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Generator, Hashable, Sequence
from types import GeneratorType
from typing import Any, Generic, TypeAlias, TypeVar

from ....ir.core.failure import NO_MATCH, Failure
from ....ir.core.handle import Handle
from ....strategies.budget import Budget
from ....strategies.core import Steps, Strategy
from ....strategies.rules import Rule, RuleIndex
from .target import Target

H = TypeVar("H", bound=Handle)

Task: TypeAlias = Generator[Any, Any, Any]
"""Like `Steps`, but it may also yield a task, and is sent what that returns."""


def run(task: Task) -> Steps:
    """Run tasks that call each other, off Python's stack."""
    stack, sent = [task], None
    while True:
        try:
            asked = stack[-1].send(sent)
        except StopIteration as done:
            stack.pop()
            if not stack:
                return done.value  # type: ignore[no-any-return]
            sent = done.value
        else:
            if type(asked) is GeneratorType:
                stack.append(asked)
                sent = None
            else:
                sent = yield asked


class Search(Generic[H]):
    """One run of a conversion."""

    def __init__(self, target: Target, index: RuleIndex, budget: Budget) -> None:
        self.target, self.index, self.budget = target, index, budget
        self.open: dict[Hashable, bool] = {}
        """The chain so far, and for each link whether a cycle led back to it."""
        self.dead_ends: dict[Hashable, Failure] = {}
        self.winners: dict[Hashable, Strategy] = {}

    @abstractmethod
    def likeness(self, place: H) -> Hashable: ...

    @abstractmethod
    def settle(self, old: H, new: H) -> Task:
        """Legalise what a rule made of `old`. It returns a handle, or why it is a dead end."""

    def start(self, place: H) -> Task:
        """Convert a place of the input. It returns a handle, or a failure with what was tried."""
        self.dead_ends, self.winners = {}, {}
        return self._try_rules(place, self.likeness(place))

    def follow(self, place: H, verdict: bool | None, may_stay: bool) -> Task:
        """Convert a place that a rule made, and that is not legal."""
        likeness = self.likeness(place)
        if likeness in self.open:
            self.open[likeness] = True
            return Failure(
                lambda: f"it leads back to {_name(place)}, in a cycle", nearness=NO_MATCH
            )
        result = self.dead_ends.get(likeness)
        if result is None:
            result = yield self._try_rules(place, likeness)
        if result:
            return result
        self.dead_ends[likeness] = result
        if may_stay and verdict is None:
            return place
        return stuck(place, verdict, result, made=True)

    def _try_rules(self, place: H, likeness: Hashable) -> Task:
        rules: Sequence[Strategy] = self.index[place.ir_key]
        if self.winners and (winner := self.winners.get(likeness)):
            rules = sorted(rules, key=lambda rule: rule is not winner)
        self.open[likeness], known = False, len(self.dead_ends)
        misses: list[Failure] = []
        result: Any
        for rule in rules:
            if isinstance(rule, Rule):
                result = rule._run(place, self.budget)
            else:
                result = yield rule, place
            if result and result.ir_version.step is place.ir_version.step:
                result = Failure("it made no edit", rule, place, nearness=NO_MATCH)
            elif result:
                result = yield self.settle(place, result)
                if result:
                    if self.open.pop(likeness):  # what failed for leading here may now succeed
                        while len(self.dead_ends) > known:
                            self.dead_ends.popitem()
                    self.winners[likeness] = rule
                    return result
                result = result.attributed_to(rule, place)
            misses.append(result)
        del self.open[likeness]
        return Failure(causes=misses)


def stuck(
    place: Handle, verdict: bool | None, tried: Failure | None, made: bool = False
) -> Failure:
    """Why a place is still not legal. `tried` is None if it was legal when its turn came."""
    causes = () if tried is None else tried.causes

    def reason() -> str:
        subject = f"it makes {_name(place)}, which" if made else place.ir_describe()
        status = "is not listed as legal" if verdict is None else "is illegal"
        if tried is None:
            return f"{subject} {status}, and became so after its turn"
        return f"{subject} {status}" + ("" if causes else ", and no rule is for it")

    return Failure(reason, None, place, causes)


def report(failures: Sequence[Failure], noun: str) -> Failure:
    count = len(failures)
    return Failure(f"{count:,} {noun}{'s' * (count != 1)} could not be converted", causes=failures)


def _name(place: Handle) -> str:
    key = place.ir_key
    return key.__name__ if isinstance(key, type) else f"'{key}'"
