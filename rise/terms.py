"""The terms of RISE, as plain attrs trees.

If a term's `type` is not None, all its subterms have types too. An `App` or a `Lambda` derives its
type from its parts if their types agree. Otherwise `infer` finds the type or reports the error.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property, singledispatch
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import Factory, field, frozen

from ..ir import DATA
from ..ir.core.scalars import from_numpy
from .depth import recursive
from .printing import brief, show
from .types import Function, RiseTypeError, Type

Operand: TypeAlias = "Term | float | Callable[..., Any]"
"""What the front end accepts as a term: a term, a number or a Python function."""


class Term:
    """An expression. Calling it applies it, and `+ - * /` build arithmetic."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def type(self) -> Type | None: ...

    @property
    def free(self) -> Mapping[str, Type | None]:
        """The name and type of each free variable."""
        return {}

    def __call__(self, *arguments: Operand) -> Term:
        term = self
        for argument in arguments:
            term = App(term, argument if isinstance(argument, Term) else as_term(argument))
        return term

    def __str__(self) -> str:
        return show(self, _syntax)

    def __repr__(self) -> str:
        return brief(self, _syntax)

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
    """A reference to the innermost enclosing parameter named `name`."""

    name: str
    type: Type | None = field(default=None, metadata=DATA)

    @property
    def free(self) -> Mapping[str, Type | None]:
        return {self.name: self.type}


@frozen(repr=False)
class Literal(Term):
    """A scalar or an index."""

    value: float = field(converter=from_numpy)
    type: Type | None = field(default=None, metadata=DATA)


def _as_sizes(sizes: Iterable[int]) -> tuple[int, ...]:
    return tuple(map(from_numpy, sizes))


@frozen(repr=False)
class Primitive(Term):
    """A built-in function, with its sizes: `split 32` is `Primitive("split", (32,))`."""

    name: str
    sizes: tuple[int, ...] = field(default=(), converter=_as_sizes, metadata=DATA)
    type: Type | None = field(default=None, metadata=DATA)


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


@singledispatch
def as_term(value: Operand) -> Term:
    """Convert a number to a literal. `building` registers the conversion of Python functions."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return Literal(int(value) if isinstance(value, Integral) else float(value))
    raise RiseTypeError(f"expected a term, a number or a function of terms, not {value!r}")


def spine(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """Split an application into its head and arguments: `(f, (a, b))` for `f a b`."""
    arguments: tuple[Term, ...] = ()
    while isinstance(term, App):
        arguments = (term.argument, *arguments)
        term = term.function
    return term, arguments


def subterms(term: Term, skip: Container[str] = ()) -> Iterator[Term]:
    """Yield all subterms, parents first, except the first argument of the primitives in `skip`."""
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
    """Return the type of `term`. Raises `RiseTypeError` if it has none."""
    if term.type is None:
        raise RiseTypeError(f"`{term!r}` has no type yet: pass it through `program` or `infer`")
    return term.type


def parameters_and_result(function: Term) -> tuple[list[Any], Any]:
    """Return the types of a function's parameters, and the type of its result."""
    parameters, result = [], type_of(function)
    while isinstance(result, Function):
        parameters.append(result.parameter)
        result = result.result
    return parameters, result


# Precedence levels, lowest first.
_LAMBDA, _SUM, _PRODUCT, _APPLICATION, _ATOM = range(5)
_INFIX = {"add": ("+", _SUM), "sub": ("-", _SUM), "mul": ("*", _PRODUCT), "div": ("/", _PRODUCT)}


def _syntax(term: Term) -> tuple[int, list[str | tuple[Term, int]]]:
    """The concrete syntax of a term, as in `λxs. map (λx. x * 2) xs`. See `printing.Syntax`."""
    match term:
        case Var(name):
            return _ATOM, [str(name)]
        case Literal(value):
            text = repr(value).removesuffix(".0")
            return _SUM if text.startswith("-") else _ATOM, [text]
        case Primitive(name, sizes):
            return _APPLICATION if sizes else _ATOM, [" ".join([name, *map(str, sizes)])]
        case Lambda():
            binders = ""
            while isinstance(term, Lambda):
                binders, term = f"{binders}λ{term.parameter.name}. ", term.body
            return _LAMBDA, [binders, (term, _LAMBDA)]
    head, arguments = spine(term)
    if not arguments:  # a faulty rule may have put anything here, and its error must still print
        return _ATOM, [f"<{type(term).__name__}>"]
    if isinstance(head, Primitive) and head.name in _INFIX and len(arguments) == 2:
        sign, level = _INFIX[head.name]
        return level, [(arguments[0], level), f" {sign} ", (arguments[1], level + 1)]
    parts: list[str | tuple[Term, int]] = [(head, _APPLICATION)]
    for argument in arguments:
        parts += " ", (argument, _ATOM)
    return _APPLICATION, parts
