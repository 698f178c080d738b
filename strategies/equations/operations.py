"""Commutative and associative classes: their operands in a pattern, and in a value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from attrs import evolve, frozen

from .classes import CHILDREN, construct, fields_of, get, given, is_sequence
from .patterns import Entries, Items, Literal, Node, Pattern, Rest, Variable, show, walk

_PAIRS = ("left", "right"), ("lhs", "rhs"), ("this", "expression")
_MOST_WORK = 3_000_000
_GONE: Any = object()


@frozen
class Operation:
    """A `Node` of a class that is declared commutative or associative, ready for matching."""

    written: Node
    head: Node
    """The node without its operands."""
    names: tuple[str, ...]
    """The fields of the operands: two, or one that holds a sequence."""
    operands: tuple[Any, ...]
    is_commutative: bool
    is_associative: bool


def operand_fields(node: Node) -> tuple[str, ...]:
    """The fields of a node that hold its operands. There are none if they are not spelt out."""
    parts = dict(node.fields)
    declared = [name for name, field in (fields_of(node.cls) or {}).items() if field.has_children]
    children = [name for name in parts if name in declared or name == CHILDREN]
    if named := [pair for pair in _PAIRS if set(pair) <= set(children)]:
        return named[0]
    if len(sequences := [name for name in children if isinstance(parts[name], Items)]) == 1:
        return (sequences[0],)
    if len(children) == len(declared) == 2:
        return tuple(children)
    if len(terms := [name for name in children if not isinstance(parts[name], Literal)]) == 2:
        return tuple(terms)
    if len(terms) < 2 and (not terms or len(declared) == 1):
        return ()
    raise ValueError(f"cannot tell the operands of {show(node)}: they are two, or one sequence")


def prepared(pattern: Pattern, commutative: Sequence[type], associative: Sequence[type]) -> Any:
    """The pattern, with an `Operation` for each node of these classes."""

    def is_declared(part: Pattern) -> bool:
        return isinstance(part, Node) and issubclass(part.cls, (*commutative, *associative))

    def each(parts: Iterable[Pattern]) -> tuple[Any, ...]:
        return tuple(prepared(part, commutative, associative) for part in parts)

    if not any(map(is_declared, walk(pattern))):
        return pattern
    if isinstance(pattern, Items):
        return evolve(pattern, items=each(pattern.items))
    if isinstance(pattern, Entries):
        return evolve(pattern, values=each(pattern.values))
    assert isinstance(pattern, Node)
    names = operand_fields(pattern) if is_declared(pattern) else ()
    # The variables that the other fields bind leave an operation fewer choices, so it comes last.
    others = [(name, part) for name, part in pattern.fields if name not in names]
    others.sort(key=lambda field: any(map(is_declared, walk(field[1]))))
    head = evolve(pattern, fields=tuple(zip(dict(others), each(dict(others).values()))))
    if not names:
        return head
    parts: list[Any] = [dict(pattern.fields)[name] for name in names]
    is_associative = issubclass(pattern.cls, tuple(associative))
    operands: list[Any] = []
    for part in each(parts[0].items if len(names) == 1 else parts):
        is_nested = isinstance(part, Operation) and _is_same_head(part.head, head)
        operands += part.operands if is_associative and is_nested else [part]
    is_commutative = issubclass(pattern.cls, tuple(commutative))
    return Operation(pattern, head, names, tuple(operands), is_commutative, is_associative)


def _is_same_head(a: Node, b: Node) -> bool:
    if a.like is None or b.like is None:
        return a == b
    return a.cls is b.cls and has_data_of(a.like.value, b.like.value)


def has_data_of(like: Any, value: Any) -> bool:
    """Whether two nodes of a registered class would be equivalent, given the same children."""
    children = {CHILDREN: get(value, CHILDREN)}
    try:
        return Literal(construct(object, children, like)) == Literal(
            construct(object, children, value)
        )
    except Exception:  # it is another operator, which takes other children
        return False


class Terms:
    """The items of a sequence, for patterns to share out. Only a `Rest` takes several."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.items, self.work = items, 0

    def takes_several(self, pattern: Any) -> bool:
        return type(pattern) is Rest

    def value(self, variable: Variable | Rest, indices: Sequence[int]) -> Any:
        """What the variable is bound to if it takes these items."""
        if type(variable) is Rest:
            return tuple(map(self.items.__getitem__, indices))
        return self.items[indices[0]]

    def spread(self, variable: Variable | Rest, value: Any) -> Sequence[Any]:
        """The items that a variable with this value takes."""
        return value if type(variable) is Rest else [value]

    def charge(self, work: int) -> None:
        """Count work that may be exponential, so that it ends in an error and does not hang."""
        self.work += work
        if self.work > _MOST_WORK:
            raise ValueError(
                "there are too many ways to group these operands. Leave at most one variable that "
                "can take several, by writing the others as nodes, such as Num(n)"
            )


class Flattened(Terms):
    """The operands of an associative node, and of those nested in it. A variable takes several."""

    def __init__(self, top: Any, names: tuple[str, ...], is_nested: Callable[[Any], bool]) -> None:
        super().__init__([])
        self.top, self.names, self.is_nested = top, names, is_nested
        self.postfix = self._postfix(top)
        self.items = [value for value, is_operand in self.postfix if is_operand]

    def _postfix(self, top: Any) -> list[tuple[Any, bool]]:
        found, stack = [], [top]
        while stack:
            self.charge(1)
            value = stack.pop()
            inside = operands_of(value, self.names) if self.is_nested(value) else None
            found.append((value, inside is None))
            stack += inside or ()
        return found[::-1]

    def takes_several(self, pattern: Any) -> bool:
        return type(pattern) in (Rest, Variable)

    def spread(self, variable: Variable | Rest, value: Any) -> Sequence[Any]:
        if type(variable) is Rest:
            return value  # type: ignore[no-any-return]
        return [part for part, is_operand in self._postfix(value) if is_operand]

    def value(self, variable: Variable | Rest, indices: Sequence[int]) -> Any:
        if type(variable) is Rest or len(indices) == 1:
            return super().value(variable, indices)
        if len(self.names) == 1:
            kind = list if type(get(self.top, self.names[0])) is list else tuple
            return self._with(self.top, [kind(self.items[index] for index in indices)])
        # Remove the other operands, so that the brackets and the untouched subtrees are kept.
        kept, stack, index = set(indices), [], 0
        for value, is_operand in self.postfix:
            if is_operand:
                stack.append(value if index in kept else _GONE)
                index += 1
            elif (b := stack.pop()) is not _GONE:
                stack[-1] = b if stack[-1] is _GONE else self._with(value, [stack[-1], b])
        return stack[0]

    def _with(self, node: Any, parts: list[Any]) -> Any:
        changes = dict(zip(self.names, parts))
        if all(get(node, name) is part for name, part in changes.items()):
            return node
        return construct(type(node), given(node) | changes, node if CHILDREN in changes else None)


def operands_of(value: Any, names: tuple[str, ...]) -> Sequence[Any] | None:
    if len(names) == 2:
        return get(value, names[0]), get(value, names[1])
    return items if is_sequence(items := get(value, names[0])) else None
