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


def mentions(statement: Assign | Define) -> Iterator[Expression]:
    """The parts of both sides of a statement."""
    if isinstance(statement, Assign):
        yield from parts(statement.target)
    yield from parts(statement.value)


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

    def on_offset(offset: Offset) -> Offset:
        return offset.substitute(counter, value)

    return _rebuild(body, on_offset, lambda cell: Cell(cell.buffer, on_offset(cell.offset)))


def redirect(
    body: Iterable[Statement],
    old: Buffer,
    new: Buffer,
    move: Callable[[Offset], Offset] = lambda offset: offset,
) -> tuple[Statement, ...]:
    """The statements, using `new[move(i)]` where they used `old[i]`."""

    def on_cell(cell: Cell) -> Cell:
        return Cell(new, move(cell.offset)) if cell.buffer is old else cell

    return _rebuild(body, lambda offset: offset, on_cell)


def _rebuild(
    body: Iterable[Statement], on_offset: Callable[[Offset], Offset], cell: Callable[[Cell], Cell]
) -> tuple[Statement, ...]:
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
            case Declare(buffer):
                return Declare(cell(Cell(buffer, Offset())).buffer)
            case Assign(target, value):
                return Assign(cell(target), expression(value))
            case Define(counter, value):
                return Define(counter, expression(value))
            case Loop():
                return evolve(old, body=tuple(map(statement, old.body)))

    return tuple(map(statement, body))
