"""Specializing a function's signature, its body and the functions that it calls."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Any

from attrs import evolve

from ....ir.mlir.attributes import (
    FunctionType,
    ShapedType,
    StringAttr,
    SymbolRefAttr,
    Type,
    TypeAttr,
)
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.ssa.symbols import lookup, symbol_name
from ....ir.mlir.store.editor import Editor
from ....ir.mlir.store.effects import is_dead
from ....ir.mlir.store.nodes import OpNode
from ....ir.mlir.store.traverse import nested_ops
from ..batch import Batch
from ..dce import erase_unreachable
from .ops import cast_operands, refined_types
from .walk import Visit, Walk, terminators_of, visitor_for


def refine_function(walk: Walk, function: Op, inputs: Sequence[Type], results: bool) -> Visit:
    """Set a function's input types and refine its body. With `results`, refine its results too."""
    start = function = walk.current(function)
    outputs = function.function_type.results
    edited = walk.set_types(function, function.body.entry.arguments, inputs)
    walk.commit("refine_arguments", _with_signature(edited, inputs, outputs))
    conflict = yield walk.visit_region(function.body)
    _erase_unreachable(walk, walk.current(function))
    if results:
        returns = terminators_of(function := walk.current(function), "func.return")
        edited, outputs = walk.unify_terminators(function, returns, outputs)
        walk.commit("refine_results", _with_signature(edited, inputs, outputs))
    _erase_unused(walk, start)
    return conflict  # type: ignore[no-any-return]


def _with_signature(function: Op, inputs: Sequence[Type], outputs: Sequence[Type]) -> Op:
    return function.set_properties(function_type=TypeAttr(FunctionType(inputs, outputs)))


def _erase_unreachable(walk: Walk, function: Op) -> None:
    batch = Batch(Editor(function.ir_version, function.ir_slot))
    if list(erase_unreachable(batch, function.ir_slot)):
        walk.commit("erase_unreachable", function.ir_with_version(batch.editor.commit()))


def _erase_unused(walk: Walk, start: Op) -> None:
    """Erase the dead ops that were created, or lost their last use, since `start`."""
    old = start.ir_version
    for slot in reversed(nested_ops(walk.latest.ir_version.node, start.ir_slot)[1:]):
        version = walk.latest.ir_version
        is_unused = type(version.node(slot)) is OpNode and is_dead(version.node, slot, version)
        if is_unused and (slot >= old.size or Op(old, slot).users):
            walk.commit("erase_unused", Op(version, slot).erase())


def private_copy(walk: Walk, function: Op, suffix: str, rule: str) -> Op:
    """Insert a private copy of `function` after it, under a unique name, and return the copy."""
    table: Any = function.parent
    if table.ir_slot not in walk.names:
        walk.names[table.ir_slot] = {symbol_name(each.ir_node) for each in table.children()}
    taken, stem = walk.names[table.ir_slot], f"{function.sym_name}_{suffix}"
    name = next(n for n in (f"{stem}_{at}" if at else stem for at in count()) if n not in taken)
    taken.add(name)
    copy = function.insert(function.clone(), after=True)
    copy = copy.set_properties(sym_name=StringAttr(name), sym_visibility=StringAttr("private"))
    walk.commit(rule, copy)
    return walk.current(copy)  # type: ignore[no-any-return]


def references(function: Op) -> list[Op]:
    """The ops that refer to `function` in a property or an attribute."""
    name, table = SymbolRefAttr(function.sym_name), function.parent
    return [
        op
        for op in (table.walk() if table else ())
        if (name in op.properties.values() or name in op.attributes.values())
        and lookup(op, name) == function
    ]


def redirect_callers(walk: Walk, function: Op) -> None:
    """Redirect every reference to `function` to a copy that keeps the dynamic shapes."""
    copy = private_copy(walk, function, "symbolic", "keep_symbolic")
    old, new = SymbolRefAttr(function.sym_name), SymbolRefAttr(copy.sym_name)
    for user in references(walk.current(function)):
        op = walk.current(user)
        op = op.set_properties({k: new for k, found in op.properties.items() if found == old})
        op = op.set_attributes({k: new for k, found in op.attributes.items() if found == old})
        walk.commit("keep_symbolic", op)


@visitor_for("func.call")
def refine_call(walk: Walk, op: Op) -> Visit:
    """call f(cast(x)) => cast(call f'(x)), where f' is a copy of f specialized for x's type

    A call to a function that is still being specialized is left alone, so recursion terminates.
    """
    inputs = tuple(refined_types(op.operands))
    if inputs == tuple(each.type for each in op.operands):
        return None
    callee = lookup(op, op.callee)
    if callee is None or callee.name != "func.func" or callee.body.entry is None:
        return None
    if (key := (callee.ir_slot, inputs)) not in walk.copies:
        if callee.ir_slot in walk.active:
            return None
        walk.active.add(callee.ir_slot)
        shapes = [shape_text(t.shape, "D") for t in inputs if isinstance(t, ShapedType) and t.shape]
        copy = private_copy(walk, callee, "_".join(shapes) or "scalar", "copy_callee")
        found = yield refine_function(walk, copy, inputs, results=True)
        walk.active.remove(callee.ir_slot)
        walk.copies = walk.copies.set(key, (copy.ir_slot, found))
    slot, conflict = walk.copies[key]
    copy = Op(walk.latest.ir_version, slot)
    edited = cast_operands(walk.current(op), inputs)
    edited = edited.set_properties(callee=SymbolRefAttr(copy.sym_name))
    walk.commit("refine_call", walk.set_types(edited, edited.results, copy.function_type.results))
    return conflict and evolve(conflict, notes=(*conflict.notes, (op.location, "called from here")))  # type: ignore[no-any-return]


def shape_text(sizes: Sequence[int | None], dynamic: str = "?") -> str:
    return "x".join(dynamic if size is None else str(size) for size in sizes)
