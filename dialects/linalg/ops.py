"""`generic`, the ops that are defined by a list of dimensions, and the ops inside their bodies."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from ...ir import Argument, BlockDraft, Draft, Op, kit
from ...ir.core.trampoline import Task
from ...ir.mlir.attributes import AffineMapAttr, ArrayAttr, DictionaryAttr, StringAttr
from ...ir.mlir.kit.callbacks import BodyLike
from ...ir.mlir.kit.index_lists import DYNAMIC
from ...ir.mlir.kit.opdef import Folded
from ...ir.mlir.ssa.drafts import Operand
from ...ir.mlir.store.registry import definition
from ...ir.mlir.text import ParsedOp, Parser, Printer
from ..shaped_common.checks import Computed, ensure
from ..shaped_common.mixed import as_value
from . import generated, syntax
from .bodies import from_recipe, is_same_body
from .structured import (
    MapLike,
    Operands,
    Structured,
    WritesMemRefs,
    as_lists,
    as_maps,
    element,
    implied_iterators,
    projection,
    shape,
    tensors,
    types_of,
)

kit.attach(generated.generic)(Structured)
kit.attach(generated.softmax, generated.pack, generated.unpack)(WritesMemRefs)


class generic(generated.generic, Structured):
    """Any structured op. By default, a loop is a reduction if no output's map uses it.

    `generic([a], [s], ["(i, j) -> (i, j)", "(i, j) -> (i)"], body=lambda a, s: arith.addf(s, a))`
    """

    def __init__(
        self,
        inputs: Operands,
        outputs: Operands,
        indexing_maps: Iterable[MapLike],
        iterator_types: Iterable[str] | None = None,
        *,
        body: BodyLike,
        doc: str | None = None,
        library_call: str | None = None,
    ) -> None:
        (ins, outs, types), maps = as_lists(inputs, outputs), as_maps(indexing_maps)
        if iterator_types is None:
            iterator_types = implied_iterators(maps[-len(outs) :])
        loops = {"indexing_maps": maps, "iterator_types": iterator_types}
        notes = {"doc": doc, "library_call": library_call}
        self.ir_build(inputs=ins, outputs=outs, result_tensors=types, **loops, **notes)
        self.ir_finish(body)

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        at = p.position
        traits: dict[str, Any] = syntax.parse_dictionary(p)
        names = traits.get("iterator_types", [None])
        try:
            kinds = [each.value if isinstance(each, StringAttr) else each for each in names]
            traits["iterator_types"] = cls.iterator_types.kind.from_python(kinds)
        except (TypeError, ValueError):
            p.error('expected iterator_types, a list of "parallel" and "reduction"', at)
        op, outputs = syntax.parse_operands(p, traits)
        if p.accept("attrs"):
            p.expect("=")
            op.attributes |= p.dictionary()
        syntax.add_segments(op, outputs)
        op.regions = [(yield p.region())]
        op.types = p.arrow_types()
        return op  # type: ignore[no-any-return]

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        traits = {key: value for key, value in op.properties.items() if key != syntax.SEGMENTS}
        traits["iterator_types"] = ArrayAttr([StringAttr(each) for each in op.iterator_types])
        p.write(f" {p.attribute(DictionaryAttr(traits))}{syntax.operands(p, op)}")
        p.write(syntax.dictionary(p, op.attributes, " attrs = ") + " ")
        yield p.region(op.body)
        p.write(syntax.results(p, op))


@kit.attach(generated.map, generated.reduce, generated.transpose, generated.broadcast)
class Dimensional(Structured, match_args=False):
    """An op whose text has `ins(...) outs(...) key = [...]`, and omits the result types."""

    ir_has_exact_shapes = True
    _key: ClassVar[str] = ""
    _has_payload: ClassVar[bool] = False
    """Whether the user gives its body. A body of one op is written as `{ arith.addf }`."""

    def _fill(self, ins: Any, outs: Any, body: BodyLike | None = None, **more: Any) -> None:
        inputs, outputs, types = as_lists(ins, outs)
        self.ir_build(
            input=ins, init=outs, inputs=inputs, inits=outputs, result_=types,
            region=(), mapper=(), combiner=(), **more,
        )  # fmt: skip
        self.ir_finish(body)

    @classmethod
    def ir_implied_body(cls, op: Any) -> BlockDraft:
        return from_recipe("yield 0", tuple(element(value.type) for value in op.operands))

    @classmethod
    def _short_body(cls, types: Sequence[Any], name: str, attributes: Any) -> BlockDraft:
        *inputs, init = arguments = [Argument(element(each)) for each in types]
        used = [init, *inputs] if cls._key else inputs
        payload = Draft(name, used, [init.type], attributes=attributes)
        return BlockDraft([payload, Draft("linalg.yield", [payload])], arguments)

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        at, payload = p.position, None
        if cls._has_payload and p.accept("{"):
            payload = p.keyword(), p.dictionary()
            p.expect("}")
        op, outputs = syntax.parse_operands(p, {})
        if not outputs:
            p.expected("'outs'")
        if cls._key:
            p.expect(cls._key)
            p.expect("=")
            op.attributes[cls._key] = kit.I64_ARRAY.parse(p)
        op.attributes |= p.dictionary()
        op.types = tensors(outputs)
        if not cls._has_payload:
            return syntax.add_implied_body(cls, p, op, at)
        if payload:
            op.regions = [p.implied_region(cls._short_body(op.operand_types, *payload), at)]
        else:
            arguments = p.separated(p.argument, "(", ")")
            op.regions = [(yield p.region(arguments, block=True))]
        return op  # type: ignore[no-any-return]

    @classmethod
    def _short_form(cls, p: Printer, op: Op) -> str:
        block: Any = op.body.entry
        known = block.first and definition(block.first.name)
        if not known or p.locations or not op.inputs or len(op.outputs) > 1:
            return ""
        defaults = {field.key: field.implied for field in known.ir_schema.properties}
        payload = block.first
        shown = {key: each for key, each in payload.properties.items() if defaults.get(key) != each}
        shown |= payload.attributes
        fits = is_same_body(block, cls._short_body(types_of(op.operands), payload.name, shown))
        return f" {{ {payload.name}{syntax.dictionary(p, shown)} }}" if fits else ""

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        short = cls._short_form(p, op) if cls._has_payload else ""
        listed = f" {cls._key} = {list(getattr(op, cls._key))}" if cls._key else ""
        p.write(short + syntax.operands(p, op) + listed + syntax.dictionary(p, op.attributes))
        if cls._has_payload and not short:
            p.write(f" ({', '.join(p.argument(each) for each in op.body.entry.arguments)}) ")
            yield p.region(op.body, arguments=False)

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or not op.outputs:
            return False
        has_body = cls._has_payload or syntax.has_implied_body(cls, op)
        return has_body and list(op.head.types) == tensors(types_of(op.outputs))


def _without(value: Any, dimensions: Sequence[int]) -> tuple[AffineMapAttr, AffineMapAttr]:
    """The identity map of a value, and that map less some of its results."""
    rank = len(shape(value.type))
    kept = [dim for dim in range(rank) if dim not in dimensions]
    ensure(len(kept) + len(dimensions) == rank, f"needs distinct dimensions below {rank}")
    return projection(rank, range(rank)), projection(rank, kept)


def _reduce_maps(op: Any) -> tuple[AffineMapAttr, ...]:
    ensure(op.inputs, "needs an input")
    ensure(sorted(op.dimensions) == list(op.dimensions), "needs increasing dimensions")
    return tuple(each for each in _without(op.inputs[0], op.dimensions) for _ in op.inputs)


def _transpose_maps(op: Any) -> tuple[AffineMapAttr, ...]:
    order, dims = op.permutation, range(len(shape(op.init.type)))
    ensure(sorted(order) == list(dims), f"needs a permutation of {list(dims)}, not {list(order)}")
    return projection(len(dims), [order.index(dim) for dim in dims]), projection(len(dims), dims)


class map(generated.map, Dimensional):
    """`map([a, b], c, body=lambda a, b, c: arith.addf(a, b))`, for operands of one shape."""

    _has_payload = True
    indexing_maps = Computed(lambda op: _without(op.init, ())[:1] * len(op.operands))

    def __init__(self, inputs: Operands, init: Operand, *, body: BodyLike) -> None:
        self._fill(inputs, init, body)


class reduce(generated.reduce, Dimensional):
    """`reduce([a], [total], [1], body=lambda a, total: arith.addf(total, a))` sums each row."""

    _key, _has_payload = "dimensions", True
    outputs = Computed(lambda op: op.inits)
    indexing_maps = Computed(_reduce_maps)

    def __init__(
        self, inputs: Operands, inits: Operands, dimensions: Iterable[int], *, body: BodyLike
    ) -> None:
        self._fill(inputs, inits, body, dimensions=dimensions)


class transpose(generated.transpose, Dimensional):
    """Dimension `i` of the result is dimension `permutation[i]` of the input."""

    _key = "permutation"
    indexing_maps = Computed(_transpose_maps)

    def __init__(self, input: Operand, init: Operand, permutation: Iterable[int]) -> None:
        self._fill(input, init, permutation=permutation)


class broadcast(generated.broadcast, Dimensional):
    """Repeats the input along these `dimensions` of the result."""

    _key = "dimensions"
    indexing_maps = Computed(lambda op: _without(op.init, op.dimensions)[::-1])

    def __init__(self, input: Operand, init: Operand, dimensions: Iterable[int]) -> None:
        self._fill(input, init, dimensions=dimensions)


class softmax(generated.softmax):
    """The softmax of `input` along one dimension, written to `output`."""

    def __init__(self, input: Operand, output: Operand, dimension: int) -> None:
        types = tensors(types_of([output]))
        self.ir_build(input=input, output=output, dimension=dimension, result_=types)


def _packing(tiles: Iterable[int | Operand], outer: Iterable[int]) -> dict[str, Any]:
    sizes = list(tiles)
    return {
        "static_inner_tiles": [each if isinstance(each, int) else DYNAMIC for each in sizes],
        "inner_tiles": [each for each in sizes if not isinstance(each, int)],
        "outer_dims_perm": list(outer) or None,
    }


class pack(generated.pack):
    """Cuts dimensions into tiles, whose sizes are numbers or values: `pack(a, b, [0], [8])`."""

    def __init__(
        self,
        source: Operand,
        dest: Operand,
        inner_dims_pos: Iterable[int],
        inner_tiles: Iterable[int | Operand],
        padding_value: Operand | None = None,
        outer_dims_perm: Iterable[int] = (),
    ) -> None:
        rest = _packing(inner_tiles, outer_dims_perm) | {"padding_value": padding_value}
        self.ir_build(source=source, dest=dest, inner_dims_pos=inner_dims_pos, **rest)


class unpack(generated.unpack):
    """The inverse of `pack`."""

    def __init__(
        self,
        source: Operand,
        dest: Operand,
        inner_dims_pos: Iterable[int],
        inner_tiles: Iterable[int | Operand],
        outer_dims_perm: Iterable[int] = (),
    ) -> None:
        rest = _packing(inner_tiles, outer_dims_perm)
        self.ir_build(source=source, dest=dest, inner_dims_pos=inner_dims_pos, **rest)


class yield_(generated.yield_, syntax="($values^)? attr-dict (`:` type($values)^)?"):
    """Gives the new element of each output."""


class index(generated.index, traits=kit.Traits(effects=frozenset({"read"}), may_trap=False)):
    """The position in one loop of the enclosing op.

    It counts as reading, so that it stays in its block and is not merged with another op's.
    """

    @classmethod
    def verify(cls, op: Op) -> None:
        parent: Any = op.parent
        ensure(isinstance(parent, Structured), "must be directly in a structured op")
        loops = len(parent.iterator_types)
        ensure(0 <= op.dim < loops, f"asks for loop {op.dim}, but there are {loops}")

    @classmethod
    def fold(cls, op: Op) -> Folded:
        parent = op.parent
        is_unit = isinstance(parent, Structured) and parent.loop_ranges[op.dim] == 1
        return as_value(0) if is_unit else None
