"""The folds and simplifications that belong to ops' definitions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...ir.mlir.kit import OpDef
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.ssa.value import Value
from ...ir.mlir.store.registry import definition
from ...strategies.rules import Rule, rule


def simplifies(
    *ops: type[OpDef], commutative: bool = False
) -> Callable[[Callable[[Any], Any]], Rule]:
    """Like `rule`, but also add the rule to `canonicalize` for these ops or families of ops.

    Use it in the dialect that defines the ops, so that the rule is there whenever they are. The
    rule must preserve meaning and ignore locations and labels. It must also simplify: together with
    all other such rules, it has to reach a fixed point.
    """
    if not ops or not all(isinstance(op, type) and issubclass(op, OpDef) for op in ops):
        raise TypeError("simplifies takes the classes of ops, as in @simplifies(arith.addi)")

    def decorate(function: Callable[[Any], Any]) -> Rule:
        made: Rule = rule(*ops, commutative=commutative)(function)
        for name in made.heads or ():
            # Not on a user's own class for one of these names, which may have other fields.
            if (known := definition(str(name))) and issubclass(known, ops):
                known.simplifications = (*known.simplifications, made)
        return made

    return decorate


@rule
def fold(op: Op) -> Op | None:
    """op => the values or constants that its definition says it equals"""
    known = definition(op.name) if isinstance(op, Op) else None
    folded = known.fold(op) if known else None
    # In a graph region, an op may be its own operand.
    if folded is None or (isinstance(folded, Value) and folded.op == op):
        return None
    return op.replace(folded)
