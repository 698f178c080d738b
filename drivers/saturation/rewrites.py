"""Equations as rewrites on numbered symbols."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from pyrsistent import PVector

from ...ir.core.failure import Failure
from ...ir.tree.compare import has_written, same_tree
from ...ir.tree.shapes import ALL_SHAPES, fields, ordered_keys
from ...ir.tree.splice import Splice
from ...strategies.core import Strategy
from ...strategies.equations.building import build
from ...strategies.equations.classes import CHILDREN, construct, fields_of
from ...strategies.equations.equation import Equation
from ...strategies.equations.operations import has_data_of
from ...strategies.equations.patterns import (
    Entries,
    Items,
    Literal,
    Node,
    Pattern,
    Rest,
    Variable,
    show,
    variables,
    walk,
)
from .terms import Group, Symbol, Terms, grouped, is_named_tuple, ungrouped

Form: TypeAlias = "str | int | tuple[int, tuple[Form, ...]]"
"""A variable of egglog's, a term, or a symbol with its parts."""
Answer: TypeAlias = Callable[[list[Any]], list[Any] | None]

_SEQUENCES = tuple, list, PVector


class Rewrite(NamedTuple):
    left: Form
    right: Form
    answer: Answer | None
    """From the values of the variables `asked`, those of `results`, or None if it must not fire."""
    asked: list[str]
    results: list[str]


def usable(rule: Strategy) -> Equation:
    """The rule, unless `saturate` must refuse it."""
    if not isinstance(rule, Equation):
        raise TypeError(f"saturate cannot use '{rule}': it is not an equation. See `equation`")
    if problem := next(_problems(rule), None):
        raise ValueError(f"saturate cannot use '{rule.name}': {problem}")
    return rule


def _problems(rule: Equation) -> Iterator[str]:
    if isinstance(rule.left, Variable):
        yield "its left side is only a variable, which would match data too"
    if isinstance(rule.right, Node) and rule.right.cls is Splice:
        yield "a Splice is not equal to a node"
    for part in walk(rule.left):
        if isinstance(part, Rest):
            yield f"it has the sequence variable {show(part)}, and an e-node has a fixed arity"
        if not isinstance(part, Node):
            continue
        if issubclass(part.cls, (*rule.commutative, *rule.associative)):
            yield (
                f"it declares {part.cls.__name__} commutative or associative. Leave that out, "
                "and give those laws as equations of their own"
            )
        declared, shape = fields_of(part.cls) or {}, ALL_SHAPES[part.cls]
        for name, below in part.fields:
            if name != CHILDREN and name not in declared:
                yield f"{name} is not a field of {part.cls.__name__}"
            is_data = name != CHILDREN and not declared[name].has_children
            if shape is None or (is_data and variables(below) and type(below) is not Variable):
                yield f"{show(part)} looks inside data. Bind the data, and test it with when="


def mentioned(equations: Sequence[Equation]) -> dict[type, set[str]]:
    """The classes in the patterns, each with the fields that are matched, or built from a match."""
    found: dict[type, set[str]] = {}
    for rule in equations:
        for side in rule.left, rule.right:
            for part in walk(side):
                if isinstance(part, Node):
                    names = [n for n, below in part.fields if side is rule.left or variables(below)]
                    found.setdefault(part.cls, set()).update(names)
                elif isinstance(part, Items | Entries):
                    kinds: Any = _SEQUENCES if isinstance(part, Items) else [Mapping]
                    found = {kind: set() for kind in kinds} | found
    return found


class Translation:
    """A left side also matches subclasses, and so has a rewrite for each choice of its symbols."""

    def __init__(self, equations: Sequence[Equation], terms: Terms) -> None:
        self._terms = terms
        self._rules = [(rule.left, _RightSide(rule, terms), set[Form]()) for rule in equations]
        self._symbols = -1

    def new_rewrites(self) -> list[Rewrite]:
        """Those that have not been returned yet. A computed value may bring new symbols."""
        found = []
        while self._symbols < len(self._terms.matchable):
            self._symbols = len(self._terms.matchable)
            for left, right, known in self._rules:
                for form in self._forms(left, right.names):
                    if form not in known and self._is_node(form):
                        known.add(form)
                        found.append(right.rewrite(form))
        return found

    def _is_node(self, form: Any) -> bool:
        terms = self._terms
        is_term = isinstance(form, int)
        return terms.is_node(type(terms.values[form]) if is_term else terms.matchable[form[0]].cls)

    def _forms(self, pattern: Pattern | None, names: Mapping[str, str]) -> Iterator[Form]:
        terms = self._terms
        if pattern is None:
            yield "_"
        elif isinstance(pattern, Variable):
            yield names[pattern.name]
        elif isinstance(pattern, Literal):
            yield terms.add(pattern.value)
        else:
            for number, symbol in list(terms.matchable.items()):
                if symbol.cls is not Group and (parts := self._align(pattern, symbol)) is not None:
                    for forms in product(*(self._forms(part, names) for part in parts)):
                        yield _applied(number, forms, terms)

    def _align(self, pattern: Pattern, symbol: Symbol) -> Sequence[Pattern | None] | None:
        """The pattern for each part of a symbol, or None if the symbol does not match."""
        cls: Any = symbol.cls
        _, size, example = symbol
        if isinstance(pattern, Items):
            is_sequence = fields(cls) is None and issubclass(cls, _SEQUENCES)
            return pattern.items if is_sequence and len(pattern.items) == size else None
        if isinstance(pattern, Entries):
            values = {key.value: part for key, part in zip(pattern.keys, pattern.values)}
            if not (issubclass(cls, Mapping) and same_tree(set(values), set(example))):
                return None
            return [values[key] for key in ordered_keys(example)]
        assert isinstance(pattern, Node)
        given: dict[str, Any] = dict(pattern.fields)
        if not issubclass(cls, pattern.cls):
            return None
        if pattern.like and not has_data_of(pattern.like.value, example):
            return None
        if CHILDREN in given:
            return given[CHILDREN].items if len(given[CHILDREN].items) == size else None
        layout = self._terms.layout(cls) or dict.fromkeys(fields_of(cls) or (), True)
        if not given.keys() <= layout.keys():
            return None
        for name, part in given.items():
            if not layout[name] and not variables(part):
                given[name] = Literal(self._terms.as_data(build(part, {})))
        return [*map(given.get, layout), *[None] * size][:size]


class _RightSide:
    """egglog makes the nodes whose constructors only store their arguments, and Python the rest."""

    def __init__(self, rule: Equation, terms: Terms) -> None:
        self._rule, self._terms = rule, terms
        self.names = {name: f"v{n}" for n, name in enumerate(dict.fromkeys(variables(rule.left)))}
        """What egglog calls each variable."""
        self._computed: list[tuple[Pattern, bool]] = []
        self._form = self._translate(rule.right, is_data=False)
        needed = [*(part for part, _ in self._computed), *filter(None, [rule.guard])]
        self._asked = list(dict.fromkeys(name for part in needed for name in variables(part)))

    def rewrite(self, left: Form) -> Rewrite:
        answer = self._answer if self._computed or self._rule.guard else None
        results = [f"r{n}" for n in range(len(self._computed))]
        return Rewrite(left, self._form, answer, [self.names[n] for n in self._asked], results)

    def _translate(self, pattern: Pattern, is_data: bool) -> Form:
        terms = self._terms
        if isinstance(pattern, Variable):
            return self.names[pattern.name]
        if isinstance(pattern, Literal):
            return terms.add(terms.as_data(pattern.value) if is_data else pattern.value)
        if is_data or not (plan := self._plan(pattern)):
            self._computed.append((pattern, is_data))
            return f"r{len(self._computed) - 1}"
        cls, parts, make = plan
        symbol = terms.symbol(cls, len(parts))
        terms.builders.setdefault(symbol, lambda parts: make(ungrouped(parts)))
        return _applied(symbol, [self._translate(*part) for part in parts], terms)

    def _plan(self, pattern: Pattern) -> tuple[Any, list[tuple[Pattern, bool]], Any] | None:
        """If egglog can make it: its class, its parts with `is_data`, and a constructor."""
        if isinstance(pattern, Items) and pattern.kind in (tuple, list):
            parts = [(item, False) for item in pattern.items]
            return None if Rest in map(type, pattern.items) else (pattern.kind, parts, pattern.kind)
        if not (isinstance(pattern, Node) and self._terms.is_simple(cls := pattern.cls)):
            return None
        layout, given = self._terms.layout(cls) or {}, dict(pattern.fields)
        if not (only_stores(cls) and layout.keys() <= given.keys()):
            return None
        ignored = {name: part for name, part in given.items() if name not in layout}

        def make(parts: list[Any]) -> Any:
            others = {name: build(part, {}) for name, part in ignored.items()}
            return construct(cls, others | dict(zip(layout, parts)))

        return cls, [(given[name], not is_open) for name, is_open in layout.items()], make

    def _answer(self, values: list[Any]) -> list[Any] | None:
        rule, bound, results = self._rule, dict(zip(self._asked, values)), []
        try:
            if rule.guard and not build(rule.guard, bound):
                return None
            for pattern, is_data in self._computed:
                value = build(pattern, bound)
                if pattern is rule.right and (value is None or isinstance(value, Failure)):
                    return None
                if pattern is rule.right and isinstance(value, bool | Splice):
                    raise TypeError(f"saturate needs a node for the right side, not {value!r}")
                results.append(self._terms.as_data(value) if is_data else value)
        except Exception as error:
            error.add_note(f"in equation '{rule.name}'")
            raise
        return results


def _applied(symbol: int, parts: Sequence[Form], terms: Terms) -> Form:
    def group(some: Sequence[Form]) -> Form:
        terms.builders[number := terms.symbol(Group, len(some))] = Group
        return number, tuple(some)

    return symbol, tuple(grouped(parts, group))


def only_stores(cls: type) -> bool:
    """Whether its constructor keeps each argument as it is."""
    hooks = "__init__", "__new__", "__post_init__", "__attrs_post_init__"
    converts = any(field.converter for field in getattr(cls, "__attrs_attrs__", ()))
    has_hooks = any(has_written(cls, hook) for hook in hooks) or has_written(type(cls), "__call__")
    return is_named_tuple(cls) or not (converts or has_hooks)
