"""The named ops, such as `matmul`, whose maps and bodies follow from their names."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ...ir import Attribute, BlockDraft, Op, kit
from ...ir.mlir.attributes import AffineMapAttr, DenseElementsAttr, DictionaryAttr, i64
from ...ir.mlir.store.nodes import Head
from ...ir.mlir.text import ParsedOp, Parser, Printer
from ..shaped_common.checks import Computed, ensure
from . import generated, syntax
from .bodies import arity, from_recipe
from .generated_table import TABLE
from .structured import (
    MapLike,
    Operands,
    Structured,
    as_lists,
    as_maps,
    element,
    elementwise_maps,
    projection,
    shape,
)

_MAPS = "indexing_maps"
_MEMOIZED = "linalg.memoized_indexing_maps"
_PRODUCT = "cast 2 0; cast 2 1; mul 3 4; add 2 5; yield 6"
_ROWS = TABLE | {  # MLIR writes these by hand, so the generated table lacks them
    "matmul": (3, ("d0, d2", "d2, d1", "d0, d1"), _PRODUCT),
    "batch_matmul": (3, ("d0, d1, d3", "d0, d3, d2", "d0, d1, d2"), _PRODUCT),
    "batch_reduce_matmul": (3, ("d0, d1, d3", "d0, d3, d2", "d1, d2"), _PRODUCT),
    "contract": (3, (), _PRODUCT),
}


@lru_cache(1024)
def _listed_maps(name: str, symbols: tuple[int, ...] = ()) -> tuple[AffineMapAttr, ...]:
    """The maps in an op's row of the table, given its strides and then its dilations."""
    texts = _ROWS[name][1]
    loops = len(
        {word for text in texts for word in text.replace(",", "").split() if word[0] == "d"}
    )
    head = str(AffineMapAttr.get(loops, len(symbols), ()).body).removesuffix("()")
    maps = (AffineMapAttr(f"{head}({text})") for text in texts)
    return tuple(each.substitute((), symbols, loops, 0).simplify() for each in maps)


def _window_rank(name: str) -> int:
    """The number of strides that an op has."""
    return "".join(_ROWS[name.removeprefix("linalg.")][1]).count("s") // 2


def _named_maps(op: Any) -> tuple[AffineMapAttr, ...]:
    symbols: list[int] = []
    rank = _window_rank(op.name)
    for given in (op.strides, op.dilations) if rank else ():
        is_dense = isinstance(given, DenseElementsAttr)
        fits = is_dense and (given.type.shape, given.type.element) == ((rank,), i64)
        ensure(
            given is None or fits, f"needs {rank} strides and dilations of type i64, not {given}"
        )
        symbols += given.values if fits else [1] * rank
    return _listed_maps(op.name.removeprefix("linalg."), tuple(symbols)) or elementwise_maps(op)


@kit.attach(*(getattr(generated, name) for name in (*_ROWS, "elementwise")))
class Named(Structured, match_args=False):
    """Built as `matmul([a, b], [c])`, with any properties by keyword, such as `strides=[2, 2]`."""

    indexing_maps = Computed[tuple[AffineMapAttr, ...]](_named_maps)

    def __init__(
        self,
        inputs: Operands,
        outputs: Operands,
        indexing_maps: Iterable[MapLike] | None = None,
        **properties: Any,
    ) -> None:
        if indexing_maps is not None:
            properties[_MAPS] = as_maps(indexing_maps)
        for key, given in properties.items():
            if key not in self.ir_schema.keys:
                raise TypeError(f"'{self.op_name}' op has no property '{key}'")
            if key in ("strides", "dilations") and not isinstance(given, Attribute | None):
                sizes = [given] * _window_rank(self.op_name) if isinstance(given, int) else given
                properties[key] = DenseElementsAttr(f"tensor<{len(sizes)}xi64>", sizes)
        ins, outs, types = as_lists(inputs, outputs)
        if _MAPS not in properties and (maps := self._default_maps([v.type for v in ins + outs])):
            properties[_MAPS] = maps
        self.ir_build(inputs=ins, outputs=outs, result_tensors=types, combiner=(), **properties)
        self.ir_finish()

    @classmethod
    def _default_maps(cls, types: Any) -> tuple[AffineMapAttr, ...]:
        """The maps to store if the op has such a property, and none are given."""
        return (
            _listed_maps(cls.op_name.removeprefix("linalg.")) if _MAPS in cls.ir_schema.keys else ()
        )

    @classmethod
    def _recipe(cls, op: Any) -> tuple[int, str]:
        """Its number of operands, and the steps of its body."""
        return _ROWS[cls.op_name.removeprefix("linalg.")][::2]

    @classmethod
    def _check_counts(cls, op: Any) -> None:
        count = cls._recipe(op)[0] - 1
        ensure(
            (len(op.inputs), len(op.outputs)) == (count, 1), f"needs {count} inputs and 1 output"
        )

    @classmethod
    def ir_implied_body(cls, op: Any) -> BlockDraft:
        cls._check_counts(op)
        types = tuple(element(value.type) for value in op.operands)
        return from_recipe(cls._recipe(op)[1], types, op.cast if "cast" in cls.fields else "")

    @classmethod
    def verify(cls, op: Any) -> None:
        cls._check_counts(op)
        super().verify(op)

    @classmethod
    def normalize(cls, head: Head) -> Head:
        if _MEMOIZED in head.attributes:  # a cache, which an edit of `strides` would make wrong
            kept = {key: value for key, value in head.attributes.items() if key != _MEMOIZED}
            head = head._replace(attributes=DictionaryAttr(kept))
        return super().normalize(head)

    @classmethod
    def parse(cls, p: Parser) -> ParsedOp:
        at, leading = p.position, {}
        for key in "kind", _MAPS:
            if key in cls.ir_schema.keys and p.accept(key):
                p.expect("=")
                leading[key] = p.attribute()
        op, outputs = syntax.parse_operands(p, leading)
        op.attributes |= p.dictionary()
        op.types = p.arrow_types()
        syntax.add_segments(op, outputs)
        if _MAPS not in op.attributes and (maps := cls._default_maps(op.operand_types)):
            op.attributes[_MAPS] = list(maps)
        return syntax.add_implied_body(cls, p, op, at)

    @classmethod
    def print(cls, p: Printer, op: Op) -> None:
        rest: dict[str, Any] = {**op.properties}
        del rest[syntax.SEGMENTS]
        if "kind" in rest:
            p.write(f" kind={rest.pop('kind')}")
        maps = tuple(rest.pop(_MAPS, ()))
        if maps != cls._default_maps([value.type for value in op.operands]):
            p.write(f" {_MAPS} = [{', '.join(map(p.attribute, maps))}]")
        p.write(syntax.dictionary(p, rest | {**op.attributes}))
        p.write(syntax.operands(p, op) + syntax.results(p, op))

    @classmethod
    def printable(cls, op: Op) -> bool:
        has_maps = _MAPS in op.properties or _MAPS not in cls.ir_schema.keys
        return has_maps and super().printable(op) and syntax.has_implied_body(cls, op)


for _name in "matmul", "batch_matmul", "batch_reduce_matmul":
    getattr(generated, _name).indexing_maps.absent = _listed_maps(_name)


class elementwise(generated.elementwise, Named, init=False):
    """One function, applied to each element: `elementwise([a, b], [c], kind="add")`."""

    @classmethod
    def _default_maps(cls, types: Any) -> tuple[AffineMapAttr, ...]:
        rank = len(shape(types[-1])) if types else 0
        return (projection(rank, range(rank)),) * len(types)

    @classmethod
    def _recipe(cls, op: Any) -> tuple[int, str]:
        count = arity(op.kind)
        return count + 1, f"{op.kind} {' '.join('012'[:count])}; yield {count + 1}"
