"""Alias analysis for memrefs."""

from ....ir import Value
from ....ir.mlir.attributes import MemRefType, StridedLayoutAttr

ALLOCATIONS = frozenset({"memref.alloc", "memref.alloca"})
UNKNOWN_BUFFER, _OUTSIDE = 0, -1

_SAME_INDEXING = frozenset({"memref.cast", "memref.assume_alignment", "memref.memory_space_cast"})
"""The views that map every subscript to the same element as their source does."""
_VIEWS = _SAME_INDEXING | {
    "memref.subview",
    "memref.view",
    "memref.reinterpret_cast",
    "memref.reshape",
    "memref.expand_shape",
    "memref.collapse_shape",
    "memref.transpose",
}


def origin(memref: Value) -> Value:
    """The buffer that a memref is a view of."""
    return _through(memref, _VIEWS)


def original(memref: Value) -> Value:
    """The source of a memref, looking only through views that preserve subscripts."""
    return _through(memref, _SAME_INDEXING)


def _through(memref: Value, views: frozenset[str]) -> Value:
    seen = set()  # unreachable code may use its own results
    while (op := memref.op) and op.name in views and memref not in seen:
        seen.add(memref)
        memref = op.operands[0]
    return memref


def global_name(memref: Value) -> object:
    op = memref.op
    return op.properties.get("name") if op and op.name == "memref.get_global" else None


def is_allocation(buffer: Value) -> bool:
    return buffer.op is not None and buffer.op.name in ALLOCATIONS


def are_disjoint(first: Value, second: Value) -> bool:
    """Whether two memrefs are known not to overlap."""
    a, b = origin(first), origin(second)
    if a == b:
        return False
    if a.op and a.op == b.op:
        return a.op.name == "memref.distinct_objects"
    if global_name(a) and global_name(b):
        return global_name(a) != global_name(b)
    # Anything else, such as a selected or a loaded memref, could be any buffer.
    if all(is_allocation(each) or global_name(each) or _is_parameter(each) for each in (a, b)):
        return any(is_allocation(each) or _is_noalias(each) for each in (a, b))
    return False


def alias_class(memref: Value) -> int:
    """Memrefs of different classes are disjoint, unless one's is `UNKNOWN_BUFFER`."""
    buffer = origin(memref)
    if is_allocation(buffer) or _is_noalias(buffer):
        return buffer.ir_slot
    return _OUTSIDE if global_name(buffer) or _is_parameter(buffer) else UNKNOWN_BUFFER


def _is_parameter(value: Value) -> bool:
    block = None if value.op else value.block
    return block is not None and block.parent.name == "func.func" and block == block.region.entry


def _is_noalias(value: Value) -> bool:
    if value.block is None or not _is_parameter(value):
        return False
    attributes = value.block.parent.arg_attrs
    return bool(attributes) and "llvm.noalias" in attributes[value.index]


def is_one_to_one(memref: Value) -> bool:
    """Whether different subscripts always address different elements. A stride of 0 does not."""
    seen = set()
    while memref not in seen:
        seen.add(memref)
        type_, op = memref.type, memref.op
        if not isinstance(type_, MemRefType) or type_.shape is None:
            return False
        if type_.layout is None or _has_nested_strides(type_):
            return True
        if not op:
            return False
        if op.name == "memref.subview":
            strides = getattr(op.properties.get("static_strides"), "values", [0])
            if not all(stride > 0 for stride in strides):  # a dynamic one is negative
                return False
        elif op.name not in _SAME_INDEXING and op.name != "memref.transpose":
            return False
        memref = op.operands[0]
    return False


def _has_nested_strides(type_: MemRefType) -> bool:
    """Whether each stride exceeds the largest offset that the smaller strides can reach."""
    layout = type_.layout
    if not isinstance(layout, StridedLayoutAttr) or not all(layout.strides):
        return False
    reach: float = 0
    sizes = [float("inf") if size is None else size for size in type_.shape or ()]
    for stride, size in sorted(zip((abs(each or 0) for each in layout.strides), sizes)):
        if stride <= reach:
            return False
        reach += stride * max(size - 1, 0)
    return True
