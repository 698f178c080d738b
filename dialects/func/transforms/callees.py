"""Deciding whether a function may be inlined at a call."""

from ....ir import Op
from ....ir.core.trampoline import Task, finish
from ....ir.mlir.ssa.symbols import lookup
from ...placement import may_allocate_on_stack
from ..ops import call, constant, return_

MAX_INLINED = 10_000
"""The most ops that a function may have and still be inlined."""

_COPIED_BY_CALL = frozenset({"llvm.byval", "llvm.inalloca", "llvm.preallocated"})


class Callee:
    """What inlining needs to know of a function, computed once for all of its calls."""

    def __init__(self, function: Op) -> None:
        ops = list(function.walk())
        self.function, self.size = function, len(ops)
        self.uses_stack = any(map(may_allocate_on_stack, ops))
        self.has_affine_ops = any(op.name.startswith("affine.") for op in ops)
        names = [op.callee for op in ops if op.name == call.op_name]
        names += [op.value for op in ops if op.name == constant.op_name]
        self.targets = [each for name in dict.fromkeys(names) if (each := lookup(function, name))]
        """The functions that it calls, or takes as a value and so may call."""
        self.is_recursive: bool | None = None
        """None until `CallGraph` has found out."""

    def obstacle(self, op: Op) -> str | None:
        """Why the function cannot be inlined at the call `op`, or None if it can."""
        function, parent = self.function, op.parent
        if op.no_inline or function.no_inline:
            return "is marked no_inline"
        if self.size > MAX_INLINED:
            return f"has more than {MAX_INLINED:,} ops"
        for block in function.body.blocks:
            last = block.terminator
            if not last or not (last.successors or last.name == return_.op_name):
                return "has an exit that is not a return"
        if any(not _COPIED_BY_CALL.isdisjoint(each) for each in function.arg_attrs or ()):
            return "takes an argument that the call copies"
        at_top = parent is not None and parent.name == function.name
        if self.uses_stack and not (parent and at_top and op.block == parent.body.entry):
            return "allocates on the stack, which only a return frees"
        return "is recursive" if self.is_recursive else None


class CallGraph:
    """The functions of a program as they were in one version, analysed on demand."""

    def __init__(self, start: Op) -> None:
        self._version = start.ir_version
        self._callees: dict[int, Callee] = {}

    def callee(self, function: Op) -> Callee:
        if function.ir_slot not in self._callees:
            finish(self._visit(function, [], {}))
        return self._callees[function.ir_slot]

    def _visit(self, function: Op, stack: list[Callee], order: dict[int, int]) -> Task[int]:
        """Tarjan's algorithm. Returns the earliest position on `stack` that it can reach."""
        slot = function.ir_slot
        if slot < self._version.size:
            function = function.ir_with_version(self._version)
        callee = self._callees[slot] = Callee(function)
        position = order[slot] = len(stack)
        stack.append(callee)
        earliest = position + 1
        for target in callee.targets:
            if target.ir_slot not in self._callees:
                earliest = min(earliest, (yield self._visit(target, stack, order)))
            elif self._callees[target.ir_slot].is_recursive is None:
                earliest = min(earliest, order[target.ir_slot])
        if earliest >= position:
            for member in stack[position:]:
                member.is_recursive = earliest == position
            del stack[position:]
        return earliest
