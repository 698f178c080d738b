"""Replacing one operand of an op in constant time, however many it has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, cast

WIDE = 32
"""An op with more operands, results or successors than this is too costly to scan at each edit."""


class Substituted(Sequence[int]):
    """The tuple `base` with `new` in place of `old`, which it holds.

    It behaves as that tuple, but builds it only when it is read. So a run of substitutions costs
    one pass over the operands in all.
    """

    __slots__ = ("_items", "_length", "_waiting", "change")

    def __init__(self, base: Sequence[int], old: int, new: int) -> None:
        self.change: tuple[Sequence[int], int, int] | None = base, old, new
        """None once the tuple has been built, which frees the earlier ones."""
        self._items: Sequence[int] = ()
        self._length = len(base)
        self._waiting: int = base._waiting + 1 if type(base) is Substituted else 1
        if self._waiting > self._length:  # or the substitutions would outgrow the tuple
            self._built()

    def _built(self) -> Sequence[int]:
        at: Sequence[int] = self
        final: dict[int, int] = {}
        while type(at) is Substituted and (change := at.change):
            at, old, new = change
            final[old] = final.get(new, new)
        if final:
            base = at._items if type(at) is Substituted else at
            self._items = tuple(map(final.get, base, base))  # first, for other threads' sake
            self.change, self._waiting = None, 0
        return self._items

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._built()[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self._built())

    def __add__(self, other: Sequence[int]) -> tuple[int, ...]:
        return (*self, *other)

    def __radd__(self, other: Sequence[int]) -> tuple[int, ...]:
        return (*other, *self)

    def __eq__(self, other: Any) -> bool:
        for earlier, later in (self, other), (other, self):
            if type(later) is Substituted and (change := later.change) and change[0] is earlier:
                return False
        return bool(self._built() == other)

    def __hash__(self) -> int:
        return hash(self._built())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._built(),)


def substitute(operands: tuple[int, ...], old: int, new: int) -> tuple[int, ...]:
    """The operands with `new` in place of `old`, which is among them."""
    if old == new:
        return operands
    if len(operands) > WIDE:
        return cast("tuple[int, ...]", Substituted(operands, old, new))
    items = [*operands]
    while old in items:
        items[items.index(old)] = new
    return tuple(items)


def substitutions(before: Sequence[int], after: Sequence[int]) -> list[tuple[int, int]] | None:
    """The pairs (old, new) that led from one list of operands to another, if they are at hand."""
    found = []
    while after is not before:
        if type(after) is not Substituted or not (change := after.change):
            return None
        after, old, new = change
        found.append((old, new))
    return found[::-1]
