"""`equation`, a decorator for rules that only return the replacement for an op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from operator import attrgetter
from typing import Any, TypeAlias

from ....drivers.mlir.folding import simplifies
from ....drivers.mlir.operand_index import only_if
from ....ir import Failure, IRError, Op, Value
from ....ir.mlir.kit import OpDef
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.store.nodes import OpNode
from ....ir.mlir.store.registry import definition
from ....ir.mlir.store.traverse import Get
from ....strategies import Rule
from ..ops.elements import is_static
from ..ops.elementwise import Elementwise

Replacement: TypeAlias = "Operand | tuple[Operand, ...] | None"
"""The replacement for an op's result, or one for each result. None means no match."""

_DEPTH = 3
"""The depth of defining ops that a rule may inspect."""


def equation(
    *ops: type[OpDef], fed_by: Sequence[type[OpDef]] = (), repeats: bool = False
) -> Callable[[Callable[[Op], Replacement]], Rule]:
    """Like `simplifies`, but adds the side conditions that all of arith's rules share.

    A rule is skipped if the op uses a value defined later, as it may in a graph region, because it
    could follow a cycle forever. It is also skipped if it needs a static shape and has none. With
    `fed_by`, `canonicalize` tries it only where one of those ops defines an operand, and with
    `repeats`, only where an operand occurs twice, or again as an operand of an op that defines one.
    """
    producers = {each.op_name for each in fed_by}
    promise = only_if(
        fed_by=producers.__contains__ if producers else None,
        needs=attrgetter("repeats") if repeats else None,
    )

    def decorate(function: Callable[[Op], Replacement]) -> Rule:
        @wraps(function)
        def rewrite(op: Op) -> Op | Failure | None:
            try:
                new = function(op)
            except IRError as error:
                if all(is_static(value.type) for value in (*op.operands, *op.results)):
                    raise
                return Failure(f"the shape is dynamic: {error}")
            return None if new is None else _replace(op, new)

        return promise(simplifies(*ops)(rewrite))

    return decorate


def operand_orders(op: Op) -> tuple[tuple[Value, Value], ...]:
    """The operands of a binary op, followed by the swapped pair if the op is commutative."""
    x, y = op.operands
    return ((x, y), (y, x)) if op.traits.commutative else ((x, y),)


def defining_op(value: Value, *ops: type[OpDef]) -> Op | None:
    """The op that defines a value, if it is one of `ops`."""
    node = value.ir_version.content(value.ir_slot)
    if type(node) is OpNode:
        for each in ops:
            if each.op_name == node.head.name:
                return Op(value.ir_version, value.ir_slot, node)
    return None


def class_of(op: Op) -> Any:
    """The `OpDef` class of an op, which builds more ops of the same name."""
    return definition(op.name)


def _replace(op: Op, new: Operand | tuple[Operand, ...]) -> Op | Failure:
    values = new if isinstance(new, tuple) else (new,)
    if tuple([value.type for value in values]) != op.head.types:
        return Failure("the shapes are not known to be the same")
    if not _uses_earlier_values(op.ir_version.plain().node, op.ir_slot, _DEPTH):
        return Failure("it uses a value that is defined later")
    if op.attributes and isinstance(new, OpDef) and new.name == op.name:
        return op.replace(new.but(attributes=op.attributes))
    return op.replace(*values)


def _uses_earlier_values(get: Get, op: int, depth: int) -> bool:
    user = get(op)
    for value in user.operands:
        source = get(value)
        if type(source) is not OpNode:
            source = get(value := source.owner)
        if type(source) is OpNode and source.operands and source.parent == user.parent:
            if source.order >= user.order:
                return False
            if (
                depth > 1
                and _is_elementwise(source)
                and not _uses_earlier_values(get, value, depth - 1)
            ):
                return False
    return True


def _is_elementwise(node: OpNode) -> bool:
    known = definition(node.head.name)
    return known is not None and issubclass(known, Elementwise)
