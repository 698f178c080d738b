"""Choosing the memory layout of temporaries to suit their vector accesses.

A program cannot observe the layout of a temporary. If all vector accesses would gather or scatter
with the same stride, the layout is changed to make their lanes contiguous.
"""

from functools import partial
from math import prod

from .indices import Counter, Offset
from .statements import Buffer, Cell, Statement, leaves, operands, redirect


def with_adjacent_lanes(body: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """Store a temporary `[n][k]` whose vectors run along `n` as `[n / lanes][k][lanes]`."""
    uses: dict[Buffer, list[tuple[Offset, Counter | None]]] = {}
    for statement, loops in leaves(body):
        lane = next((loop.counter for loop in loops[::-1] if loop.kind == "vector"), None)
        for cell in operands(statement):
            if isinstance(cell, Cell) and cell.buffer.role not in ("in", "out"):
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
