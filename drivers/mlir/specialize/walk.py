"""Propagating shapes from producers to consumers, and the hooks that dialects add to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ....ir.core.trampoline import Task
from ....ir.mlir.attributes import Type
from ....ir.mlir.kit import Mismatch, OpDef
from ....ir.mlir.kit.refining import common_type
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.ssa.structure import Block, Region
from ....ir.mlir.ssa.value import Value
from ....ir.mlir.store.registry import definition
from ....ir.mlir.verification.diagnostics import Diagnostic, op_error
from ....strategies.budget import Budget
from ....strategies.rewrites import note_rule, record
from ....strategies.rules import Rule
from ..folding import fold
from .ops import cast_operands, refine_types, refined_types, retype

if TYPE_CHECKING:
    from pyrsistent import PMap

Visit: TypeAlias = Task[Diagnostic | None]
"""Refines some code. It returns the first size conflict in a part that always runs, if any."""
Visitor: TypeAlias = "Callable[[Walk, Op], Visit]"

_VISITORS: dict[str, Visitor] = {}
_PRUNING_RULES: dict[str, list[Rule]] = {}


def visitor_for(*names: str) -> Callable[[Visitor], Visitor]:
    """Register a function that propagates types through the regions or the callee of these ops."""

    def register(visitor: Visitor) -> Visitor:
        _VISITORS.update(dict.fromkeys(names, visitor))
        return visitor

    return register


def pruning_rule(rule: Rule) -> Rule:
    """Register a rule that removes code that static sizes make redundant. It runs after `fold`."""
    for name in rule.heads or ():
        _PRUNING_RULES.setdefault(str(name), []).append(rule)
    return rule


class Walk:
    """One run. Each user of a refined value sees it through a cast, until that user is visited."""

    def __init__(self, start: Op, budget: Budget) -> None:
        from pyrsistent import pmap  # late, since dialects load this module for its hooks

        self.latest = start
        self.budget = budget
        self.copies: PMap[Any, Any] = pmap()
        """The specialized callees. The map is persistent, so that `rollback` can restore it."""
        self.active: set[int] = set()
        """The slots of the functions that are being specialized."""
        self.names: dict[int, set[str | None]] = {}
        """The names in use in each symbol table."""
        self.guesses: dict[int, Sequence[Type]] = {}
        """The latest guess at each loop's carried types, so that a wrong one is not retried."""

    def current(self, old: Any) -> Any:
        """The op, value, block or region `old`, in the latest version."""
        return type(old)(self.latest.ir_version, old.ir_slot)

    def commit(self, rule: str, edited: Op) -> None:
        """Make `edited` the latest version. Listeners receive its edits as one rewrite."""
        here = self.latest
        if edited.ir_version.step is not here.ir_version.step:
            recorded: Any = record(rule, here, edited, self.budget)
            self.latest = here.ir_with_version(recorded.ir_version)

    def rollback(self, start: Op, copies: PMap[Any, Any], fired: int) -> None:
        """Return to the version of `start`. Slots and names allocated since then are reused."""
        if copies is not self.copies:
            self.names.clear()
        self.latest, self.copies, self.budget.rewrites = start, copies, fired
        size = start.ir_version.size
        self.guesses = {slot: types for slot, types in self.guesses.items() if slot < size}

    def visit_region(self, region: Region) -> Visit:
        """Visit the reachable blocks, each after the blocks that dominate it."""
        entry = self.current(region).entry
        blocks: list[Block] = [entry] if entry else []
        seen, conflict, always_runs = {block.ir_slot for block in blocks}, None, True
        for block in blocks:
            found = yield self._visit_block(block)
            conflict = conflict or (found if always_runs else None)
            following = self.current(block).successors
            always_runs = always_runs and len(following) == 1
            for each in following:
                if each.ir_slot not in seen:
                    seen.add(each.ir_slot)
                    blocks.append(each)
        return conflict

    def _visit_block(self, block: Block) -> Visit:
        done, conflict = None, None
        while op := self.current(done).next if done else self.current(block).first:
            visitor = _VISITORS.get(op.name)
            try:
                if self._try_pruning(op) or (visitor is None and self._try_refining(op)):
                    continue  # visit its replacement next
            except Mismatch as problem:
                conflict = conflict or op_error(op, str(problem), *problem.notes)
            if visitor:
                found = yield visitor(self, op)
                conflict = conflict or found
            elif not op.traits.isolated and not op.traits.graph:
                for region in op.regions:
                    yield self.visit_region(region)
            done = op
        return conflict

    def _try_pruning(self, op: Op) -> bool:
        for rule in fold, *_PRUNING_RULES.get(op.name, ()):
            result = rule.attempt(op, self.budget)
            if result and result.ir_version.step is not op.ir_version.step:
                self.latest = self.latest.ir_with_version(result.ir_version)  # type: ignore[arg-type]
                return True
        return False

    def _try_refining(self, op: Op) -> bool:
        if op.regions and not _has_shape_rule(op):
            return False
        try:
            new = refine_types(op)
        except Mismatch:
            raise
        except Exception as error:
            note_rule(error, refine_types.__name__, op)
            raise
        if new is not None:
            self.commit(refine_types.__name__, new)
        return new is not None

    def set_types(self, here: Op, values: Sequence[Value], types: Sequence[Type]) -> Op:
        """Call `retype` on each value, and return `here` in the resulting version."""
        for value, type_ in zip(values, types):
            if value.type is not type_:
                edited = retype(here.ir_value_at(value.ir_slot), type_)
                here = here.ir_with_version(edited.ir_version)
        return here

    def unify_terminators(
        self, op: Op, exits: Sequence[Op], old: Sequence[Type]
    ) -> tuple[Op, list[Type]]:
        """Cast the operands of `exits` to their most static common types, which refine `old`."""
        columns = zip(*(refined_types(each.operands) for each in exits))
        types = list(map(common_type, old, columns)) if exits else list(old)
        for each in exits:
            edited = cast_operands(each.ir_with_version(op.ir_version), types)
            op = op.ir_with_version(edited.ir_version)
        return op, types


def _has_shape_rule(op: Op) -> bool:
    known = definition(op.name)
    return known is not None and any(
        "infer_types" in vars(base) for base in known.__mro__ if base is not OpDef
    )


def terminators_of(op: Op, name: str) -> list[Op]:
    """The terminators called `name` in the regions of `op`."""
    ends = (block.terminator for region in op.regions for block in region.blocks)
    return [end for end in ends if end and end.name == name]
