"""One walk over a program, which checks all that is declared and then asks each op's own hook."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..collector import respite
from ..errors import IRError
from ..kit import OpDef
from ..kit.errors import Mismatch
from ..ssa import registry
from ..ssa.nodes import OpNode
from ..ssa.op import Op
from ..ssa.structure import Block
from ..ssa.traverse import members, parent_op
from ..trampoline import Task, finish
from .diagnostics import Diagnostic, VerifyError, about
from .dominators import Dominators
from .structure import check_structure, ending_fault, regions_fault
from .uses import Scope, is_visible, use_fault


@respite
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
        self.version = start._version
        self.get = start._version.node
        self.verdicts: dict[tuple[Any, ...], _Verdict] = {}
        self.scopes: dict[int, Scope] = {}
        self.agenda: list[tuple[int, int | Diagnostic]] = []
        """In MLIR's order, and each with its unit: the faults, and the ops whose hooks to call."""
        self.bad_uses: dict[int, Diagnostic] = {}
        self.unsound: set[int] = set()
        """The ops that are not as declared, and those around them."""

    def run(self) -> None:
        slot = self.start._slot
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
                yield from self._structured(slot, verdict, unit)
            elif verdict.has_hook:
                self.agenda.append((unit, slot))
            slot = node.next

    def _structured(self, slot: int, verdict: _Verdict, unit: int) -> Task[None]:
        op, node, known = Op(self.version, slot), self.get(slot), verdict.known
        if node.successors and (fault := self._successors_fault(op)):
            return self._report(unit, fault)
        if known and known.traits.isolated:
            unit = slot
        if known is None and verdict.problem:
            return self._report(unit, Diagnostic(op, str(verdict.problem)))
        if verdict.problem:
            return self._report(unit, _mismatched(op, verdict.problem))
        if known:
            try:
                check_structure(known, op)
            except Mismatch as problem:
                return self._report(unit, _mismatched(op, problem))
        if verdict.has_hook:
            self.agenda.append((unit, slot))
        for region in node.regions:
            yield self._region(op, region, unit)
        if known and node.regions and (fault := regions_fault(known, op)):
            self._report(unit, fault)
        return None

    def _region(self, owner: Op, region: int, unit: int) -> Task[None]:
        blocks = list(members(self.get, region))
        tree = Dominators(self.get, region) if len(blocks) > 1 else None
        scope = self.scopes[region] = Scope(region, unit, tree)
        for block in blocks:
            scope.block = block
            yield from self._ops(self.get(block).first, 0, scope, not tree or tree.reaches(block))
            if fault := ending_fault(owner, Block(self.version, block), tree is None):
                self._report(unit, fault)
        del self.scopes[region]

    def _successors_fault(self, op: Op) -> Diagnostic | None:
        get, node = self.get, self.get(op._slot)
        if node.next:
            return Diagnostic(op, "operation with block successors must terminate its parent block")
        for target in map(get, node.successors):
            if not node.parent or target.parent != get(node.parent).parent:
                return about(op, "branching to a block of a different region")
            if not target.previous:
                return Diagnostic(op, "entry block of region may not have predecessors")
        return None

    def _bad_use(self, slot: int, index: int, unit: int, reachable: bool) -> None:
        if unit not in self.bad_uses:
            op, around = Op(self.version, slot), Op(self.version, unit)
            if fault := use_fault(op, index, around, reachable):
                self.bad_uses[unit] = fault

    def _report(self, unit: int, fault: Diagnostic) -> None:
        self.agenda.append((unit, fault))
        slot = fault.op._slot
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
    schema, traits = known._schema, known.traits
    try:
        schema.check(node.head, operand_types)
    except Mismatch as problem:
        return _Verdict(known, problem, True)
    parts = schema.regions.fields or schema.successors.fields or known.parents
    has_hook = getattr(known.verify, "__func__", None) is not vars(OpDef)["verify"].__func__
    return _Verdict(known, None, bool(parts or traits.terminator or traits.symbol), has_hook)


def _mismatched(op: Op, problem: Mismatch) -> Diagnostic:
    return about(problem.op or op, str(problem), *problem.notes)
