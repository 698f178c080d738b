"""Equations as rules on first-order terms, and rewriting with them where data may be unknown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin

from ...drivers.saturation.rewrites import only_stores
from ...ir.tree.compare import has_written
from ...ir.tree.shapes import ALL_SHAPES, fields
from ...strategies.equations.building import build
from ...strategies.equations.classes import CHILDREN
from ...strategies.equations.equation import Equation
from ...strategies.equations.patterns import (
    Computed,
    Items,
    Literal,
    Node,
    Pattern,
    Rest,
    Variable,
    show,
    subpatterns,
    walk,
)
from .first_order import (
    Application,
    Head,
    Term,
    matched,
    replaced,
    substituted,
    subterms,
    variables_of,
)

_SCALARS = {cls.__name__: cls for cls in (int, float, bool, str, bytes)}
NOTHING = Application(Head(Literal, Literal(None)))
"""A rule that would give this has not matched."""


class Unsupported(Exception):
    """Unification does not find all the overlaps of an equation. It says why."""


class TermRule(NamedTuple):
    name: str
    left: Term
    right: Term
    guard: Term | None


def term_rules(equations: Sequence[Equation]) -> list[TermRule]:
    sides = [side for each in equations for side in (each.left, each.right)]
    nodes = [part for side in sides for part in walk(side) if isinstance(part, Node)]
    rules = []
    for each in equations:
        if problem := next(_problems(each, nodes), None):
            raise Unsupported(f"{each.name} {problem}")
        fresh = (f"_{n}" for n in count(1))
        left, right = _term(each.left, fresh), _term(each.right, fresh)
        guard = None if each.guard is None else _term(each.guard, fresh)
        rules.append(TermRule(each.name, left, right, guard))
    return rules


def _problems(equation: Equation, nodes: list[Node]) -> Iterator[str]:
    if not isinstance(equation.left, Node) or isinstance(equation.right, Computed):
        yield "has a left side that is not a record, or computes all of its right side"
    for side in equation.left, equation.right:
        for part in walk(side):
            if isinstance(part, Rest):
                yield f"has the sequence variable {show(part)}"
            elif isinstance(part, Node):
                yield from _node_problems(part, side is equation.left, nodes)
                declared = (*equation.commutative, *equation.associative)
                if side is equation.left and issubclass(part.cls, declared):
                    yield f"declares {part.cls.__name__} commutative or associative"
            elif not isinstance(part, Variable | Items | Computed) and not _is_data(part):
                yield f"has {show(part)}, which is not a record, a sequence or data"


def _node_problems(node: Node, is_matched: bool, nodes: list[Node]) -> Iterator[str]:
    cls, given = node.cls, dict(node.fields)
    compared = {name for name, _, is_compared in fields(cls) or () if is_compared}
    if fields(cls) is None or CHILDREN in given or has_written(cls, "__eq__"):
        yield f"has {cls.__name__}, which is not a record that is compared by its fields"
    if is_matched and (ignored := sorted(given.keys() - compared)):
        yield f"matches {cls.__name__}.{ignored[0]}, which `==` ignores"
    if not (is_matched or (only_stores(cls) and compared <= given.keys())):
        yield f"makes {cls.__name__}, whose constructor may do more than store its arguments"
    for other in nodes:
        if is_matched and other.cls is not cls and issubclass(other.cls, cls):
            yield f"matches {cls.__name__}, and so also its subclass {other.cls.__name__}"
        for name, part in other.fields if other.cls is cls else ():
            mine = given.get(name)
            if isinstance(part, Items) and isinstance(mine, Items) and part.kind != mine.kind:
                yield f"has another kind of sequence in {cls.__name__}.{name} than {show(other)}"


def _is_data(pattern: Pattern) -> bool:
    return isinstance(pattern, Literal) and ALL_SHAPES[type(pattern.value)] is None


def _term(pattern: Pattern, fresh: Iterator[str]) -> Term:
    if isinstance(pattern, Variable):
        return pattern.name
    if isinstance(pattern, Node):
        head, given = _record_head(pattern.cls), dict(pattern.fields)
        parts = [_term(given[name], fresh) if name in given else next(fresh) for name in head.names]
        return Application(head, tuple(parts))
    parts = [_term(part, fresh) for part in subpatterns(pattern)]
    if isinstance(pattern, Computed):
        head = Head(Computed, pattern.function, data=(object,) * len(parts))
    elif isinstance(pattern, Items):
        head = Head(Items, pattern.kind, data=(None,) * len(parts))
    else:
        head = Head(Literal, pattern)
    return Application(head, tuple(parts))


def _record_head(cls: type) -> Head:
    """A field that is annotated as a number or a string is taken to hold one."""
    types: dict[str, Any] = {}
    for base in cls.__mro__[::-1]:
        types |= {field.name: field.type for field in vars(base).get("__attrs_attrs__", ())}
        types |= {name: f.type for name, f in vars(base).get("__dataclass_fields__", {}).items()}
    if issubclass(cls, tuple):
        types |= getattr(cls, "__annotations__", {})
    data = {
        name: _scalar(types.get(name)) or (None if has_children and ALL_SHAPES[cls] else object)
        for name, has_children, is_compared in fields(cls) or ()
        if is_compared
    }
    return Head(Node, cls, tuple(data), tuple(data.values()))


def _scalar(annotation: Any) -> type | None:
    """The first class in an annotation, which may be text, if it allows only scalars and None."""
    annotation = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(annotation, str):
        options = [_SCALARS.get(name := each.strip(), name) for each in annotation.split("|")]
    else:
        is_union = get_origin(annotation) in (Union, UnionType)
        options = list(get_args(annotation)) if is_union else [annotation]
    found: list[Any] = [each for each in options if each not in ("None", NoneType)]
    return found[0] if found and all(each in _SCALARS.values() for each in found) else None


def as_pattern(term: Term) -> Pattern:
    if isinstance(term, str):
        return Variable(term)
    (kind, label, names, _), parts = term.head, tuple(map(as_pattern, term.arguments))
    if kind is Node:
        return Node(label, tuple(zip(names, parts)))
    return label if kind is Literal else kind(label, parts)  # type: ignore[no-any-return]


def is_computed(term: Term) -> bool:
    """Whether any part of it is a call of a function."""
    parts = (part for _, part, _ in subterms(term))
    return any(not isinstance(part, str) and part.head.kind is Computed for part in parts)


def evaluated(term: Term) -> Term:
    """The term with data for each call whose arguments are known, unless it raises."""
    if isinstance(term, str):
        return term
    term = Application(term.head, tuple(map(evaluated, term.arguments)))
    if term.head.kind is Computed and (value := _value(term)) and _is_data(value):
        return Application(Head(Literal, value))
    return term


def holds(guard: Term) -> bool | None:
    """None if it depends on a variable, or raises."""
    value = _value(guard)
    return None if value is None else bool(value.value)


def _value(term: Term) -> Literal | None:
    try:
        return None if variables_of(term) else Literal(build(as_pattern(term), {}))
    except Exception:  # the values are made up, and may be outside the function's domain
        return None


def rewrites(
    term: Term, rules: Sequence[TermRule], assumed: Sequence[Term]
) -> Iterator[Term | None]:
    """The result of each rewrite, or None for one whose guard is neither known nor `assumed`."""
    for path, part, data in subterms(term):
        for rule in () if data else rules:
            if (found := matched(rule.left, part)) is not None:
                guard = rule.guard and substituted(rule.guard, found)
                if verdict := guard is None or guard in assumed or holds(guard):
                    if (result := evaluated(substituted(rule.right, found))) != NOTHING:
                        yield replaced(term, path, result)
                elif verdict is None:
                    yield None
