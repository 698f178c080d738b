"""The verifier's walk: it checks each op's declaration, and then calls its `verify` hook."""

from typing import Any, NamedTuple

from ...core.errors import IRError
from ...core.garbage import defer_gc
from ...core.trampoline import Task, finish
from ..attributes import DictionaryAttr
from ..kit import OpDef
from ..kit.errors import Mismatch
from ..ssa.op import Op
from ..store import registry
from ..store.nodes import OpNode
from ..store.traverse import members, parent_op
from ..text.numbers import number_of
from .diagnostics import Diagnostic, VerifyError, op_error
from .dominators import Dominators
from .structure import (
    block_end_error,
    check_structure,
    redefinition_error,
    structure_key,
    successors_error,
    terminator_error,
)
from .uses import Scope, is_visible, use_error


@defer_gc
def verify(op: Op) -> None:
    """Raise `VerifyError` unless `op` and everything in it are valid.

    The first error in each isolated op, such as a function, is reported. Ops of unknown dialects
    are checked only against the rules that apply to all ops.
    """
    if not isinstance(op, Op):
        raise TypeError(f"verify takes an Op, not {op!r}")
    if op.is_vacant:
        raise IRError("this op was erased, so there is nothing to verify: verify its `root`")
    _Verifier(op).run()


class _HeadCheck(NamedTuple):
    """The cached result for all ops with the same head and operand types."""

    known: type[OpDef] | None
    problem: Mismatch | None = None
    has_structure: bool = False
    """Whether `_enter` must run even for an op without regions or successors."""
    has_hook: bool = False


class _Verifier:
    def __init__(self, start: Op) -> None:
        self.start = start
        self.version = start.ir_version
        self.get = start.ir_version.node
        self.head_checks: dict[tuple[Any, ...], _HeadCheck] = {}
        self.valid_structures: set[tuple[Any, ...]] = set()
        self.bad_terminators: set[int] = set()
        self.scopes: dict[int, Scope] = {}
        self.pending: list[tuple[int, int | Diagnostic]] = []
        """Errors, and ops whose hooks must run, in MLIR's order. Each has its isolated op."""
        self.bad_uses: dict[int, Diagnostic] = {}
        self.invalid: set[int] = set()
        """The ops that do not match their declarations, and their ancestors."""

    def run(self) -> None:
        slot = self.start.ir_slot
        finish(self._ops(slot, self.get(slot).next, Scope(0, slot, None), True))
        found: dict[int, Diagnostic] = {}
        for unit, item in self.pending:
            if unit not in found and (error := self._hook(item) if type(item) is int else item):
                assert isinstance(error, Diagnostic)
                found[unit] = error
        for unit, error in self.bad_uses.items():
            found.setdefault(unit, error)
        if found:
            raise VerifyError(list(found.values()))

    def _ops(self, slot: int, stop: int, scope: Scope, reachable: bool) -> Task[None]:
        get, head_checks, unit = self.get, self.head_checks, scope.unit
        while slot != stop:
            node = get(slot)
            block = node.parent
            scope.order = order = node.order
            key_parts: list[Any] = [id(node.head)]
            for used in node.operands:
                source = get(used)
                if type(source) is OpNode:
                    key_parts.append(source.head.types[0])
                    if source.parent == block and source.order < order:
                        continue
                else:
                    key_parts.append(source.type)
                    if source.owner == block:
                        continue
                if scope.region and not is_visible(get, self.scopes, scope, used, slot):
                    self._bad_use(slot, len(key_parts) - 2, unit, reachable)
            key = tuple(key_parts)
            if (check := head_checks.get(key)) is None:
                check = head_checks[key] = self._check(slot, node, key)
            if check.has_structure or node.regions or node.successors:
                known = check.known
                inner = slot if known and known.traits.isolated else unit
                if self._enter(slot, node, check, inner) and node.regions:
                    yield self._regions(slot, known, inner)
            elif check.has_hook:
                self.pending.append((unit, slot))
            slot = node.next

    def _check(self, slot: int, node: OpNode, key: tuple[Any, ...]) -> _HeadCheck:
        """Check a new head. One valid constant stands for all that differ only in their number."""
        number = None if node.operands else number_of(node.head)
        if number is None:
            return _check_head(node, key[1:])
        kind = node.head.name, node.head.types, number.type
        if kind not in self.head_checks:
            check = _check_head(node, ())
            if check.problem or self._hook(slot):
                return check
            self.head_checks[kind] = check._replace(has_hook=False)
        return self.head_checks[kind]

    def _enter(self, slot: int, node: OpNode, check: _HeadCheck, unit: int) -> bool:
        """Check an op but not its regions. Returns whether to verify the regions too."""
        known, error = check.known, None
        if check.problem:
            op, found = Op(self.version, slot), check.problem
            error = _to_diagnostic(op, found) if known else Diagnostic(op, str(found))
        elif node.successors:
            error = successors_error(Op(self.version, slot))
        if (
            known
            and not error
            and (key := structure_key(self.get, node)) not in self.valid_structures
        ):
            op = Op(self.version, slot)
            try:
                check_structure(known, op)
            except Mismatch as problem:
                error = _to_diagnostic(op, problem)
            else:
                if terminator_error(known, op):
                    self.bad_terminators.add(slot)
                else:
                    self.valid_structures.add(key)
        if error:
            self._report(unit, slot, error)
        elif check.has_hook:
            self.pending.append((unit, slot))
        return error is None

    def _regions(self, slot: int, known: type[OpDef] | None, unit: int) -> Task[None]:
        get, owner = self.get, Op(self.version, slot)
        for region in get(slot).regions:
            blocks = list(members(get, region))
            tree = Dominators(get, region) if len(blocks) > 1 else None
            scope = self.scopes[region] = Scope(region, unit, tree)
            for block in blocks:
                scope.block = block
                yield from self._ops(get(block).first, 0, scope, not tree or tree.reaches(block))
                if error := block_end_error(owner, get(block).last, tree is None):
                    self._report(unit, slot, error)
            del self.scopes[region]
        # As in MLIR, these are reported after the errors of nested ops.
        if known and slot in self.bad_terminators and (error := terminator_error(known, owner)):
            self._report(unit, slot, error)
        if known and known.traits.symbol_table and (error := redefinition_error(owner)):
            self._report(unit, slot, error)

    def _bad_use(self, slot: int, index: int, unit: int, reachable: bool) -> None:
        if unit not in self.bad_uses:
            op, enclosing = Op(self.version, slot), Op(self.version, unit)
            if error := use_error(op, index, enclosing, reachable):
                self.bad_uses[unit] = error

    def _report(self, unit: int, slot: int, error: Diagnostic) -> None:
        self.pending.append((unit, error))
        while slot and slot not in self.invalid:
            self.invalid.add(slot)
            slot = parent_op(self.get, slot)

    def _hook(self, slot: int) -> Diagnostic | None:
        if slot in self.invalid:
            return None
        op = Op(self.version, slot)
        known = registry.definition(op.name)
        assert known is not None
        try:
            known.verify(op)
        except Mismatch as problem:
            return _to_diagnostic(op, problem)
        except Exception:
            # A hook may crash on an invalid neighbour, whose own error is reported instead.
            if not self.invalid:
                raise
        return None


def _check_head(node: OpNode, operand_types: tuple[Any, ...]) -> _HeadCheck:
    name = node.head.name
    known = registry.definition(name)
    if known is None:
        dialect, dot, _ = name.partition(".")
        if not dot or dialect not in registry.COMPLETE_DIALECTS:
            return _HeadCheck(None)
        where = f"dialect ('{dialect}') that does not allow unknown operations"
        return _HeadCheck(None, Mismatch(f"unregistered operation '{name}' found in {where}"), True)
    schema, traits = known.ir_schema, known.traits
    head = node.head
    if schema.keys and isinstance(head.properties, DictionaryAttr):
        # MLIR ignores undeclared properties, provided that the op declares at least one.
        declared = {key: value for key, value in head.properties.items() if key in schema.keys}
        if len(declared) < len(head.properties):
            head = head._replace(properties=DictionaryAttr(declared))
    try:
        schema.check(head, operand_types)
    except Mismatch as problem:
        return _HeadCheck(known, problem, True)
    parts = schema.regions.fields or schema.successors.fields or known.parents
    has_hook = getattr(known.verify, "__func__", None) is not vars(OpDef)["verify"].__func__
    return _HeadCheck(known, None, bool(parts or traits.terminator or traits.symbol), has_hook)


def _to_diagnostic(op: Op, problem: Mismatch) -> Diagnostic:
    return op_error(problem.op or op, str(problem), *problem.notes)
