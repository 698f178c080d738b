"""Mixed lists of static numbers and dynamic values, such as `[0, %i, 4]`.

MLIR stores such a list as operands and an array with a marker for each operand. Only this module
sees the marker: elsewhere the array has numbers and None, and the list numbers and values.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from ...ir import IRError, Op, Value
from ...ir.core.scalars import from_numpy
from ...ir.mlir.attributes import Attribute, DenseArrayAttr, ShapedType, Type, as_type, i64
from ...ir.mlir.kit import I64_ARRAY, PARTIAL, STATIC_SHAPE, Directive, Kind, Mismatch
from ...ir.mlir.kit.fields import Field
from ...ir.mlir.ssa.drafts import Draft, Operand
from ...ir.mlir.text import Parser, Printer
from .. import arith
from .checks import CheckedOp, ensure

Index: TypeAlias = "int | Operand"
"""A number, or a value of type `index`."""
Statics: TypeAlias = tuple[int | None, ...]

_MARKER = -(1 << 63)


def fits(number: int) -> bool:
    """Whether a number can be stored as a static entry."""
    return abs(number) < -_MARKER


class _Statics(Kind[Statics]):
    def from_python(self, value: Iterable[int | None]) -> Attribute:
        if not all(item is None or fits(item) for item in value):
            raise ValueError(value)
        return DenseArrayAttr(i64, [_MARKER if item is None else item for item in value])

    def decode(self, attribute: DenseArrayAttr) -> Statics:
        return tuple([None if item == _MARKER else item for item in attribute.values])


STATICS = _Statics("an array of i64", I64_ARRAY.accepts)


def statics(items: Iterable[Index]) -> Statics:
    return tuple(item if isinstance(item, int) else None for item in map(from_numpy, items))


def shape_from(sizes: Iterable[Index]) -> Statics:
    """The shape of a type that has these sizes."""
    shape = statics(sizes)
    for size in shape:
        if size is not None and not (size >= 0 and fits(size)):
            raise IRError(f"{size} is not a size: pass a value for one that is dynamic")
    return shape


def dynamics(items: Iterable[Index]) -> list[Operand]:
    return [item for item in map(from_numpy, items) if not isinstance(item, int)]


def merge(numbers: Sequence[int | None], values: Sequence[Any]) -> tuple[Any, ...]:
    """The inverse of `statics` and `dynamics`."""
    if numbers.count(None) != len(values):
        raise Mismatch(f"has {len(values)} values for {numbers.count(None)} dynamic entries")
    rest = iter(values)
    return tuple([next(rest) if number is None else number for number in numbers])


def split(**lists: Sequence[Index]) -> dict[str, Any]:
    """The arguments of `ir_build` for these `Mixed` fields."""
    parts: dict[str, Any] = {}
    for name, items in lists.items():
        parts[f"static_{name}"], parts[f"dynamic_{name}"] = statics(items), dynamics(items)
    return parts


class Mixed(Field[tuple["int | Value", ...], Sequence[Index]]):
    """The mixed list formed by the property `static_NAME` and the operands `dynamic_NAME`."""

    noun = "list"

    def read(self, op: Op | Draft) -> tuple[int | Value, ...]:
        try:
            return merge(self.numbers(op), getattr(op, f"dynamic_{self.name}"))
        except Mismatch as problem:
            raise AttributeError(f"'{op.name}' op {problem}") from None

    def numbers(self, op: Op | Draft) -> Statics:
        found: Statics = getattr(op, f"static_{self.name}")
        return found


class Sizes(Mixed):
    """The result's sizes: static ones from its type, and dynamic ones from `dynamic_NAME`."""

    def numbers(self, op: Any) -> Statics:
        found: Statics = op.type.shape or ()
        return found


def check_dynamic_sizes(op: Any) -> None:
    count, wanted = len(op.dynamic_sizes), op.type.shape.count(None)
    ensure(count == wanted, f"incorrect number of dynamic sizes, has {count}, expected {wanted}")


def sized(
    name: str, kind: Callable[..., Any], type_: Type | str | Sequence[Index], rest: Any
) -> tuple[ShapedType, Sequence[Operand]]:
    """Normalise builder arguments, a type and values or sizes and an element, to the former."""
    if isinstance(type_, Type | str):
        found = as_type(type_)
        if not isinstance(found, ShapedType):
            raise IRError(f"'{name}' op cannot make a value of type {found}")
        return found, rest
    if not isinstance(rest, Type | str):
        raise TypeError(f"'{name}' op needs an element type after a list of sizes")
    return kind(shape_from(type_), rest), dynamics(type_)


def product(*factors: int | None) -> int | None:
    """The product, or None if it is dynamic or too large to store."""
    if 0 in factors:
        return 0
    number = math.prod(factor or 0 for factor in factors)
    return number if number and fits(number) else None


def total(*terms: int | None) -> int | None:
    number = sum(term or 0 for term in terms)
    return number if None not in terms and fits(number) else None


def as_values(items: Iterable[Index]) -> list[Operand]:
    return [as_value(item) for item in items]


def as_value(item: Index) -> Any:
    item = from_numpy(item)
    return arith.constant(item, "index") if isinstance(item, int) else item


def constant_int(item: Index) -> int | None:
    """The integer value of an item, if it is a number or a constant."""
    number = item if isinstance(item, int) else arith.constant_value(item)
    return number if isinstance(number, int) else None


def folded(items: Iterable[Index], least: int = _MARKER + 1) -> tuple[Index, ...]:
    """Replace each constant that is at least `least` with its number."""
    return tuple(
        n if (n := constant_int(item)) is not None and n >= least else item for item in items
    )


def same(first: Iterable[Index], second: Iterable[Index]) -> bool:
    """Whether two mixed lists are known to be equal."""
    return folded(first) == folded(second)


def _parse(p: Parser) -> tuple[list[Any], Attribute]:
    def item() -> Any:
        return p.optional_operand() or p.bounded_integer(_MARKER + 1, -_MARKER, "an index")

    items = p.separated(item, "[", "]")
    return dynamics(items), STATICS.from_python(statics(items))


def _print(p: Printer, values: Sequence[Value], numbers: DenseArrayAttr) -> None:
    items = merge(STATICS.decode(numbers), [p.value(value) for value in values])
    p.write(f"[{', '.join(map(str, items))}]")


def list_syntax(name: str) -> str:
    """The declarative syntax of a `Mixed` field."""
    return f"custom<List>($dynamic_{name}, $static_{name})"


class MixedListOp(
    CheckedOp, traits=PARTIAL, directives={"List": Directive(_parse, _print)}, match_args=False
):
    """An op with `Mixed` fields. It can trap only through sizes that the verifier cannot check."""

    @classmethod
    def printable(cls, op: Op) -> bool:
        lists = [name for name, field in cls.fields.items() if type(field) is Mixed]
        return super().printable(op) and all(hasattr(op, name) for name in lists)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return not all(STATIC_SHAPE.accepts(value.type) for value in op.operands)


def check_mixed_list(op: Any, name: str, length: int, noun: str) -> None:
    """Check that a `Mixed` field has this many items, and a value for each that is dynamic."""
    numbers, values = getattr(op, f"static_{name}"), getattr(op, f"dynamic_{name}")
    ensure(len(numbers) == length, f"expected {length} {noun} values, got {len(numbers)}")
    count = numbers.count(None)
    ensure(len(values) == count, f"expected {count} dynamic {noun} values")
