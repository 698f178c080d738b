"""StableHLO's attributes whose syntax is not in their declarations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self, TypeAlias, cast

from ...ir import Attribute, ParseError, kit
from ...ir.mlir.attributes import ArrayAttr, IntegerAttr, OpaqueAttr, i64
from ...ir.mlir.attributes.base import compose
from ...ir.mlir.kit.index_lists import DYNAMIC
from . import generated

Dims: TypeAlias = kit.Property[tuple[int, ...]]
STRUCT = "`<` struct(params) `>`"


class _Bracketed(kit.ListOf[int]):
    def parse(self, p: kit.Parser) -> Attribute:
        return ArrayAttr(p.separated(lambda: self.element.parse(p), "[", "]"))

    def format(self, p: kit.Printer, attribute: ArrayAttr) -> str:
        return f"[{super().format(p, attribute)}]"


class _Size(kit.Kind[int | None]):
    """A size, or None for `?`."""

    def from_python(self, value: Any) -> Attribute:
        return IntegerAttr(DYNAMIC if value is None else value, i64)

    def decode(self, attribute: IntegerAttr) -> int | None:
        return None if attribute.value == DYNAMIC else attribute.value

    def parse(self, p: kit.Parser) -> Attribute:
        return self.from_python(None) if p.accept("?") else _INTEGER.parse(p)

    def format(self, p: kit.Printer, attribute: IntegerAttr) -> str:
        return "?" if attribute.value == DYNAMIC else attribute.literal


_INTEGER = kit.Integer()
DIMS = _Bracketed(_INTEGER)
_SIZES = kit.ListOf(_Size("a size or None"))
_MODE = generated.ResultAccuracyAttr.ir_parameters["mode"].kind


class Versioned(kit.AttrDef):
    """An attribute that stays opaque if it has the fields of another version of StableHLO."""

    @classmethod
    def ir_parse(cls, p: kit.Parser, is_bare: bool = False) -> Self:
        start = p.position
        try:
            return super().ir_parse(p, is_bare)
        except ParseError:
            p.move_to(start)
            if is_bare or not p.peek("<"):
                raise
        dialect, _, mnemonic = cls.ir_name.partition(".")
        body = mnemonic + p.raw_brackets()
        fields: dict[str, object] = {"dialect": dialect, "body": body, "type": None}
        return cast("Self", compose(OpaqueAttr, [f"#{dialect}.{body}"], fields))


class DotDimensionNumbersAttr(generated.DotDimensionNumbersAttr, Versioned, syntax=STRUCT):
    lhs_batching_dimensions: Dims = kit.parameter(DIMS, default=())
    rhs_batching_dimensions: Dims = kit.parameter(DIMS, default=())
    lhs_contracting_dimensions: Dims = kit.parameter(DIMS, default=())
    rhs_contracting_dimensions: Dims = kit.parameter(DIMS, default=())

    @property
    def batching(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The batch dimensions of the left operand, and those of the right."""
        return self.lhs_batching_dimensions, self.rhs_batching_dimensions

    @property
    def contracting(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The dimensions of the left operand that are summed over, and those of the right."""
        return self.lhs_contracting_dimensions, self.rhs_contracting_dimensions


class GatherDimensionNumbersAttr(generated.GatherDimensionNumbersAttr, Versioned, syntax=STRUCT):
    offset_dims: Dims = kit.parameter(DIMS, default=())
    collapsed_slice_dims: Dims = kit.parameter(DIMS, default=())
    operand_batching_dims: Dims = kit.parameter(DIMS, default=())
    start_indices_batching_dims: Dims = kit.parameter(DIMS, default=())
    start_index_map: Dims = kit.parameter(DIMS, default=())
    index_vector_dim: kit.Property[int] = kit.parameter(_INTEGER, default=0)


class ScatterDimensionNumbersAttr(generated.ScatterDimensionNumbersAttr, Versioned, syntax=STRUCT):
    update_window_dims: Dims = kit.parameter(DIMS, default=())
    inserted_window_dims: Dims = kit.parameter(DIMS, default=())
    input_batching_dims: Dims = kit.parameter(DIMS, default=())
    scatter_indices_batching_dims: Dims = kit.parameter(DIMS, default=())
    scatter_dims_to_operand_dims: Dims = kit.parameter(DIMS, default=())
    index_vector_dim: kit.Property[int] = kit.parameter(_INTEGER, default=0)


class OutputOperandAliasAttr(generated.OutputOperandAliasAttr, Versioned, syntax=STRUCT):
    output_tuple_indices: Dims = kit.parameter(DIMS)
    operand_index: kit.Property[int] = kit.parameter(_INTEGER)
    operand_tuple_indices: Dims = kit.parameter(DIMS)


class ResultAccuracyAttr(
    generated.ResultAccuracyAttr,
    Versioned,
    syntax="`<` struct($atol, $rtol, $ulps, qualified($mode)) `>`",
):
    atol: kit.Property[float] = kit.parameter(kit.Float(), default=0.0)
    rtol: kit.Property[float] = kit.parameter(kit.Float(), default=0.0)
    ulps: kit.Property[int] = kit.parameter(_INTEGER, default=0)
    mode: kit.Property[str] = kit.parameter(_MODE)  # type: ignore[misc]


class DotAlgorithmAttr(generated.DotAlgorithmAttr, Versioned):
    pass


class ChannelHandleAttr(generated.ChannelHandleAttr, Versioned):
    pass


class TypeExtensionsAttr(kit.AttrDef, name="stablehlo.bounds", syntax="`<` $bounds `>`"):
    """A tensor's encoding: the largest size of each dynamic dimension, or None."""

    bounds: kit.Property[tuple[int | None, ...]] = kit.parameter(_SIZES)


class _LongBounds(generated.TypeExtensionsAttr, syntax="`<` `bounds` `=` `[` $bounds `]` `>`"):
    """The other spelling of bounds. It must give the same type."""

    bounds: kit.Property[Any] = kit.parameter(_SIZES)

    @classmethod
    def ir_parse(cls, p: kit.Parser, is_bare: bool = False) -> Any:
        return TypeExtensionsAttr(super().ir_parse(p, is_bare).bounds)


_CONV = generated.ConvDimensionNumbersAttr.ir_parameters
_LAYOUTS = (("", "b", "f"), ("x", "i", "o"), ("->", "b", "f"))
"""For the input, the kernel and the output: the text before its layout, and its two letters."""


def parse_layouts(p: kit.Parser) -> list[Any]:
    """`[b, 0, f]x[0, i, o]->[b, 0, f]`, as the values of a `ConvDimensionNumbersAttr`."""
    values: list[Any] = []
    for before, *letters in _LAYOUTS:
        if before:
            p.expect(before)
        at, labels = p.position, p.separated(lambda: p.optional_keyword() or p.integer(), "[", "]")
        wanted: list[str | int] = [*letters, *range(len(labels) - 2)]
        if set(labels) != set(wanted):
            p.error(f"expected each of {', '.join(map(str, wanted))} once in this layout", at)
        first, second, *spatial = map(labels.index, wanted)
        values += first, second, spatial
    return values


def format_layouts(values: Sequence[Any]) -> str | None:
    """The reverse of `parse_layouts`, or None if a layout is not a permutation."""
    text = ""
    for start, (before, *letters) in zip((0, 3, 6), _LAYOUTS):
        places = [values[start], values[start + 1], *values[start + 2]]
        if sorted(places) != list(range(len(places))):
            return None
        labels = dict(zip(places, [*letters, *map(str, range(len(places)))]))
        text += f"{before}[{', '.join(labels[place] for place in sorted(places))}]"
    return text


def _parse_conv(p: kit.Parser) -> list[Any]:
    if not p.accept("raw"):
        return [field.kind.encode(value) for field, value in zip(_CONV.values(), parse_layouts(p))]
    found = {name: each.kind.encode(() if name[-1] == "s" else 0) for name, each in _CONV.items()}
    while name := next(filter(p.accept, _CONV), None):
        p.expect("=")
        found[name] = (DIMS if name[-1] == "s" else _INTEGER).parse(p)
        p.accept(",")
    return list(found.values())


def _print_conv(p: kit.Printer, *stored: Attribute) -> None:
    values = [field.kind.decode(each) for field, each in zip(_CONV.values(), stored)]
    raw = (f"{n} = {list(v) if isinstance(v, tuple) else v}" for n, v in zip(_CONV, values))
    p.write(format_layouts(values) or f"raw {', '.join(raw)}")


class ConvDimensionNumbersAttr(
    generated.ConvDimensionNumbersAttr,
    Versioned,
    syntax=f"`<` custom<Layouts>({', '.join(f'${name}' for name in _CONV)}) `>`",
    directives={"Layouts": kit.Directive(_parse_conv, _print_conv)},
):
    @property
    def layouts(self) -> str | None:
        """Text like `[b, 0, f]x[0, i, o]->[b, 0, f]`, or None if the numbers are not valid."""
        return format_layouts([getattr(self, name) for name in _CONV])
