"""Getting memory, and giving it back."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ...ir.attributes import AffineMapAttr, MemRefType, StridedLayoutAttr, Type
from ...ir.kit import INDEX, OpDef, Single, operand, operands, prop, result
from ...ir.ssa.drafts import Operand
from ..shaping.checks import ANY_MEMREF, MEMREF, Checked, demand
from ..shaping.mixed import Index, Sizes, sized
from .properties import ALIGNMENT, touching


class Allocation(
    Checked,
    traits=touching("allocate"),
    syntax="`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($result)",
):
    """Takes sizes and an element, `([4, n], "f32")`, or a type and a value for each `?` in it."""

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
        self._build(dynamic_sizes=sizes, symbols=symbols, alignment=alignment, result=type_)

    @classmethod
    def _check(cls, op: Any) -> None:
        demand(
            len(op.dynamic_sizes) == op.type.shape.count(None),
            "dimension operand count does not equal memref dynamic dimension count",
        )
        wanted = _symbol_count(op.type)
        demand(
            wanted in (None, len(op.symbols)),
            "symbol operand count does not equal memref symbol count: "
            f"expected {wanted}, got {len(op.symbols)}",
        )


def _symbol_count(type_: MemRefType) -> int | None:
    match type_.layout:
        case StridedLayoutAttr(strides, offset):
            return (*strides, offset).count(None)
        case AffineMapAttr(body):
            return len(re.findall(r"s\d+", body.partition("->")[0]))
    return 0 if type_.layout is None else None


class alloc(Allocation, name="memref.alloc"):
    """A new buffer on the heap: `memref.alloc([4, n], "f32")`."""


class alloca(Allocation, name="memref.alloca"):
    """A new buffer that lasts until its function or `alloca_scope` ends."""


class dealloc(
    OpDef,
    name="memref.dealloc",
    traits=touching("free"),
    syntax="$memref attr-dict `:` type($memref)",
):
    """Frees what `alloc` gave."""

    memref: Single = operand(ANY_MEMREF)
