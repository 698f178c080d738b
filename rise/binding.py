"""Free variables, capture-avoiding substitution and alpha equivalence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import count

from ..ir import equivalent
from .depth import recursive
from .terms import App, Lambda, Term, Var


@recursive
def free_variables(term: Term) -> frozenset[str]:
    """Return the names that `term` uses but does not bind. They are cached in each node."""
    return frozenset(term.free)


@recursive
def fresh(hint: str, *avoid: Term | str | Iterable[str]) -> str:
    """Return `hint`, with a number if needed, so that it is not in `avoid` or free in its terms."""
    taken: set[str] = set()
    for item in avoid:
        if isinstance(item, str):
            taken.add(item)
        else:
            taken.update(item.free if isinstance(item, Term) else item)
    if hint not in taken:
        return hint
    stem = hint.rstrip("0123456789")
    return next(name for number in count(1) if (name := f"{stem}{number}") not in taken)


@recursive
def substitute(term: Term, name: str, value: Term) -> Term:
    """Return `term[name := value]`, renaming only binders that would capture a name in `value`.

    Subterms in which `name` is not free are reused. If the type of `value` differs from the
    variable's, the result may be untyped: check it with `infer`.
    """
    if name not in term.free:
        return term
    keeps_types = value.type is not None and value.type == term.free[name]
    incoming = value.free

    def visit(term: Term) -> Term:
        if isinstance(term, App):
            function, argument = term.function, term.argument
            if name in function.free:
                function = visit(function)
            if name in argument.free:
                argument = visit(argument)
            return App(function, argument, term.type) if keeps_types else App(function, argument)
        if isinstance(term, Lambda):
            parameter, body = term.parameter, term.body
            if parameter.name in incoming:
                old, new = parameter.name, fresh(parameter.name, value, body)
                body = substitute(body, old, Var(new, body.free.get(old)))
                parameter = Var(new, parameter.type)
            body = visit(body)
            return Lambda(parameter, body, term.type) if keeps_types else Lambda(parameter, body)
        return value

    return visit(term)


def alpha_equal(a: Term, b: Term) -> bool:
    """Whether the terms and their types are equal, up to renaming of bound variables."""
    # Each side maps its bound names to the number of the pair of lambdas that binds them.
    stack: list[tuple[Term, Term, Mapping[str, int], Mapping[str, int]]] = [(a, b, {}, {})]
    binders = count()
    while stack:
        a, b, left, right = stack.pop()
        if isinstance(a, App) and isinstance(b, App):
            stack += (a.argument, b.argument, left, right), (a.function, b.function, left, right)
        elif isinstance(a, Lambda) and isinstance(b, Lambda):
            if a.parameter.type != b.parameter.type:
                return False
            binder = next(binders)
            left, right = {**left, a.parameter.name: binder}, {**right, b.parameter.name: binder}
            stack.append((a.body, b.body, left, right))
        elif isinstance(a, Var) and isinstance(b, Var):
            if left.get(a.name, a.name) != right.get(b.name, b.name) or a.type != b.type:
                return False
        elif not equivalent(a, b):
            return False
    return True
