"""Loading patterns as rules."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any

from attrs import field, frozen

from ....ir import Failure, Op, parse, parse_file, verify
from ....strategies import Group, Rule, Strategy
from ....strategies.expression import Expression
from ....strategies.groups import group_names, unknown
from . import natives
from .matcher import match
from .model import Pattern
from .natives import Natives
from .reader import read_pattern
from .rewriter import Rewrite

MAX_DEPTH = 50
"""The maximum depth of calls between patterns, which use Python's stack."""

_depth = ContextVar("depth", default=0)


def load(
    source: str | os.PathLike[str] | Op,
    *,
    name: str | None = None,
    constraints: Natives | None = None,
    rewrites: Natives | None = None,
    strategies: Mapping[str, Strategy] | None = None,
) -> Group:
    """Make a rule of each `pdl.pattern` in MLIR text, in the file at a `Path`, or in an op.

    `constraints` and `rewrites` are the native functions, by name. The patterns may call each
    other, registered groups, and `strategies`. The group is called `name`, or after the file.

    Native functions get `Op`s, `Value`s, types, attributes, and tuples for ranges. A missing
    function is an error only when a match reaches it. The return value depends on the caller:

    - `apply_native_constraint`: whether it holds; or if it has results, those or None.
    - `apply_native_rewrite`: its results, which may be drafts; or if it has none, the edited `Op`,
      a draft to insert, or None.
    - `rewrite %root with "name"(...)`, which passes the root first: what a rule returns.

    If a rewrite returns a `Failure`, the whole pattern fails and no edit is kept.
    """
    if isinstance(source, os.PathLike):
        name, source = name or Path(source).stem, parse_file(source)
    elif isinstance(source, str):
        source = parse(source)
    elif not isinstance(source, Op):
        raise TypeError(f"load takes MLIR text, a Path or an Op, not {source!r}")
    name = name or "pdl"
    patterns: dict[str, Pattern] = {}
    for number, op in enumerate(patterns_in(source), 1):
        verify(op)
        title = op.sym_name or f"{name}_{number}"
        while title in patterns:  # two modules may use the same name
            title += f"_{number}"
        patterns[title] = read_pattern(op, title)
    given = dict(constraints or {}), dict(rewrites or {}), dict(strategies or {})
    return Group(name, *Library(tuple(patterns.values()), *given).rules.values())


def patterns_in(op: Op) -> list[Op]:
    return [each for each in op.walk() if each.name == "pdl.pattern"]


@frozen(slots=False)
class Library:
    """Patterns that were loaded together, with the functions and strategies they may call."""

    patterns: tuple[Pattern, ...]
    constraints: Natives
    rewrites: Natives
    strategies: Mapping[str, Strategy]

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return {pattern.name: self._rule(pattern) for pattern in self.patterns}

    @cached_property
    def all_rewrites(self) -> Natives:
        return {**self.rewrites, **natives.built_ins(self._find)}

    def _rule(self, pattern: Pattern) -> Rule:
        function, head = PatternFunction(pattern, self), pattern.sources[pattern.root].name
        heads = None if head is None else frozenset([head])
        made = Expression(function, pattern.name)
        return Rule(function, heads, made, pattern.benefit, self._produced(pattern))

    def _find(self, name: str) -> Strategy:
        known = {**self.strategies, **self.rules}
        if name in known:
            return known[name]
        if name not in (groups := group_names()):
            raise LookupError(unknown("pattern or group", name, [*known, *groups]))
        return Group.named(name)

    def _produced(self, pattern: Pattern) -> frozenset[str] | None:
        """The dialects that a pattern and its callees create ops of, or None if not known."""
        found, reached = set(), [pattern]
        for each in reached:
            for inst in each.rewrite:
                if inst.kind == "operation":
                    found.add(str(inst.name).partition(".")[0])
                elif inst.name in natives.CALLS and inst.inputs:
                    name = natives.text_of(each.sources[inst.inputs[0]].constant)
                    callee = next((p for p in self.patterns if p.name == name), None)
                    if callee is None:
                        return None
                    reached += [callee] * (callee not in reached)
                elif inst.name not in (None, *natives.BUILT_IN):
                    return None
        return frozenset(found)

    def __reduce__(self) -> tuple[Any, ...]:
        return Library, (self.patterns, self.constraints, self.rewrites, self.strategies)


@frozen(slots=False, unsafe_hash=True)
class PatternFunction:
    """The function behind a pattern's rule. Its docstring is the pattern's text."""

    pattern: Pattern
    library: Library = field(hash=False)

    def __attrs_post_init__(self) -> None:
        vars(self)["__doc__"] = self.pattern.text

    def __call__(self, op: Op) -> Op | Failure:
        pattern, library = self.pattern, self.library
        if not isinstance(op, Op):
            return Failure("a pattern applies to ops only")
        bound = match(pattern, op, library.constraints)
        if isinstance(bound, Failure):
            return bound
        if op.parent is None:
            return Failure("a pattern does not rewrite the outermost op")
        if _depth.get() == MAX_DEPTH:
            problem = f"patterns call each other more than {MAX_DEPTH} deep"
            raise pattern.error(pattern.sources[pattern.root], problem)
        token = _depth.set(_depth.get() + 1)
        try:
            return Rewrite(pattern, bound, library.all_rewrites).run()
        finally:
            _depth.reset(token)


def patterns_of(rules: list[Strategy]) -> Iterator[Pattern]:
    functions = (getattr(each, "function", None) for each in rules)
    return (each.pattern for each in functions if isinstance(each, PatternFunction))
