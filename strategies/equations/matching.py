"""What it means for a pattern to match, and saying why one does not."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ...ir.tree.preview import preview
from ...ir.tree.records import UNSET
from .classes import CHILDREN, get, is_sequence
from .likeness import same
from .operations import Flattened, Operation, Terms, has_data_of, operands_of
from .patterns import Bindings, Entries, Items, Literal, Node, Rest, Variable, show
from .sequences import AnyOrder, in_order

_Pairs: TypeAlias = list[tuple[Any, Any]]


def match(pattern: Any, value: Any, bound: Bindings) -> Iterator[Bindings]:
    """Each way to extend `bound` so that a pattern, which may be `prepared`, matches a value."""
    kind = type(pattern)
    if kind is Variable:
        if pattern.name not in bound:
            yield {**bound, pattern.name: value}
        elif same(bound[pattern.name], value):
            yield bound
    elif kind is Literal:
        if same(pattern.value, value):
            yield bound
    elif kind is Operation:
        for found in match(pattern.head, value, bound):
            yield from _operation(pattern, value, found)
    elif kind is Items:
        if is_sequence(value):
            yield from in_order(match, pattern.items, Terms(value), bound)
    elif (pairs := _pairs(pattern, value)) is not None:
        yield from _each(pairs, bound)


def _pairs(pattern: Any, value: Any) -> _Pairs | None:
    """The parts of a pattern, each with the part of the value that it must match."""
    if type(pattern) is Node:
        if not isinstance(value, pattern.cls):
            return None
        if pattern.like is not None and not has_data_of(pattern.like.value, value):
            return None
        return [(part, get(value, name)) for name, part in pattern.fields]
    if type(pattern) is Entries and isinstance(value, Mapping):
        keys = [key.value for key in pattern.keys]
        if len(keys) == len(value) and same(set(keys), set(value)):
            return [(part, value[key]) for key, part in zip(keys, pattern.values)]
    if type(pattern) is Items and is_sequence(value) and Rest not in map(type, pattern.items):
        return list(zip(pattern.items, value)) if len(value) == len(pattern.items) else None
    return None


def _each(pairs: _Pairs, bound: Bindings) -> Iterator[Bindings]:
    if not pairs:
        yield bound
    elif pairs[0][1] is not UNSET:
        for found in match(*pairs[0], bound):
            yield from _each(pairs[1:], found) if len(pairs) > 1 else [found]


def _operation(pattern: Operation, value: Any, bound: Bindings) -> Iterator[Bindings]:
    def is_nested(part: Any) -> bool:
        head = pattern.head
        if not (isinstance(part, head.cls) and (head.fields or head.like)):
            return isinstance(part, head.cls)
        return next(match(head, part, bound), None) is not None

    if (operands := operands_of(value, pattern.names)) is None:
        return iter(())
    terms = (
        Flattened(value, pattern.names, is_nested) if pattern.is_associative else Terms(operands)
    )
    if pattern.is_commutative:
        return AnyOrder(match, pattern.operands, terms).matches(bound)
    return in_order(match, pattern.operands, terms, bound)


def mismatch(pattern: Any, value: Any) -> str:
    """Say which is the first part of a pattern that fails."""
    bound: Bindings = {}
    path = ""
    while pairs := _pairs(pattern, value):
        for at, pair in enumerate(pairs):
            if (found := next(_each([pair], bound), None)) is None:
                path += _label(pattern, at)
                pattern, value = pair
                break
            bound = found
        else:
            break
    seen = f"{'nothing' if value is UNSET else preview(value)}{path and f' at {path}'}"
    if type(pattern) is Variable and pattern.name in bound:
        return f"{pattern.name} is {preview(bound[pattern.name])}, so it does not match {seen}"
    return f"{show(pattern)} does not match {seen}"


def _label(pattern: Any, at: int) -> str:
    if type(pattern) is Node:
        return "" if (name := pattern.fields[at][0]) == CHILDREN else f".{name}"
    return f"[{show(pattern.keys[at]) if type(pattern) is Entries else at}]"
