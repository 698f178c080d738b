"""The terms of RISE, as plain attrs trees.

A term whose `type` is not None is typed all the way down. An `App` or a `Lambda` takes its type
from its parts when they are typed and fit; otherwise `infer` fills it in, or says what is wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import Factory, field, frozen

from ..ir import DATA
from .depth import recursive
from .types import Function, RiseTypeError, Type

Operand: TypeAlias = "Term | float | Callable[..., Any]"
"""What the front end takes for a term: a term, a number or a Python function."""


class Term:
    """An expression. Calling it applies it, and `+ - * /` build arithmetic."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def type(self) -> Type | None: ...

        @property
        def free(self) -> Mapping[str, Type | None]:
            """The type of each free variable."""

    # The front end and the printer stand on this module, so they are imported late.
    def __call__(self, *arguments: Operand) -> Term:
        from .building import as_term

        term = self
        for argument in arguments:
            term = App(term, argument if isinstance(argument, Term) else as_term(argument))
        return term

    def __str__(self) -> str:
        from .printing import show

        return show(self)

    def __repr__(self) -> str:
        from .printing import brief

        return brief(self)

    __preview__ = __repr__

    def __add__(self, other: Operand) -> Term:
        return Primitive("add")(self, other)

    def __radd__(self, other: Operand) -> Term:
        return Primitive("add")(other, self)

    def __sub__(self, other: Operand) -> Term:
        return Primitive("sub")(self, other)

    def __rsub__(self, other: Operand) -> Term:
        return Primitive("sub")(other, self)

    def __mul__(self, other: Operand) -> Term:
        return Primitive("mul")(self, other)

    def __rmul__(self, other: Operand) -> Term:
        return Primitive("mul")(other, self)

    def __truediv__(self, other: Operand) -> Term:
        return Primitive("div")(self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return Primitive("div")(other, self)


@frozen(repr=False)
class Var(Term):
    """A use of the nearest parameter of this name."""

    name: str
    type: Type | None = field(default=None, metadata=DATA)

    @property
    def free(self) -> Mapping[str, Type | None]:
        return {self.name: self.type}


@frozen(repr=False)
class Literal(Term):
    """A scalar or an index."""

    value: float
    type: Type | None = field(default=None, metadata=DATA)

    @property
    def free(self) -> Mapping[str, Type | None]:
        return {}


@frozen(repr=False)
class Primitive(Term):
    """A built-in function, with its sizes: `split 32` is `Primitive("split", (32,))`."""

    name: str
    sizes: tuple[int, ...] = field(default=(), metadata=DATA)
    type: Type | None = field(default=None, metadata=DATA)

    @property
    def free(self) -> Mapping[str, Type | None]:
        return {}


@recursive
def _lambda_type(term: Lambda) -> Type | None:
    if not isinstance(term.parameter, Var) or not isinstance(term.body, Term):
        raise RiseTypeError(f"expected a Var and a term, not {term.parameter!r} and {term.body!r}")
    parameter, result = term.parameter.type, term.body.type
    if parameter is None or result is None:
        return None
    used_as = term.body.free.get(term.parameter.name, parameter)
    return Function(parameter, result) if used_as is parameter or used_as == parameter else None


@frozen(repr=False)
class Lambda(Term):
    """`λparameter. body`. Its only child is its body."""

    parameter: Var = field(metadata=DATA)
    body: Term
    type: Type | None = field(default=Factory(_lambda_type, takes_self=True), metadata=DATA)

    @cached_property
    def free(self) -> Mapping[str, Type | None]:
        free = dict(self.body.free)
        free.pop(self.parameter.name, None)
        return free


def _app_type(term: App) -> Type | None:
    if not isinstance(term.function, Term) or not isinstance(term.argument, Term):
        raise RiseTypeError(f"expected two terms, not {term.function!r} and {term.argument!r}")
    function, argument = term.function.type, term.argument.type
    if argument is None or not isinstance(function, Function):
        return None
    fits = function.parameter is argument or function.parameter == argument
    return function.result if fits else None


@frozen(repr=False)
class App(Term):
    """`function argument`. Everything is curried: `map f xs` is `App(App(map, f), xs)`."""

    function: Term
    argument: Term
    type: Type | None = field(default=Factory(_app_type, takes_self=True), metadata=DATA)

    @cached_property
    def free(self) -> Mapping[str, Type | None]:
        left, right = self.function.free, self.argument.free
        return {**left, **right} if left and right else left or right


def spine(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """`f a b` gives `(f, (a, b))`."""
    arguments: tuple[Term, ...] = ()
    while isinstance(term, App):
        arguments = (term.argument, *arguments)
        term = term.function
    return term, arguments


def subterms(term: Term, skip: Container[str] = ()) -> Iterator[Term]:
    """The term and all in it, parents first, but for the first argument of those in `skip`."""
    pending = [term]
    while pending:
        term = pending.pop()
        yield term
        match term:
            case Lambda(_, body):
                pending.append(body)
            case App(Primitive(name) as head, _) if name in skip:
                pending.append(head)
            case App(function, argument):
                pending += (argument, function)


def type_of(term: Term) -> Type:
    """The type of a term that must have one."""
    if term.type is None:
        raise RiseTypeError(f"`{term!r}` has no type yet: pass it through `program` or `infer`")
    return term.type


def parameters_and_result(function: Term) -> tuple[list[Any], Any]:
    """The types of a function's parameters, and that of its result."""
    parameters, result = [], type_of(function)
    while isinstance(result, Function):
        parameters.append(result.parameter)
        result = result.result
    return parameters, result
