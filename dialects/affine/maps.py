"""Maps and sets together with their operands: composing, folding and renumbering them."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

from ...ir import Draft, IRError, Op, Value
from ...ir.mlir.attributes import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMapAttr,
    AffineSymbol,
    IntegerSetAttr,
)
from ...ir.mlir.attributes.affine_maps import variables
from ...ir.mlir.attributes.base import attribute_cache
from ...ir.mlir.ssa.drafts import Operand
from ..ordering import follows_operands
from ..placement import is_dimension

Mapping: TypeAlias = AffineMapAttr | IntegerSetAttr
Index: TypeAlias = "Operand | int"
M = TypeVar("M", AffineMapAttr, IntegerSetAttr)

SYMBOL = AffineMapAttr.get(0, 1, [AffineSymbol(0)])
_SAME = AffineMapAttr.identity(1)
MAX_TEXT = 300
"""The longest map that composing may make. Without a limit, each step could double the length."""


def expressions(map: Mapping) -> tuple[AffineExpr, ...]:
    return map.results if isinstance(map, AffineMapAttr) else map.constraints


def may_trap(map: Mapping) -> bool:
    """Whether it divides by anything but a positive constant."""
    return any(
        not (isinstance(node.rhs, AffineConstant) and node.rhs.value > 0)
        for each in expressions(map)
        for node in each.walk()
        if isinstance(node, AffineBinary) and node.kind not in ("+", "*")
    )


def compose(
    map: M, operands: Sequence[Index], user: Op | None = None, *, by_use: bool = False
) -> tuple[M, list[Operand]]:
    """An equal map whose operands are distinct, used, and neither constants nor `affine.apply`s.

    A symbol that is valid only as a dimension at `user` becomes one, if the map stays affine. With
    `by_use`, the operands are put in the order of their first use, as subscripts need them.
    """
    if len(operands) != map.num_inputs:
        raise IRError(f"{map} needs {map.num_inputs} operands, but has {len(operands)}")
    given = [each.result if isinstance(each, Op) else each for each in operands]
    for expands, demotes in (True, True), (False, True), (False, False):
        try:
            new, values = _substituted(map, given, user, expands, demotes)
        except ValueError:  # it would multiply or divide by a dimension
            if not demotes:
                raise
        else:
            if not expands or len(new.body) <= max(MAX_TEXT, len(map.body)):
                break
    new, kept = _minimal(new, by_use)
    return new, [values[at] for at in kept]


@attribute_cache
def _minimal(map: M, by_use: bool) -> tuple[M, list[int]]:
    """The map, simplified and without unused inputs, and the old position of each input left."""
    simpler = map.simplify()
    new = simpler if len(simpler.body) < len(map.body) else map
    used = variables(expressions(new))
    used.sort(key=lambda v: (v.is_symbolic, 0 if by_use else v.position))
    dims = sum(not v.is_symbolic for v in used)
    renamed: list[list[Any]] = [[0] * new.num_dims, [0] * new.num_symbols]
    for at, old in enumerate(used):
        renamed[old.is_symbolic][old.position] = _variable(at, dims)
    kept = [v.position + new.num_dims * v.is_symbolic for v in used]
    return new.substitute(renamed[0], renamed[1], dims, len(used) - dims), kept


def _variable(at: int, dims: int) -> AffineExpr:
    return AffineDim(at) if at < dims else AffineSymbol(at - dims)


def _substituted(
    map: M, operands: Sequence[Any], user: Op | None, expands: bool, demotes: bool
) -> tuple[M, list[Operand]]:
    """Put constants, and if it `expands` the maps of applies, in place of the operands."""
    sources = [(_applied(each) if expands else None) or (_SAME, [each]) for each in operands]
    is_symbol: dict[Any, bool] = {}
    numbers: dict[Any, Any] = {}
    for at, (inner, values) in enumerate(sources):
        for position, value in enumerate(values):
            if (number := number_in(value)) is not None:
                numbers[value] = number
            elif at < map.num_dims and position < inner.num_dims:
                is_symbol.setdefault(value, False)
            else:
                is_dim = demotes and isinstance(value, Value) and is_dimension(value, user)
                is_symbol[value] = not is_dim
    kept = sorted(is_symbol, key=is_symbol.__getitem__)
    dims = len(kept) - sum(is_symbol.values())
    numbers |= {value: _variable(at, dims) for at, value in enumerate(kept)}
    calls = tuple((inner, tuple(numbers[value] for value in values)) for inner, values in sources)
    return _composed(map, calls, dims, len(kept) - dims), kept


@attribute_cache
def _composed(map: M, calls: tuple[tuple[AffineMapAttr, Any], ...], dims: int, symbols: int) -> M:
    """The map of the results of `calls`. Each is a map with one result, and its inputs."""
    new = [f.results[0].substitute(xs[: f.num_dims], xs[f.num_dims :]) for f, xs in calls]
    return map.substitute(new[: map.num_dims], new[map.num_dims :], dims, symbols)


def _applied(value: Any) -> tuple[AffineMapAttr, Sequence[Any]] | None:
    source = value.op if isinstance(value, Value) else value
    if not isinstance(source, Op | Draft) or source.name != "affine.apply":
        return None
    if isinstance(source, Op) and not follows_operands(source):
        return None
    return source.head.properties["map"], source.operands  # type: ignore[index]


def number_in(value: Any) -> int | None:
    """An int as it is, or the number that a constant of type index holds."""
    source = value.op if isinstance(value, Value) else value
    if isinstance(source, Op | Draft) and source.name in ("arith.constant", "index.constant"):
        source = getattr(source.head.properties["value"], "value", None)  # type: ignore[index]
    return source if isinstance(source, int) else None


def extreme(map: AffineMapAttr, sign: int) -> AffineMapAttr:
    """Drop each result that another makes needless in a maximum, or if `sign` is -1 a minimum."""
    best: dict[AffineExpr, tuple[int, AffineExpr]] = {}
    for each in map.results:
        rest, offset = each, 0
        match each:
            case AffineConstant(value):
                rest, offset = AffineConstant(0), value
            case AffineBinary("+", lhs, AffineConstant(value)):
                rest, offset = lhs, value
        if rest not in best or sign * offset > best[rest][0]:
            best[rest] = sign * offset, each
    return AffineMapAttr.get(map.num_dims, map.num_symbols, [each for _, each in best.values()])
