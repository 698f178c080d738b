"""Scalar constants. A program has many that differ only in a number, which the caches leave out."""

from ..attributes import DictionaryAttr, FloatAttr, IntegerAttr
from ..store import registry
from ..store.nodes import Head


def number_of(head: Head) -> IntegerAttr | FloatAttr | None:
    """The value of a constant op, if nothing else in the op or its text depends on that number."""
    name, _, properties, attributes = head
    if type(properties) is not DictionaryAttr or len(properties) != 1 or attributes:
        return None
    value, known = properties.get("value"), registry.definition(name)
    is_built_in = known and known.traits.constant and known.__module__.startswith("stratagem.")
    return value if is_built_in and isinstance(value, IntegerAttr | FloatAttr) else None
