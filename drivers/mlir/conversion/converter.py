"""Converting types, and what a rule needs to work across the gap between old and new."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from ....ir.mlir.attributes import FunctionType, Type, TypeAttr, as_type
from ....ir.mlir.ssa.drafts import Draft, Operand
from ....ir.mlir.ssa.op import Op, Replacement
from ....ir.mlir.ssa.value import Value
from ....ir.tree.shapes import register_data
from ....strategies.expression import spell
from ....strategies.rules import Rule
from .bridging import Bridging
from .target import CAST

Types: TypeAlias = Type | str | Iterable[Type | str]
Conversion: TypeAlias = Callable[[Type], Types | None] | Mapping[Any, Types]

Materializer: TypeAlias = "Callable[[tuple[Value, ...], tuple[Type, ...]], Replacement | None]"
"""Given values and the types that are wanted of them, drafts that compute those; or None."""


@register_data
class TypeConverter:
    """Turns a type into any number of others: `TypeConverter({"i64": ["i32", "i32"]})`.

    A conversion is a mapping, or a function that returns a type, a list, or None to pass. The first
    that answers decides. Otherwise a type stays, though a function type has its parts converted.

    `materialize` is one function or several, which turn the casts that `convert` has left into ops.
    """

    def __init__(
        self, *conversions: Conversion, materialize: Materializer | Iterable[Materializer] = ()
    ) -> None:
        self._conversions = tuple(map(_as_conversion, conversions))
        self._materializers = (materialize,) if callable(materialize) else tuple(materialize)
        self._known: dict[Type, tuple[Type, ...]] = {}
        if not all(map(callable, self._materializers)):
            raise TypeError(f"materialize= takes functions, not {materialize!r}")

    def convert(self, *types: Type | str) -> tuple[Type, ...]:
        """What these types become, end to end."""
        return tuple([new for old in types for new in self._parts(as_type(old))])

    def is_legal(self, op: Op) -> bool:
        """Has it no type to convert, in operands, results, properties or its regions' arguments?"""
        return self._keeps(types_of(op))

    def converted(self, value: Value) -> Any:
        """The operand that stands for a value; or a tuple, if its type becomes several or none."""
        parts = self._values(value)
        return parts[0] if len(parts) == 1 else parts

    def operands(self, op: Op) -> tuple[Any, ...]:
        """`converted`, for each of an op's operands."""
        known = {value: self.converted(value) for value in dict.fromkeys(op.operands)}
        return tuple([known[value] for value in op.operands])

    def replace(self, op: Op, *values: Replacement, before: Iterable[Draft] = ()) -> Op:
        """`op.replace`, with values of the converted types. Users still get the old, by a cast."""
        bridging = Bridging(op, self._parts)
        bridging.replace(values, before)
        return bridging.finish()

    def retype(self, *ops: str | type) -> Rule:
        """A rule that gives these ops the converted types, and changes nothing else."""
        from .structure import retyping  # which imports this module

        return retyping(self, *ops)

    def _values(self, value: Value) -> tuple[Operand, ...]:
        wanted = self._parts(value.type)
        if wanted == (value.type,):
            return (value,)
        source = value.op
        is_bridge = source and source.name == CAST and len(source.head.types) == 1
        if source and is_bridge and tuple(each.type for each in source.operands) == wanted:
            return source.operands
        return Draft(CAST, [value], wanted).results if wanted else ()

    def _keeps(self, types: Iterable[Type]) -> bool:
        return all(self._parts(each) == (each,) for each in types)

    def _parts(self, old: Type) -> tuple[Type, ...]:
        found = self._known.get(old)
        if found is None:
            found = self._known[old] = self._ask(old)
        return found

    def _ask(self, old: Type) -> tuple[Type, ...]:
        for conversion in self._conversions:
            new = conversion.get(old) if isinstance(conversion, Mapping) else conversion(old)
            if new is not None:
                return _as_types(new)
        if isinstance(old, FunctionType):
            return (FunctionType(self.convert(*old.inputs), self.convert(*old.results)),)
        return (old,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TypeConverter) and (
            (self._conversions, self._materializers) == (other._conversions, other._materializers)
        )

    def __hash__(self) -> int:
        return len(self._conversions)

    def __repr__(self) -> str:
        parts = [
            spell({str(old): [*map(str, _as_types(new))] for old, new in each.items()})
            if isinstance(each, Mapping)
            else spell(each)
            for each in self._conversions
        ]
        if self._materializers:
            parts.append(f"materialize={spell(list(self._materializers))}")
        return f"TypeConverter({', '.join(parts)})"


def types_of(op: Op, skipped_operands: int = 0, skipped_arguments: int = 0) -> Iterator[Type]:
    node, get = op.ir_node, op.ir_version.content
    yield from node.head.types
    yield from (get(slot).type for slot in node.operands[skipped_operands:])
    yield from (each.type for each in op.properties.values() if isinstance(each, TypeAttr))
    for region in op.regions:
        if entry := region.entry:
            yield from (argument.type for argument in entry.arguments[skipped_arguments:])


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
