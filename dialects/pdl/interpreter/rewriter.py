"""Running the rewrite of a pattern, one instruction at a time."""

from typing import Any

from ....ir import Draft, Failure, IRError, Op, Value
from ....ir.mlir.attributes import fuse
from ....ir.mlir.kit import Mismatch
from ....ir.mlir.ssa.drafts import DraftResult
from ....ir.mlir.store.registry import definition
from ..ops.checks import infers_types
from ..ops.types import OPERATION
from . import natives
from .matcher import Bindings
from .model import Instruction, Pattern, PatternError, flat, types_of
from .natives import BUILT_IN


class Rewrite:
    """One application. New ops stay drafts, so creating them and replacing the root is one edit."""

    def __init__(self, pattern: Pattern, bound: Bindings, rewrites: natives.Natives) -> None:
        self.pattern = pattern
        self.bound = bound
        self.rewrites = rewrites
        self.root: Op = bound[pattern.root]
        self.now = self.root
        """A handle in the latest version."""
        self.pending: list[Draft] = []
        self.placed: dict[Draft, Op] = {}
        self.last = self.root
        """The op after which new ops are inserted once the root is erased."""
        matched = (each.location for each in bound.values() if isinstance(each, Op))
        self.location = fuse(*matched)

    def run(self) -> Op | Failure:
        for inst in self.pattern.rewrite:
            try:
                failure = self._step(inst)
                if inst is self.pattern.rewrite[-1]:
                    self._place()
            except PatternError:
                raise
            except (IRError, Mismatch) as error:
                raise self.pattern.error(inst, str(error)) from error
            if failure is not None:
                return failure
        return self.root.ir_revisit(self.now)

    def _step(self, inst: Instruction) -> Failure | None:
        match inst.kind:
            case "operation":
                self._make(inst)
            case "replace":
                self._replace(inst)
            case "erase":
                self._place()
                self.now = self._get(inst.inputs[0]).erase()
            case "range":
                self.bound[inst.outputs[0]] = flat(map(self._get, inst.inputs))
            case "result" | "results":
                found = self.pattern.selected(inst, self._get(inst.inputs[0]))
                if found is None:
                    source = self.pattern.variable_names[inst.inputs[0]]
                    raise IRError(f"{source} has no result {inst.constant}")
                self.bound[inst.outputs[0]] = found
            case "apply_native_rewrite" | "rewrite":
                return self._call(inst)
            case _ if inst.constant is not None:
                self.bound[inst.outputs[0]] = inst.constant
        return None

    def _get(self, variable: int) -> Any:
        if (found := self.bound.get(variable)) is None:
            raise IRError(f"{self.pattern.variable_names[variable]} is not bound")
        return self._current(found)

    def _current(self, item: Any) -> Any:
        """Track an op or a value into the latest version, following replacements."""
        if type(item) is tuple:
            return tuple(map(self._current, item))
        if isinstance(item, Draft):
            item = self.placed.get(item, item)
        elif isinstance(item, DraftResult) and item.draft in self.placed:
            item = self.placed[item.draft].results[item.index]
        if not isinstance(item, Op | Value):
            return item
        if isinstance(found := item.track(self.now), Failure):
            raise IRError(f"{item.ir_describe()} is used after it is gone")
        return found

    def _make(self, inst: Instruction) -> None:
        name, operands = str(inst.name), flat(map(self._get, inst.inputs))
        attributes = {key: self._get(variable) for key, variable in inst.attributes}
        known = definition(name)
        if known and (key := known.ir_schema.operands.segments) and key not in attributes:
            # With one variable for each of the op's operand fields, the segment sizes follow.
            fields = known.ir_schema.operands.fields
            if len(fields) == len(inst.inputs):
                partition = {f.name: self._get(v) for f, v in zip(fields, inst.inputs)}
                known.ir_schema.operands.record(partition, attributes)
        types = self._result_types(inst, Draft(name, operands, attributes=attributes))
        draft = Draft(name, operands, types, attributes=attributes, location=self.location)
        self.pending.append(draft)
        self.bound[inst.outputs[0]] = draft
        for variable, part in zip(inst.types, self.pattern.partition(inst.types, draft, "result")):
            if part is not None:
                self.bound.setdefault(variable, types_of(part))

    def _result_types(self, inst: Instruction, untyped: Draft) -> tuple[Any, ...]:
        """The result types: explicit ones, or else inferred ones, or else the replaced op's."""
        if inst.types and all(each in self.bound for each in inst.types):
            return flat(map(self._get, inst.types))
        known = definition(untyped.name)
        if known and infers_types(known):
            schema, head = known.ir_schema, untyped.head
            try:
                found = schema.operands.split(types_of(untyped.operands), head)
                found |= {field.name: field.stored(head) for field in schema.properties}
                plan = schema.plan(field.name for field in schema.operands)
                schema.infer(plan, found, schema.operands.split(untyped.operands, head))
            except Mismatch as problem:
                raise IRError(f"'{untyped.name}' op {problem}") from None
            return tuple(schema.results.join(found))
        if inst.replaces is not None:
            return tuple(self._get(inst.replaces).head.types)
        return flat(map(self._get, inst.types))

    def _replace(self, inst: Instruction) -> None:
        target, *given = inst.inputs
        old = self._get(target)
        is_root = isinstance(old, Op) and old == self.root.ir_with_version(self.now.ir_version)
        if not is_root:
            self._place()
            old = self._get(target)
        new = flat(
            self._get(v).results if self.pattern.pdl_types[v] is OPERATION else self._get(v)
            for v in given
        )
        if not old.results:  # as in MLIR, the new op may then have any results
            new = ()
        elif not given:
            self._place()
            self.now = self._get(target).erase()
            return
        self.now = old.replace(new, before=self.pending, retype=True)
        self._record_placed()

    def _place(self) -> None:
        if self.pending:
            root = self.root.ir_with_version(self.now.ir_version)
            anchor = self.last.ir_revisit(self.now) if root.is_vacant else root
            self.now = anchor.insert(*self.pending, after=root.is_vacant)
            self._record_placed()

    def _record_placed(self) -> None:
        """Record that the pending drafts have been inserted, as the ops that end at `now`."""
        op: Any = self.now
        if self.pending and self.root.ir_with_version(op.ir_version).is_vacant:
            self.last = op
        while self.pending:
            self.placed[self.pending.pop()], op = op, op.previous

    def _call(self, inst: Instruction) -> Failure | None:
        self._place()
        arguments = [self._get(each) for each in inst.inputs]
        if inst.name in BUILT_IN:
            arguments.insert(0, self.root.ir_revisit(self.now))
        answer = natives.call(self.pattern, inst, self.rewrites, arguments)
        if isinstance(answer, Failure):
            return answer
        if answer is None and (inst.outputs or inst.kind == "rewrite"):
            return Failure(f"the native rewrite '{inst.name}' does not apply")
        if inst.outputs:
            found = natives.outputs(self.pattern, inst, answer)
            for each in flat(found):
                self._take(each)
            self.bound |= zip(inst.outputs, found)
        elif inst.kind == "rewrite" and not isinstance(answer, Op):
            self.now = self.root.replace(answer)
        elif isinstance(answer, Op | Draft):
            self._take(answer)
        elif answer is not None:
            raise IRError(f"'{inst.name}' must return an Op, a draft or None, not {answer!r}")
        return None

    def _take(self, item: Any) -> None:
        """Insert a draft that a native function returned, or continue in the version it edited."""
        if isinstance(item, Op | Value):
            if item.ir_version.step.descends_from(self.now.ir_version.step):
                self.now = self.root.ir_with_version(item.ir_version)
        elif isinstance(item, Draft | DraftResult):
            draft = item if isinstance(item, Draft) else item.draft
            if draft not in self.placed:
                self.pending.append(draft)
                self._place()
