"""Symbolic values used during translation, and the layout primitives as views of them.

A view emits no code: it only transforms the indices used to read or write a buffer. A destination
is a value whose scalars are all cells.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

from attrs import evolve, frozen

from .. import types
from .errors import CompileError
from .indices import Offset
from .statements import Buffer, Cell, Expression, Operation, choose


@frozen(eq=False)
class View:
    """An array or, if `vector`, the lanes of a vector."""

    size: int
    at: Callable[[Offset], Value]
    write: Callable[[View], None] | None = None
    """Writes the whole view to a destination. If None, the elements are copied one by one."""
    vector: bool = False
    arithmetic: bool = False
    """Whether reading an element twice computes it twice."""

    def row(self, index: Offset) -> View:
        return cast(View, self.at(index))


@frozen(eq=False)
class PairView:
    """A pair."""

    first: Value
    second: Value
    write: Callable[[PairView], None] | None = None


Value = Expression | View | PairView


def buffers_for(type_: types.Type, role: str, shape: tuple[int, ...] = ()) -> tuple[Buffer, ...]:
    """Create the buffers for a value of a type. An array of pairs is stored as a pair of arrays."""
    match type_:
        case types.Array(size, element) | types.Vector(size, element):
            return buffers_for(element, role, (*shape, size))
        case types.Pair(first, second):
            return buffers_for(first, role, shape) + buffers_for(second, role, shape)
        case types.Index(size):
            return (Buffer(role, shape, size),)
        case types.f32:
            return (Buffer(role, shape),)
    raise CompileError(f"a value of type {type_} cannot be kept in memory")


def stored(type_: types.Type, buffers: tuple[Buffer, ...]) -> Value:
    """Return the value that is stored in `buffers`, which come from `buffers_for(type_)`."""

    def locate(type_: types.Type, rest: Iterator[Buffer]) -> Callable[[tuple[Offset, ...]], Value]:
        match type_:
            case types.Array(size, element) | types.Vector(size, element):
                inner, vector = locate(element, rest), isinstance(type_, types.Vector)
                return lambda path: View(size, lambda i: inner((*path, i)), vector=vector)
            case types.Pair(first, second):
                left, right = locate(first, rest), locate(second, rest)
                return lambda path: PairView(left(path), right(path))
        return partial(_cell, next(rest))

    return locate(type_, iter(buffers))(())


def _cell(buffer: Buffer, path: tuple[Offset, ...]) -> Cell:
    offset = Offset()
    for index, size in zip(path, buffer.shape):
        offset = offset * size + index
    return Cell(buffer, offset)


def split(length: int, xs: View, vector: bool = False) -> View:
    """`r[i][j] = xs[i * length + j]`"""
    return slide(length, length, xs, vector)


def slide(length: int, step: int, xs: View, vector: bool = False) -> View:
    """`r[i][j] = xs[i * step + j]`"""
    return View(
        (xs.size - length) // step + 1,
        lambda i: View(length, lambda j: xs.at(i * step + j), vector=vector),
    )


def join(length: int, xs: View) -> View:
    """`r[i] = xs[i / length][i % length]`"""
    return View(xs.size * length, lambda i: xs.row(i // length).at(i % length))


def transpose(columns: int, xs: View) -> View:
    """`r[i][j] = xs[j][i]`"""
    return View(columns, lambda i: View(xs.size, lambda j: xs.row(j).at(i)))


def zip_(xs: Value, ys: Value) -> View:
    """`r[i] = (xs[i], ys[i])`"""
    left, right = cast(View, xs), cast(View, ys)
    return View(left.size, lambda i: PairView(left.at(i), right.at(i)))


def unzip(xs: View) -> PairView:
    """`(fst r)[i] = fst xs[i]`, and likewise for `snd`."""
    return PairView(
        View(xs.size, lambda i: cast(PairView, xs.at(i)).first),
        View(xs.size, lambda i: cast(PairView, xs.at(i)).second),
    )


def pad_clamp(left: int, right: int, xs: View) -> View:
    """`r[i] = xs[i - left]`, or the nearest element that exists."""
    return View(left + xs.size + right, lambda i: xs.at((i - left).clamp(xs.size - 1)))


def pad_constant(left: int, right: int, fill: Value, xs: View) -> View:
    """`r[i] = xs[i - left]`, or `fill` if there is no such element."""
    nearest = pad_clamp(left, right, xs)

    def at(i: Offset) -> Value:
        return _pointwise(lambda x, y: choose(i - left, xs.size, x, y), nearest.at(i), fill)

    return View(nearest.size, at)


def arithmetic(symbol: str, left: Value, right: Value) -> Value:
    """Apply an operator to scalars, or lane by lane to vectors."""
    result = _pointwise(lambda x, y: Operation(symbol, x, y), left, right)
    return evolve(result, arithmetic=result.vector) if isinstance(result, View) else result


def _pointwise(
    combine: Callable[[Expression, Expression], Expression], x: Value, y: Value
) -> Value:
    if isinstance(x, View) and isinstance(y, View):
        return View(x.size, lambda i: _pointwise(combine, x.at(i), y.at(i)), vector=x.vector)
    if isinstance(x, PairView) and isinstance(y, PairView):
        return PairView(
            _pointwise(combine, x.first, y.first), _pointwise(combine, x.second, y.second)
        )
    return combine(cast(Expression, x), cast(Expression, y))
