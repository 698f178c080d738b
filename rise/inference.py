"""Type inference. It visits only untyped nodes, and reuses subterms that already have types."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

from .depth import recursive
from .signatures import Length, signature
from .terms import App, Lambda, Literal, Primitive, Term, Var, spine, type_of
from .types import Function, Index, RiseTypeError, Type, f32
from .unification import (
    LITERAL,
    SCALAR,
    Hole,
    Open,
    Unsolved,
    class_of,
    describe,
    follow,
    parts,
    resolve,
    unify,
)

_Builder: TypeAlias = Callable[[], Term]
"""Builds the typed term, once all type variables are solved."""

_Scope: TypeAlias = Mapping[str, Open]


@recursive
def infer(term: Term, expected: Type | None = None) -> Term:
    """Return `term` fully typed, with type `expected` if given. Raises `RiseTypeError`."""
    if not isinstance(term, Term):
        raise RiseTypeError(f"expected a term, not {term!r}")
    if term.type is not None and (expected is None or term.type == expected):
        return term
    inference = _Inference()
    build = inference.check(term, Hole() if expected is None else expected, {}, term)
    for literal in inference.literals:
        if class_of(literal) is Hole:
            unify(literal, f32)
    return build()


@recursive
def infer_closed(term: Term) -> Term:
    """Like `infer`, but the term must have no free variables."""
    if isinstance(term, Term) and term.free:
        raise RiseTypeError(f"`{min(term.free)}` is not bound in `{term!r}`")
    return infer(term)


class _Inference:
    """The state of one inference. `around` is the enclosing term, which error messages show."""

    def __init__(self) -> None:
        self.lengths: list[tuple[Length, Term, Open]] = []
        self.literals: list[Hole] = []
        self.free: dict[str, Open] = {}

    def check(self, term: Term, needed: Open, scope: _Scope, around: Term) -> _Builder:
        if isinstance(term, Lambda) and term.type is None:
            return self.check_lambda(term, needed, scope, around)
        found, build = self.synthesize(term, scope, term)
        self.require(term, found, needed, around)
        return build

    def synthesize(self, term: Term, scope: _Scope, around: Term) -> tuple[Open, _Builder]:
        if term.type is not None:
            for name, used_as in term.free.items():
                declared = scope[name] if name in scope else self.free.setdefault(name, used_as)
                if declared is not used_as:
                    self.require(Var(name), declared, used_as, term)
            return term.type, lambda: term
        match term:
            case App():
                return self.synthesize_application(term, scope)
            case Primitive(name, sizes):
                found, length = signature(term)
                if length:
                    self.lengths.append((length, around, found))
                return found, lambda: Primitive(name, sizes, _resolved(found, around, term))
            case Var(name):
                found = scope[name] if name in scope else self.free.setdefault(name, Hole())
                return found, lambda: Var(name, _resolved(found, around, term))
            case Literal(value):
                found = Hole(LITERAL if isinstance(value, int) else SCALAR)
                self.literals.append(found)
                return found, lambda: _literal(value, resolve(found))
        assert isinstance(term, Lambda)
        found = Hole()
        return found, self.check_lambda(term, found, scope, around)

    def synthesize_application(self, term: App, scope: _Scope) -> tuple[Open, _Builder]:
        head, arguments = spine(term)
        result, build_head = self.synthesize(head, scope, term)
        needs: list[Open] = []
        for argument in arguments:
            if class_of(result) is Hole:
                unify(result, (Function, Hole(), Hole()))
            if class_of(result) is not Function:
                raise RiseTypeError(
                    f"`{head(*arguments[: len(needs)])!r}` has type {describe(result)}, "
                    f"so it cannot be applied to `{argument!r}`\n  in `{term!r}`"
                )
            needed, result = parts(follow(result))
            needs.append(needed)
        # Check data arguments first, so that an error inside a function is reported there.
        order = sorted(range(len(needs)), key=lambda i: class_of(needs[i]) is Function)
        builders = {i: self.check(arguments[i], needs[i], scope, term) for i in order}

        def build() -> Term:
            built = build_head()
            for i in range(len(needs)):
                assert isinstance(built.type, Function)
                built = App(built, builders[i](), built.type.result)
            return built

        return result, build

    def check_lambda(self, term: Lambda, needed: Open, scope: _Scope, around: Term) -> _Builder:
        name, parameter, result = term.parameter.name, term.parameter.type or Hole(), Hole()
        self.require(term, (Function, parameter, result), needed, around)
        build_body = self.check(term.body, result, {**scope, name: parameter}, term)

        def build() -> Term:
            body, taken = build_body(), _resolved(parameter, term, term.parameter)
            return Lambda(Var(name, taken), body, Function(taken, type_of(body)))

        return build

    def require(self, term: Term, found: Open, needed: Open, around: Term) -> None:
        if not unify(found, needed):
            raise RiseTypeError(
                f"`{term!r}` has type {describe(found)}, but {describe(needed)} is needed"
                + _within(term, around)
            )
        if self.lengths:
            self.solve_lengths()

    def solve_lengths(self) -> None:
        while True:
            waiting = []
            for entry in self.lengths:
                length, term, found = entry
                holds = length.solve()
                if holds is None:
                    waiting.append(entry)
                elif not holds:
                    raise RiseTypeError(
                        f"in `{term!r}`, {length.error_message()}\n"
                        f"  `{spine(term)[0]!r}` would have type {describe(found)}"
                    )
            if len(waiting) == len(self.lengths):
                return
            self.lengths = waiting


def _within(term: Term, around: Term) -> str:
    return "" if around is term else f"\n  in `{around!r}`"


def _resolved(found: Open, around: Term, term: Term) -> Type:
    try:
        resolved: Type = resolve(found)
    except Unsolved:
        raise RiseTypeError(
            f"cannot infer the type of `{term!r}`, which is {describe(found)} so far"
            + _within(term, around)
        ) from None
    return resolved


def _literal(value: float, type_: Type) -> Literal:
    if not isinstance(type_, Index):
        return Literal(float(value), type_)
    if not 0 <= value < type_.size:
        raise RiseTypeError(f"the index {value} is outside an array of length {type_.size}")
    return Literal(value, type_)
