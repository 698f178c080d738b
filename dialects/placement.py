"""Ops whose validity or cost depends on where they stand. A rule that moves ops checks for these.

The ops in question mostly have no definition here, so the checks go by names and types, and err on
the side of leaving an op where it is.
"""

import re

from ..ir import Op, Value
from ..ir.mlir.attributes import MemRefType, ShapedType, Type, index
from ..ir.mlir.store.registry import UNKNOWN, definition

_POINTER = re.compile(r"!\w+\.(ptr|pointer|ref)\b")


def affine_inputs(root: Op) -> list[Value]:
    """The indices that the affine ops in `root` use, and the values those are computed from.

    An affine op accepts such a value only because of where it is defined: as a rule, at the top
    level of the function. The search stops at values that are defined outside `root`.
    """
    ops = list(root.walk())
    users = (op for op in ops if op.name.startswith("affine."))
    found = list(dict.fromkeys(v for op in users for v in op.operands if v.type is index))
    unvisited = set(ops) if found else set()
    for value in found:
        if (source := value.op) in unvisited and source is not None:
            unvisited.remove(source)
            found += source.operands
    return found


def is_top_level(value: Value) -> bool:
    """Whether a value is defined directly in the body of a function."""
    return value.block is not None and value.block.parent.name == "func.func"


def preserves_symbols(op: Op) -> bool:
    """Whether the results of an op are valid affine symbols at any depth, if its operands are."""
    if op.name in ("affine.apply", "affine.min", "affine.max", "memref.dim", "tensor.dim"):
        return True
    known = definition(op.name)
    if known is None or known.traits.effects != frozenset() or op.regions or known.can_trap(op):
        return False
    return all(value.type is index for value in (*op.operands, *op.results))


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
        if outer.name in ("func.func", "memref.alloca_scope", "scf.for", "scf.parallel"):
            return False
        outer = outer.parent
    return any(inner.name == "memref.alloca" for inner in op.walk())
