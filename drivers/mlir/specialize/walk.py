"""The walk from producers to consumers, and how dialects take part in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from pyrsistent import PMap, pmap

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
from ....strategies.rules import Rule, blame, record
from ..folding import fold
from .ops import passing, refine_types, retype, sharp_types

Visit: TypeAlias = Task[Diagnostic | None]
"""Refines some code, and gives the first contradiction that is met whenever that code runs."""
Visitor: TypeAlias = "Callable[[Walk, Op], Visit]"

_VISITORS: dict[str, Visitor] = {}
_PRUNERS: dict[str, list[Rule]] = {}


def visits(*names: str) -> Callable[[Visitor], Visitor]:
    """Register how types flow through the regions, or the callee, of these ops."""

    def register(visitor: Visitor) -> Visitor:
        _VISITORS.update(dict.fromkeys(names, visitor))
        return visitor

    return register


def prunes(rule: Rule) -> Rule:
    """Register a rule that removes what sizes make idle or dead. It is tried after `fold`."""
    for name in rule.heads or ():
        _PRUNERS.setdefault(str(name), []).append(rule)
    return rule


class Walk:
    """One run. A refined value reaches its users through a cast, which each drops in its turn."""

    def __init__(self, start: Op, budget: Budget) -> None:
        self.latest = start
        self.budget = budget
        self.copies: PMap[Any, Any] = pmap()
        """The specialised callees. It is persistent, since a guess at a loop may be taken back."""
        self.active: set[int] = set()
        """The functions that are being specialised."""
        self.names: dict[int, set[str | None]] = {}
        """The names that are taken in each symbol table."""
        self.guesses: dict[int, Sequence[Type]] = {}
        """The most that each loop may still carry, so that no refuted guess is tried again."""

    def now(self, old: Any) -> Any:
        """An op, a value, a block or a region in the latest version."""
        return type(old)(self.latest.ir_version, old.ir_slot)

    def keep(self, rule: str, edited: Op) -> None:
        """Go on from these edits, which listeners hear of as one rewrite."""
        here = self.latest
        if edited.ir_version.step is not here.ir_version.step:
            signed: Any = record(rule, here, edited, self.budget)
            self.latest = here.ir_with_version(signed.ir_version)

    def take_back(self, start: Op, copies: PMap[Any, Any], fired: int) -> None:
        """Return to an earlier version, whose later slots and names will be used again."""
        if copies is not self.copies:
            self.names.clear()
        self.latest, self.copies, self.budget.fired = start, copies, fired
        size = start.ir_version.size
        self.guesses = {slot: types for slot, types in self.guesses.items() if slot < size}

    def region(self, region: Region) -> Visit:
        """Visit the blocks that control can still reach, each after those that dominate it."""
        entry = self.now(region).entry
        blocks: list[Block] = [entry] if entry else []
        seen, fault, is_sure = {block.ir_slot for block in blocks}, None, True
        for block in blocks:
            found = yield self._block(block)
            fault = fault or (found if is_sure else None)
            following = self.now(block).successors
            is_sure = is_sure and len(following) == 1
            for each in following:
                if each.ir_slot not in seen:
                    seen.add(each.ir_slot)
                    blocks.append(each)
        return fault

    def _block(self, block: Block) -> Visit:
        done, fault = None, None
        while op := self.now(done).next if done else self.now(block).first:
            visitor = _VISITORS.get(op.name)
            try:
                if self._pruned(op) or (visitor is None and self._refined(op)):
                    continue  # with whatever took its place
            except Mismatch as problem:
                fault = fault or op_error(op, str(problem), *problem.notes)
            if visitor:
                found = yield visitor(self, op)
                fault = fault or found
            elif not op.traits.isolated and not op.traits.graph:
                for region in op.regions:
                    yield self.region(region)
            done = op
        return fault

    def _pruned(self, op: Op) -> bool:
        for rule in fold, *_PRUNERS.get(op.name, ()):
            result = rule.attempt(op, self.budget)
            if result and result.ir_version.step is not op.ir_version.step:
                self.latest = self.latest.ir_with_version(result.ir_version)  # type: ignore[arg-type]
                return True
        return False

    def _refined(self, op: Op) -> bool:
        if op.regions and not _has_shape_rule(op):
            return False
        try:
            new = refine_types(op)
        except Mismatch:
            raise
        except Exception as error:
            blame(error, refine_types.__name__, op)
            raise
        if new is not None:
            self.keep(refine_types.__name__, new)
        return new is not None

    def retyped(self, here: Op, values: Sequence[Value], types: Sequence[Type]) -> Op:
        """`here`, after `retype` of each value."""
        for value, type_ in zip(values, types):
            if value.type is not type_:
                here = here.ir_with_version(
                    retype(here.ir_value_at(value.ir_slot), type_).ir_version
                )
        return here

    def joined(self, op: Op, exits: Sequence[Op], old: Sequence[Type]) -> tuple[Op, list[Type]]:
        """Make the `exits` of `op` pass on the most that they agree on, in place of `old` types."""
        columns = zip(*(sharp_types(each.operands) for each in exits))
        types = list(map(common_type, old, columns)) if exits else list(old)
        for each in exits:
            op = op.ir_with_version(passing(each.ir_with_version(op.ir_version), types).ir_version)
        return op, types


def _has_shape_rule(op: Op) -> bool:
    known = definition(op.name)
    return known is not None and any(
        "infer_types" in vars(base) for base in known.__mro__ if base is not OpDef
    )


def exits_of(op: Op, name: str) -> list[Op]:
    """The terminators of this name in the regions of `op`."""
    ends = (block.terminator for region in op.regions for block in region.blocks)
    return [end for end in ends if end and end.name == name]
