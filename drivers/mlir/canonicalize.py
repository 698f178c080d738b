"""`canonicalize`: folding and simplifying to a fixed point."""

from __future__ import annotations

from collections.abc import Iterable

from ...ir.core.handle import Handle, Key
from ...ir.mlir.kit import OpDef
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.ssa.value import Value
from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.registry import all_op_names, definition
from ...strategies.basic import progress, repeat, try_
from ...strategies.budget import Budget, checked
from ...strategies.core import Guarantees, Steps, Strategy, combinator, constant, primitive
from ...strategies.groups import unknown
from ...strategies.rules import Rule, rule
from ..scopes import within
from .cse import merge_common
from .fixpoint import Index, Policy, Run, fixpoint
from .folding import fold
from .operand_index import OperandIndex, constants, indexed, is_constant, only_if
from .worklist import PostponingWorklist


@only_if(fed_by=is_constant, needs=lambda operands: constants(operands) == [True, False])
@rule
def constant_to_right(op: Op) -> Op | None:
    """c op x => x op c, if op commutes, c is a constant and x is not"""
    operands = op.operands
    if len(operands) == 2 and _is_constant(operands[0]) and not _is_constant(operands[1]):
        return op.set_operands(operands[::-1]) if op.traits.commutative else None
    return None


def _is_constant(value: Value) -> bool:
    node = value.ir_version.content(value.ir_slot)
    return type(node) is OpNode and is_constant(node.head.name)


_on_constants = only_if(fed_by=is_constant, needs=lambda operands: all(constants(operands)))
_fold_constants = _on_constants(rule(fold.function))


def rules_for(name: str) -> tuple[Rule, ...]:
    """What `canonicalize` tries on an op of this name, in order."""
    if (known := definition(name)) is None:
        return ()
    own: tuple[Rule, ...] = known.simplifications
    return (constant_to_right,) * known.traits.commutative + _folds(known) + own


def _folds(known: type[OpDef]) -> tuple[Rule, ...]:
    """The rule that folds the op. A new `fold` does not inherit `ir_folds_only_constants`."""
    definer = next(each for each in known.__mro__ if "fold" in vars(each))
    if definer is OpDef:
        return ()
    return (_fold_constants if vars(definer).get("ir_folds_only_constants") else fold,)


def rule_names() -> set[str]:
    """The names of the rules that `canonicalize` has for any op of any dialect."""
    return {rule.name for name in all_op_names() for rule in rules_for(name)}


class _Index(Index):
    def __init__(self, without: tuple[str, ...]) -> None:
        self.without = without

    def __missing__(self, name: Key) -> tuple[Rule, ...] | OperandIndex:
        rules = (rule for rule in rules_for(str(name)) if rule.name not in self.without)
        found = self[name] = indexed(rules)
        return found


@combinator
def canonicalizer(
    *, top_down: bool = False, without: Iterable[str] = (), max_rewrites: int | None = None
) -> Strategy:
    """`canonicalize` with options: parents first, `without` some rules, or stopping early."""
    without = (without,) if isinstance(without, str) else tuple(without)
    known = rule_names() if without else set()  # which loads every dialect
    for name in without:
        if name not in known:
            raise LookupError(unknown("simplification", name, known))
    if max_rewrites is not None:
        checked(max_rewrites, "max_rewrites")
    policy = Policy(
        post_order=not top_down, dce=True, merge_constants=True, worklist=PostponingWorklist
    )

    def steps(here: Handle, budget: Budget) -> Steps:
        if not isinstance(here, Op):
            return here
        run = Run(here, _Index(without), budget, max_rewrites=max_rewrites)
        again = progress(fixpoint(run, policy, constants_merged=True))
        simplify = fixpoint(run, policy) >> repeat(progress(merge_common) >> again)
        if _holds_functions(here):
            # Function by function, so that each gets only as many rounds as it needs.
            simplify = within(tuple(here.children()), simplify) >> try_(again >> simplify)
        return (yield simplify, here)

    return primitive(steps, Guarantees(local=True, infallible=True))


def _holds_functions(op: Op) -> bool:
    """Whether it has several children, all isolated from above."""
    isolated = [child.traits.isolated for child in op.children()]
    return len(isolated) > 1 and all(isolated)


@constant
def canonicalize() -> Strategy:
    """Fold, apply each dialect's simplifications, merge constants and erase dead code.

    It runs to a fixed point. Common subexpressions are merged only where that enables a further
    simplification, as in `a + b - (a + b)`. So a second run of `canonicalize >> cse` makes no edit.
    """
    return canonicalizer()
