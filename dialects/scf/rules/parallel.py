"""Rules for `parallel` and `forall`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ....drivers.mlir.folding import simplifies
from ....ir import Op, Value
from ....ir.mlir.attributes import Type
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ....ir.mlir.ssa.drafts import Draft, Operand
from ...placement import is_only_allocation_scope
from ...shaped_common.mixed import as_value, as_values, folded
from ..ops.checks import only_block
from ..ops.parallel import Bound, forall, parallel
from .regions import is_outside, terminator, without
from .trip_count import trips

_Dimensions = Sequence[tuple[Bound, Bound, Bound]]


@simplifies(parallel, forall)
def empty_grid(op: Op) -> Op | None:
    """A parallel loop with an empty dimension => its initial values"""
    if any(trips(*each) == "none" for each in _dimensions(op)):
        return None if any(init.op == op for init in op.inits) else op.replace(op.inits)
    return None


@simplifies(parallel, forall)
def unit_dimensions(op: Op) -> Op | None:
    """Remove single-iteration dimensions, unless mapped to hardware. With none left, inline."""
    dimensions, body = _dimensions(op), only_block(op.body)
    units = [index for index, each in enumerate(dimensions) if trips(*each) == "one"]
    if (dimensions and not units) or (op.name == "scf.forall" and op.mapping):
        return None
    if len(units) == len(dimensions):
        if is_only_allocation_scope(op):
            return None
        starts = as_values(lower for lower, _, _ in dimensions)
        return (_inline_parallel if op.name == "scf.parallel" else _inline_forall)(op, starts)
    edit = CfgEdit(op)
    for index in units:
        edit.substitute(body.arguments[index], as_value(dimensions[index][0]))
    edit.drop_arguments(body, units)
    kept = [each for index, each in enumerate(dimensions) if index not in units]
    edit.reshape(op, _with_bounds(op, kept, op.inits))
    return edit.finish()


@simplifies(parallel)
def nested_parallels(op: Op) -> Op | None:
    """parallel (i) { parallel (j) { a } } => parallel (i, j) { a }, if j's range is invariant"""
    body = only_block(op.body)
    inner = body.first
    if inner is None or inner.name != op.name or inner.next != body.terminator:
        return None
    if op.results or inner.results or inner.attributes:
        return None
    if not all(is_outside(bound, op) for bound in inner.operands):
        return None
    edit = CfgEdit(op)
    edit.reshape(op, _with_bounds(op, [*_dimensions(op), *_dimensions(inner)], ()))
    edit.move_arguments(only_block(inner.body), body)
    edit.splice(only_block(inner.body), (), inner)
    edit.erase(inner)
    return edit.finish()


@simplifies(forall)
def shared_cast(op: Op) -> Op | None:
    """forall shared(cast t) => cast (forall shared(t)), if the cast only erases static sizes"""
    shared = only_block(op.body).arguments
    for index, init in enumerate(op.inits):
        if init.op and init.op.name == "tensor.cast":
            (source,) = init.op.operands
            writes = _writes(op)
            # A write of one shared tensor into another would need a cast among the writes.
            plain = writes is not None and all(each.operands[0] not in shared for each in writes)
            if plain and _is_more_static(source.type, init.type):
                return _share_instead(op, index, source)
    return None


def _is_more_static(exact: Any, erased: Any) -> bool:
    if exact is erased or exact.shape is None or exact.encoding is not erased.encoding:
        return False
    return all(size in (None, known) for known, size in zip(exact.shape, erased.shape))


def _share_instead(op: Op, index: int, source: Value) -> Op:
    erased = op.inits[index].type
    op = op.set_operand(index - len(op.inits), source)
    op = _refine_type(op.results[index], source.type, erased)
    shared = only_block(op.body).arguments[len(op.static_upper) + index]
    return _refine_type(shared, source.type, erased)


def _refine_type(value: Value, exact: Type, erased: Type) -> Op:
    """Change a value's type. All users except writes into it get a cast to the old type."""

    def reads(user: Op) -> bool:
        return user.name != "tensor.parallel_insert_slice" or user.operands[1] != value

    retyped = value.track(value.set_type(exact))
    assert isinstance(retyped, Value)
    return retyped.replace_uses(Draft("tensor.cast", [retyped], [erased]), where=reads, retype=True)


@simplifies(forall)
def static_bounds(op: Op) -> Op | None:
    """A bound or step that is a constant operand => a static bound or step"""
    dimensions = forall.dimensions(op)
    known: list[Any] = [folded(each) for each in dimensions]
    if known == dimensions:
        return None
    edit = CfgEdit(op)
    edit.reshape(op, _with_bounds(op, known, op.inits))
    return edit.finish()


@simplifies(forall)
def needless_shared(op: Op) -> Op | None:
    """A shared tensor that is never written, or whose result is unused => its initial value"""
    if not op.results or (writes := _writes(op)) is None:
        return None
    body, rank, inits = only_block(op.body), len(op.static_upper), op.inits
    shared, written = body.arguments[rank:], {write.operands[1] for write in writes}
    dropped = [
        index
        for index, (tensor, result) in enumerate(zip(shared, op.results))
        if tensor not in written or not result.is_used
    ]
    if not dropped:
        return None
    edit = CfgEdit(op)
    for write in writes:
        if write.operands[1].index - rank in dropped:
            edit.erase(write)
    for index in dropped:
        edit.substitute(shared[index], inits[index])
        edit.substitute(op.results[index], inits[index])
    edit.drop_arguments(body, [rank + index for index in dropped])
    edit.reshape(op, _with_bounds(op, forall.dimensions(op), without(inits, dropped)))
    edit.keep_results(without(op.results, dropped))
    return edit.finish()


def _dimensions(op: Op) -> _Dimensions:
    return (parallel if op.name == "scf.parallel" else forall).dimensions(op)


def _with_bounds(op: Op, dimensions: _Dimensions, inits: Sequence[Value]) -> Draft:
    """A draft with the properties and operands that `op` would have with these bounds."""
    lower, upper, steps = ([each[part] for each in dimensions] for part in range(3))
    if op.name == "scf.parallel":
        return parallel(as_values(lower), as_values(upper), as_values(steps), inits, body=())
    return forall(upper, inits, body=(), lower_bounds=lower, steps=steps, mapping=op.mapping)


def _inline_parallel(op: Op, starts: Sequence[Operand]) -> Op:
    edit, end = CfgEdit(op), terminator(op.body)
    edit.splice(only_block(op.body), starts, op)
    for reduction, init, value in zip(end.regions, op.inits, end.operands):
        edit.splice(only_block(reduction), [init, value], op)
    edit.replace(op, [terminator(reduction).operands[0] for reduction in end.regions])
    return edit.finish()


def _writes(op: Op) -> list[Op] | None:
    """The ops in the terminator of a `forall`, or None if one is not a known insertion."""
    ops = list(terminator(op.body).children())
    return ops if all(each.name == "tensor.parallel_insert_slice" for each in ops) else None


def _inline_forall(op: Op, starts: Sequence[Operand]) -> Op | None:
    if (writes := _writes(op)) is None:
        return None
    edit, body = CfgEdit(op), only_block(op.body)
    edit.splice(body, [*starts, *op.inits], op)
    latest: dict[Value, Operand] = {tensor: tensor for tensor in body.arguments[len(starts) :]}
    for write in writes:
        source, target, *rest = write.operands
        operands = [source, latest[target], *rest]
        latest[target] = Draft(
            "tensor.insert_slice", operands, [target.type], properties=write.properties
        )
    edit.replace(op, latest.values())
    return edit.finish()
