"""The outcome of a strategy that does not apply, and its explanation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NoReturn, final

from .errors import StrategyFailed

if TYPE_CHECKING:
    from .handle import Handle

# How near a miss was. A traversal reports its nearest.
WRONG_HEAD, NO_MATCH, REFUSED = range(3)

_MAX_LINES, _MAX_CAUSES, _MAX_DEPTH, _MAX_NAME = 40, 12, 8, 100


@final
class Failure:
    """A strategy does not apply. It is falsy, and `choice` recovers from it.

    A rule returns `Failure("why")`. The engine adds the strategy, the place and the causes, and
    builds no text until `explain` asks for it. A reason that is dear to word can be a function.
    """

    __slots__ = ("_causes", "_nearness", "_reason", "place", "strategy")

    def __init__(
        self,
        reason: str | Callable[[], str] = "",
        strategy: object = None,
        place: Handle | None = None,
        causes: Iterable[Failure] | Callable[[], Iterable[Failure]] = (),
        nearness: int = REFUSED,
    ) -> None:
        self._reason = reason
        self.strategy = strategy
        self.place = place
        self._causes = causes
        self._nearness = nearness

    def __bool__(self) -> Literal[False]:
        return False

    def unwrap(self) -> NoReturn:
        raise StrategyFailed(self.explain())

    @property
    def causes(self) -> tuple[Failure, ...]:
        """The failures of the parts of the strategy that led to this one."""
        return tuple(self._causes() if callable(self._causes) else self._causes)

    @property
    def reason(self) -> str:
        """Why the nearest miss missed."""
        return self._nearest()._text()

    def explain(self) -> str:
        """Which strategy failed, where and why, as a short tree."""
        lines: list[str] = []
        for line in self._lines("", "", None, 0):
            if len(lines) == _MAX_LINES:
                return "\n".join([*lines, "..."])
            lines.append(line)
        return "\n".join(lines)

    def _from(self, strategy: object, place: Handle) -> Failure:
        """This failure, as the outcome of `strategy` at `place`."""
        if self.strategy is None:
            return Failure(self._reason, strategy, place, self._causes, self._nearness)
        return Failure("", strategy, place, (self,), self._nearness)

    def _text(self) -> str:
        return str(self._reason() if callable(self._reason) else self._reason)

    def _nearest(self) -> Failure:
        failure = self
        while causes := failure.causes:
            failure = max(causes, key=lambda cause: cause._nearness)
        return failure

    def _lines(self, lead: str, indent: str, above: Handle | None, depth: int) -> Iterator[str]:
        shown = self
        # A combinator that only passes on what another one found says nothing of its own.
        while not shown._reason and len(causes := shown.causes) == 1:
            if not causes[0].causes or causes[0].place != self.place:
                break
            shown = causes[0]
        yield lead + self._headline(shown._text(), above)
        causes = shown.causes
        if depth >= _MAX_DEPTH and causes:
            causes = (shown._nearest(),)
        hidden = len(causes) - _MAX_CAUSES
        if hidden > 0:
            causes = tuple(sorted(causes, key=lambda cause: -cause._nearness)[:_MAX_CAUSES])
        for count, cause in enumerate(causes, 1):
            branch, trunk = (
                ("`- ", "   ") if count == len(causes) and hidden <= 0 else ("|- ", "|  ")
            )
            yield from cause._lines(indent + branch, indent + trunk, self.place, depth + 1)
        if hidden > 0:
            yield f"{indent}`- and {hidden} more"

    def _headline(self, reason: str, above: Handle | None) -> str:
        if self.strategy is None:
            return reason or "failed"
        name = str(self.strategy)
        line = (name if len(name) <= _MAX_NAME else name[:_MAX_NAME] + "...") + " failed"
        if self.place is not None and self.place != above:
            line += f" at {self.place._describe()}"
        return f"{line}: {reason}" if reason else line

    def __repr__(self) -> str:
        if self.strategy is None:
            return f"Failure({self._text()!r})"
        return f"<Failure: {self._nearest()._headline(self.reason, None)}>"

    def __str__(self) -> str:
        return self.explain()

    def __reduce__(self) -> tuple[Any, ...]:
        # The places would take whole programs along.
        return Failure, (self.explain(),)
