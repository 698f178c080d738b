"""The loops and assignments that a program becomes before it is printed as C."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from attrs import evolve, frozen

from .indices import Counter, Offset


@frozen(eq=False)
class Buffer:
    """Row-major memory for floats or, if it has a `limit`, for indices below that."""

    role: str
    shape: tuple[int, ...]
    limit: int | None = None

    @property
    def layout(self) -> tuple[int, ...]:
        """The shape with room between rows, where walking a column would thrash one cache set."""
        if self.role in ("mem", "tmp") and len(self.shape) > 1 and self.shape[-1] % 256 == 0:
            return (*self.shape[:-1], self.shape[-1] + 16)
        return self.shape


@frozen
class Cell:
    buffer: Buffer
    offset: Offset


@frozen
class Operation:
    symbol: str
    left: Expression
    right: Expression


@frozen
class Choice:
    """`inside` if `0 <= offset < extent`, and otherwise `outside`."""

    offset: Offset
    extent: int
    inside: Expression
    outside: Expression


Expression = float | Offset | Cell | Operation | Choice
Kind = Literal["sequential", "parallel", "unrolled", "vector"]


@frozen
class Declare:
    buffer: Buffer


@frozen
class Assign:
    target: Cell
    value: Expression


@frozen
class Define:
    """Name an index that is only known when the program runs."""

    counter: Counter
    value: Expression


@frozen
class Loop:
    kind: Kind
    counter: Counter
    body: tuple[Statement, ...]


Statement = Declare | Assign | Define | Loop


@frozen
class Procedure:
    inputs: tuple[Buffer, ...]
    outputs: tuple[Buffer, ...]
    body: tuple[Statement, ...]


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and all that is in it, offsets included."""
    yield expression
    match expression:
        case Cell(_, offset):
            yield offset
        case Operation(_, left, right):
            yield from parts(left)
            yield from parts(right)
        case Choice(offset, _, inside, outside):
            yield offset
            yield from parts(inside)
            yield from parts(outside)


def leaves(
    body: Iterable[Statement], around: tuple[Counter, ...] = ()
) -> Iterator[tuple[Assign | Define, tuple[Counter, ...]]]:
    """The statements that compute, in order, each with the counters of the loops around it."""
    for statement in body:
        if isinstance(statement, Loop):
            yield from leaves(statement.body, (*around, statement.counter))
        elif not isinstance(statement, Declare):
            yield statement, around


def choose(offset: Offset, extent: int, inside: Expression, outside: Expression) -> Expression:
    """A `Choice`, unless the ranges of the loops decide it."""
    low, high = offset.bounds()
    if high < 0 or low >= extent:
        return outside
    return inside if offset.within(extent) else Choice(offset, extent, inside, outside)


def substitute(body: Iterable[Statement], counter: Counter, value: Offset) -> tuple[Statement, ...]:
    """The statements with `value` for `counter`."""
    return _rebuild(body, lambda offset: offset.substitute(counter, value), lambda buffer: buffer)


def redirect(body: Iterable[Statement], old: Buffer, new: Buffer) -> tuple[Statement, ...]:
    """The statements, using `new` where they used `old`."""
    return _rebuild(body, lambda offset: offset, lambda buffer: new if buffer is old else buffer)


def _rebuild(
    body: Iterable[Statement],
    on_offset: Callable[[Offset], Offset],
    on_buffer: Callable[[Buffer], Buffer],
) -> tuple[Statement, ...]:
    def cell(old: Cell) -> Cell:
        return Cell(on_buffer(old.buffer), on_offset(old.offset))

    def expression(old: Expression) -> Expression:
        match old:
            case Offset():
                return on_offset(old)
            case Cell():
                return cell(old)
            case Operation(symbol, left, right):
                return Operation(symbol, expression(left), expression(right))
            case Choice(offset, extent, inside, outside):
                return choose(on_offset(offset), extent, expression(inside), expression(outside))
        return old

    def statement(old: Statement) -> Statement:
        match old:
            case Assign(target, value):
                return Assign(cell(target), expression(value))
            case Define(counter, value):
                return Define(counter, expression(value))
            case Loop():
                return evolve(old, body=tuple(map(statement, old.body)))
        return old

    return tuple(map(statement, body))
