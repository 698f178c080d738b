"""Ops whose validity or cost depends on where they stand. A rule that moves ops checks for these.

The checks go by names, so that they load no dialect. Where an op has no definition, they err on the
side of leaving things where they are.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from ..ir import Op, Value
from ..ir.core.trampoline import Task, finish
from ..ir.mlir.attributes import IndexType, MemRefType, ShapedType, Type, index
from ..ir.mlir.store.effects import NO_EFFECTS, effects_of
from ..ir.mlir.store.registry import UNKNOWN, definition, is_opaque

_POINTER = re.compile(r"!\w+\.(ptr|pointer|ref)\b")
_AFFINE_SCOPES = frozenset({"builtin.module", "func.func", "gpu.func", "gpu.launch", "llvm.func"})
_AFFINE_LOOPS = frozenset({"affine.for", "affine.parallel"})
_ALLOCATION_SCOPES = _AFFINE_LOOPS | {"func.func", "memref.alloca_scope", "scf.for", "scf.parallel"}
_DIVISIONS = frozenset({"arith.divsi", "arith.divui", "arith.ceildivsi", "arith.ceildivui"})
_KEEP_DIMS = frozenset({"affine.apply", "affine.linearize_index", "affine.delinearize_index"})


class Role(IntEnum):
    """What an affine op may use a value as. A symbol may also be used as a dimension."""

    NONE = 0
    DIM = 1
    SYMBOL = 2


class _Scope:
    """MLIR's rules for dimensions and symbols, in the affine scope around an op.

    An op with no definition may be a scope, or be pure. If `trusting`, it is taken to be both.
    """

    def __init__(self, holder: Op | None, trusting: bool) -> None:
        self.trusting = trusting
        self.roles: dict[Value, Role] = {}
        self.nested: set[Op] = set()
        """The ops between the scope and the user. All other visible values are symbols."""
        while holder is not None and not self._is_scope(holder):
            self.nested.add(holder)
            holder = holder.parent

    def _is_scope(self, op: Op) -> bool:
        if op.name in _AFFINE_SCOPES:
            return True
        return self.trusting and (is_opaque(op.traits) or op.traits.isolated)

    def role(self, value: Value) -> Task[Role]:
        if value not in self.roles:
            self.roles[value] = Role.NONE  # in a graph region, it may depend on itself
            self.roles[value] = yield self._role(value)
        return self.roles[value]

    def _role(self, value: Value) -> Task[Role]:
        holder, op = _holder(value), value.op
        if value.type is not index:
            return Role.NONE
        if holder is None or holder not in self.nested:
            return Role.SYMBOL
        if op is None:
            is_counter = holder.name == "affine.for" and value.index == 0
            return Role.DIM if is_counter or holder.name == "affine.parallel" else Role.NONE
        if op.name in ("memref.dim", "tensor.dim"):
            return Role.SYMBOL if (yield self._is_fixed_size(op)) else Role.NONE
        if op.name not in _KEEP_DIMS and not self._is_pure(op):
            return Role.NONE
        least = Role.SYMBOL
        for operand in op.operands:
            least = min(least, (yield self.role(operand)))
        return least if least is Role.SYMBOL or op.name in _KEEP_DIMS else Role.NONE

    def _is_pure(self, op: Op) -> bool:
        known = definition(op.name)
        if known is None or known.traits.effects is None:
            return self.trusting and (known is None or known.ir_is_open)
        if effects_of(op.ir_version.node, op.ir_slot, NO_EFFECTS, op.ir_version) is None:
            return False
        # MLIR takes some ops to be pure that may trap, such as `affine.min` with a division.
        if self.trusting and op.name not in _DIVISIONS:
            return True
        return not op.regions and (op.name.startswith("affine.") or not known.can_trap(op))

    def _is_fixed_size(self, dim: Op) -> Task[bool]:
        """Whether it measures a top-level value, or a size that was given as a symbol."""
        source, axis = dim.operands[0], dim.operands[1].op
        if (holder := _holder(source)) is None or self._is_scope(holder):
            return True
        maker = source.op
        while maker is not None and maker.name == "memref.cast":
            maker = maker.operands[0].op
        if maker is None or maker.name not in ("memref.alloc", "memref.view", "memref.subview"):
            return False
        at = getattr(axis.properties.get("value"), "value", None) if axis else None
        shape = getattr(maker.type, "shape", ())
        if not isinstance(at, int) or not 0 <= at < len(shape):
            return False
        if shape[at] is not None:
            return True
        fields = {"memref.alloc": "dynamic_sizes", "memref.view": "sizes"}
        sizes = [v for v in getattr(maker, fields.get(maker.name, "sizes")) if isinstance(v, Value)]
        found = sizes[shape[:at].count(None) :]
        return bool(found) and (yield self.role(found[0])) is Role.SYMBOL


def _holder(value: Value) -> Op | None:
    return value.block.parent if value.block else None


def is_dimension(value: Value, user: Op | None = None, certainly: bool = False) -> bool:
    """Whether it may be, or `certainly` is, only a dimension, at `user` or at its definition."""
    scopes = [_Scope(user.parent if user else _holder(value), each) for each in (False, True)]
    if not any(op.name in _AFFINE_LOOPS for op in scopes[0].nested):
        return False
    return (all if certainly else any)(finish(each.role(value)) is Role.DIM for each in scopes)


def misplaced_operand(op: Op, trusting: bool = False) -> str | None:
    """Why an operand of an affine op may be invalid here, or if `trusting` certainly is."""
    known: Any = definition(op.name)
    if getattr(known, "ir_roles", None) is None:
        return None
    scope = _Scope(op.parent, trusting)
    for map, _, values in known.applications(op):
        for at, value in enumerate(values):
            is_symbol = at >= map.num_dims
            needed = known.ir_roles[is_symbol]
            if needed and finish(scope.role(value)) < needed:
                return "operand cannot be used as a " + ("dimension id", "symbol")[needed - 1]
            # A symbol of `affine.apply` may be any value but one that is only a dimension.
            if is_symbol and not needed and is_dimension(value, op, certainly=trusting):
                return "dimensional operand cannot be used as a symbol"
    return None


def misplaces_operands(edited: Op, changed: Iterable[Op]) -> bool:
    """Whether an edit may have made an affine op invalid, by moving ops or changing their operands.

    `changed` has those ops, from before the edit or after it. What they compute is followed.
    """
    found = [op.ir_with_version(edited.ir_version) for op in changed]
    seen = set()
    for op in found:
        if op not in seen and not op.is_vacant:
            seen.add(op)
            if misplaced_operand(op):
                return True
            for result in op.results if op.traits.effects is not None else ():
                found += result.users if isinstance(result.type, IndexType | MemRefType) else ()
    return False


def may_allocate_on_stack(op: Op) -> bool:
    """Whether an op is an `alloca`, or an unknown op that returns a pointer without taking one."""
    if op.name.endswith(".alloca"):
        return True
    if op.traits is not UNKNOWN or not any(map(_is_pointer, op.head.types)):
        return False
    return not any(_is_pointer(v.type) or isinstance(v.type, ShapedType) for v in op.operands)


def _is_pointer(type_: Type) -> bool:
    return isinstance(type_, MemRefType) or bool(_POINTER.match(str(type_)))


def is_only_allocation_scope(op: Op) -> bool:
    """Whether a loop holds a `memref.alloca` that would be in no allocation scope without it."""
    outer = op.parent
    while outer is not None:
        if outer.name in _ALLOCATION_SCOPES:
            return False
        outer = outer.parent
    return any(inner.name == "memref.alloca" for inner in op.walk())
