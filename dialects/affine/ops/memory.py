"""The ops that read, write and transfer memory."""

from collections.abc import Iterable, Sequence
from typing import Any

from ....ir import Draft, Op, kit
from ....ir.mlir.attributes import (
    AffineMapAttr,
    MemRefType,
    Type,
    index,
)
from ....ir.mlir.ssa.drafts import Operand
from ...placement import Role
from ...shaped_common.checks import Computed
from .. import generated
from ..maps import Index, compose
from ..syntax import DIRECTIVES, parse_subscripts, reads_back, subscripts
from .mapped import MapLike, Mapped, as_map, as_value


def _subscripts(indices: Sequence[Index], map: MapLike | None) -> dict[str, Any]:
    found = AffineMapAttr.identity(len(indices)) if map is None else as_map(map)
    return dict(zip(("map", "indices"), compose(found, indices, by_use=True)))


class Access(Mapped):
    """The ops that subscript memrefs. Builders take numbers and values, and optionally a map."""

    ir_gap = 1

    @classmethod
    def check(cls, op: Op | Draft) -> None:
        for map, start, _ in cls.applications(op):
            memref = op.operands[start - 1].type
            if not isinstance(memref, MemRefType) or memref.shape is None:
                raise kit.Mismatch(f"requires a ranked memref, not {memref}")
            if len(map.results) != len(memref.shape) and not issubclass(cls, Transfer):
                raise kit.Mismatch("affine map num results must equal memref rank")


_AT = "$memref `` custom<Subscripts>($map, $indices)"
_TYPED = f"{_AT} attr-dict `:` type($memref)"


class load(
    generated.load,
    Access,
    syntax=_TYPED,
    directives=DIRECTIVES,
    relations=[kit.element_type("result", "memref")],
):
    """`affine.load(m, [i, 0])`, or `affine.load(m, [i], map=lambda i: (i + 1, 0))`"""

    def __init__(
        self, memref: Operand, indices: Sequence[Index] = (), map: MapLike | None = None
    ) -> None:
        self.ir_build(memref=memref, **_subscripts(indices, map))


class store(
    generated.store,
    Access,
    syntax=f"$value `,` {_TYPED}",
    directives=DIRECTIVES,
    relations=[kit.element_type("value", "memref")],
):
    """`affine.store(x, m, [i, 0])`"""

    ir_gap = 2

    def __init__(
        self,
        value: Operand,
        memref: Operand,
        indices: Sequence[Index] = (),
        map: MapLike | None = None,
    ) -> None:
        self.ir_build(value=value, memref=memref, **_subscripts(indices, map))


class vector_load(
    generated.vector_load, Access, syntax=f"{_TYPED} `,` type($result)", directives=DIRECTIVES
):
    """`affine.vector_load("vector<4xf32>", m, [i, 0])`"""

    def __init__(
        self,
        result: Type | str,
        memref: Operand,
        indices: Sequence[Index] = (),
        map: MapLike | None = None,
    ) -> None:
        self.ir_build(result=result, memref=memref, **_subscripts(indices, map))


class vector_store(
    generated.vector_store,
    Access,
    syntax=f"$value `,` {_TYPED} `,` type($value)",
    directives=DIRECTIVES,
):
    """`affine.vector_store(v, m, [i, 0])`"""

    ir_gap = 2
    __init__ = store.__init__


class prefetch(
    generated.prefetch,
    Access,
    traits=generated.store.traits,  # without an effect it would be dead
    syntax=f"{_AT} `,` custom<Access>($is_write) `,` `locality` `<` $locality_hint `>` `,` "
    "custom<Cache>($is_data_cache) attr-dict `:` type($memref)",
    directives=DIRECTIVES,
):
    """`affine.prefetch(m, [i, 0], locality_hint=2)`"""

    ir_roles = Role.DIM, Role.DIM

    def __init__(
        self, memref: Operand, indices: Sequence[Index], map: MapLike | None = None, **hints: int
    ) -> None:
        defaults = {"is_write": False, "locality_hint": 3, "is_data_cache": True}
        if unknown := sorted(hints.keys() - defaults.keys()):
            raise TypeError(f"'affine.prefetch' op has no property '{unknown[0]}'")
        self.ir_build(memref=memref, **_subscripts(indices, map), **defaults | hints)


def _side(number: int, part: str) -> Computed[Any]:
    def read(op: Op | Draft) -> Any:
        kind = dma_start if op.name == dma_start.op_name else dma_wait
        map, start, values = kind.applications(op)[number]
        rest = op.operands[start + len(values) :]
        return {"memref": op.operands[start - 1], "map": map, "indices": values, "rest": rest}[part]

    return Computed(read)


class Transfer(Access, traits=kit.Traits(effects=frozenset({"read", "write"}))):
    """The DMA ops. MLIR keeps their maps among the attributes."""

    ir_roles = Role.DIM, Role.DIM
    operands_: kit.Many = kit.operands()
    tag, tag_map, tag_indices = (_side(-1, part) for part in ("memref", "map", "indices"))
    num_elements = Computed(lambda op: _side(-1, "rest").read(op)[0])

    def _fill(self, places: Iterable[tuple[Operand, Sequence[Index]]], rest: list[Index]) -> None:
        operands, maps = [], {}
        for key, (memref, indices) in zip(self.ir_maps, places):
            maps[key], values = _subscripts(indices, None).values()
            operands += [memref, *values]
        Draft.__init__(self, self.op_name, [*operands, *map(as_value, rest)], attributes=maps)

    @classmethod
    def parse(cls, p: kit.Parser) -> kit.ParsedOp:
        maps, groups = {}, []
        for key in cls.ir_maps:
            memref = p.operand()
            maps[key], uses = parse_subscripts(p)
            groups.append([memref, *uses])
            p.expect(",")
        rest = p.separated(p.operand)
        p.expect(":")
        at, types = p.position, p.types()
        if len(types) != len(groups):
            p.error(f"expected {len(groups)} types", at)
        typed = [[type_, *[index] * (len(uses) - 1)] for type_, uses in zip(types, groups)]
        operand_types = [each for group in typed for each in group] + [index] * len(rest)
        operands = [each for group in groups for each in group] + rest
        return kit.ParsedOp(operands, operand_types, attributes=maps)

    @classmethod
    def print(cls, p: kit.Printer, op: Op) -> None:
        found = [(op.operands[at - 1], map, values) for map, at, values in cls.applications(op)]
        texts = [p.value(memref) + subscripts(p, map, values) for memref, map, values in found]
        texts += [p.value(each) for each in _side(-1, "rest").read(op)]
        p.write(f" {', '.join(texts)} : {', '.join(p.type(each[0].type) for each in found)}")

    @classmethod
    def printable(cls, op: Op) -> bool:
        try:
            cls.check(op)
        except (kit.Mismatch, AttributeError):
            return False
        return (
            super().printable(op)
            and len(op.attributes) == len(cls.ir_maps)
            and sum(each.type is not index for each in op.operands) == len(cls.ir_maps)
            and all(reads_back(map, values) for map, _, values in cls.applications(op))
        )


class dma_start(Transfer, name="affine.dma_start"):
    """`affine.dma_start((source, [i]), (target, [0]), (tag, [0]), 64)`

    `strides` is empty, or is a stride and the number of elements for each stride.
    """

    ir_maps = "src_map", "dst_map", "tag_map"
    source, src_map, source_indices = (_side(0, part) for part in ("memref", "map", "indices"))
    target, dst_map, target_indices = (_side(1, part) for part in ("memref", "map", "indices"))
    strides = Computed(lambda op: _side(-1, "rest").read(op)[1:])

    def __init__(
        self, source: Any, target: Any, tag: Any, num_elements: Index, strides: Sequence[Index] = ()
    ) -> None:
        self._fill([source, target, tag], [num_elements, *strides])

    @classmethod
    def spare_operands(cls, op: Op | Draft) -> tuple[int, ...]:
        return 1, 3


class dma_wait(Transfer, name="affine.dma_wait"):
    """`affine.dma_wait((tag, [0]), 64)`"""

    ir_maps = ("tag_map",)

    def __init__(self, tag: Any, num_elements: Index) -> None:
        self._fill([tag], [num_elements])

    @classmethod
    def spare_operands(cls, op: Op | Draft) -> tuple[int, ...]:
        return (1,)
