"""Skipping the rules whose patterns cannot match, by a function that is generated for each class.

A `match` that fails costs several times as much as the class tests that show it will. The tests are
made in Python's own order, and stop with "call the rule" at the first step that might run the
user's code or raise, so a rule is skipped only where it would have done nothing at all.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType, NoneType
from typing import Any, TypeAlias

from ...ir.tree.records import compile_function, is_stored, is_transparent, read
from ...ir.tree.shapes import SHAPES, Shapes, fields
from .sources import patterns_of, resolve

Rules: TypeAlias = "tuple[Callable[[Any], Any], str, Rules] | None"
"""A rule's function, its name, and the other rules. It is quicker to loop over than a tuple."""

Prefilter: TypeAlias = Callable[[Any], Rules]
"""Returns a class's rules, starting at the first that might apply to a node."""

_CALL = "True"
_LARGEST = 100
"""The size of the largest pattern, in `ast` nodes. Python limits how deeply its test can nest."""


def make_prefilter(
    cls: type, rules: Rules, shapes: Shapes = SHAPES
) -> tuple[Prefilter | None, int]:
    """Return the prefilter, or None if it would not help, and the depth that it reads to.

    If it rejects every rule at a node, no edit below that depth, its `reach`, can change that.
    """
    writer, lines, rest = _Writer(cls, shapes), [], rules
    while rest is not None and (test := writer.rule(rest[0])) != _CALL:
        lines += [f"    if {test}: return {writer.name(rest)}"]
        rest = rest[2]
    if not lines:
        return None, 0
    lines = ["try:", *lines, "except AttributeError:", f"    return {writer.name(rules)}"]
    lines += [f"return {writer.name(rest)}"]
    return compile_function("prefilter(node)", lines, **writer.scope), writer.reach


class _Writer:
    """Writes expressions that are false only if a pattern fails on `node`, whose type is `cls`."""

    def __init__(self, cls: type, shapes: Shapes) -> None:
        self.cls, self.reach = cls, 0
        scalars = {kind for kind in (int, float, bool, str, NoneType) if shapes[kind] is None}
        self.scope: dict[str, Any] = {"scalars": scalars}

    def name(self, value: object) -> str:
        self.scope[name := f"value{len(self.scope)}"] = value
        return name

    def rule(self, function: Callable[[Any], Any]) -> str:
        if not isinstance(function, FunctionType) or (patterns := patterns_of(function)) is None:
            return _CALL
        if any(len(list(ast.walk(pattern))) > _LARGEST for pattern in patterns):
            return _CALL
        self.resolve = partial(resolve, function=function)
        return self.any_of(patterns, "node", 0)

    def any_of(self, patterns: list[ast.pattern], subject: str, depth: int) -> str:
        tests = [self.test(pattern, subject, depth, _CALL) for pattern in patterns]
        return _CALL if _CALL in tests else f"({' or '.join(tests) or False})"

    def test(self, pattern: ast.pattern, subject: str, depth: int, then: str) -> str:
        """`then` is the test for what Python matches next, once this pattern has matched."""
        match pattern:
            case ast.MatchAs(inner):
                return self.test(inner, subject, depth, then) if inner else then
            case ast.MatchOr(patterns):
                return self.any_of(patterns, subject, depth)
            case ast.MatchSingleton(value):
                self.reach = max(self.reach, depth)
                return f"({subject} is {value} and {then})"
            case ast.MatchValue(literal) if not isinstance(literal, ast.Attribute):
                # This needs no reach: it is false only of data, and data is never edited.
                constant = self.name(ast.literal_eval(literal))
                return f"(type({subject}) not in scalars or {subject} == {constant} and {then})"
            case ast.MatchClass(name) if wanted := _ordinary(self.resolve(name)):
                if depth == 0 and not _might_be(self.cls, wanted, set()):
                    return "False"
                if depth == 0:
                    return self.inside(pattern, wanted, self.cls, subject, depth, then)
                self.reach = max(self.reach, depth)
                inside = self.inside(pattern, wanted, wanted, subject, depth, then)
                ruled_out: set[type] = set()
                ask = self.name(cache(partial(_might_be, wanted=wanted, ruled_out=ruled_out)))
                other = f"type({subject}) not in {self.name(ruled_out)} and {ask}(type({subject}))"
                return f"({inside} if type({subject}) is {self.name(wanted)} else {other})"
        return _CALL

    def inside(
        self, pattern: ast.MatchClass, wanted: type, cls: type, subject: str, depth: int, then: str
    ) -> str:
        """The test for the arguments of a pattern for `wanted`, on a subject of exactly `cls`."""
        positional = getattr(wanted, "__match_args__", ())
        if type(positional) is not tuple or len(positional) < len(pattern.patterns):
            return _CALL
        names = [*positional[: len(pattern.patterns)], *pattern.kwd_attrs]
        stored = [name for name, _, _ in fields(cls) or () if is_stored(cls, name)]
        if not is_transparent(cls) or any(n not in stored or names.count(n) > 1 for n in names):
            return _CALL
        for name, inner in reversed([*zip(names, pattern.patterns + pattern.kwd_patterns)]):
            then = self.test(inner, read(name, subject), depth + 1, then)
        return then


def _ordinary(value: Any) -> type | None:
    """The value, if it is a class whose metaclass does not customise `isinstance`."""
    meta = type(value)
    is_ordinary = issubclass(meta, type) and meta.__instancecheck__ is type.__instancecheck__
    return value if is_ordinary else None


def _might_be(cls: type, wanted: type, ruled_out: set[type]) -> bool:
    """Whether an instance of `cls` might be a `wanted`. If not, `cls` joins `ruled_out`."""
    if type.__subclasscheck__(wanted, cls) or not is_transparent(cls):
        return True
    ruled_out.add(cls)
    return False
