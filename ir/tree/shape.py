"""How to take the instances of one class apart, and put them together again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import field, frozen

from .records import UNSET


@frozen(eq=False, repr=False)
class Shape:
    """`split(value)` lists a value's parts, which are children or data. `join(value, parts)`
    returns a copy of the value with other parts.
    """

    split: Callable[[Any], Sequence[Any]]
    join: Callable[[Any, list[Any]], Any]
    label: Callable[[Any, int], str]
    """The Python syntax that selects a part, such as `.lhs` or `[2]`."""
    is_node: bool = True
    is_custom: bool = False
    """`join` calls a constructor that may simplify: it need not keep the class or the parts."""
    is_sequence: bool = False
    """`join` takes any number of parts, so one can be erased or spliced."""
    sole: str | None = None
    """The field that is its only part, if it has just one. Most leaves do."""
    open: Callable[[Any], Any] = field()
    """`split`, as a new list that the caller may change. It may be empty if no part is a child."""

    # The rest is for the conventions of libraries.

    adopt: Callable[[Any, Any], Any] | None = None
    """Given a node and what a rule returned for it, what to put in its place. A list is spliced."""
    absent: Callable[[Any, int], Any] = lambda value, index: UNSET
    """What an optional part is when it has been erased. `UNSET` if the part is required."""
    essential: int | None = None
    """The index of a sequence whose last item takes the node with it when it is erased."""
    copy: Callable[[Any], Any] | None = None
    """For nodes that point to their parents, and so cannot be shared: a deep copy."""
    state: Callable[[Any, bool], Sequence[Any]] | None = None
    """All that `equivalent` compares. With `True`, also what the library's `==` ignores."""

    @open.default
    def _open(self) -> Callable[[Any], list[Any]]:
        split = self.split
        return list if split is tuple else lambda value: list(split(value))


def subscript(_: object, index: int) -> str:
    return f"[{index}]"


def custom_shape(children: Callable[[Any], Any], rebuild: Callable[[Any, Any], Any]) -> Shape:
    return Shape(
        lambda node: tuple(children(node)),
        lambda node, parts: rebuild(node, tuple(parts)),
        subscript,
        is_custom=True,
        is_sequence=True,
    )
