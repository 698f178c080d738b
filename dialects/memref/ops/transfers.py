"""Prefetches and asynchronous DMA transfers."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ....ir import Op
from ....ir.mlir.attributes import Attribute, IntegerAttr, Type, i1, index
from ....ir.mlir.kit import (
    INDEX,
    Integer,
    Kind,
    Many,
    Mismatch,
    Property,
    Single,
    operand,
    operands,
    prop,
)
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.text import ParsedOp, Parser, Printer, Use
from ...shaped_common.checks import MEMREF, CheckedOp, Computed, ensure, shape_of
from ...shaped_common.mixed import Index, as_value, as_values
from .properties import with_effects


class _Either(Kind[str]):
    """One of two keywords, stored as false or true."""

    def __init__(self, *words: str) -> None:
        self.words = words
        self.stored = [IntegerAttr(bit, i1) for bit in (0, 1)]
        super().__init__(f"'{words[0]}' or '{words[1]}'", self.stored.__contains__)

    def from_python(self, value: str) -> Attribute:
        return self.stored[self.words.index(value)]

    def decode(self, attribute: IntegerAttr) -> str:
        return self.words[self.stored.index(attribute)]

    def parse(self, p: Parser) -> Attribute:
        word = next(filter(p.accept, self.words), None)
        return self.from_python(word or p.expected(self.summary))

    def format(self, p: Printer, attribute: IntegerAttr) -> str:
        return self.decode(attribute)


class prefetch(
    CheckedOp,
    name="memref.prefetch",
    traits=with_effects("write"),  # as in MLIR: without an effect it would be dead
    syntax="$memref `[` $indices `]` `,` $access `,` `locality` `<` $locality `>` `,` $cache "
    "attr-dict `:` type($memref)",
):
    """Hints that an element will be accessed. `locality` is from 0 (none) to 3 (keep in cache)."""

    memref: Single = operand(MEMREF)
    indices: Many = operands(INDEX)
    access: Property[str] = prop(_Either("read", "write"), key="isWrite")
    locality: Property[int] = prop(Integer("i32"), key="localityHint")
    cache: Property[str] = prop(_Either("instr", "data"), key="isDataCache")

    def __init__(
        self,
        memref: Operand,
        indices: Iterable[Index],
        access: str = "read",
        locality: int = 3,
        cache: str = "data",
    ) -> None:
        hints = {"access": access, "locality": locality, "cache": cache}
        self.ir_build(memref=memref, indices=as_values(indices), **hints)

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(0 <= op.locality <= 3, "attribute 'localityHint' must be from 0 to 3")
        ensure(len(op.indices) == len(shape_of(op.memref)), "too few indices")

    @classmethod
    def printable(cls, op: Op) -> bool:
        return super().printable(op) and not op.attributes  # MLIR would not read them back


class _Transfer(NamedTuple):
    source: Any
    source_indices: tuple[Any, ...]
    target: Any
    target_indices: tuple[Any, ...]
    count: Any
    tag: Any
    tag_indices: tuple[Any, ...]
    stride: tuple[Any, ...]


def _transfer(op: Any) -> _Transfer:
    """Split the operands of a `dma_start` into their roles, using the ranks of its memrefs."""
    rest, parts = tuple(op.operands), []
    for role in "source", "destination", "tag":
        if role == "tag":
            ensure(rest and rest[0].type is index, "expected num elements to be of index type")
            parts.append(rest[0])
            rest = rest[1:]
        ensure(rest and MEMREF.accepts(rest[0].type), f"expected {role} to be of memref type")
        end = 1 + len(shape_of(rest[0]))
        ensure(len(rest) >= end, f"expected at least {len(op.operands) + end - len(rest)} operands")
        ensure(_are_indices(rest[1:end]), f"expected {role} indices to be of index type")
        parts += rest[0], rest[1:end]
        rest = rest[end:]
    ensure(len(rest) in (0, 2), "incorrect number of operands")
    ensure(_are_indices(rest), "expected stride and num elements per stride to be of type index")
    return _Transfer._make([*parts, rest])


def _are_indices(values: Iterable[Any]) -> bool:
    return all(value.type is index for value in values)


def _part(name: str) -> Computed[Any]:
    def read(op: Any) -> Any:
        try:
            return getattr(_transfer(op), name)
        except Mismatch as problem:
            raise AttributeError(f"'{op.name}' op {problem}") from None

    return Computed(read)


class dma_start(CheckedOp, name="memref.dma_start"):
    """Starts copying `count` elements. `stride` is empty, or a stride and elements per stride."""

    __match_args__ = (
        "source",
        "source_indices",
        "target",
        "target_indices",
        "count",
        "tag",
        "tag_indices",
        "stride",
    )

    values = operands()
    source, source_indices = _part("source"), _part("source_indices")
    target, target_indices = _part("target"), _part("target_indices")
    tag, tag_indices = _part("tag"), _part("tag_indices")
    count, stride = _part("count"), _part("stride")

    def __init__(
        self,
        source: Operand,
        source_indices: Iterable[Index],
        target: Operand,
        target_indices: Iterable[Index],
        count: Index,
        tag: Operand,
        tag_indices: Iterable[Index],
        stride: Iterable[Index] = (),
    ) -> None:
        items = [source, *source_indices, target, *target_indices, count, tag, *tag_indices]
        self.ir_build(values=as_values([*items, *stride]))

    @classmethod
    def _check(cls, op: Any) -> None:
        _transfer(op)

    @classmethod
    def parse(cls, p: Parser) -> ParsedOp:
        uses: list[Use] = []
        memrefs = []
        for role in "source", "target", "count", "tag":
            if uses:
                p.expect(",")
            uses.append(p.operand())
            if role != "count":
                memrefs.append(len(uses) - 1)
                uses += p.separated(p.operand, "[", "]")
        while p.accept(","):
            uses.append(p.operand())
        attributes = p.dictionary()
        p.expect(":")
        at, written = p.position, p.types()
        if len(written) != len(memrefs):
            p.error("fewer/more types expected", at)
        types: dict[int, Type] = dict(zip(memrefs, written))
        operand_types = [types.get(position, index) for position in range(len(uses))]
        return ParsedOp(operands=uses, operand_types=operand_types, attributes=attributes)

    @classmethod
    def print(cls, p: Printer, op: Op) -> None:
        def place(memref: Any, indices: Iterable[Any]) -> str:
            return f"{p.value(memref)}[{', '.join(map(p.value, indices))}]"

        t = _transfer(op)
        ends = place(t.source, t.source_indices), place(t.target, t.target_indices)
        items = *ends, p.value(t.count), place(t.tag, t.tag_indices), *map(p.value, t.stride)
        types = (p.type(memref.type) for memref in (t.source, t.target, t.tag))
        p.write(f" {', '.join(items)} : {', '.join(types)}")

    @classmethod
    def printable(cls, op: Op) -> bool:
        # MLIR would not read attributes back.
        return super().printable(op) and hasattr(op, "tag") and not op.attributes


class dma_wait(
    CheckedOp,
    name="memref.dma_wait",
    syntax="$tag `[` $tag_indices `]` `,` $count attr-dict `:` type($tag)",
):
    """Waits for the transfer that has this tag."""

    tag: Single = operand(MEMREF)
    tag_indices: Many = operands(INDEX)
    count: Single = operand(INDEX)

    def __init__(self, tag: Operand, tag_indices: Iterable[Index], count: Index) -> None:
        self.ir_build(tag=tag, tag_indices=as_values(tag_indices), count=as_value(count))

    @classmethod
    def _check(cls, op: Any) -> None:
        rank, count = len(shape_of(op.tag)), len(op.tag_indices)
        ensure(
            rank == count,
            "expected tagIndices to have the same number of elements as the tagMemRef rank, "
            f"expected {rank}, but got {count}",
        )
