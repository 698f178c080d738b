"""A pattern as Python source that tests a value. Names and data from users go in a `Scope`.

The patterns of an equation and those that are read from a `match` statement are both written here.
The latter are `cautious`: the tests are made in Python's own order, and end in `True` at the first
step that might run the user's code or raise. So they fail only where the `match` would do nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import product
from types import NoneType
from typing import Any

from attrs import evolve

from ...ir.tree.records import compile_function, is_stored, is_transparent, read
from ...ir.tree.shapes import ALL_SHAPES, Shapes, fields
from .classes import CHILDREN, fields_of, has_arguments, is_sequence
from .likeness import NEAR, look_alike, same
from .operations import Operation
from .patterns import AnyOf, Equal, Items, Literal, Node, Rest, Variable

ALWAYS, NEVER = "True", "False"
_MOST_VARIANTS = 16


class Scope(dict[str, Any]):
    """The globals of generated code."""

    def __init__(self, shapes: Shapes = ALL_SHAPES) -> None:
        scalars = {kind for kind in (int, float, bool, str, NoneType) if shapes[kind] is None}
        super().__init__(scalars=scalars, same=same, look_alike=look_alike)
        self.update(is_sequence=is_sequence, has_instance=_has_instance)

    def name(self, value: object) -> str:
        self[name := f"value{len(self)}"] = value
        return name

    def compile(self, head: str, body: list[str]) -> Callable[..., Any]:
        return compile_function(head, body, **self)


class Conditions:
    """The tests for one pattern on `node`, whose class may be known to be `cls`."""

    def __init__(
        self,
        scope: Scope,
        pattern: Any,
        cls: type | None = None,
        known: Mapping[str, str] | None = None,
        is_cautious: bool = False,
    ) -> None:
        self.scope, self.cls, self.known, self.is_cautious = scope, cls, known or {}, is_cautious
        self.steps: list[tuple[str, str]] = []
        """Each test, and the answer if it is false."""
        self.places: dict[str, str] = {}
        """The source for the value of each variable."""
        self.repeats: list[tuple[str, str]] = []
        """Pairs that must be equivalent, which may take a look to any depth."""
        self.reach = 0
        """No edit below this depth changes the result of `test` or `near`."""
        self.is_exact = True
        """If not, the tests are necessary for a match, but not sufficient."""
        self._add(pattern, "node", 0)

    @property
    def test(self) -> str:
        text = ALWAYS
        for test, otherwise in reversed(self.steps):
            if otherwise != NEVER:
                text = f"({text} if {test} else {otherwise})"
            else:
                text = test if text == ALWAYS else f"{test} and {text}"
        return text

    @property
    def near(self) -> str:
        """`test`, and as much of `repeats` as can be seen within `reach`."""
        return " and ".join([self.test, *(f"look_alike({a}, {b})" for a, b in self.repeats)])

    def _require(self, test: str, depth: int, otherwise: str = NEVER) -> None:
        self.steps.append((test, otherwise))
        self.reach = max(self.reach, depth)

    def _bind(self, name: str, subject: str, depth: int) -> None:
        if not self.is_cautious:
            if name in self.places:
                self.repeats.append((self.places[name], subject))
            self.places.setdefault(name, subject)
            self.reach = max(self.reach, depth + NEAR)

    def _add(self, pattern: Any, subject: str, depth: int) -> None:
        name = self.scope.name
        match pattern:
            case _ if self.is_cautious and not self.is_exact:
                pass
            case Variable(variable):
                self._bind(variable, subject, depth)
            case Literal(None | True | False as value):
                self._require(f"{subject} is {value}", depth)
            case Literal(value) if type(value) in (int, str):
                self._require(f"type({subject}) is {type(value).__name__}", depth)
                self._require(f"{subject} == {name(value)}", depth)
            case Literal(value) if ALL_SHAPES[type(value)] is None:
                self._require(f"same({name(value)}, {subject})", depth)
            case Literal(value):
                self.repeats.append((name(value), subject))
                self.reach = max(self.reach, depth + NEAR)
            case Equal(value):  # it needs no reach: it is false only of data, which is never edited
                self._require(f"type({subject}) in scalars", 0, ALWAYS)
                self._require(f"{subject} == {name(value)}", 0)
            case AnyOf(options):
                self._any_of(options, subject, depth)
            case Node():
                self._node(pattern, subject, depth)
            case Items(_, items):
                self._items(items, subject, depth)
            case Operation():
                self._operation(pattern, subject, depth)
            case _:
                self.is_exact = False

    def _any_of(self, options: tuple[Any, ...], subject: str, depth: int) -> None:
        before, tests = self.steps, []
        for option in options:
            self.steps, self.is_exact = [], True
            self._add(option, subject, depth)
            tests.append(self.test)
        self.steps, self.is_exact = before, False
        if ALWAYS not in tests:
            self._require(f"({' or '.join(tests) or NEVER})", 0)

    def _node(self, pattern: Node, subject: str, depth: int) -> None:
        wanted, names = pattern.cls, [name for name, _ in pattern.fields]
        cls = self.cls if depth == 0 else None
        if not self.is_cautious:
            if cls is None:
                self._require(f"isinstance({subject}, {self.scope.name(wanted)})", depth)
            can_read = not has_arguments(wanted) and set(names) <= set(fields_of(wanted) or ())
        elif cls is not None and not _might_be(cls, wanted, set()):
            self._require(NEVER, 0)
            can_read = False
        else:
            if cls is None:
                ruled_out: set[type] = set()
                ask = self.scope.name(cache(partial(_might_be, wanted=wanted, ruled_out=ruled_out)))
                kind, cls = f"type({subject})", wanted
                other = f"{kind} not in {self.scope.name(ruled_out)} and {ask}({kind})"
                self._require(f"{kind} is {self.scope.name(wanted)}", depth, other)
            stored = {name for name, _, _ in fields(cls) or () if is_stored(cls, name)}
            can_read = is_transparent(cls) and stored.issuperset(names)
        self.is_exact &= can_read
        for name, part in pattern.fields if can_read else ():
            self._add(part, self._field(name, subject, depth), depth + 1)

    def _field(self, name: str, subject: str, depth: int) -> str:
        return (depth == 0 and self.known.get(name)) or read(name, subject)

    def _items(self, items: tuple[Any, ...], subject: str, depth: int) -> None:
        rests = [at for at, item in enumerate(items) if type(item) is Rest]
        size = f"{'>=' if rests else '=='} {len(items) - len(rests)}"
        self._require(f"is_sequence({subject}) and len({subject}) {size}", depth + 1)
        self.is_exact &= len(rests) < 2
        for at, item in enumerate(items):
            if rests == [at]:
                stop = at + 1 - len(items) or ""
                self._bind(item.name, f"tuple({subject}[{at}:{stop}])", depth)
            elif not rests or at < rests[0]:
                self._add(item, f"{subject}[{at}]", depth + 1)
            elif at > rests[-1]:
                self._add(item, f"{subject}[{at - len(items)}]", depth + 1)

    def _operation(self, pattern: Operation, subject: str, depth: int) -> None:
        self._node(pattern.head, subject, depth)
        self.is_exact, names = False, pattern.names
        if pattern.is_associative or CHILDREN in names or has_arguments(pattern.head.cls):
            return
        operands = ", ".join(self._field(name, subject, depth) for name in names)
        if len(names) == 1:
            self._require(f"is_sequence({operands})", depth + 1)
        for part in pattern.operands:
            if isinstance(part, Node):
                self._require(f"has_instance(({operands}), {self.scope.name(part.cls)})", depth + 2)


def variants(pattern: Any) -> list[Any]:
    """Patterns with no commutative pair that together match what this does, if they are few."""
    return list(_variants(pattern)) if _count(pattern) <= _MOST_VARIANTS else [pattern]


def _is_pair(pattern: Any) -> bool:
    return isinstance(pattern, Operation) and len(pattern.names) == 2 and not pattern.is_associative


def _parts(pattern: Any) -> list[Any]:
    if _is_pair(pattern):
        return [*_parts(pattern.head), *pattern.operands]
    if isinstance(pattern, Node):
        return [part for _, part in pattern.fields]
    return list(pattern.items) if isinstance(pattern, Items) else []


def _count(pattern: Any) -> int:
    count = 1 + _is_pair(pattern)
    for part in _parts(pattern):
        count *= _count(part)
    return count


def _variants(pattern: Any) -> Iterator[Any]:
    for parts in product(*map(_variants, _parts(pattern))):
        if _is_pair(pattern):
            others = list(dict(pattern.head.fields))
            for names in pattern.names, pattern.names[::-1]:
                yield evolve(pattern.head, fields=tuple(zip([*others, *names], parts)))
        elif isinstance(pattern, Node):
            yield evolve(pattern, fields=tuple(zip(dict(pattern.fields), parts)))
        else:
            yield evolve(pattern, items=parts) if isinstance(pattern, Items) else pattern


def _has_instance(items: Any, cls: type) -> bool:
    return any(isinstance(item, cls) for item in items)


def _might_be(cls: type, wanted: type, ruled_out: set[type]) -> bool:
    """Whether an instance of `cls` might be a `wanted`. If not, `cls` joins `ruled_out`."""
    if type.__subclasscheck__(wanted, cls) or not is_transparent(cls):
        return True
    ruled_out.add(cls)
    return False
