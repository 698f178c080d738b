"""The handle for trees: a zipper."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from ..errors import IRError
from ..failure import Failure
from ..handle import Handle, Key, Sweep
from ..history import Step, Version
from .frames import Frame, enter, with_changes
from .preview import preview
from .replacement import Replacement
from .shapes import SHAPES, is_node

Path: TypeAlias = tuple[Any, int, int]
"""(the parent's path, the index among the parent's parts, the depth). Never compare one whole."""

TOP: Path = (None, 0, 0)


class Cursor(Handle):
    """A place in a tree of your own classes. `Cursor(tree)` is at its root."""

    __slots__ = ("_frame", "_node", "_path")
    __match_args__ = ("node",)
    _patience = 300_000

    def __init__(
        self,
        node: Any,
        _path: Path = TOP,
        _frame: Frame | None = None,
        _version: Version | None = None,
    ) -> None:
        self._node = node
        self._path = _path
        self._frame = _frame
        self._version = _version or Version(Step())

    @property
    def node(self) -> Any:
        """The subtree here."""
        return self._node

    @property
    def root(self) -> Any:
        """The whole tree."""
        here = self
        while here._frame is not None:
            here = here._up()
        return here._node

    @property
    def parent(self) -> Cursor | None:
        here = self
        while here._frame is not None:
            frame, here = here._frame, here._up()
            if frame.shape.is_node or here._frame is None:
                return here
        return None

    @property
    def path(self) -> str:
        """The way here from the root, as Python spells it: `.body[0].value`."""
        return "".join(self._spelling())

    def children(self) -> Iterator[Cursor]:
        version = self._version
        stack = [self._open(self._node, self._path, self._frame)]
        while stack:
            frame, path, parts = stack[-1]
            for index, part in parts:
                shape = SHAPES[type(part)]
                if shape is not None:
                    below = (path, index, path[2] + 1)
                    if not shape.is_node:
                        stack.append(self._open(part, below, frame))
                        break
                    yield Cursor(part, below, frame, version)
            else:
                stack.pop()

    def replace(self, node: Any) -> Cursor:
        """This place in a new version, with `node` here. The very same node makes no edit."""
        if node is self._node:
            return self
        old = self._version
        step = Step(old.step, self._path)
        after = Cursor(node, self._path, self._frame, Version(step, old.labels, old.audience))
        if old.audience is not None and old.audience.hooks:
            step.news = Replacement(old.audience, self._heard_by(None), after._heard_by(None))
        return after

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cursor) or self._version.step is not other._version.step:
            return False
        mine, theirs = self._path, other._path
        while mine is not theirs:
            if mine[1:] != theirs[1:]:
                return False
            mine, theirs = mine[0], theirs[0]
        return True

    def __hash__(self) -> int:
        return hash((self._version.step, self._path[1:]))

    def __repr__(self) -> str:
        return f"<Cursor at {self._describe()}>"

    def _repr_html_(self) -> str:
        from ..display import as_html, outline

        return as_html(f"Cursor at {self._describe()}", outline(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """The tree and the place. The history, and so the labels, stay behind."""
        return _restore, (self.root, _indices(self._path))

    @staticmethod
    def _open(value: Any, path: Path, above: Frame | None) -> tuple[Any, Path, Iterator[Any]]:
        shape = SHAPES[type(value)]
        parts = shape.split(value) if shape else ()
        return enter(above, value, shape, parts, path[2]), path, enumerate(parts)

    def _changes(self, frame: Frame) -> Any:
        index = self._path[1]
        if self._node is frame.parts[index]:
            return frame.changes
        return index, self._node, frame.changes

    def _up(self) -> Cursor:
        frame = self._frame
        assert frame is not None
        value, changes = frame.value, self._changes(frame)
        if changes is not None:
            parts = list(frame.parts)
            while changes is not None:
                index, parts[index], changes = changes
            value = frame.shape.join(value, parts)
        return Cursor(value, self._path[0], frame.above, self._version)

    def _down(self, path: Path) -> Cursor:
        frame = self._open(self._node, self._path, self._frame)[0]
        if path[1] >= len(frame.parts):
            raise IRError(f"rebuilding {self._describe()} removed the place that was below it")
        return Cursor(frame.parts[path[1]], path, frame, self._version)

    def _across(self, path: Path) -> Cursor:
        """Go to a later part of the same parent without rebuilding it, however wide it is."""
        frame = self._frame
        assert frame is not None
        changes = self._changes(frame)
        if changes is not frame.changes:
            frame = with_changes(frame, changes)
        return Cursor(frame.parts[path[1]], path, frame, self._version)

    def _revisit(self, later: Cursor) -> Cursor:
        goal, descent = self._path, []
        while later._path is not goal:
            path = later._path
            if goal[2] > path[2]:
                descent.append(goal)
                goal = goal[0]
            elif goal[0] is path[0] and goal[1] > path[1] and goal[2] == path[2]:
                later = later._across(goal)
            else:
                later = later._up()
        for path in reversed(descent):
            later = later._down(path)
        return later

    def _follow(self, later: Cursor) -> Cursor | Failure:
        steps = later._version.step.back_to(self._version.step)
        if higher := [step for step in steps if step.where[2] < self._path[2]]:
            indices, on_the_way = _indices(self._path), {id(TOP): True}
            for step in reversed(higher):
                if _leads_along(step.where, indices, on_the_way):
                    return Failure(f"{step.author} replaced a node above {self._describe()}")
        try:
            return self._revisit(later)
        except IRError as error:
            return Failure(str(error))

    _return = _follow

    @property
    def _key(self) -> Key:
        return type(self._node)

    _subject = node

    def _adopt(self, outcome: Any) -> Handle:
        return self.replace(self._meant_by(outcome))

    @staticmethod
    def _meant_by(outcome: Any) -> Any:
        if type(outcome) is bool:
            raise TypeError(f"a rule returns a node, None or a Failure, not {outcome}")
        # A handle comes from a run of its own on the bare node, so its root stands for this node.
        return outcome.root if type(outcome) is Cursor else outcome

    def _confine(self, later: Cursor) -> Handle:
        if not later._version.step.descends_from(self._version.step):
            raise IRError("the handle returned is in an unrelated version")
        here = self._follow(later)
        if not here:
            raise IRError(f"a strategy may not replace what encloses its place: {here.reason}")
        path = later._path
        while path[2] > self._path[2]:
            path = path[0]
        inside = path is self._path or _indices(path) == _indices(self._path)
        return later if inside else here

    def _in(self, version: Version) -> Cursor:
        return Cursor(self._node, self._path, self._frame, version)

    def _spelling(self) -> list[str]:
        labels, frame, path = [], self._frame, self._path
        while frame is not None:
            labels.append(frame.shape.label(frame.value, path[1]))
            frame, path = frame.above, path[0]
        return labels[::-1]

    def _describe(self) -> str:
        labels = self._spelling()
        if len(labels) > 12:
            labels[4:-6] = [f".<{len(labels) - 10} more>"]
        return f"root{''.join(labels)} ({preview(self._node)})"

    def _size(self, enough: int) -> int:
        count, stack = 0, [self.root]
        while stack and count < enough:
            if shape := SHAPES[type(value := stack.pop())]:
                count += 1
                stack += shape.split(value)
        return count

    def _bulk(self) -> int:
        seen: dict[int, Any] = {}
        stack = [self.root]
        while stack:
            value = stack.pop()
            if (shape := SHAPES[type(value)]) and id(value) not in seen:
                seen[id(value)] = value
                stack += shape.split(value)
        return len(seen)

    def _sweep(self, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
        from .sweep import innermost_first, outermost_first

        if not local:
            return self._rescan(admits, post_order)
        return (innermost_first if post_order else outermost_first)(self, admits)

    def _is_place(self) -> bool:
        return is_node(self._node)


def _indices(path: Path) -> list[int]:
    indices = []
    while path is not TOP:
        indices.append(path[1])
        path = path[0]
    return indices[::-1]


def _leads_along(path: Path, indices: list[int], known: dict[int, bool]) -> bool:
    """Is `path` a prefix of `indices`? Paths share their beginnings, so answers are kept."""
    unknown = []
    while id(path) not in known:
        unknown.append(path)
        path = path[0]
    answer = known[id(path)]
    for path in reversed(unknown):
        answer = known[id(path)] = answer and indices[path[2] - 1] == path[1]
    return answer


def _restore(root: Any, indices: list[int]) -> Cursor:
    here = Cursor(root)
    for index in indices:
        here = here._down((here._path, index, here._path[2] + 1))
    return here
