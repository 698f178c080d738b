"""Reaching a normal form on a tree without rescanning it.

A `local` strategy that failed everywhere in a subtree fails there again. So such subtrees are
remembered by identity, and skipped. The exception is a subtree in which a rule read an environment,
as the notes in the frame above it show. It is not remembered, and since a later edit may change
that environment, the sweep makes one more pass. The start is tried even if it is remembered, since
a container counts as a place only there.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core.handle import Key, Sweep
from .cursor import Cursor
from .frames import enter


def outermost_first(start: Cursor, admits: Callable[[Key], bool]) -> Sweep:
    """After an edit, only the ancestors that the strategy could match are tried again."""
    normal: dict[int, Any] = {}
    shapes = start.ir_shapes
    here, top_depth, read_environment = start, start.ir_path[2], False
    restart: Cursor | None = None  # the highest such ancestor
    while True:
        if here.is_vacant and here.ir_path[2] <= top_depth:
            return here
        shape = shapes[type(here._node)]
        is_place = here.ir_path[2] == top_depth or (shape is not None and shape.is_node)
        if id(here._node) not in normal or here.ir_path[2] == top_depth:
            could_match = is_place and admits(type(here._node))
            if could_match and (result := (yield here)):
                here, restart = _resume(restart or here, result, top_depth), None
                continue
            if restart is None and (could_match or (shape is not None and shape.is_custom)):
                restart = here
            if first := _first_part(here):
                here = first
                continue
        while True:
            if here.ir_path[2] == top_depth:
                if not read_environment or here.ir_version.step is start.ir_version.step:
                    return here
                start, restart = here, None
                break
            if here.ir_frame and here.ir_frame.notes:
                read_environment = True
            else:
                normal[id(here._node)] = here._node
            if restart is not None and restart.ir_path is here.ir_path:
                restart = None
            if sibling := _next_part(here):
                here = sibling
                break
            here = here.ir_up()


def innermost_first(start: Cursor, admits: Callable[[Key], bool]) -> Sweep:
    """After an edit, only the new nodes are visited."""
    normal: dict[int, Any] = {}
    shapes = start.ir_shapes
    here, top_depth, read_environment = start, start.ir_path[2], False
    while True:
        if here.is_vacant and here.ir_path[2] <= top_depth:
            return here
        while id(here._node) not in normal and (first := _first_part(here)):
            here = first
        while True:
            if id(here._node) not in normal or here.ir_path[2] == top_depth:
                is_place = here.ir_path[2] == top_depth or shapes.is_node(here._node)
                if is_place and admits(type(here._node)) and (result := (yield here)):
                    here = _resume(here, result, top_depth)
                    break
            if here.ir_path[2] == top_depth:
                if not read_environment or here.ir_version.step is start.ir_version.step:
                    return here
                start = here
                break
            if here.ir_frame and here.ir_frame.notes:
                read_environment = True
            else:
                normal[id(here._node)] = here._node
            if sibling := _next_part(here):
                here = sibling
                break
            frame, here = here.ir_frame, here.ir_up()
            if frame and frame.shape.is_custom and here._node is not frame.value:
                break  # the user's constructor may have made new children


def _resume(place: Cursor, result: Cursor, top_depth: int) -> Cursor:
    """Where to go on after an edit: at the first node that is now where `place` was."""
    made = place.ir_path[2] > top_depth and place.ir_spliced(result)
    return made[0] if made else place.ir_revisit(result)


def _first_part(here: Cursor) -> Cursor | None:
    node, path, shapes = here._node, here.ir_path, here.ir_version.input.shapes
    shape = shapes[type(node)]
    if shape is not None:
        for index, part in enumerate(parts := shape.open(node)):
            if shapes[type(part)] is not None:
                frame = enter(here.ir_frame, node, shape, parts, path[2])
                return Cursor(part, (path, index, path[2] + 1), frame, here.ir_version)
    return None


def _next_part(here: Cursor) -> Cursor | None:
    assert here.ir_frame is not None
    above, index, depth = here.ir_path
    parts, shapes = here.ir_frame.parts, here.ir_version.input.shapes
    for later in range(index + (not here.is_vacant), len(parts)):
        if shapes[type(parts[later])] is not None:
            return here._across((above, later, depth))
    return None
