"""Replacing one item of a sequence by any number of nodes."""

from __future__ import annotations

from types import GeneratorType
from typing import Any, final

from ..core.errors import IRError
from ..core.failure import Failure
from ..core.handle import Handle
from .records import UNSET
from .shape import Shape


@final
class Splice:
    """What a rule returns to put these nodes in the place of one item of a sequence.

    `Splice()` erases the item, and `Splice(new, node)` inserts before it.
    """

    __slots__ = __match_args__ = ("nodes",)

    def __init__(self, *nodes: Any) -> None:
        found: list[Any] = []
        for node in nodes:
            found += node.nodes if type(node) is Splice else [node]
        self.nodes: tuple[Any, ...] = tuple(found)

    def __repr__(self) -> str:
        return f"Splice({', '.join(map(repr, self.nodes))})"


class RootSpliceError(IRError):
    """A splice at the root. It says more about the input than about the rule."""


VACANT = Splice()
"""What a cursor holds where a node was erased."""


def fitted(old: Any, new: Any, shape: Shape | None, holder: Shape | None, *at: Any) -> Any:
    """`new`, as it goes where `old` is: one value, or else a `Splice` into a sequence.

    `shape` is that of `old`. `holder` is that of its parent, and `at` is the parent and the index.
    """
    if shape is not None and shape.adopt is not None:
        if holder is not None and (holder.is_sequence or holder.adopt):
            new = _without_lists(new)
            if type(new) is Splice and any(map(_is_outcome, new.nodes)):
                found = type(next(filter(_is_outcome, new.nodes))).__name__
                raise TypeError(f"only nodes can replace a {type(old).__name__}, and not a {found}")
        new = shape.adopt(old, new)
    if type(new) is not Splice:
        return new
    if holder is None:
        raise RootSpliceError("cannot erase or splice the root, since it is not in a sequence")
    if holder.is_sequence:
        return new.nodes[0] if len(new.nodes) == 1 else new
    if not new.nodes and (absent := holder.absent(*at)) is not UNSET:
        return absent
    where = f"{type(at[0]).__name__}{holder.label(*at)}"
    raise IRError(f"cannot erase or splice {where}, since it is not in a sequence")


def _is_outcome(item: Any) -> bool:
    """Whether it is what a rule or a strategy returns, and was put in a list by mistake."""
    return isinstance(item, Failure | Handle | GeneratorType)


def _without_lists(new: Any) -> Any:
    if type(new) in (list, tuple):
        return Splice(*map(_without_lists, new))
    if type(new) is Splice and list in map(type, new.nodes):
        return _without_lists(new.nodes)
    return new
