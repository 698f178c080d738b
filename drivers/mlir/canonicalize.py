"""The canonical form."""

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
from ...strategies.core import Steps, Strategy, combinator, constant
from ...strategies.groups import unknown
from ...strategies.rules import Rule, rule
from ..scopes import within
from .cse import merge_common
from .fixpoint import Policy, Run, draining
from .folding import fold
from .operand_index import Sieve, fed_by, is_constant, sifted


@fed_by(is_constant)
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


_fold_constants = fed_by(is_constant)(rule(fold.function))


def rules_for(name: str) -> tuple[Rule, ...]:
    """What `canonicalize` tries on an op of this name, in order."""
    if (known := definition(name)) is None:
        return ()
    own: tuple[Rule, ...] = known.simplifications
    return (constant_to_right,) * known.traits.commutative + _folds(known) + own


def _folds(known: type[OpDef]) -> tuple[Rule, ...]:
    """What a class says of its `fold` does not hold for that of a subclass."""
    author = next(each for each in known.__mro__ if "fold" in vars(each))
    if author is OpDef:
        return ()
    return (_fold_constants if vars(author).get("ir_folds_only_constants") else fold,)


def rule_names() -> set[str]:
    """The names of the rules that `canonicalize` has for any op of any dialect."""
    return {rule.name for name in all_op_names() for rule in rules_for(name)}


class _Index(dict[Key, tuple[Strategy, ...] | Sieve]):
    def __init__(self, without: tuple[str, ...]) -> None:
        self.without = without

    def __missing__(self, name: Key) -> tuple[Strategy, ...] | Sieve:
        rules = self[name] = sifted(r for r in rules_for(str(name)) if r.name not in self.without)
        return rules


@combinator
def canonicalizer(
    *, top_down: bool = False, without: Iterable[str] = (), max_rewrites: int | None = None
) -> Strategy:
    """`canonicalize` with parents first, or `without` some rules, or stopping early."""
    without = (without,) if isinstance(without, str) else tuple(without)
    known = rule_names() if without else set()  # which loads every dialect
    for name in without:
        if name not in known:
            raise LookupError(unknown("simplification", name, known))
    if max_rewrites is not None:
        checked(max_rewrites, "max_rewrites")
    policy = Policy(post_order=not top_down, dce=True, merge_constants=True)

    def apply(here: Handle, budget: Budget) -> Steps:
        if not isinstance(here, Op):
            return here
        run = Run(here, _Index(without), budget, rewrites=max_rewrites)
        again = progress(draining(run, policy, is_merged=True))
        settle = draining(run, policy) >> repeat(progress(merge_common) >> again)
        if _holds_functions(here):
            # Each takes the rounds that it needs, and not as many as the worst.
            settle = within(tuple(here.children()), settle) >> try_(again >> settle)
        return (yield settle, here)

    return Strategy(apply, sure=True)


def _holds_functions(op: Op) -> bool:
    """Has it several ops in it, all isolated from each other?"""
    isolated = [child.traits.isolated for child in op.children()]
    return len(isolated) > 1 and all(isolated)


@constant
def canonicalize() -> Strategy:
    """Fold, apply each dialect's simplifications, merge constants and erase dead code, to the end.

    Common subexpressions are merged only where that lets it go further, as in `a + b - (a + b)`.
    So `canonicalize >> cse` leaves nothing for a second run.
    """
    return canonicalizer()
