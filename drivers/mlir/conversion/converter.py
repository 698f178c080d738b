"""`TypeConverter`: type conversions, and the helpers that conversion rules use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ....ir.mlir.attributes import FunctionType, Type, as_type
from ....ir.mlir.ssa.drafts import Draft, Operand
from ....ir.mlir.ssa.op import Op, Replacement
from ....ir.mlir.ssa.value import Value
from ....ir.tree.registry import register_data
from ....strategies.expression import as_source
from ....strategies.rules import Rule
from .elements import converted_elements
from .rewriter import ConversionRewriter
from .structure import retyping, types_of
from .target import CAST

Types: TypeAlias = Type | str | Iterable[Type | str]
Conversion: TypeAlias = Callable[[Type], Types | None] | Mapping[Any, Types]

Materializer: TypeAlias = "Callable[[tuple[Value, ...], tuple[Type, ...]], Replacement | None]"
"""Takes values and target types, and returns drafts that convert the values, or None."""


@register_data
class TypeConverter:
    """Converts each type to zero or more types: `TypeConverter({"i64": ["i32", "i32"]})`.

    A conversion is a mapping, or a function that returns a type, a list of types, or None if it
    does not apply. The first conversion that applies is used. If none does, the type is unchanged,
    except that the inputs and results of a function type are converted. With `elements`, so are the
    elements of shaped, complex and tuple types, and `retype` converts the values of constants.

    `materialize` is one or more functions that replace the casts left by `convert` with real ops.
    """

    def __init__(
        self,
        *conversions: Conversion,
        materialize: Materializer | Iterable[Materializer] = (),
        elements: bool = False,
    ) -> None:
        self._elements = elements
        self._conversions = tuple(map(_as_conversion, conversions))
        self._materializers = (materialize,) if callable(materialize) else tuple(materialize)
        self._cache: dict[Type, tuple[Type, ...]] = {}
        if not all(map(callable, self._materializers)):
            raise TypeError(f"materialize= takes functions, not {materialize!r}")

    def convert(self, *types: Type | str) -> tuple[Type, ...]:
        """The converted types of all of `types`, concatenated."""
        return tuple([new for old in types for new in self._convert_type(as_type(old))])

    def is_legal(self, op: Op) -> bool:
        """Whether no operand, result, property or region argument of `op` needs converting."""
        return self._are_legal(types_of(op))

    def converted(self, value: Value) -> Any:
        """`value` in its converted type: one operand, or a tuple if it becomes several or none."""
        parts = self._remap(value)
        return parts[0] if len(parts) == 1 else parts

    def operands(self, op: Op) -> tuple[Any, ...]:
        """`converted` of each operand of `op`, like the adaptor of an MLIR conversion pattern."""
        known = {value: self.converted(value) for value in dict.fromkeys(op.operands)}
        return tuple([known[value] for value in op.operands])

    def replace(self, op: Op, *values: Replacement, before: Iterable[Draft] = ()) -> Op:
        """`op.replace`, with values of the converted types. Users get casts to the old types."""
        rewriter = ConversionRewriter(op, self._convert_type)
        rewriter.replace(values, before)
        return rewriter.finish()

    def retype(self, *ops: str | type) -> Rule:
        """A rule that converts the types of these ops, or of any op, and changes nothing else."""
        return retyping(self, *ops)

    def _remap(self, value: Value) -> tuple[Operand, ...]:
        wanted = self._convert_type(value.type)
        if wanted == (value.type,):
            return (value,)
        source = value.op
        is_cast = source and source.name == CAST and len(source.head.types) == 1
        if source and is_cast and tuple(each.type for each in source.operands) == wanted:
            return source.operands
        return Draft(CAST, [value], wanted).results if wanted else ()

    def _are_legal(self, types: Iterable[Type]) -> bool:
        return all(self._convert_type(each) == (each,) for each in types)

    def _convert_type(self, old: Type) -> tuple[Type, ...]:
        found = self._cache.get(old)
        if found is None:
            found = self._cache[old] = self._apply_conversions(old)
        return found

    def _apply_conversions(self, old: Type) -> tuple[Type, ...]:
        for conversion in self._conversions:
            new = conversion.get(old) if isinstance(conversion, Mapping) else conversion(old)
            if new is not None:
                return _as_types(new)
        if isinstance(old, FunctionType):
            return (FunctionType(self.convert(*old.inputs), self.convert(*old.results)),)
        return (converted_elements(old, self.convert) if self._elements else old,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TypeConverter) and (
            (self._conversions, self._materializers, self._elements)
            == (other._conversions, other._materializers, other._elements)
        )

    def __hash__(self) -> int:
        return len(self._conversions)

    def __repr__(self) -> str:
        parts = [
            as_source({str(old): [*map(str, _as_types(new))] for old, new in each.items()})
            if isinstance(each, Mapping)
            else as_source(each)
            for each in self._conversions
        ]
        if self._materializers:
            parts.append(f"materialize={as_source(list(self._materializers))}")
        if self._elements:
            parts.append("elements=True")
        return f"TypeConverter({', '.join(parts)})"


def _as_conversion(conversion: Conversion) -> Conversion:
    if isinstance(conversion, Mapping):
        return {as_type(old): _as_types(new) for old, new in conversion.items()}
    if not callable(conversion):
        raise TypeError(f"a conversion is a mapping or a function of a type, not {conversion!r}")
    return conversion


def _as_types(types: Types) -> tuple[Type, ...]:
    is_one = isinstance(types, Type | str) or not isinstance(types, Iterable)
    listed: list[Any] = [types] if is_one else list(types)  # type: ignore[arg-type]
    if not all(isinstance(each, Type | str) for each in listed):
        raise TypeError(f"a type converts to a type, a list of types or None, not {types!r}")
    return tuple(map(as_type, listed))
