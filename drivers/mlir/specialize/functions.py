"""Specialising a function's signature and body, and the functions that it calls."""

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
from .ops import passing, sharp_types
from .walk import Visit, Walk, exits_of, visits


def refine_function(walk: Walk, function: Op, inputs: Sequence[Type], results: bool) -> Visit:
    """Give a function these inputs, and refine its body, and perhaps its results."""
    start = function = walk.now(function)
    outputs = function.function_type.results
    edited = walk.retyped(function, function.body.entry.arguments, inputs)
    walk.keep("refine_arguments", _signed(edited, inputs, outputs))
    fault = yield walk.region(function.body)
    _erase_unreachable(walk, walk.now(function))
    if results:
        function = walk.now(function)
        edited, outputs = walk.joined(function, exits_of(function, "func.return"), outputs)
        walk.keep("refine_results", _signed(edited, inputs, outputs))
    _erase_unused(walk, start)
    return fault  # type: ignore[no-any-return]


def _signed(function: Op, inputs: Sequence[Type], outputs: Sequence[Type]) -> Op:
    return function.set_properties(function_type=TypeAttr(FunctionType(inputs, outputs)))


def _erase_unreachable(walk: Walk, function: Op) -> None:
    batch = Batch(Editor(function.ir_version, function.ir_slot))
    if list(erase_unreachable(batch, function.ir_slot)):
        walk.keep("erase_unreachable", function.ir_with_version(batch.editor.commit()))


def _erase_unused(walk: Walk, start: Op) -> None:
    """Erase what has lost its users since `start`, or was made since and has none."""
    old = start.ir_version
    for slot in reversed(nested_ops(walk.latest.ir_version.node, start.ir_slot)[1:]):
        version = walk.latest.ir_version
        is_unused = type(version.node(slot)) is OpNode and is_dead(version.node, slot)
        if is_unused and (slot >= old.size or Op(old, slot).users):
            walk.keep("erase_unused", Op(version, slot).erase())


def private_copy(walk: Walk, function: Op, suffix: str, rule: str) -> Op:
    """Place a copy of a function after it, under a new name."""
    table: Any = function.parent
    if table.ir_slot not in walk.names:
        walk.names[table.ir_slot] = {symbol_name(each.ir_node) for each in table.children()}
    taken, stem = walk.names[table.ir_slot], f"{function.sym_name}_{suffix}"
    name = next(n for n in (f"{stem}_{at}" if at else stem for at in count()) if n not in taken)
    taken.add(name)
    copy = function.insert(function.clone(), after=True)
    copy = copy.set_properties(sym_name=StringAttr(name), sym_visibility=StringAttr("private"))
    walk.keep(rule, copy)
    return walk.now(copy)  # type: ignore[no-any-return]


def references(function: Op) -> list[Op]:
    """The ops that name a function in a property or an attribute."""
    name, table = SymbolRefAttr(function.sym_name), function.parent
    return [
        op
        for op in (table.walk() if table else ())
        if (name in op.properties.values() or name in op.attributes.values())
        and lookup(op, name) == function
    ]


def spare_callers(walk: Walk, function: Op) -> None:
    """Send all that refer to a function to a copy of it, which stays symbolic."""
    copy = private_copy(walk, function, "symbolic", "keep_symbolic")
    old, new = SymbolRefAttr(function.sym_name), SymbolRefAttr(copy.sym_name)
    for user in references(walk.now(function)):
        op = walk.now(user)
        op = op.set_properties({k: new for k, found in op.properties.items() if found == old})
        op = op.set_attributes({k: new for k, found in op.attributes.items() if found == old})
        walk.keep("keep_symbolic", op)


@visits("func.call")
def refine_call(walk: Walk, op: Op) -> Visit:
    """call f(cast(x)) => cast(call f'(x)), where f' is a copy of f for x's type

    A call back into a function that is being specialised stays symbolic, so recursion ends.
    """
    inputs = tuple(sharp_types(op.operands))
    if inputs == tuple(each.type for each in op.operands):
        return None
    callee = lookup(op, op.callee)
    if callee is None or callee.name != "func.func" or callee.body.entry is None:
        return None
    if (key := (callee.ir_slot, inputs)) not in walk.copies:
        if callee.ir_slot in walk.active:
            return None
        walk.active.add(callee.ir_slot)
        copy = private_copy(walk, callee, _spelt(inputs), "copy_callee")
        found = yield refine_function(walk, copy, inputs, results=True)
        walk.active.remove(callee.ir_slot)
        walk.copies = walk.copies.set(key, (copy.ir_slot, found))
    slot, fault = walk.copies[key]
    copy = Op(walk.latest.ir_version, slot)
    edited = passing(walk.now(op), inputs).set_properties(callee=SymbolRefAttr(copy.sym_name))
    walk.keep("refine_call", walk.retyped(edited, edited.results, copy.function_type.results))
    return fault and evolve(fault, notes=(*fault.notes, (op.location, "called from here")))  # type: ignore[no-any-return]


def _spelt(types: Sequence[Type]) -> str:
    """`4x8_Dx2`, for a name."""
    shapes = [each.shape for each in types if isinstance(each, ShapedType) and each.shape]
    return "_".join("x".join("D" if n is None else str(n) for n in s) for s in shapes) or "scalar"
