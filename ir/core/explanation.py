"""Explaining a failure in a few lines, though its causes may be as large as the program."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from .failure import WRONG_HEAD, Failure

if TYPE_CHECKING:
    from .handle import Handle


_MAX_LINES, _MAX_CAUSES, _MAX_MISSES, _MAX_DEPTH, _MAX_NAME = 30, 12, 3, 6, 100


class Nearest(tuple["Failure", ...]):
    """The causes of a failed search: of its many failures, only those nearest to success."""

    __slots__ = ()


def explain(failure: Failure) -> str:
    lines = list(islice(_lines(failure, None, "", "", 0), _MAX_LINES + 1))
    if len(lines) > _MAX_LINES:
        miss = nearest_miss(failure)
        lines[_MAX_LINES - 1 :] = [f"... the nearest miss: {headline(miss, miss._text())}"]
    return "\n".join(lines)


def nearest_miss(failure: Failure) -> Failure:
    """The failure without causes that came closest to succeeding."""
    while causes := _summary(failure)[1]:
        failure = max(causes, key=lambda cause: cause.nearness)
    return failure


def headline(failure: Failure, reason: str, above: Handle | None = None) -> str:
    """One line for one failure. It omits the place if that equals `above`, the parent line's."""
    if failure.strategy is None:
        return reason or "failed"
    name = getattr(failure.strategy, "as_operand", None) or str(failure.strategy)
    line = (name if len(name) <= _MAX_NAME else name[:_MAX_NAME] + "...") + " failed"
    if failure.place is not None and failure.place != above:
        line += f" at {failure.place.ir_describe()}"
    return f"{line}: {reason}" if reason else line


def _lines(
    failure: Failure, above: Handle | None, lead: str, indent: str, depth: int
) -> Iterator[str]:
    reason, causes, is_search = _summary(failure)
    first, *others = headline(failure, reason, above).split("\n")
    yield lead + first
    yield from (indent + line for line in others)
    if causes and depth >= _MAX_DEPTH:
        causes = [nearest_miss(failure)]
    ranked = sorted(range(len(causes)), key=lambda index: -causes[index].nearness)
    shown, hidden = sorted(ranked[:_MAX_CAUSES]), len(ranked[_MAX_CAUSES:])
    for index in shown:
        cause = _unwrapped(causes[index])
        branch, trunk = ("`- ", "   ") if index == shown[-1] and not hidden else ("|- ", "|  ")
        above = None if is_search and cause.nearness != WRONG_HEAD else failure.place
        yield from _lines(cause, above, indent + branch, indent + trunk, depth + 1)
    if hidden:
        yield f"{indent}`- and {hidden:,} more"


def _summary(failure: Failure) -> tuple[str, Sequence[Failure], bool]:
    """The reason, the causes that are worth showing, and whether the failure is of a search."""
    failure = _through_anonymous(failure)
    causes = failure.causes
    if any(map(_is_recursion, causes)):
        # Its own reason is that of its body at the first level, which says little.
        return "", _misses(causes), True
    if isinstance(failure._causes, Nearest):
        return failure._text(), _misses(causes), True
    return failure._text(), causes, False


def _misses(causes: Sequence[Failure]) -> list[Failure]:
    """The first few of the nearest misses, looking through choices and levels of recursion."""
    found: list[Failure] = []
    dead_ends: list[Failure] = []
    stack = _closest(causes)[::-1]
    while stack and len(found) < _MAX_MISSES:
        miss = _unwrapped(stack.pop())
        below, is_far = _through_anonymous(miss).causes, miss.nearness == WRONG_HEAD
        if _is_recursion(miss) and is_far:
            # No level came any closer than the first, and the rest only ran out of children.
            dead_ends.append(miss)
            if miss.place == causes[0].place or not (found or stack):
                stack += _closest(below)[::-1]
        elif len(below) > 1 or (below and _is_recursion(miss)):
            stack += _closest(below)[::-1]
        elif not (is_far and any(miss.strategy is other.strategy for other in found)):
            found.append(miss)
    return found or [miss for miss in dead_ends if not miss.causes][:1]


def _closest(causes: Sequence[Failure]) -> list[Failure]:
    best = max((cause.nearness for cause in causes), default=WRONG_HEAD)
    return [cause for cause in causes if cause.nearness == best]


def _unwrapped(failure: Failure) -> Failure:
    """Skip the combinators, such as `stay`, that only pass on their part's failure."""
    while not failure._reason and len(causes := failure.causes) == 1:
        if _is_anonymous(causes[0]):
            break
        failure = causes[0]
    return failure


def _through_anonymous(failure: Failure) -> Failure:
    while not failure._reason and len(causes := failure.causes) == 1 and _is_anonymous(causes[0]):
        failure = causes[0]
    return failure


def _is_anonymous(failure: Failure) -> bool:
    """Whether the strategy that failed is an unnamed part of a combinator."""
    expression = getattr(failure.strategy, "expression", None)
    return expression is None or (expression.args is None and expression.name == "strategy")


def _is_recursion(failure: Failure) -> bool:
    """Whether the strategy that failed is a part of a `fix` that calls that `fix` again."""
    expression = getattr(failure.strategy, "expression", None)
    return expression is not None and bool(expression.free_variables)
