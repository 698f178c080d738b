"""The syntax and the result types that the vector dialect's declarations leave to C++."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from attrs import evolve

from ...ir import Attribute, Op, Type, kit
from ...ir.core.trampoline import Task
from ...ir.mlir.attributes import ArrayAttr, DictionaryAttr, StringAttr, VectorType
from ...ir.mlir.kit.bodies import print_region, region_fits
from ...ir.mlir.kit.callbacks import BodyLike, build_body, yielded_types
from ...ir.mlir.kit.index_lists import DYNAMIC
from ...ir.mlir.ssa.drafts import Operand
from . import generated

_MAX_ELEMENTS = 1 << 20
"""The most elements that `to_elements` and `from_elements` may list."""


def _of_axes(axes: Sequence[tuple[int, bool]], element: Type) -> VectorType:
    try:
        return VectorType([size for size, _ in axes], element, [scales for _, scales in axes])
    except ValueError as error:
        raise kit.Mismatch(f"has no valid result type: {error}") from None


def _axes(type_: Type) -> list[tuple[int, bool]]:
    """The size of each dimension, and whether it is scalable. A scalar has none."""
    return list(zip(type_.shape, type_.scalable)) if isinstance(type_, VectorType) else []


def _elements(vector: VectorType) -> tuple[Type, ...]:
    if (count := math.prod(vector.shape)) > _MAX_ELEMENTS:
        raise kit.Mismatch(f"can list at most {_MAX_ELEMENTS:,} elements")
    return (vector.element,) * count


def _subvector(source: VectorType, position: Any) -> Type:
    if len(position.values) > len(source.shape):
        raise kit.Mismatch("has more indices than the vector has dimensions")
    rest = _axes(source)[len(position.values) :]
    return _of_axes(rest, source.element) if rest else source.element


def _transposed(vector: VectorType, order: Any) -> Type:
    if sorted(order.values) != list(range(len(vector.shape))):
        raise kit.Mismatch("requires a permutation of the vector's dimensions")
    return _of_axes([_axes(vector)[at] for at in order.values], vector.element)


def _has_result(name: str, compute: Callable[..., Any], *sources: str) -> kit.Relation:
    return kit.derived(name, compute, *sources, summary=f"'{name}' has the type that follows")


def _split_position(position: Iterable[int | Operand]) -> dict[str, Any]:
    position = list(position)
    return {
        "static_position": [each if isinstance(each, int) else DYNAMIC for each in position],
        "dynamic_position": [each for each in position if not isinstance(each, int)],
    }


class extract(
    generated.extract, relations=[kit.inferred("result", _subvector, "source", "static_position")]
):
    """The element or subvector at a position, whose indices are numbers or values."""

    def __init__(self, source: Operand, position: Iterable[int | Operand]) -> None:
        self.ir_build(source=source, **_split_position(position))


class insert(generated.insert):
    """`dest` with an element or subvector put at a position, as `extract` takes it."""

    def __init__(self, value: Operand, dest: Operand, position: Iterable[int | Operand]) -> None:
        self.ir_build(value_to_store=value, dest=dest, **_split_position(position))


class transpose(
    generated.transpose, relations=[_has_result("result", _transposed, "vector", "permutation")]
):
    """The vector whose dimension `k` is dimension `permutation[k]` of the operand."""

    def __init__(self, vector: Operand, permutation: Iterable[int]) -> None:
        self.ir_build(vector=vector, permutation=permutation)


class reduction(generated.reduction, relations=[kit.element_type("dest", "vector")]):
    """Combines a vector's elements, and `acc` if it is given, by a `kind` such as "add"."""

    def __init__(
        self, vector: Operand, kind: str, acc: Operand | None = None, fastmath: Any = "none"
    ) -> None:
        self.ir_build(vector=vector, kind=kind, acc=acc, fastmath=fastmath)


class shuffle(
    generated.shuffle,
    relations=[
        _has_result(
            "vector",
            lambda v1, mask: _of_axes([(len(mask.values), False), *_axes(v1)[1:]], v1.element),
            "v1",
            "mask",
        )
    ],
):
    """The rows of `v1` and then `v2` that `mask` lists."""

    v1: kit.Single = kit.operand(kit.VECTOR)

    def __init__(self, v1: Operand, v2: Operand, mask: Iterable[int]) -> None:
        self.ir_build(v1=v1, v2=v2, mask=mask)


class to_elements(generated.to_elements, relations=[_has_result("elements", _elements, "source")]):
    """Each element of a vector, in row-major order."""

    def __init__(self, source: Operand) -> None:
        self.ir_build(source=source)


class from_elements(
    generated.from_elements, relations=[_has_result("elements", _elements, "dest")]
):
    """The vector of the type `dest` that has these elements, in row-major order."""

    dest: kit.Result = kit.result(kit.VECTOR)


class outerproduct(
    generated.outerproduct,
    syntax="$lhs `,` $rhs (`,` $acc^)? attr-dict `:` type($lhs) `,` type($rhs)",
    relations=[
        _has_result("result", lambda a, b: _of_axes(_axes(a) + _axes(b), a.element), "lhs", "rhs"),
        kit.same_type("result", "acc"),
    ],
):
    """The product of each element of `lhs` with `rhs` or each of its elements, added to `acc`."""

    def __init__(
        self, lhs: Operand, rhs: Operand, acc: Operand | None = None, kind: str = "add"
    ) -> None:
        self.ir_build(lhs=lhs, rhs=rhs, acc=acc, kind=kind)


_ITERATORS: Any = vars(generated.contract)["iterator_types"].kind
_TRAITS = "indexing_maps", "iterator_types", "kind"


def _parse_traits(p: kit.Parser) -> list[Attribute | None]:
    """The dictionary that starts a contraction, where the iterator types may be strings."""
    at, traits = p.position, p.attribute()
    if not isinstance(traits, DictionaryAttr) or not {*_TRAITS[:2]} <= traits.keys():
        p.error("expected a dictionary with 'indexing_maps' and 'iterator_types'", at)
    maps, iterators, kind = map(traits.get, _TRAITS)
    try:
        words = [each.value if isinstance(each, StringAttr) else each for each in iterators]
        return [maps, _ITERATORS.encode(words), kind]
    except (TypeError, ValueError):
        p.error("each iterator type must be parallel or reduction", at)


def _print_traits(p: kit.Printer, maps: ArrayAttr, iterators: ArrayAttr, kind: Attribute) -> None:
    p.write(p.dictionary(dict(zip(_TRAITS, (maps, ArrayAttr(_ITERATORS.decode(iterators)), kind)))))


class contract(
    generated.contract,
    syntax="custom<Traits>($indexing_maps, $iterator_types, $kind) $lhs `,` $rhs `,` $acc "
    "attr-dict `:` type($lhs) `,` type($rhs) `` custom<Ignored>(ref(type($rhs))) "
    "`into` type($result)",
    directives={
        "Traits": kit.Directive(_parse_traits, _print_traits),
        # MLIR allows more types here, and ignores them.
        "Ignored": kit.Directive(
            lambda p, _: p.types()[:0] if p.accept(",") else [], lambda *_: None
        ),
    },
    relations=[kit.same_type("acc", "result")],
):
    """`acc` plus the products of `lhs` and `rhs`, summed over the reduction dimensions."""

    def __init__(
        self,
        lhs: Operand,
        rhs: Operand,
        acc: Operand,
        indexing_maps: Iterable[Attribute],
        iterator_types: Iterable[str],
        kind: str = "add",
    ) -> None:
        traits = dict(zip(_TRAITS, (list(indexing_maps), iterator_types, kind)))
        self.ir_build(lhs=lhs, rhs=rhs, acc=acc, **traits)

    @classmethod
    def parse(cls, p: kit.Parser) -> kit.ParsedOp:
        at, first = p.position, p.attribute()
        p.move_to(at)
        op: Any = super().parse(p)
        assert isinstance(first, DictionaryAttr)  # it may have other attributes too
        op.attributes = {key: first[key] for key in first if key not in _TRAITS} | op.attributes
        return op  # type: ignore[no-any-return]


class mask(generated.mask, traits=evolve(generated.mask.traits, self_contained=True)):
    """Applies a mask to one op: `vector.mask(m, body=lambda: vector.reduction(v, "add"))`."""

    def __init__(self, mask: Operand, passthru: Operand | None = None, *, body: BodyLike) -> None:
        blocks = build_body(body, [], generated.yield_)
        types = yielded_types(blocks, "vector.yield") or []
        self.ir_build(mask=mask, passthru=passthru, mask_region=blocks, results_=types)

    @classmethod
    def verify(cls, op: Op) -> None:
        *masked, last = op.mask_region.blocks[0].ops if op.mask_region.blocks else [op]
        if last.name != "vector.yield" or len(masked) > 1:
            raise kit.Mismatch("expects at most one operation to mask, and a 'vector.yield'")
        if masked and masked[0].results != last.operands:
            raise kit.Mismatch("expects the terminator to yield the masked operation's results")
        if masked and masked[0].head.types != op.head.types:
            raise kit.Mismatch("expects its results to have the masked operation's types")

    @classmethod
    def parse(cls, p: kit.Parser) -> Task[kit.ParsedOp]:
        uses = p.separated(p.operand)
        body = yield p.region(terminator="vector.yield", forward=True)
        attributes = p.dictionary()
        p.expect(":")
        mask_type, types = p.type(), p.arrow_types()
        taken = [mask_type, *types[:1]][: len(uses)]
        return kit.ParsedOp(uses, taken, types, attributes=attributes, regions=[body])

    @classmethod
    def print(cls, p: kit.Printer, op: Op) -> Task[None]:
        p.write(f" {', '.join(map(p.value, op.operands))} ")
        yield print_region(p, cls.mask_region, op.mask_region)
        p.write(f" {p.dictionary(op.attributes)}" * bool(op.attributes))
        p.write(f" : {p.type(op.mask.type)}" + "".join(f" -> {p.type(t)}" for t in op.head.types))

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or not region_fits(cls.mask_region, op.mask_region):
            return False
        types, yielded = op.head.types, op.mask_region.blocks[0].ops[-1].operands
        return len(types) == len(yielded) < 2 and (not op.passthru or types == (op.passthru.type,))
