"""The handle for trees: a zipper."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from ..core.errors import IRError
from ..core.failure import Failure
from ..core.handle import Handle, Key, Sweep
from ..core.history import Step, Version
from ..core.meter import Meter
from ..core.notebook import MAX_LINES, as_html
from ..core.replacement import Replacement
from .compare import same_tree
from .frames import Frame, enter, with_changes
from .preview import outline, preview
from .shapes import SHAPES

Path: TypeAlias = tuple[Any, int, int]
"""(the parent's path, the index among the parent's parts, the depth). `==` on one would recurse."""

TOP: Path = (None, 0, 0)


class _TreeMeter(Meter):
    base_rewrites = 300_000

    def size(self, place: Cursor, enough: int) -> int:
        count, stack = 0, [place.root]
        while stack and count < enough:
            if shape := SHAPES[type(value := stack.pop())]:
                count += 1
                stack += shape.split(value)
        return count

    def node_count(self, place: Cursor) -> int:
        seen: dict[int, Any] = {}
        stack = [place.root]
        while stack:
            value = stack.pop()
            if (shape := SHAPES[type(value)]) and id(value) not in seen:
                seen[id(value)] = value
                stack += shape.split(value)
        return len(seen)


class _TreeReplacement(Replacement):
    __slots__ = ()

    def __str__(self) -> str:
        new = preview(self.after.ir_subject)
        return f"{self.rule}: replace {self.before.ir_describe()} with {new}"


class Cursor(Handle):
    """A place in a tree of your own classes. `Cursor(tree)` is at its root."""

    __slots__ = ("_node", "ir_frame", "ir_path")
    __match_args__ = ("node",)
    ir_meter = _TreeMeter()

    def __init__(
        self,
        node: Any,
        _path: Path = TOP,
        _frame: Frame | None = None,
        _version: Version | None = None,
    ) -> None:
        self._node = node
        self.ir_path = _path
        self.ir_frame = _frame
        self.ir_version = _version or Version(Step())

    @property
    def node(self) -> Any:
        """The subtree here."""
        return self._node

    @property
    def root(self) -> Any:
        """The whole tree."""
        here = self
        while here.ir_frame is not None:
            here = here.ir_up()
        return here._node

    @property
    def parent(self) -> Cursor | None:
        here = self
        while here.ir_frame is not None:
            frame, here = here.ir_frame, here.ir_up()
            if frame.shape.is_node or here.ir_frame is None:
                return here
        return None

    @property
    def path(self) -> str:
        """The path here from the root, as a Python expression: `.body[0].value`."""
        return "".join(self._labels())

    def children(self) -> Iterator[Cursor]:
        version = self.ir_version
        stack = [self._open(self._node, self.ir_path, self.ir_frame)]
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
        """This place in a new version, with `node` here. The same node makes no edit."""
        if node is self._node:
            return self
        old = self.ir_version
        step = Step(old.step, self.ir_path)
        after = Cursor(node, self.ir_path, self.ir_frame, Version(step, old.labels, old.listeners))
        if old.listeners is not None and old.listeners.hooks:
            step.events = _TreeReplacement(old.listeners, self, after)
        return after

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cursor) or self.ir_version.step is not other.ir_version.step:
            return False
        mine, theirs = self.ir_path, other.ir_path
        while mine is not theirs:
            if mine[1:] != theirs[1:]:
                return False
            mine, theirs = mine[0], theirs[0]
        return True

    def __hash__(self) -> int:
        return hash((self.ir_version.step, self.ir_path[1:]))

    def _repr_html_(self) -> str:
        return as_html(f"Cursor at {self.ir_describe()}", outline(self, MAX_LINES))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the tree and the place, without the history and the labels."""
        return _restore, (self.root, path_indices(self.ir_path))

    @staticmethod
    def _open(value: Any, path: Path, above: Frame | None) -> tuple[Any, Path, Iterator[Any]]:
        shape = SHAPES[type(value)]
        parts = shape.split(value) if shape else ()
        return enter(above, value, shape, parts, path[2]), path, enumerate(parts)

    def _changes(self, frame: Frame) -> Any:
        index = self.ir_path[1]
        if self._node is frame.parts[index]:
            return frame.changes
        return index, self._node, frame.changes

    def ir_up(self) -> Cursor:
        frame = self.ir_frame
        assert frame is not None
        value, changes = frame.value, self._changes(frame)
        if changes is not None:
            parts = list(frame.parts)
            while changes is not None:
                index, parts[index], changes = changes
            value = frame.shape.join(value, parts)
        return Cursor(value, self.ir_path[0], frame.above, self.ir_version)

    def ir_down(self, path: Path) -> Cursor:
        frame = self._open(self._node, self.ir_path, self.ir_frame)[0]
        if path[1] >= len(frame.parts):
            raise IRError(f"rebuilding {self.ir_describe()} removed the place that was below it")
        return Cursor(frame.parts[path[1]], path, frame, self.ir_version)

    def _across(self, path: Path) -> Cursor:
        """Go to a later part of the same parent without rebuilding it, however wide it is."""
        frame = self.ir_frame
        assert frame is not None
        changes = self._changes(frame)
        if changes is not frame.changes:
            frame = with_changes(frame, changes)
        return Cursor(frame.parts[path[1]], path, frame, self.ir_version)

    def ir_revisit(self, later: Cursor) -> Cursor:
        goal, descent = self.ir_path, []
        while later.ir_path is not goal:
            path = later.ir_path
            if goal[2] > path[2]:
                descent.append(goal)
                goal = goal[0]
            elif goal[0] is path[0] and goal[1] > path[1] and goal[2] == path[2]:
                later = later._across(goal)
            else:
                later = later.ir_up()
        for path in reversed(descent):
            later = later.ir_down(path)
        return later

    def ir_track(self, later: Cursor) -> Cursor | Failure:
        steps = later.ir_version.step.back_to(self.ir_version.step)
        if higher := [step for step in steps if step.where[2] < self.ir_path[2]]:
            indices, known = path_indices(self.ir_path), {id(TOP): True}
            for step in reversed(higher):
                if is_prefix(step.where, indices, known):
                    return Failure(f"{step.author} replaced a node above {self.ir_describe()}")
        try:
            return self.ir_revisit(later)
        except IRError as error:
            return Failure(str(error))

    @property
    def ir_position(self) -> tuple[int, ...]:
        return tuple(path_indices(self.ir_path))

    @property
    def ir_key(self) -> Key:
        return type(self._node)

    ir_subject = node

    def ir_replace(self, new: Any) -> Handle:
        return self.replace(as_node(new))

    def _encloses(self, other: Any) -> bool:
        path = other.ir_path
        while path[2] > self.ir_path[2]:
            path = path[0]
        return path is self.ir_path or path_indices(path) == path_indices(self.ir_path)

    def ir_equivalent(self, other: Cursor) -> bool:
        return same_tree(self._node, other._node)

    def ir_with_version(self, version: Version) -> Cursor:
        return Cursor(self._node, self.ir_path, self.ir_frame, version)

    def _labels(self) -> list[str]:
        labels, frame, path = [], self.ir_frame, self.ir_path
        while frame is not None:
            labels.append(frame.shape.label(frame.value, path[1]))
            frame, path = frame.above, path[0]
        return labels[::-1]

    def ir_describe(self) -> str:
        labels = self._labels()
        if len(labels) > 12:
            labels[4:-6] = [f".<{len(labels) - 10} more>"]
        return f"root{''.join(labels)} ({preview(self._node)})"

    def ir_sweep(self, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
        from .sweep import innermost_first, outermost_first  # late, since it imports this module

        if not local:
            return super().ir_sweep(admits, post_order, local)
        return (innermost_first if post_order else outermost_first)(self, admits)


def as_node(outcome: Any) -> Any:
    """A rule's result as a node."""
    if type(outcome) is bool:
        raise TypeError(f"a rule returns a node, an Op, None or a Failure, not {outcome}")
    # A handle comes from a separate run on the bare node, so its root stands for this node.
    return outcome.root if type(outcome) is Cursor else outcome


def path_indices(path: Path) -> list[int]:
    indices = []
    while path is not TOP:
        indices.append(path[1])
        path = path[0]
    return indices[::-1]


def is_prefix(path: Path, indices: list[int], known: dict[int, bool]) -> bool:
    """Whether `path` is a prefix of `indices`. Paths share prefixes, so `known` caches answers."""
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
        here = here.ir_down((here.ir_path, index, here.ir_path[2] + 1))
    return here
