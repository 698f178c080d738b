"""One walk over a program, which checks all that is declared and then asks each op's own hook."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...core.errors import IRError
from ...core.garbage import defer_full_gc
from ...core.trampoline import Task, finish
from ..attributes import DictionaryAttr
from ..kit import OpDef
from ..kit.errors import Mismatch
from ..ssa.op import Op
from ..store import registry
from ..store.nodes import OpNode
from ..store.traverse import members, parent_op
from .diagnostics import Diagnostic, VerifyError, about
from .dominators import Dominators
from .structure import (
    check_structure,
    ending_fault,
    outline,
    redefinition,
    successors_fault,
    terminator_fault,
)
from .uses import Scope, is_visible, use_fault


@defer_full_gc
def verify(op: Op) -> None:
    """Raise `VerifyError` unless `op` and all in it are valid.

    It reports the first fault in each isolated op, such as a function. Ops of unknown dialects are
    held only to the rules for all ops.
    """
    if not isinstance(op, Op):
        raise TypeError(f"verify takes an Op, not {op!r}")
    if op.is_vacant:
        raise IRError("this op was erased, so there is nothing to verify: verify its `root`")
    _Verifier(op).run()


class _Verdict(NamedTuple):
    """What holds of all ops with one head and the same types of operands."""

    known: type[OpDef] | None
    problem: Mismatch | None = None
    has_structure: bool = False
    """Its regions, successors or place need a look, even if it has none of the first two."""
    has_hook: bool = False


class _Verifier:
    def __init__(self, start: Op) -> None:
        self.start = start
        self.version = start.ir_version
        self.get = start.ir_version.node
        self.verdicts: dict[tuple[Any, ...], _Verdict] = {}
        self.sound_outlines: set[tuple[Any, ...]] = set()
        self.wrongly_ended: set[int] = set()
        self.scopes: dict[int, Scope] = {}
        self.agenda: list[tuple[int, int | Diagnostic]] = []
        """In MLIR's order, and each with its unit: the faults, and the ops whose hooks to call."""
        self.bad_uses: dict[int, Diagnostic] = {}
        self.unsound: set[int] = set()
        """The ops that are not as declared, and those around them."""

    def run(self) -> None:
        slot = self.start.ir_slot
        finish(self._ops(slot, self.get(slot).next, Scope(0, slot, None), True))
        found: dict[int, Diagnostic] = {}
        for unit, item in self.agenda:
            if unit not in found and (fault := self._hook(item) if type(item) is int else item):
                assert isinstance(fault, Diagnostic)
                found[unit] = fault
        for unit, fault in self.bad_uses.items():
            found.setdefault(unit, fault)
        if found:
            raise VerifyError(list(found.values()))

    def _ops(self, slot: int, stop: int, scope: Scope, reachable: bool) -> Task[None]:
        get, verdicts, unit = self.get, self.verdicts, scope.unit
        while slot != stop:
            node = get(slot)
            block = node.parent
            scope.order = order = node.order
            like: list[Any] = [id(node.head)]
            for used in node.operands:
                source = get(used)
                if type(source) is OpNode:
                    like.append(source.head.types[0])
                    if source.parent == block and source.order < order:
                        continue
                else:
                    like.append(source.type)
                    if source.owner == block:
                        continue
                if scope.region and not is_visible(get, self.scopes, scope, used, slot):
                    self._bad_use(slot, len(like) - 2, unit, reachable)
            key = tuple(like)
            verdict = verdicts.get(key) or verdicts.setdefault(key, _judge(node, key[1:]))
            if verdict.has_structure or node.regions or node.successors:
                known = verdict.known
                inner = slot if known and known.traits.isolated else unit
                if self._enter(slot, node, verdict, inner) and node.regions:
                    yield self._regions(slot, known, inner)
            elif verdict.has_hook:
                self.agenda.append((unit, slot))
            slot = node.next

    def _enter(self, slot: int, node: OpNode, verdict: _Verdict, unit: int) -> bool:
        """Check an op apart from what is in it, and say whether to go on into that."""
        known, fault = verdict.known, None
        if verdict.problem:
            op, found = Op(self.version, slot), verdict.problem
            fault = _mismatched(op, found) if known else Diagnostic(op, str(found))
        elif node.successors:
            fault = successors_fault(Op(self.version, slot))
        if known and not fault and (key := outline(self.get, node)) not in self.sound_outlines:
            op = Op(self.version, slot)
            try:
                check_structure(known, op)
            except Mismatch as problem:
                fault = _mismatched(op, problem)
            else:
                if terminator_fault(known, op):
                    self.wrongly_ended.add(slot)
                else:
                    self.sound_outlines.add(key)
        if fault:
            self._report(unit, slot, fault)
        elif verdict.has_hook:
            self.agenda.append((unit, slot))
        return fault is None

    def _regions(self, slot: int, known: type[OpDef] | None, unit: int) -> Task[None]:
        get, owner = self.get, Op(self.version, slot)
        for region in get(slot).regions:
            blocks = list(members(get, region))
            tree = Dominators(get, region) if len(blocks) > 1 else None
            scope = self.scopes[region] = Scope(region, unit, tree)
            for block in blocks:
                scope.block = block
                yield from self._ops(get(block).first, 0, scope, not tree or tree.reaches(block))
                if fault := ending_fault(owner, get(block).last, tree is None):
                    self._report(unit, slot, fault)
            del self.scopes[region]
        # As in MLIR, these come after the faults of the ops inside.
        if known and slot in self.wrongly_ended and (fault := terminator_fault(known, owner)):
            self._report(unit, slot, fault)
        if known and known.traits.symbol_table and (fault := redefinition(owner)):
            self._report(unit, slot, fault)

    def _bad_use(self, slot: int, index: int, unit: int, reachable: bool) -> None:
        if unit not in self.bad_uses:
            op, around = Op(self.version, slot), Op(self.version, unit)
            if fault := use_fault(op, index, around, reachable):
                self.bad_uses[unit] = fault

    def _report(self, unit: int, slot: int, fault: Diagnostic) -> None:
        self.agenda.append((unit, fault))
        while slot and slot not in self.unsound:
            self.unsound.add(slot)
            slot = parent_op(self.get, slot)

    def _hook(self, slot: int) -> Diagnostic | None:
        if slot in self.unsound:
            return None
        op = Op(self.version, slot)
        known = registry.definition(op.name)
        assert known is not None
        try:
            known.verify(op)
        except Mismatch as problem:
            return _mismatched(op, problem)
        except Exception:
            # A hook may trip over a neighbour that is not as declared, which is reported anyway.
            if not self.unsound:
                raise
        return None


def _judge(node: OpNode, operand_types: tuple[Any, ...]) -> _Verdict:
    name = node.head.name
    known = registry.definition(name)
    if known is None:
        dialect, dot, _ = name.partition(".")
        if not dot or dialect not in registry.COMPLETE_DIALECTS:
            return _Verdict(None)
        where = f"dialect ('{dialect}') that does not allow unknown operations"
        return _Verdict(None, Mismatch(f"unregistered operation '{name}' found in {where}"), True)
    schema, traits = known.ir_schema, known.traits
    head = node.head
    if schema.keys and isinstance(head.properties, DictionaryAttr):
        # MLIR passes over a property that the op lacks, provided that it has any.
        declared = {key: value for key, value in head.properties.items() if key in schema.keys}
        head = head._replace(properties=DictionaryAttr(declared))
    try:
        schema.check(head, operand_types)
    except Mismatch as problem:
        return _Verdict(known, problem, True)
    parts = schema.regions.fields or schema.successors.fields or known.parents
    has_hook = getattr(known.verify, "__func__", None) is not vars(OpDef)["verify"].__func__
    return _Verdict(known, None, bool(parts or traits.terminator or traits.symbol), has_hook)


def _mismatched(op: Op, problem: Mismatch) -> Diagnostic:
    return about(problem.op or op, str(problem), *problem.notes)
