"""Dividing an op's operands, results, regions or successors among its fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from math import inf
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from ..attributes import Attribute, DictionaryAttr
from ..attributes.base import attribute_cache
from ..store.nodes import Head
from .errors import DeclarationError, Mismatch
from .fields import Arity, Span
from .kinds import I32_ARRAY
from .relations import as_tuple

F = TypeVar("F", bound=Span[Any, Any])


Sizes: TypeAlias = Literal["stored", "equal"]


class Layout(Generic[F]):
    """An op's operand fields, or its result, region or successor fields, in order."""

    def __init__(self, noun: str, fields: Iterable[F], sizes: Sizes | None = None) -> None:
        self.noun, self.plural = noun, f"{noun}s"
        self.fields = tuple(fields)
        self.names = tuple(field.name for field in self.fields)
        self.singles = tuple(field for field in self.fields if field.arity is Arity.ONE)
        self.variadic_count = len(self.fields) - len(self.singles)
        is_stored = sizes == "stored" or (sizes is None and self.variadic_count > 1)
        self.segments = f"{noun}SegmentSizes" if is_stored else None
        """The property that stores each field's size, if the total does not determine them."""
        if self.segments and noun not in ("operand", "result"):
            raise DeclarationError(f"only one {noun} field may be variadic")
        arities = [field.arity for field in self.fields]
        prefix = list(takewhile(lambda arity: arity is Arity.ONE, arities))
        self.fixed_prefix = 0 if self.segments else len(prefix)
        self.least = len(self.singles)
        self.most = inf if Arity.MANY in arities else len(arities)
        for index, field in enumerate(self.fields):
            field.layout, field.index = self, index

    def __iter__(self) -> Iterator[F]:
        return iter(self.fields)

    def split(self, items: Sequence[Any], head: Head | None) -> dict[str, Any]:
        """Divide `items` among the fields. Returns each field's items by its name."""
        if not self.variadic_count and len(items) == len(self.fields):
            return dict(zip(self.names, items))
        parts = zip(self.fields, self._slices(len(items), head))
        return {field.name: field.pack(items[part]) for field, part in parts}

    def share(self, field: F, items: Sequence[Any], head: Head) -> Any:
        """`split(items, head)[field.name]`, without the work for the other fields."""
        if field.index < self.fixed_prefix and self.least <= len(items) <= self.most:
            return items[field.index]
        return field.pack(items[self._slices(len(items), head)[field.index]])

    def join(self, by_field: Mapping[str, Any]) -> list[Any]:
        """The inverse of `split`. A field that is missing from `by_field` is empty."""
        return [item for field in self.fields for item in as_tuple(by_field.get(field.name))]

    def record(self, by_field: Mapping[str, Any], properties: dict[str, Attribute]) -> None:
        """Add the fields' sizes to `properties`, if `split` will need them."""
        if self.segments:
            sizes = [len(as_tuple(by_field.get(field.name))) for field in self.fields]
            properties[self.segments] = I32_ARRAY.from_python(sizes)
        elif self.variadic_count > 1:
            variadic = (field.name for field in self.fields if field.arity is not Arity.ONE)
            if len({len(as_tuple(by_field.get(name))) for name in variadic}) > 1:
                raise Mismatch(f"requires the same number of values for each variadic {self.noun}")

    @attribute_cache
    def _slices(self, count: int, head: Head | None) -> list[slice]:
        found, start = [], 0
        for field, size in zip(self.fields, self._sizes(count, head)):
            if size != 1 and field.arity is not Arity.MANY and (size or field.arity is Arity.ONE):
                raise Mismatch(f"has {size} values for the {field.arity.value} {field}")
            found.append(slice(start, start := start + size))
        return found

    def _sizes(self, count: int, head: Head | None) -> Sequence[int]:
        if self.segments and head:
            return self._recorded_sizes(self.segments, count, head)
        fixed = self.least
        if count < fixed or (count > fixed and not self.variadic_count):
            least, plural = "at least " * bool(self.variadic_count), "s" * (fixed != 1)
            raise Mismatch(f"requires {least}{fixed} {self.noun}{plural}, but has {count}")
        each, rest = divmod(count - fixed, self.variadic_count or 1)
        if rest:
            raise Mismatch(f"requires the same number of values for each variadic {self.noun}")
        return [1 if field.arity is Arity.ONE else each for field in self.fields]

    def _recorded_sizes(self, key: str, count: int, head: Head) -> Sequence[int]:
        stored = head.properties.get(key) if isinstance(head.properties, DictionaryAttr) else None
        if stored is not None and I32_ARRAY.accepts(stored):
            sizes = I32_ARRAY.decode(stored)
            if len(sizes) == len(self.fields) and sum(sizes) == count and min(sizes) >= 0:
                return sizes
        raise Mismatch(f"requires '{key}' to be {len(self.fields)} sizes that add up to {count}")
