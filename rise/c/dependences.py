"""Dependence analysis: whether an accumulator can be updated in place."""

from collections.abc import Sequence
from math import gcd

from attrs import frozen

from .indices import Counter, Offset
from .statements import Assign, Buffer, Cell, Statement, leaves, parts


@frozen
class _Access:
    order: int
    loops: tuple[Counter, ...]
    offset: Offset


def can_overwrite(body: Sequence[Statement], old: Buffer, new: Buffer) -> bool:
    """Whether `body` provably reads no element of `old` after it writes that element of `new`.

    `body` must write each element of `new` exactly once.
    """
    reads: list[_Access] = []
    writes: list[_Access] = []
    for order, (statement, enclosing) in enumerate(leaves(body)):
        own, loops = None, tuple(loop.counter for loop in enclosing)
        if isinstance(statement, Assign) and statement.target.buffer is new:
            own = statement.target.offset
            writes.append(_Access(order, loops, own))
        reads += (
            _Access(order, loops, part.offset)
            for part in parts(statement.value)
            if isinstance(part, Cell) and part.buffer is old and part.offset != own
        )
    return all(_is_safe(read, write) for read in reads for write in writes)


def _is_safe(read: _Access, write: _Access) -> bool:
    """Whether they can alias only within one iteration, and then only with the read first."""
    for counter in set(read.loops) & set(write.loops):
        stride = write.offset.factor(counter)
        if stride <= 0 or any(
            access.offset // stride % counter.extent != Offset.of(counter)
            for access in (read, write)
        ):
            return False
    return read.order <= write.order or _never_zero(read.offset - write.offset)


def _never_zero(distance: Offset) -> bool:
    low, high = distance.bounds()
    step = gcd(*(factor for _, factor in distance.terms))
    return low > 0 or high < 0 or (step > 0 and distance.constant % step != 0)
