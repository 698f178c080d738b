"""Turning the values that the function of an equation returns into patterns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from pyrsistent import PMap, PVector, pmap, pvector

from ...ir.core.signatures import signature
from ...ir.tree.compare import same_tree
from ...ir.tree.libraries import library_base
from ...ir.tree.shapes import ALL_SHAPES, ordered_keys
from ...ir.tree.splice import Splice
from .classes import (
    CHILDREN,
    Field,
    ast_defaults,
    construct,
    fields_of,
    get,
    given,
    is_sequence,
    keyword_of,
    positional,
)
from .patterns import Computed, Entries, Items, Literal, Node, Pattern, Rest, Variable, show, walk
from .placeholders import Call, Placeholder, placeholder_in


def read_sides(left: Any, right: Any) -> tuple[Pattern, Pattern]:
    sides = _Reader(is_built=False).one(left), _Reader(is_built=True).one(right)
    known = set(walk(sides[0]))
    for part in walk(sides[0]):
        if isinstance(part, Computed) or (isinstance(part, Node) and part.cls is Splice):
            raise ValueError(f"{show(part)} cannot be matched, so it cannot be on the left side")
        if isinstance(part, Rest) and Variable(part.name) in known:
            raise ValueError(f"the left side has both {part.name} and *{part.name}")
    for part in walk(sides[1]):
        if isinstance(part, Variable | Rest) and not {Variable(part.name), Rest(part.name)} & known:
            raise ValueError(f"the variable {part.name} is only on the right side")
    if sides[1] in (Literal(None), Literal(True), Literal(False)):
        raise ValueError(f"the right side must be a node, not {show(sides[1])}")
    return sides


class _Reader:
    def __init__(self, is_built: bool) -> None:
        self.is_built = is_built

    def one(self, value: Any) -> Pattern:
        if isinstance(found := self.item(value), Rest):
            raise ValueError(f"*{found.name} must be among the items of a tuple or a list")
        return found

    def items(self, values: Iterable[Any], kind: Any = tuple) -> Items:
        return Items(kind, tuple(map(self.item, values)))

    def item(self, value: Any) -> Pattern:
        cls: type = type(value)
        if type(value) is Placeholder:
            if not isinstance(call := value.stands_for, Call):
                return call
            if call.is_computed:
                return Computed(call.function, tuple(map(self.item, call.args)))
            return self.described(call.function, call.args, call.kwargs)
        if cls is Splice:
            return Node(Splice, ((CHILDREN, self.items(value.nodes)),))
        shape, inside = ALL_SHAPES[cls], placeholder_in(value)
        is_custom = shape is not None and shape.is_custom
        if inside is None and (shape is None or is_custom or library_base(cls)):
            return Literal(value)
        if fields_of(cls) is not None:
            if not self.is_built or self.can_construct(value):
                return self.record(value)
        elif is_sequence(value) and not is_custom:
            return self.items(value, pvector if isinstance(value, PVector) else cls)
        elif isinstance(value, Mapping) and not is_custom:
            keys, kind = ordered_keys(value), pmap if isinstance(value, PMap) else cls
            return Entries(kind, tuple(map(Literal, keys)), tuple(self.one(value[k]) for k in keys))
        if inside is None:
            return Literal(value)
        if is_custom:
            children = self.items(get(value, CHILDREN))
            like = construct(cls, {CHILDREN: children.items}, value)
            if (inside := placeholder_in(like)) is None:
                return Node(cls, ((CHILDREN, children),), Literal(like))
        name = cls.__name__
        raise TypeError(f"cannot tell how {name} holds {inside!r}. Write pattern({name}, ...)")

    def can_construct(self, value: Any) -> bool:
        """Whether the constructor takes the record's fields, and stores them as they are."""
        parts = given(value)
        with suppress(Exception):  # each constructor refuses in its own way
            again = given(construct(type(value), parts))
            return all(
                again[name] is part or self.item(again[name]) == self.item(part)
                for name, part in parts.items()
            )
        return False

    def record(self, value: Any) -> Node:
        cls: type = type(value)
        parts, declared = ast_defaults(cls) | given(value), fields_of(cls) or {}
        kept = [n for n, field in declared.items() if n in parts and self.keeps(field, parts[n])]
        return Node(cls, tuple((name, self.one(parts[name])) for name in kept))

    def keeps(self, field: Field, part: Any) -> bool:
        """A field that `==` ignores is not matched, and a serial number is not copied."""
        if field.is_compared or placeholder_in(part) is not None:
            return True
        return self.is_built and (not field.factory or same_tree(field.factory(), field.factory()))

    def described(self, cls: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Node:
        declared, shape, title = fields_of(cls), ALL_SHAPES[cls], f"pattern({cls.__name__}, ...)"
        if declared is None and shape is not None and shape.is_custom:
            children = [(CHILDREN, self.items(args))] if args else []
            return Node(cls, (*children, *((name, self.one(v)) for name, v in kwargs.items())))
        if len(args) > len(names := positional(cls)):
            raise TypeError(f"{title} takes at most {len(names)} fields without their names")
        parts = dict(zip(names, args))
        aliases = {field.keyword: name for name, field in (declared or {}).items()}
        for keyword, part in kwargs.items():
            if (name := aliases.get(keyword, keyword)) in parts:
                raise TypeError(f"{title} is given {name} twice")
            parts[name] = part
        if self.is_built:
            parts = ast_defaults(cls) | parts
            try:
                with suppress(ValueError):  # a built-in class has no signature
                    signature(cls).bind(**{keyword_of(cls, name): None for name in parts})
            except TypeError as error:
                raise TypeError(f"{title} cannot be built: {error}") from None
        elif declared is not None and (unknown := [n for n in parts if n not in declared]):
            raise TypeError(f"{title} has no field {unknown[0]}, only {', '.join(declared)}")
        order = [name for name in dict.fromkeys([*(declared or ()), *parts]) if name in parts]
        return Node(cls, tuple((name, self.one(parts[name])) for name in order))
