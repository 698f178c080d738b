"""The depth-first search for a chain of rules that ends in legal ops or nodes.

Within one search, places with the same *signature* are assumed to legalize in the same way. This
detects cycles, and means that a place that cannot be legalized is explored only once.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Generator, Hashable, Sequence
from types import GeneratorType
from typing import Any, Generic, TypeAlias, TypeVar

from attrs import define, field

from ....ir.core.failure import NO_MATCH, Failure
from ....ir.core.handle import Handle
from ....strategies.budget import Budget
from ....strategies.core import Steps, Strategy
from ....strategies.rules import Rule, RuleIndex
from .target import ConversionTarget

H = TypeVar("H", bound=Handle)

Task: TypeAlias = Generator[Any, Any, Any]
"""Like `Steps`, but it may also yield another task, and is then sent the result of that task."""


def run(task: Task) -> Steps:
    """Run tasks that call each other on an explicit stack, passing on the steps they yield."""
    stack, sent = [task], None
    while True:
        try:
            request = stack[-1].send(sent)
        except StopIteration as done:
            stack.pop()
            if not stack:
                return done.value  # type: ignore[no-any-return]
            sent = done.value
        else:
            if type(request) is GeneratorType:
                stack.append(request)
                sent = None
            else:
                sent = yield request


@define(eq=False)
class Legalizer(Generic[H]):
    """The state of one run of `convert`."""

    target: ConversionTarget
    index: RuleIndex
    budget: Budget
    active: dict[Hashable, bool] = field(init=False, factory=dict)
    """The signatures on the current chain of rules, and whether a cycle led back to each."""
    failed: dict[Hashable, Failure] = field(init=False, factory=dict)
    succeeded: dict[Hashable, Strategy] = field(init=False, factory=dict)
    first_created: int = field(init=False, default=0)
    """Slots (on trees, ranks) from this one on were created while legalizing the current place."""

    @abstractmethod
    def signature(self, place: H) -> Hashable: ...

    @abstractmethod
    def legalize_results(self, old: H, new: H) -> Task:
        """Legalize what a rule replaced `old` with. The task returns a handle or a `Failure`."""

    def legalize(self, place: H) -> Task:
        """Legalize a place of the input. On failure, the causes are the rules that were tried."""
        self.failed, self.succeeded = {}, {}
        return self._try_rules(place, self.signature(place))

    def legalize_created(self, place: H, legality: bool | None, may_stay: bool) -> Task:
        """Legalize a place that a rule created, and that is illegal or unlisted."""
        signature = self.signature(place)
        if signature in self.active:
            self.active[signature] = True
            return Failure(f"it leads back to {_name(place)}, in a cycle", nearness=NO_MATCH)
        result = self.failed.get(signature)
        if result is None:
            result = yield self._try_rules(place, signature)
        if result:
            return result
        self.failed[signature] = result
        if may_stay and legality is None:
            return place
        return not_legalized(place, legality, result, created=True)

    def _try_rules(self, place: H, signature: Hashable) -> Task:
        rules: Sequence[Strategy] = self.index[place.ir_key]
        if self.succeeded and (preferred := self.succeeded.get(signature)):
            rules = sorted(rules, key=lambda rule: rule is not preferred)
        self.active[signature], known = False, len(self.failed)
        failures: list[Failure] = []
        result: Any
        for rule in rules:
            if isinstance(rule, Rule):
                result = rule.run(place, self.budget)
            else:
                result = yield rule, place
            if result and result.ir_version.step is place.ir_version.step:
                result = Failure("it made no edit", rule, place, nearness=NO_MATCH)
            elif result:
                result = yield self.legalize_results(place, result)
                if result:
                    if self.active.pop(signature):  # failures due to this cycle no longer hold
                        while len(self.failed) > known:
                            self.failed.popitem()
                    self.succeeded[signature] = rule
                    return result
                result = result.attributed_to(rule, place)
            failures.append(result)
        del self.active[signature]
        return Failure(causes=failures)


def not_legalized(
    place: Handle, legality: bool | None, tried: Failure | None, created: bool = False
) -> Failure:
    """Explain why a place is not legal. `tried` is None if it was legal when it was visited."""
    causes = () if tried is None else tried.causes

    def reason() -> str:
        subject = f"it makes {_name(place)}, which" if created else place.ir_describe()
        status = "is not listed as legal" if legality is None else "is illegal"
        if tried is None:
            return f"{subject} {status}, and became so after it was visited"
        return f"{subject} {status}" + ("" if causes else ", and no rule is for it")

    return Failure(reason, None, place, causes)


def conversion_failure(failures: Sequence[Failure], noun: str) -> Failure:
    count = len(failures)
    return Failure(f"{count:,} {noun}{'s' * (count != 1)} could not be converted", causes=failures)


def _name(place: Handle) -> str:
    key = place.ir_key
    return key.__name__ if isinstance(key, type) else f"'{key}'"
