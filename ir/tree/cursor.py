"""The handle for trees: a zipper."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from types import GeneratorType
from typing import TYPE_CHECKING, Any, Generic

from ..core.errors import IRError
from ..core.failure import Failure
from ..core.handle import Handle, Key, Sweep
from ..core.history import Step
from ..core.notebook import MAX_LINES, as_html
from .compare import same_tree
from .events import SpliceEvents, TreeEvent
from .frames import Frame, can_return_to, enter, is_as_entered, rebuilt, spliced, with_changes
from .meter import TreeMeter
from .paths import TOP, Path, SpliceStep, Trail, path_indices, path_to
from .preview import outline, preview
from .shapes import Shapes
from .splice import VACANT, Splice, fitted
from .versions import Input, TreeVersion

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Root = TypeVar("Root", covariant=True, default=Any)
else:
    from typing import TypeVar

    Root = TypeVar("Root", covariant=True)


class Cursor(Handle, Generic[Root]):
    """A place in a tree of Python objects. `Cursor(tree)` is at its root.

    `nodes` names classes that are nodes in this tree alone: `nodes=(dict, list)` for JSON.
    """

    __slots__ = ("_node", "ir_frame", "ir_path")
    __match_args__ = ("node",)
    ir_meter = TreeMeter()
    ir_version: TreeVersion

    def __init__(
        self,
        node: Root,
        _path: Path = TOP,
        _frame: Frame | None = None,
        _version: TreeVersion | None = None,
        nodes: type | Iterable[type] = (),
    ) -> None:
        if _version is None:
            given = Input(node, nodes)
            node, _version = given.start, TreeVersion(given, given.step)
        self._node: Any = node
        self.ir_path = _path
        self.ir_frame = _frame
        self.ir_version = _version

    @property
    def node(self) -> Any:
        """The subtree here. At a vacant place it is `Splice()`."""
        return self._node

    @property
    def root(self) -> Root:
        """The whole tree."""
        given, top = self.ir_version.input, self.ir_top()._node
        return given.root if top is given.start else given.unshared(top)  # type: ignore[no-any-return]

    @property
    def is_vacant(self) -> bool:
        """Whether the node here has been erased. Rules fail at such a place."""
        return self._node is VACANT

    @property
    def original(self) -> Any:
        """The node of the input that the one here is, was rebuilt from, or has replaced.

        It is None at a place that an edit made.
        """
        given, found = self.ir_version.input, self._node
        if id(found) not in given.nodes and not self.is_vacant:
            if self.ir_frame and is_as_entered(self.ir_frame, self.ir_path, given.start):
                found = self.ir_frame.parts[self.ir_path[1]]
            else:
                trail = Trail(path_indices(self.ir_path), False, backwards=True)
                trail.through(given.step, self.ir_version.step)
                if trail.lost or trail.erased:
                    return None
                start = Cursor(given.start, _version=self.ir_version)
                found = start.ir_at(trail.indices)._node
        return given.nodes.get(id(found), [None])[0]

    @property
    def parent(self) -> Cursor[Root] | None:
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

    def children(self) -> Iterator[Cursor[Root]]:
        version, shapes = self.ir_version, self.ir_version.input.shapes
        stack = [self._open(self._node, self.ir_path, self.ir_frame)]
        while stack:
            frame, path, parts = stack[-1]
            for index, part in parts:
                shape = shapes[type(part)]
                if shape is not None:
                    below = (path, index, path[2] + 1)
                    if not shape.is_node:
                        stack.append(self._open(part, below, frame))
                        break
                    yield Cursor(part, below, frame, version)
            else:
                stack.pop()

    # Edits

    def replace(self, node: Any) -> Cursor[Root]:
        """This place in a new version, with `node` here. The same node makes no edit.

        After a `Splice`, the place is at the old node if that was kept, or else at the last new
        one. If there is none, it is vacant.
        """
        old, frame, version = self._node, self.ir_frame, self.ir_version
        if node is old:
            return self
        if old is VACANT:
            return self._splice(Splice(node).nodes)
        shape = version.input.shapes[type(old)]
        if type(node) is Splice or (shape is not None and shape.adopt is not None):
            holder = (frame.shape, frame.value, self.ir_path[1]) if frame else (None,)
            if type(node := fitted(old, node, shape, *holder)) is Splice:
                return self._splice(node.nodes)
            if node is old:
                return self
        step = Step(version.step, self.ir_path)
        after = Cursor(node, self.ir_path, frame, version.after(step))
        if version.listeners is not None and version.listeners.hooks:
            step.events = TreeEvent(version.listeners, self, after)
        return after

    def erase(self) -> Cursor[Root]:
        """Remove the node here from its sequence. The place that is returned is vacant."""
        return self.replace(Splice())

    def insert(self, *nodes: Any, after: bool = False) -> Cursor[Root]:
        """Put nodes before this one in its sequence, or `after` it, and go to the last of them."""
        if not (new := Splice(*nodes)).nodes:
            return self
        result = self.replace(Splice(self._node, new) if after else Splice(new, self._node))
        made = self.ir_spliced(result) or [result]
        return made[-1] if after or self.is_vacant else made[-2]

    def _splice(self, nodes: tuple[Any, ...], is_emptied: bool = False) -> Cursor[Root]:
        frame, path, version = self.ir_frame, self.ir_path, self.ir_version
        assert frame is not None
        if not nodes and self.is_vacant:
            return self
        if not nodes and len(frame.parts) == 1 and (owner := frame.above):
            is_essential = owner.shape.essential == path[0][1]
            if is_essential and owner.above and owner.above.shape.is_sequence:
                return self.ir_up().ir_up()._splice((), is_emptied=True)
        step = SpliceStep(version.step, path, self._node, nodes, removed=not self.is_vacant)
        step.is_emptied, frame = is_emptied, spliced(frame, path[1], step.removed, nodes)
        node: Any = nodes[step.landing[1] - path[1]] if nodes else VACANT
        after = Cursor(node, step.landing, frame, version.after(step, splices=1))
        if version.listeners is not None and version.listeners.hooks:
            made = after._siblings(path[1], path[1] + len(nodes))
            step.events = SpliceEvents(version.listeners, self, after, made)
        return after

    def ir_replace(self, new: Any) -> Handle:
        if type(new) is Cursor and new.ir_version.input is self.ir_version.input:
            return self.ir_confine(new)
        return self.replace(as_node(new))

    # Moving within one version

    def _open(self, value: Any, path: Path, above: Frame | None) -> tuple[Any, Path, Iterator[Any]]:
        shape = self.ir_version.input.shapes[type(value)]
        parts = shape.split(value) if shape else ()
        return enter(above, value, shape, parts, path[2]), path, enumerate(parts)

    def _changes(self, frame: Frame) -> Any:
        index = self.ir_path[1]
        if self._node is VACANT or self._node is frame.parts[index]:
            return frame.changes
        return index, self._node, frame.changes

    def ir_up(self) -> Cursor[Root]:
        frame = self.ir_frame
        assert frame is not None
        changes = self._changes(frame)
        value = frame.value if changes is None else rebuilt(frame, changes)
        return Cursor(value, self.ir_path[0], frame.above, self.ir_version)

    def ir_top(self) -> Cursor[Root]:
        here = self
        while here.ir_frame is not None:
            here = here.ir_up()
        return here

    def ir_down(self, path: Path, is_vacant: bool = False) -> Cursor[Root]:
        frame = self._open(self._node, self.ir_path, self.ir_frame)[0]
        if path[1] >= len(frame.parts) + is_vacant:
            raise IRError(f"rebuilding {self.ir_describe()} removed the place that was below it")
        node: Any = VACANT if is_vacant else frame.parts[path[1]]
        return Cursor(node, path, frame, self.ir_version)

    def ir_at(self, indices: Iterable[int], is_vacant: bool = False) -> Cursor[Root]:
        """The place in this version whose `ir_position` is `indices`."""
        return self._go(path_to(indices, self.ir_path[0] or TOP), is_vacant)

    def _across(self, path: Path) -> Cursor[Root]:
        """Go to a later part of the same parent without rebuilding it, however wide it is."""
        frame = self.ir_frame
        assert frame is not None
        changes = self._changes(frame)
        if changes is not frame.changes:
            frame = with_changes(frame, changes)
        return Cursor(frame.parts[path[1]], path, frame, self.ir_version)

    def _go(self, goal: Path, is_vacant: bool = False) -> Cursor[Root]:
        if is_vacant:
            return self._go(goal[0]).ir_down(goal, is_vacant)
        here, descent = self, []
        while (path := here.ir_path) is not goal:
            if goal[2] > path[2]:
                descent.append(goal)
                goal = goal[0]
            elif goal[0] is not path[0] or (frame := here.ir_frame) is None:
                here = here.ir_up()
            elif goal[1] == path[1] and not here.is_vacant:
                here = Cursor(here._node, goal, frame, here.ir_version)
            elif goal[1] >= path[1] or can_return_to(goal[1], here._changes(frame)):
                here = here._across(goal)
            else:
                here = here.ir_up()
        for path in reversed(descent):
            here = here.ir_down(path)
        return here

    def _siblings(self, start: int, stop: int) -> list[Cursor[Root]]:
        (above, _, depth), here = self.ir_path, self
        return [(here := here._go((above, index, depth))) for index in range(start, stop)]

    # Finding this place in a later version

    def _trail(self, later: Cursor, gap: int | None = None) -> Trail:
        """What became of this place, or else of the gap before it (0) or after it (1)."""
        indices = path_indices(self.ir_path)
        if gap:
            indices[-1] += not self.is_vacant
        trail = Trail(indices, self.is_vacant or gap is not None)
        return trail.through(self.ir_version.step, later.ir_version.step)

    def _sole_splice(self, later: Cursor) -> SpliceStep | None:
        """The one edit since this version, if it was a splice here and `later` is its result."""
        step = later.ir_version.step
        if type(step) is not SpliceStep or step.previous is not self.ir_version.step:
            return None
        return step if step.where is self.ir_path and step.landing is later.ir_path else None

    def ir_revisit(self, later: Cursor) -> Cursor[Root]:
        goal = self.ir_path
        while later.ir_path[2] > goal[2]:
            later = later.ir_up()
        if later.ir_path is goal or self._sole_splice(later):
            return later
        if later.ir_version.splices == self.ir_version.splices:
            return later._go(goal, self.is_vacant)
        trail = self._trail(later)
        return later.ir_at(trail.indices, trail.is_vacant)

    def ir_revisit_child(self, later: Cursor) -> Cursor[Root] | None:
        if later.ir_version.splices == self.ir_version.splices:
            return later._go(self.ir_path)
        # A zipper that has stayed inside a parent has edited only its earlier parts. So the growth
        # of that parent says how far this place has moved, with no need to read the history.
        goal, frame = self.ir_path, self.ir_frame
        while frame is not None and later.ir_path[0] is not goal[0]:
            if goal[2] > later.ir_path[2]:
                goal, frame = goal[0], frame.above
            else:
                later = later.ir_up()
        if frame and later.ir_frame and later.ir_frame.value is frame.value:
            growth = len(later.ir_frame.parts) - len(frame.parts)
            if goal[1] + growth > later.ir_path[1] - later.is_vacant:
                if not growth:
                    return later._go(self.ir_path)
                if goal is self.ir_path:
                    return later._across((goal[0], goal[1] + growth, goal[2]))
        found = self.ir_revisit(later)
        return None if found.is_vacant else found

    def ir_spliced(self, later: Cursor) -> list[Cursor[Root]] | None:
        frame = self.ir_frame
        if frame is None or later.ir_version.splices == self.ir_version.splices:
            return None
        if step := self._sole_splice(later):
            return later._siblings(self.ir_path[1], self.ir_path[1] + step.added)
        here = self.ir_revisit(later)
        if here.is_vacant and here.ir_path[2] < self.ir_path[2]:
            return []
        if not frame.shape.is_sequence or (here.ir_frame and here.ir_frame.parts is frame.parts):
            return None
        before, after = self._trail(later, gap=0), self._trail(later, gap=1)
        start, stop = before.indices[-1], after.indices[-1] + (not after.is_vacant)
        return None if stop - start == 1 and not here.is_vacant else here._siblings(start, stop)

    def ir_return(self, later: Cursor) -> Cursor[Root] | Failure:
        return self._tracked(later, may_be_erased=True)

    def ir_track(self, later: Cursor) -> Cursor[Root] | Failure:
        return self._tracked(later, may_be_erased=False)

    def _tracked(self, later: Cursor, may_be_erased: bool) -> Cursor[Root] | Failure:
        steps, depth = later.ir_version.step.back_to(self.ir_version.step), self.ir_path[2]
        has_splices = later.ir_version.splices != self.ir_version.splices
        if has_splices or any(step.where[2] < depth for step in steps):
            trail = self._trail(later)
            if trail.lost:
                verb = "erased" if trail.lost is trail.erased else "replaced"
                return Failure(f"{trail.lost.author} {verb} a node above {self.ir_describe()}")
            if trail.erased and not may_be_erased:
                return Failure(f"{trail.erased.author} erased {self.ir_describe()}")
        try:
            return self.ir_revisit(later)
        except IRError as error:
            return Failure(str(error))

    # The rest of `Handle`

    @property
    def ir_shapes(self) -> Shapes:
        return self.ir_version.input.shapes

    @property
    def ir_position(self) -> tuple[int, ...]:
        return tuple(path_indices(self.ir_path))

    @property
    def ir_key(self) -> Key:
        return None if self._node is VACANT else type(self._node)

    ir_subject = node

    def _encloses(self, other: Any) -> bool:
        path = other.ir_path
        if self.is_vacant or (other.is_vacant and path[2] <= self.ir_path[2]):
            return bool(self == other)
        while path[2] > self.ir_path[2]:
            path = path[0]
        return path is self.ir_path or path_indices(path) == path_indices(self.ir_path)

    def ir_equivalent(self, other: Cursor) -> bool:
        return same_tree(self._node, other._node)

    def ir_with_version(self, version: TreeVersion) -> Cursor[Root]:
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
        return f"root{''.join(labels)} ({'vacant' if self.is_vacant else preview(self._node)})"

    def ir_sweep(self, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
        from .sweep import innermost_first, outermost_first  # late, since it imports this module

        if not local:
            return super().ir_sweep(admits, post_order, local)
        return (innermost_first if post_order else outermost_first)(self, admits)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cursor) or self.ir_version.step is not other.ir_version.step:
            return False
        mine, theirs = self.ir_path, other.ir_path
        while mine is not theirs:
            if mine[1:] != theirs[1:]:
                return False
            mine, theirs = mine[0], theirs[0]
        return self.is_vacant == other.is_vacant

    def __hash__(self) -> int:
        return hash((self.ir_version.step, self.ir_path[1:]))

    def _repr_html_(self) -> str:
        return as_html(f"Cursor at {self.ir_describe()}", outline(self, MAX_LINES))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the tree and the place, without the history and the labels."""
        return _restore, (self.root, self.ir_shapes.named, self.ir_position, self.is_vacant)


NOT_NODES = frozenset([bool, GeneratorType, Cursor, Splice])
"""The classes of those results of rules that cannot go in a tree as they are."""
_NOT_ITEMS = frozenset([Failure, GeneratorType, Cursor])


def as_node(outcome: Any) -> Any:
    """A rule's result as a node, or as a `Splice` of nodes."""
    if type(outcome) is bool:
        raise TypeError(f"a rule returns a node, an Op, None or a Failure, not {outcome}")
    if type(outcome) is GeneratorType:
        raise TypeError("a rule cannot be a generator. For several nodes, return Splice(*nodes)")
    if type(outcome) is Splice and not _NOT_ITEMS.isdisjoint(map(type, outcome.nodes)):
        if any(type(node) in (Failure, GeneratorType) for node in outcome.nodes):
            raise TypeError("a Splice holds nodes, and not a Failure or a generator")
        return Splice(*(node.root if type(node) is Cursor else node for node in outcome.nodes))
    # A handle comes from a separate run on the bare node, so its root stands for this node.
    return outcome.root if type(outcome) is Cursor else outcome


def _restore(root: Any, nodes: Any, indices: tuple[int, ...], is_vacant: bool) -> Cursor:
    return Cursor(root, nodes=nodes).ir_at(indices, is_vacant)
