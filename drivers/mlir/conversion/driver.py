"""The driver that converts a program until only what is legal is left."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ....ir.core.events import Listener
from ....ir.core.handle import Handle
from ....ir.mlir.ssa.op import Op
from ....ir.tree.cursor import Cursor
from ....strategies.budget import Budget
from ....strategies.core import Steps, Strategy, combinator
from ....strategies.rules import RuleIndex
from ...options import Rules, finished, flatten
from ..keeping import Keep
from . import structure
from .casts import resolve
from .converter import TypeConverter
from .nodes import NodeSearch
from .ops import OpSearch
from .search import run
from .target import Entries, Target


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
    """Rewrite what is not legal, here and below, or fail and name all that stays illegal.

    `legal` and `illegal` list ops, dialects or classes, and may map each to a test. What is
    `recursive` is legal with all that it contains. What is not listed may stay, unless `full`.

    What a rule makes is converted at once. If that fails, the next rule is tried instead.

    With `types`, functions, calls, loops and branches get the converted types, unless `structural`
    is false, and the casts that do not cancel are materialized.

    Those ops are func's `func`, `return`, `call`, `call_indirect` and `constant`; scf's `for`,
    `if`, `while`, `index_switch` and `execute_region`, with their terminators; and cf's branches,
    with the arguments of their targets. Conditions and switch values keep their types, as does a
    loop's counter unless it becomes one integer. Handles and labels follow a value to the one value
    that it became. One that became several is tracked to what joins them again, and is gone if
    nothing does.

    An op that a rule only moves waits for its own turn. Within one op's turn, two ops are alike if
    they have the same name, types, properties, attributes and operands, where an operand made
    during the turn counts only by the op that made it. A chain that comes back to an op like an
    earlier one is cut, and an op like a known dead end is not tried again. So a rule may recur on a
    smaller op.
    """
    if not isinstance(types, TypeConverter | None):
        raise TypeError(f"types= takes a TypeConverter, not {types!r}")
    target, options, is_outdated = Target(legal, illegal, recursive, full), flatten(rules), None
    if types is not None and structural:
        options.append(structure.structural(types))
        is_outdated = partial(structure.is_outdated, types)
    index = RuleIndex(options)

    def apply(here: Handle, budget: Budget) -> Steps:
        if isinstance(here, Op):
            result = yield from run(OpSearch(target, index, budget, is_outdated).convert(here))
            return (yield from resolve(here, result, target, types)) if result else result
        if types is not None:
            raise TypeError("types= is for SSA programs: a tree has no types to convert")
        assert isinstance(here, Cursor)
        return (yield from run(NodeSearch(target, index, budget).convert(here)))

    made = Strategy(apply, local=False)
    return finished(made, listeners=listeners, keep=keep, max_steps=max_steps)
