"""Converting between inputs and handles, and comparing places, in any IR."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from ..ir import Cursor, Handle, Op

Key: TypeAlias = Callable[[Any], Any]
"""A function of a whole program. Two programs agree if their keys are equivalent."""


def as_handle(program: Any) -> Handle:
    """The handle on an input, which may be a bare tree."""
    return program if isinstance(program, Handle) else Cursor(program)


def program_of(place: Handle) -> Any:
    """The whole program that contains `place`, in a form that can be compared and printed."""
    if isinstance(place, Cursor | Op):
        return place.root
    # In another IR `root` may be any object, and only the top handle knows how to compare it.
    while place.parent is not None:
        place = place.parent
    return place


def compared(key: Key | None) -> Callable[[Handle], Any]:
    """A function from a result to what is compared in its place: its program, or that one's key."""
    if key is None:
        return program_of
    if not callable(key):
        raise TypeError(f"key= takes a function of a program, not {key!r}")
    return lambda place: key(place.root)


def position_of(place: Handle) -> Any:
    """A key that is equal for corresponding places in equivalent programs."""
    if isinstance(place, Cursor):
        return place.ir_position, place.is_vacant
    # Elsewhere `ir_position` may be an identifier that depends on the edits made so far.
    places = list(program_of(place).walk())
    if isinstance(place, Op) and place.is_vacant and place.block is not None:
        blocks = [block for op in places for region in op.regions for block in region.blocks]
        return blocks.index(place.block), place.previous and places.index(place.previous)
    return places.index(place) if place in places else None
