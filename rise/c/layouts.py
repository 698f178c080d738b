"""Laying out temporaries to suit the vectors that use them.

A program cannot see the order of a temporary's elements in memory. When every vector would have
to gather or scatter its lanes at one stride, the lanes are put side by side instead.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from math import prod

from .indices import Counter, Offset
from .statements import Assign, Buffer, Cell, Define, Loop, Statement, mentions, redirect


def with_adjacent_lanes(body: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """Keep a temporary `[n][k]` whose vectors run along `n` as `[n / lanes][k][lanes]`."""
    uses: dict[Buffer, list[tuple[Offset, Counter | None]]] = {}
    for cell, lane in _cells(body, None):
        if cell.buffer.role not in ("in", "out"):
            uses.setdefault(cell.buffer, []).append((cell.offset, lane))
    for buffer, places in uses.items():
        vectors = [(offset, lane) for offset, lane in places if lane and offset.stride(lane) != 0]
        patterns = {(offset.stride(lane), lane.extent) for offset, lane in vectors}
        if len(patterns) != 1:
            continue
        ((stride, lanes),) = patterns
        if stride is None or stride == 1:
            continue
        panels, rest = divmod(prod(buffer.shape), stride * lanes)
        move = partial(_interleave, stride, lanes)
        if (
            not rest
            and all(move(offset).stride(lane) == 1 for offset, lane in vectors)
            and all(isinstance(atom, Counter) for at, _ in places for atom in move(at).atoms())
        ):
            packed = Buffer(buffer.role, (panels, stride, lanes), buffer.limit)
            body = redirect(body, buffer, packed, move)
    return body


def _interleave(stride: int, lanes: int, offset: Offset) -> Offset:
    row, column = offset // stride, offset % stride
    return (row // lanes * stride + column) * lanes + row % lanes


def _cells(
    body: Iterable[Statement], lane: Counter | None
) -> Iterator[tuple[Cell, Counter | None]]:
    """Every cell that is read or written, with the counter of the vector loop around it."""
    for statement in body:
        if isinstance(statement, Loop):
            inner = statement.counter if statement.kind == "vector" else lane
            yield from _cells(statement.body, inner)
        elif isinstance(statement, Assign | Define):
            yield from ((part, lane) for part in mentions(statement) if isinstance(part, Cell))
