"""The outcome of a strategy that does not apply."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, NoReturn, final

from .errors import StrategyFailed
from .notebook import as_html

if TYPE_CHECKING:
    from .handle import Handle

# How near a failure came to success: the rule is for another kind of node, its function returned
# None, or it gave a reason. A traversal reports its nearest failures.
WRONG_HEAD, NO_MATCH, REFUSED = range(3)


@final
class Failure:
    """A strategy does not apply. It is falsy, and `choice` recovers from it.

    A rule returns `Failure("why")`. The engine adds the strategy, the place and the causes, and
    builds no text until `explain` asks for it. A reason that is slow to build can be a function.
    """

    __slots__ = ("_causes", "_reason", "nearness", "place", "strategy")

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
        """The strategy that failed, or None until the engine has set it."""
        self.place = place
        """Where it failed."""
        self._causes = causes
        self.nearness = nearness

    def __bool__(self) -> Literal[False]:
        return False

    def unwrap(self) -> NoReturn:
        """Raise `StrategyFailed` with the explanation."""
        raise StrategyFailed(self.explain())

    @property
    def causes(self) -> tuple[Failure, ...]:
        """The failures of the parts of the strategy that led to this one."""
        return tuple(self._causes() if callable(self._causes) else self._causes)

    @property
    def reason(self) -> str:
        """The reason of the cause that came nearest to success."""
        from .explanation import nearest_miss  # late, since most failures are never explained

        return nearest_miss(self)._text()

    def explain(self) -> str:
        """Which strategy failed, where and why, as a short tree."""
        from .explanation import explain

        return explain(self)

    def attributed_to(self, strategy: object, place: Handle) -> Failure:
        """This failure, as the outcome of `strategy` at `place`."""
        if self.strategy is None:
            return Failure(self._reason, strategy, place, self._causes, self.nearness)
        return Failure("", strategy, place, (self,), self.nearness)

    def _text(self) -> str:
        return str(self._reason() if callable(self._reason) else self._reason)

    def __repr__(self) -> str:
        if self.strategy is None:
            return f"Failure({self._text()!r})"
        from .explanation import headline, nearest_miss

        miss = nearest_miss(self)
        return f"<Failure: {headline(miss, miss._text())}>"

    def _repr_html_(self) -> str:
        return as_html("Failure", self.explain())

    def __str__(self) -> str:
        return self.explain()

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the places, which hold whole programs.
        return Failure, (self.explain(),)
