"""Following a tree node backwards through rewrites: by path, or by identity if it was moved."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, TypeAlias

from ...ir import equivalent
from ...ir.core.rewrite import Rewrite
from ...ir.tree.cursor import Cursor
from ...ir.tree.paths import TOP, SpliceStep, is_prefix, path_indices
from ...ir.tree.preview import preview
from ...ir.tree.shapes import Shapes

How: TypeAlias = Literal["made", "changed"] | None


class PathTracker:
    """Tracks the path of a node. A rewrite changes the node if it replaces one of its children."""

    def __init__(self, place: Cursor) -> None:
        self._shapes, self._is_vacant = place.ir_shapes, place.is_vacant
        self._set_path(list(place.ir_position))

    def _set_path(self, path: list[int]) -> None:
        self._path, self._prefix_cache = path, {id(TOP): True}

    def place_in(self, other: Any) -> Cursor:
        top: Cursor = other.ir_top()
        return top.ir_at(self._path, self._is_vacant)

    def undo(self, rewrite: Rewrite) -> How:
        """Move to the version before a rewrite, and return what the rewrite did to this node."""
        edits: list[Any] = [*reversed(rewrite.ir_edits)]
        done = [self._undo(edit.before, edit.after) for edit in edits]
        return "made" if "made" in done else "changed" if "changed" in done else None

    def _undo(self, before: Cursor, after: Cursor) -> How:
        path, depth, frame = self._path, before.ir_path[2], before.ir_frame
        step = after.ir_version.step
        if self._is_vacant and depth >= len(path) + (type(step) is SpliceStep):
            return None  # the edit is in a sibling
        if frame is not None and frame.shape.is_custom and not self._is_vacant:
            return self._undo_by_identity(before, after)
        if depth > len(path):
            parent = before.ir_path[0]
            while frame is not None and not frame.shape.is_node and parent is not TOP:
                frame, parent = frame.above, parent[0]
            is_child = parent[2] == len(path) and is_prefix(parent, path, self._prefix_cache)
            return "changed" if is_child else None
        if type(step) is SpliceStep:
            return self._undo_splice(step, before, after)
        if not is_prefix(before.ir_path, path, self._prefix_cache):
            return None
        moved_from = _source(before.node, after.node, path[depth:], self._shapes)
        self._set_path(path[:depth] + (moved_from or []))
        return "made" if moved_from is None else None

    def _undo_splice(self, step: SpliceStep, before: Cursor, after: Cursor) -> How:
        path, (sequence, at, depth) = self._path, step.where
        above, index, below = path[: depth - 1], path[depth - 1], path[depth:]
        if index < at or not is_prefix(sequence, path, self._prefix_cache):
            return None
        if self._is_vacant and not below and index == at:
            self._is_vacant = bool(step.added)
            return None if step.added else "made"
        if index >= at + step.added:
            self._set_path([*above, index + step.removed - step.added, *below])
            return None
        if before.is_vacant:
            self._set_path([*above, at])
            self._is_vacant = True
            return "made"
        moved_from = _source(before.node, after.ir_at(path[:depth]).node, below, self._shapes)
        self._set_path([*above, at, *(moved_from or [])])
        return "made" if moved_from is None else None

    def _undo_by_identity(self, before: Cursor, after: Cursor) -> How:
        """A user's `rebuild` may reorder or merge children, as SymPy's does, so paths shift."""
        olds, news = _ancestry(before), _ancestry(after)
        if (moved_from := _source(olds[-1], news[-1], self._path, self._shapes)) is not None:
            self._set_path(moved_from)
            return None
        node = _nodes_along(news[-1], self._path, self._shapes)[-1]
        level = next((level for level, new in enumerate(news) if new is node), 0)
        places = (_source(olds[-1], old, [], self._shapes) for old in olds[level:])
        self._set_path(next((path for path in places if path is not None), []))
        return "made" if level == 0 else "changed" if level == 1 else None


def place_of(node: Any, somewhere: Cursor) -> Cursor:
    """Find the only occurrence of `node` in the tree that `somewhere` is in.

    Each read of `root` rebuilds the ancestors of an edit, so they can only be found by equivalence.
    """
    places = [each for each in _occurrences(somewhere.ir_top()) if type(each.node) is type(node)]
    same = [each for each in places if each.node is node]
    match list(islice(same or (each for each in places if equivalent(each.node, node)), 2)):
        case [place]:
            return place
        case []:
            problem = "is not in the tree after the last step"
        case several:
            problem = f"is at {' and at '.join(f'root{place.path}' for place in several)}"
    raise ValueError(f"{preview(node)} {problem}: pass a handle, such as one from `result.walk()`")


def _occurrences(top: Cursor) -> Iterator[Cursor]:
    """`top.walk()`, but with at most two places for each node, however often it is shared."""
    visits: Counter[int] = Counter()
    nodes, stack = [], [top]  # the nodes are kept alive, so that their ids are not reused
    while stack:
        place = stack.pop()
        visits[id(place.node)] += 1
        if visits[id(place.node)] <= 2:
            nodes.append(place.node)
            yield place
            stack += reversed(list(place.children()))


def _ancestry(place: Cursor) -> list[Any]:
    nodes = [place.node]
    while parent := place.parent:
        nodes.append((place := parent).node)
    return nodes


def _nodes_along(value: Any, path: list[int], shapes: Shapes) -> list[Any]:
    """`value` and its descendants along `path`, as far as the path exists."""
    nodes = [value]
    for index in path:
        shape = shapes[type(nodes[-1])]
        if shape is None or index >= len(parts := shape.split(nodes[-1])):
            break
        nodes.append(parts[index])
    return nodes


def _source(old: Any, new: Any, path: list[int], shapes: Shapes) -> list[int] | None:
    """The path in `old` of the object that is at `path` in `new`, or None if it is not there.

    A shared node has several paths. The one in the largest subtree that was reused whole is
    preferred, then the unchanged path, then the shortest.
    """
    nodes = _nodes_along(new, path, shapes)
    depths = {id(value): depth for depth, value in enumerate(nodes)}
    stayed = (
        depth for depth, (a, b) in enumerate(zip(_nodes_along(old, path, shapes), nodes)) if a is b
    )
    best, found = next(stayed, len(nodes)), None
    queue, seen = deque([(old, TOP)]), {}
    while queue and best:
        value, where = queue.popleft()
        if (shape := shapes[type(value)]) is None or id(value) in seen:
            continue
        seen[id(value)] = value  # keep it alive: `split` may create objects, and ids get reused
        if id(value) not in depths:
            queue += ((part, (where, i, where[2] + 1)) for i, part in enumerate(shape.split(value)))
        elif depths[id(value)] < best:
            best, found = depths[id(value)], where
    if found is not None:
        return path_indices(found) + path[best:]
    return path if best < len(nodes) else None
