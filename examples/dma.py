"""A dialect with a shaped type of its own, whose transfers move only the rows that are live.

stratagem opt examples/dma.mlir --load=examples/dma.py --strategy=lower_dma

Run as a script, it needs the extra `numpy`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stratagem.dialects import arith, cf, memref, scf
from stratagem.drivers import TypeConverter, convert
from stratagem.ir import Draft, Op, Type, Value, kit, parse_file, to_text
from stratagem.ir.attributes import MemRefType, ShapedType, StridedLayoutAttr
from stratagem.strategies import rule


class View(kit.ShapedTypeDef, name="dma.view"):
    """`!dma.view<?x4096xi8>`: the live rows of a buffer."""


MATRIX = kit.Constraint(
    "of rank 2", lambda t: isinstance(t, ShapedType) and len(t.shape or ()) == 2
)
VIEW = kit.instance_of(View, "a view") & MATRIX
BUFFER = MATRIX & kit.Constraint(
    "a strided memref in the default memory space",
    lambda t: (
        isinstance(t, MemRefType)
        and isinstance(t.layout, StridedLayoutAttr | None)
        and t.memory_space is None
    ),
)


def same_rows(*names: str) -> kit.Relation:
    """The rows of these matrices are alike, however many each has."""

    def holds(*types: Any) -> bool:
        widths = {each.shape[1] for each in types} - {None}
        return len(widths) <= 1 and len({each.element for each in types}) == 1

    return kit.require(holds, *names, summary="the rows have one width and element type")


class view(
    kit.OpDef,
    name="dma.view",
    traits=kit.PARTIAL,
    syntax="$buffer `[` $rows `]` attr-dict `:` type($buffer) `->` type($result)",
    relations=[same_rows("buffer", "result")],
):
    """The first `rows` rows of a buffer, which must have that many."""

    buffer: kit.Single = kit.operand(BUFFER)
    rows: kit.Single = kit.operand(kit.INDEX)
    result: kit.Result = kit.result(VIEW)

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type]:
        capacity, width = op.buffer.type.shape
        rows = arith.constant_value(op.rows)
        assert not isinstance(rows, float)  # it is an index
        if rows is not None and (rows < 0 or (capacity is not None and rows > capacity)):
            raise kit.Mismatch(f"cannot cut {rows} rows from {op.buffer.type}")
        # A size of 0 stays `?`, since a transfer takes no static 0.
        return [View([rows or None, width or None], op.type.element)]


class transfer(
    kit.OpDef,
    name="dma.transfer",
    traits=kit.Traits(effects=frozenset({"read", "write"})),
    syntax="$source `to` $target `via` $staging attr-dict"
    " `:` type($source) `,` type($target) `,` type($staging)",
    relations=[kit.same_shape("source", "target"), same_rows("source", "target", "staging")],
):
    """Copies one view to another through a staging buffer. The three must not overlap."""

    source: kit.Single = kit.operand(VIEW & kit.POSITIVE_EXTENTS)
    target: kit.Single = kit.operand(VIEW & kit.POSITIVE_EXTENTS)
    staging: kit.Single = kit.operand(BUFFER & kit.STATIC_SHAPE & kit.POSITIVE_EXTENTS)

    @classmethod
    def with_types(cls, op: Op, operands: Sequence[Value], types: Sequence[Type]) -> Draft:
        """Sizes that `specialize` finds to differ are an error, as the transfer would fail."""
        source, target, _ = (each.type for each in operands)
        if not kit.shapes_agree(source, target):
            raise kit.Mismatch(f"cannot move {source} to {target}")
        return super().with_types(op, operands, types)


def memref_for(type: Type) -> Type | None:
    """A view keeps its shape, `?` and all, and may lie anywhere in its buffer."""
    if not isinstance(type, View) or type.shape is None:
        return None
    return MemRefType(type.shape, type.element, StridedLayoutAttr([None] * len(type.shape), None))


memrefs = TypeConverter(memref_for)


def index(number: int) -> Draft:
    return arith.constant(number, "index")


def expect(predicate: str, a: Value | Draft, b: Value | Draft, message: str) -> Draft:
    return cf.assert_(arith.cmpi(predicate, a, b), message)


@rule("dma.view")
def view_to_subview(op: Any) -> Op:
    """view(b, n) => assert n <= dim(b, 0); b[:n]"""
    buffer, rows = op.operands
    sizes = [rows, memref.dim(buffer, 1)]
    checks = [expect("ule", rows, memref.dim(buffer, 0), "dma.view: the buffer has too few rows")]
    checks += [
        expect("eq", size, index(stated), "dma.view: a size is not what the type says")
        for size, stated in zip(sizes, op.type.shape)
        if stated is not None
    ]
    cut = memref.cast(memref.subview(buffer, [0, 0], sizes), memref_for(op.type) or op.type)
    return memrefs.replace(op, cut, before=checks)


@rule("dma.transfer")
def transfer_in_chunks(op: Op) -> Op:
    """transfer(a, b, s) => assert the sizes agree; for each chunk c: s = a[c]; b[c] = s

    Two `?` may differ at run time, even in one type, so the types prove nothing about them.
    """
    source, target, staging = memrefs.operands(op)
    chunk, width = staging.type.shape
    rows, step = memref.dim(source, 0), index(chunk)
    checks = [expect("eq", rows, memref.dim(target, 0), "dma.transfer: the row counts differ")]
    checks += [
        expect("eq", memref.dim(data, 1), index(width), "dma.transfer: the widths differ")
        for data in (source, target)
        if data.type.shape[1] is None
    ]

    def move_chunk(first: Value) -> list[Draft]:
        sizes = [arith.minui(step, arith.subi(rows, first)), width]
        staged = memref.subview(staging, [0, 0], sizes)
        return [
            memref.copy(memref.subview(source, [first, 0], sizes), staged),
            memref.copy(staged, memref.subview(target, [first, 0], sizes)),
        ]

    return memrefs.replace(op, before=[*checks, scf.for_(index(0), rows, step, body=move_chunk)])


lower_dma = convert([view_to_subview, transfer_in_chunks], types=memrefs, illegal=["dma"])

if __name__ == "__main__":
    import numpy as np
    from stratagem.backends import compile_module

    lowered = lower_dma(parse_file(Path(__file__).with_name("dma.mlir"))).unwrap()
    print(to_text(lowered))
    ones, zeros = np.ones((24, 16), np.int8), np.zeros((24, 16), np.int8)
    compile_module(lowered).move(ones, zeros, 3)
    print(f"moved {zeros.any(axis=1).sum()} of {len(zeros)} rows")
