"""The imperative IR of loops and assignments that is printed as C."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from attrs import evolve, frozen

from .indices import Counter, Offset


@frozen(eq=False)
class Buffer:
    """Row-major memory. It holds floats, or indices below `limit` if that is set."""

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
    """Bind `counter` to an index that is only known at run time."""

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
    """Yield the expression and all its subexpressions, including offsets."""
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


def operands(statement: Assign | Define) -> Iterator[Expression]:
    """Yield the subexpressions of both sides of a statement."""
    if isinstance(statement, Assign):
        yield from parts(statement.target)
    yield from parts(statement.value)


def leaves(
    body: Iterable[Statement], enclosing: tuple[Loop, ...] = ()
) -> Iterator[tuple[Assign | Define, tuple[Loop, ...]]]:
    """Yield each `Assign` and `Define` in order, with its enclosing loops, outermost first."""
    for statement in body:
        if isinstance(statement, Loop):
            yield from leaves(statement.body, (*enclosing, statement))
        elif not isinstance(statement, Declare):
            yield statement, enclosing


def choose(offset: Offset, extent: int, inside: Expression, outside: Expression) -> Expression:
    """Return a `Choice`, or one of its branches if the loop ranges decide the condition."""
    low, high = offset.bounds()
    if high < 0 or low >= extent:
        return outside
    return inside if offset.within(extent) else Choice(offset, extent, inside, outside)


def substitute(body: Iterable[Statement], counter: Counter, value: Offset) -> tuple[Statement, ...]:
    """Return the statements with `value` substituted for `counter`."""

    def on_offset(offset: Offset) -> Offset:
        return offset.substitute(counter, value)

    return _rebuild(body, on_offset, lambda cell: Cell(cell.buffer, on_offset(cell.offset)))


def redirect(
    body: Iterable[Statement],
    old: Buffer,
    new: Buffer,
    move: Callable[[Offset], Offset] = lambda offset: offset,
) -> tuple[Statement, ...]:
    """Return the statements with each `old[i]` replaced by `new[move(i)]`."""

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
