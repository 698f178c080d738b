"""The versions of a tree, and the input that they all come from."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from operator import is_
from typing import Any, Self

from ..core.history import NO_LABELS, Step, Version
from ..core.trampoline import Task, finish
from .compare import same_tree
from .shapes import Shapes, shapes_of


class Input:
    """A tree as the user gave it. `start` is the tree that the first version has."""

    def __init__(self, root: Any, nodes: type | Iterable[type]) -> None:
        self.root, self.step = root, Step()
        self.shapes = shapes = shapes_of(root, nodes)
        self._is_linked = any((shape := shapes[cls]) and shape.copy for cls in shapes.named)
        self.start = self.unshared(root)

    def unshared(self, tree: Any) -> Any:
        """`tree`, with copies of the nodes that point to their parents.

        Building a new parent for such a node changes it. So rules work on a copy of the input,
        and the user gets a copy of the result, with links of its own.
        """
        return finish(_copied(tree, self.shapes)) if self._is_linked else tree

    @property
    def is_intact(self) -> bool:
        """False if a rule has assigned to the copy that it was given in place of the input."""
        return self.start is self.root or same_tree(self.start, self.root)

    @cached_property
    def nodes(self) -> dict[int, Any]:
        """For the `id` of each value in `start`, that value in `root`, and then itself."""
        found, stack = {}, [(self.start, self.root)]
        while stack:
            mine, theirs = stack.pop()
            if (shape := self.shapes[type(mine)]) and id(mine) not in found:
                found[id(mine)] = theirs, mine  # holding it keeps its id from being reused
                stack += zip(shape.split(mine), shape.split(theirs))
        return found


def _copied(value: Any, shapes: Shapes) -> Task[Any]:
    if (shape := shapes[type(value)]) is None:
        return value
    if shape.copy is not None:
        return shape.copy(value)
    old, new = shape.split(value), []
    for part in old:
        new.append((yield _copied(part, shapes)))
    return value if all(map(is_, old, new)) else shape.join(value, new)


class TreeVersion(Version):
    __slots__ = ("input", "splices")

    def __init__(
        self,
        input: Input,
        step: Step,
        splices: int = 0,
        labels: Any = NO_LABELS,
        listeners: Any = None,
    ) -> None:
        self.step, self.labels, self.listeners = step, labels, listeners
        self.input = input
        self.splices = splices
        """How many of its edits were splices. While that is the same, no place has moved."""

    def but(self, labels: Any, listeners: Any) -> Self:
        return type(self)(self.input, self.step, self.splices, labels, listeners)

    def after(self, step: Step, splices: int = 0) -> TreeVersion:
        return TreeVersion(self.input, step, self.splices + splices, self.labels, self.listeners)
