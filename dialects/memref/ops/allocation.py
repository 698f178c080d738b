"""Allocating and freeing memory."""

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import evolve

from ....ir import Op
from ....ir.core.scalars import from_numpy
from ....ir.mlir.attributes import AffineMapAttr, MemRefType, StridedLayoutAttr, Type
from ....ir.mlir.kit import (
    INDEX,
    PURE,
    TERMINATOR,
    Many,
    Maybe,
    OpDef,
    Property,
    Single,
    operand,
    operands,
    optional_operand,
    prop,
    region,
    result,
    results,
)
from ....ir.mlir.kit.callbacks import BodyLike, build_body, yielded_types
from ....ir.mlir.kit.directives import ARROW_TYPES
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import ANY_MEMREF, MEMREF, RANK_ONE, CheckedOp, ensure, type_of
from ...shaped_common.inference import SizedByOperands
from ...shaped_common.mixed import Index, Sizes, check_dynamic_sizes, shape_from, sized
from .layouts import is_identity, reshaped
from .properties import ALIGNMENT, with_effects


class Allocation(
    SizedByOperands,
    traits=with_effects("allocate"),
    syntax="`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($result)",
):
    """Built from sizes and an element type, `([4, n], "f32")`, or a type and a value per `?`."""

    __match_args__ = ("sizes",)

    dynamic_sizes = operands(INDEX)
    symbols = operands(INDEX)
    alignment = prop(ALIGNMENT, default=None)
    result = result(MEMREF)
    sizes = Sizes()

    def __init__(
        self,
        shape: Type | str | Sequence[Index],
        rest: Type | str | Iterable[Operand] = (),
        /,
        *,
        symbols: Iterable[Operand] = (),
        alignment: int | None = None,
    ) -> None:
        type_, sizes = sized(self.op_name, MemRefType, shape, rest)
        self.ir_build(dynamic_sizes=sizes, symbols=symbols, alignment=alignment, result=type_)

    @classmethod
    def _check(cls, op: Any) -> None:
        check_dynamic_sizes(op)
        wanted = _symbol_count(op.type)
        ensure(
            wanted in (None, len(op.symbols)),
            "symbol operand count does not equal memref symbol count: "
            f"expected {wanted}, got {len(op.symbols)}",
        )


def _symbol_count(type_: MemRefType) -> int | None:
    match type_.layout:
        case StridedLayoutAttr(strides, offset):
            return (*strides, offset).count(None)
        case AffineMapAttr(num_symbols=count):
            return count
    return 0 if type_.layout is None else None


class alloc(Allocation, name="memref.alloc", init=False, match_args=False):
    """Allocates a buffer on the heap: `memref.alloc([4, n], "f32")`."""


_NOT_ALLOCATION_SCOPES = (
    *("builtin.module", "memref.generic_atomic_rmw", "tensor.generate", "tensor.pad"),
    *("scf.execute_region", "scf.if", "scf.index_switch", "scf.while"),
)
"""An op of any other dialect may be a scope, as `gpu.func` is."""


class alloca(Allocation, name="memref.alloca", init=False, match_args=False):
    """Allocates a buffer on the stack, until the enclosing function or `alloca_scope` ends."""

    @classmethod
    def verify(cls, op: Op) -> None:
        super().verify(op)
        outer = op.parent
        while outer is not None and outer.name in _NOT_ALLOCATION_SCOPES:
            outer = outer.parent
        ensure(outer, "requires an ancestor op with AutomaticAllocationScope trait")


class dealloc(
    CheckedOp,
    name="memref.dealloc",
    traits=with_effects("free"),
    syntax="$memref attr-dict `:` type($memref)",
):
    """Frees a buffer from `alloc`."""

    memref: Single = operand(ANY_MEMREF)

    def __init__(self, memref: Operand) -> None:
        self.ir_build(memref=memref)


class realloc(
    CheckedOp,
    name="memref.realloc",
    traits=with_effects("allocate", "free", "read"),
    syntax="$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($result)",
):
    """Frees a buffer of rank 1, and returns one of a new size that starts with its elements."""

    source: Single = operand(MEMREF & RANK_ONE)
    size: Maybe = optional_operand(INDEX)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    result = result(MEMREF & RANK_ONE)

    def __init__(self, source: Operand, size: Index, *, alignment: int | None = None) -> None:
        type_ = reshaped(type_of(source), shape_from([size]))
        dynamic = None if isinstance(from_numpy(size), int) else size
        self.ir_build(source=source, size=dynamic, alignment=alignment, result=type_)

    @classmethod
    def _check(cls, op: Any) -> None:
        source, type_ = op.source.type, op.type
        for role, each in ("source", source), ("result", type_):
            ensure(is_identity(each), f"unsupported layout for {role} memref type '{each}'")
        both = f"source memref type '{source}' and result memref type '{type_}'"
        same_space = source.memory_space is type_.memory_space
        ensure(same_space, f"different memory spaces specified for {both}")
        ensure(source.element is type_.element, f"different element types specified for {both}")
        problem = "missing" if op.size is None else "unnecessary"
        ensure(
            (op.size is None) == (type_.size is not None),
            f"{problem} dimension operand for result type '{type_}'",
        )

    @classmethod
    def _size(cls, op: Op, dimension: int) -> Any:
        return op.size


class alloca_scope_return(
    OpDef,
    name="memref.alloca_scope.return",
    traits=TERMINATOR,
    syntax="attr-dict ($values^ `:` type($values))?",
    parents="memref.alloca_scope",
):
    """Returns values from the enclosing `alloca_scope`."""

    values: Many = operands(default=())


class alloca_scope(
    OpDef,
    name="memref.alloca_scope",
    traits=evolve(PURE, recursive=True),
    syntax="`` custom<Arrow>(type($outputs)) $body attr-dict",
    directives={"Arrow": ARROW_TYPES},
):
    """Runs its body, and then frees the buffers that `alloca` allocated in it."""

    outputs = results()
    body = region(terminator=alloca_scope_return.op_name)

    def __init__(self, body: BodyLike) -> None:
        built = build_body(body, (), alloca_scope_return)
        self.ir_build(outputs=yielded_types(built, alloca_scope_return.op_name) or (), body=built)

    @classmethod
    def verify(cls, op: Op) -> None:
        ensure(op.body.entry, "region #0 ('bodyRegion') must be a region with 1 blocks")
        ensure(not op.body.entry.arguments, "region should have no arguments")
        given = [value.type for value in op.body.entry.terminator.operands]
        ensure(given == list(op.head.types), "must have the types of the values that it returns")
