"""Lists of indices of which some are numbers and some are values: `[0, %i, 4]`.

MLIR keeps such a list as operands and an array with a marker where each operand goes. Only this
module knows the marker: the array reads as numbers and None, the list as numbers and values.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from ...ir.attributes import Attribute, DenseArrayAttr, ShapedType, Type, as_type, i64
from ...ir.errors import IRError
from ...ir.kit import I64_ARRAY, Directive, Kind
from ...ir.kit.errors import Mismatch
from ...ir.kit.fields import Field
from ...ir.ssa.drafts import Draft, Operand
from ...ir.ssa.op import Op
from ...ir.ssa.value import Value
from ...ir.text import Parser, Printer
from .. import arith

Index: TypeAlias = "int | Operand"
"""A number, or a value of type `index`."""
Statics: TypeAlias = tuple[int | None, ...]

_MARKER = -(1 << 63)


def fits(number: int) -> bool:
    """Whether a list can hold this number."""
    return abs(number) < -_MARKER


class _Statics(Kind[Statics]):
    def from_python(self, value: Iterable[int | None]) -> Attribute:
        if not all(item is None or fits(item) for item in value):
            raise ValueError(value)
        return DenseArrayAttr(i64, [_MARKER if item is None else item for item in value])

    def decode(self, attribute: DenseArrayAttr) -> Statics:
        return tuple(None if item == _MARKER else item for item in attribute.values)


STATICS = _Statics("an array of i64", I64_ARRAY.accepts)


def statics(items: Iterable[Index]) -> Statics:
    return tuple(item if isinstance(item, int) else None for item in items)


def dynamics(items: Iterable[Index]) -> list[Operand]:
    return [item for item in items if not isinstance(item, int)]


def merge(numbers: Sequence[int | None], values: Sequence[Any]) -> tuple[Any, ...]:
    """The inverse of `statics` and `dynamics`."""
    if numbers.count(None) != len(values):
        raise Mismatch(f"has {len(values)} values for {numbers.count(None)} dynamic entries")
    rest = iter(values)
    return tuple(next(rest) if number is None else number for number in numbers)


def split(**lists: Sequence[Index]) -> dict[str, Any]:
    """The arguments of `_build` for these `Mixed` fields."""
    parts: dict[str, Any] = {}
    for name, items in lists.items():
        parts[f"static_{name}"], parts[f"dynamic_{name}"] = statics(items), dynamics(items)
    return parts


class Mixed(Field[tuple["int | Value", ...], Sequence[Index]]):
    """The list that the property `static_NAME` and the operands `dynamic_NAME` make together."""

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
    """The sizes of the result: those in its type, and the operands `dynamic_NAME` for the rest."""

    def numbers(self, op: Any) -> Statics:
        found: Statics = op.type.shape or ()
        return found


def sized(
    name: str, sort: type[Any], type_: Type | str | Sequence[Index], rest: Any
) -> tuple[ShapedType, Sequence[Operand]]:
    """A result's type and dynamic sizes, from either those or a list of sizes and an element."""
    if isinstance(type_, Type | str):
        found = as_type(type_)
        if not isinstance(found, ShapedType):
            raise IRError(f"'{name}' op cannot make a value of type {found}")
        return found, rest
    if not isinstance(rest, Type | str):
        raise TypeError(f"'{name}' op needs an element type after a list of sizes")
    return sort(statics(type_), rest), dynamics(type_)


def as_values(items: Iterable[Index]) -> list[Operand]:
    return [as_value(item) for item in items]


def as_value(item: Index) -> Operand:
    return arith.constant(item, "index") if isinstance(item, int) else item


def known(item: Index) -> int | None:
    """The number that an item is, either in the list or as a constant."""
    number = item if isinstance(item, int) else arith.constant_value(item)
    return number if isinstance(number, int) else None


def settled(items: Iterable[Index], least: int = _MARKER + 1) -> tuple[Index, ...]:
    """The list with a number for each constant that is at least `least`."""
    return tuple(n if (n := known(item)) is not None and n >= least else item for item in items)


def same(first: Iterable[Index], second: Iterable[Index]) -> bool:
    """Whether two lists are sure to hold equal numbers."""
    return settled(first) == settled(second)


def _parse(p: Parser) -> tuple[list[Any], Attribute]:
    def item() -> Any:
        return p.optional_operand() or p.bounded_integer(_MARKER + 1, -_MARKER, "an index")

    items = p.separated(item, "[", "]")
    return dynamics(items), STATICS.from_python(statics(items))


def _print(p: Printer, values: Sequence[Value], numbers: DenseArrayAttr) -> None:
    items = merge(STATICS.decode(numbers), [p.value(value) for value in values])
    p.write(f"[{', '.join(map(str, items))}]")


LIST = Directive(_parse, _print)


def spelt(name: str) -> str:
    """The format of a `Mixed` field."""
    return f"custom<List>($dynamic_{name}, $static_{name})"


def is_whole(op: Op, *names: str) -> bool:
    """Whether each of these lists has a value for each of its markers, and so can be printed."""
    return all(hasattr(op, name) for name in names)
