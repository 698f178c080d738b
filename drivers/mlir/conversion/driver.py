"""`convert`: the dialect conversion driver."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ....ir.core.events import Listener
from ....ir.core.handle import Handle
from ....ir.mlir.ssa.op import Op
from ....ir.tree.cursor import Cursor
from ....strategies.budget import Budget
from ....strategies.core import Steps, Strategy, combinator, primitive
from ....strategies.rules import RuleIndex
from ...options import Keep, Rules, flatten, with_options
from . import structure
from .casts import resolve
from .converter import TypeConverter
from .legalizer import run
from .nodes import NodeLegalizer
from .ops import OpLegalizer
from .target import ConversionTarget, Entries


@combinator
def convert(
    rules: Rules = (),
    *,
    legal: Entries = (),
    illegal: Entries = (),
    recursive: Entries = (),
    full: bool = False,
    types: TypeConverter | None = None,
    structural: bool = True,
    keep: Keep | None = None,
    max_steps: int | None = None,
    listeners: Iterable[Listener] = (),
) -> Strategy:
    """Rewrite every illegal op at or below this place, or fail and list those that stay illegal.

    `legal` and `illegal` list ops, dialects or classes, and may map each to a predicate. An op in
    `recursive` is legal together with all that it contains. Unlisted ops may stay, unless `full`.
    It works on MLIR and on trees, and raises `TypeError` on any other IR.

    The ops that a rule creates are legalized at once. If that fails, the next rule is tried.

    With `types`, the casts that do not cancel are materialized. Unless `structural` is false, the
    types of these ops are converted too: func's `func`, `return`, `call`, `call_indirect` and
    `constant`; scf's `for`, `if`, `while`, `index_switch` and `execute_region`, with their
    terminators; and cf's branches, with the arguments of their successors. Conditions and switch
    values keep their types, as does an induction variable unless it converts to one integer.
    Handles and labels track a value to its replacement. A value that became several is tracked to
    the op that recombines them, and is lost if there is none.

    An op that a rule only moves is legalized when the walk reaches it. While one op is legalized,
    two ops count as the same if their names, types, properties, attributes and operands match,
    where a newly created operand is compared only by its defining op. A chain of rules that returns
    to the same op is abandoned, and an op that has failed is not tried again. A rule may therefore
    apply recursively to a smaller op.
    """
    if not isinstance(types, TypeConverter | None):
        raise TypeError(f"types= takes a TypeConverter, not {types!r}")
    target = ConversionTarget(legal, illegal, recursive, full)
    options, needs_retyping = flatten(rules), None
    if types is not None and structural:
        options.append(structure.structural(types))
        needs_retyping = partial(structure.needs_retyping, types)
    index = RuleIndex(options)

    def apply(here: Handle, budget: Budget) -> Steps:
        if isinstance(here, Op):
            legalizer = OpLegalizer(target, index, budget, needs_retyping)
            result = yield from run(legalizer.convert(here))
            return (yield from resolve(here, result, target, types)) if result else result
        if not isinstance(here, Cursor):
            raise TypeError(f"convert works on MLIR and on trees, not on a {type(here).__name__}")
        if types is not None:
            raise TypeError("types= is for MLIR programs: a tree has no types to convert")
        return (yield from run(NodeLegalizer(target, index, budget).convert(here)))

    made = primitive(apply)
    return with_options(made, listeners=listeners, keep=keep, max_steps=max_steps)
