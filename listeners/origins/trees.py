"""A tree node, followed backwards by its path, and by its identity when a rule moves it."""

from __future__ import annotations

from collections import deque
from itertools import islice
from typing import Any, Literal, TypeAlias

from ...ir import equivalent
from ...ir.core.rewrite import Rewrite
from ...ir.tree.cursor import TOP, Cursor, is_prefix, path_indices
from ...ir.tree.preview import preview
from ...ir.tree.shapes import SHAPES

How: TypeAlias = Literal["made", "changed"] | None


class PathTrail:
    """A rewrite changes a node if it replaces one of its children."""

    def __init__(self, place: Cursor) -> None:
        self._go(path_indices(place.ir_path))

    def _go(self, path: list[int]) -> None:
        self._path, self._on_the_way = path, {id(TOP): True}

    def place_in(self, other: Any) -> Cursor:
        return _descend(other, self._path)

    def undo(self, rewrite: Rewrite) -> How:
        """Go back over a rewrite, and say what it did here."""
        edits: list[Any] = rewrite.events[::-1]
        done = [self._undo(edit.before, edit.after) for edit in edits]
        return "made" if "made" in done else "changed" if "changed" in done else None

    def _undo(self, before: Cursor, after: Cursor) -> How:
        path, depth, frame = self._path, before.ir_path[2], before.ir_frame
        if frame is not None and frame.shape.is_custom:
            return self._undo_by_identity(before, after)
        if depth > len(path):
            parent = before.ir_path[0]
            while frame is not None and not frame.shape.is_node and parent is not TOP:
                frame, parent = frame.above, parent[0]
            is_child = parent[2] == len(path) and is_prefix(parent, path, self._on_the_way)
            return "changed" if is_child else None
        if not is_prefix(before.ir_path, path, self._on_the_way):
            return None
        moved_from = _source(before.node, after.node, path[depth:])
        self._go(path[:depth] + (moved_from or []))
        return "made" if moved_from is None else None

    def _undo_by_identity(self, before: Cursor, after: Cursor) -> How:
        """A user's `rebuild` may reorder or merge children, as SymPy's does, so paths shift."""
        olds, news = _ancestry(before), _ancestry(after)
        if (moved_from := _source(olds[-1], news[-1], self._path)) is not None:
            self._go(moved_from)
            return None
        node = _along(news[-1], self._path)[-1]
        level = next((level for level, new in enumerate(news) if new is node), 0)
        places = (_source(olds[-1], old, []) for old in olds[level:])
        self._go(next((path for path in places if path is not None), []))
        return "made" if level == 0 else "changed" if level == 1 else None


def place_of(node: Any, somewhere: Cursor) -> Cursor:
    """The one place of a node in the tree of `somewhere`.

    Each look at `root` rebuilds the ancestors of an edit, so those are known by likeness alone.
    """
    places = [each for each in _descend(somewhere, []).walk() if type(each.node) is type(node)]
    same = [each for each in places if each.node is node]
    match list(islice(same or (each for each in places if equivalent(each.node, node)), 2)):
        case [place]:
            return place
        case []:
            problem = "is not one of the nodes that the last step left"
        case several:
            problem = f"is at {' and at '.join(f'root{place.path}' for place in several)}"
    raise ValueError(f"{preview(node)} {problem}: give a handle, such as one from `result.walk()`")


def _descend(somewhere: Cursor, path: list[int]) -> Cursor:
    here = Cursor(somewhere.root, _version=somewhere.ir_version)
    for index in path:
        here = here.ir_down((here.ir_path, index, here.ir_path[2] + 1))
    return here


def _ancestry(place: Cursor) -> list[Any]:
    nodes = [place.node]
    while parent := place.parent:
        nodes.append((place := parent).node)
    return nodes


def _along(value: Any, path: list[int]) -> list[Any]:
    """`value` and what is met on the way down, as far as the path exists."""
    met = [value]
    for index in path:
        shape = SHAPES[type(met[-1])]
        if shape is None or index >= len(parts := shape.split(met[-1])):
            break
        met.append(parts[index])
    return met


def _source(old: Any, new: Any, path: list[int]) -> list[int] | None:
    """Where `old` has what `new` has at `path`, if it has that very object.

    A shared node is in several places. The best is in the largest subtree that was taken over
    whole; after that, where it still is; after that, the nearest to the top.
    """
    way = _along(new, path)
    depths = {id(value): depth for depth, value in enumerate(way)}
    stayed = (depth for depth, (a, b) in enumerate(zip(_along(old, path), way)) if a is b)
    best, found = next(stayed, len(way)), None
    queue, seen = deque([(old, TOP)]), {}
    while queue and best:
        value, where = queue.popleft()
        if (shape := SHAPES[type(value)]) is None or id(value) in seen:
            continue
        seen[id(value)] = value  # `split` may make its parts afresh, and an id must not be reused
        if id(value) not in depths:
            queue += ((part, (where, i, 0)) for i, part in enumerate(shape.split(value)))
        elif depths[id(value)] < best:
            best, found = depths[id(value)], where
    if found is not None:
        return path_indices(found) + path[best:]
    return path if best < len(way) else None
