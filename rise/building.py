"""The front end: primitives as Python values, and Python functions as lambdas.

For example: `program(lambda xs: map_(lambda x: x * 2, xs), Array(8, f32))`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from ..ir.core.signatures import signature
from .binding import fresh, substitute
from .inference import infer_closed
from .terms import Lambda, Primitive, Term, Var, as_term
from .types import RiseTypeError, Type

map_ = Primitive("map")
"""`map_(f, xs)` is the array of `f(x)` for each element. Rules choose how the loop runs."""
map_seq = Primitive("mapSeq")
"""`map_`, as a sequential loop."""
map_seq_unroll = Primitive("mapSeqUnroll")
"""`map_`, as an unrolled loop."""
map_par = Primitive("mapPar")
"""`map_`, as a parallel loop."""
reduce = Primitive("reduce")
"""`reduce(f, init, xs)` combines the elements with `f`, which must be associative."""
reduce_seq = Primitive("reduceSeq")
"""`reduce_seq(f, init, xs)` is a left fold, as a sequential loop."""
reduce_seq_unroll = Primitive("reduceSeqUnroll")
"""`reduce_seq`, as an unrolled loop."""
zip_ = Primitive("zip")
"""`zip_(xs, ys)` is the array of pairs of two arrays of the same length."""
unzip = Primitive("unzip")
"""`unzip(pairs)` is the pair of arrays of the first and the second components."""
make_pair = Primitive("makePair")
"""`make_pair(a, b)` is the pair of `a` and `b`."""
fst = Primitive("fst")
"""The first component of a pair."""
snd = Primitive("snd")
"""The second component of a pair."""
join = Primitive("join")
"""`join(rows)` concatenates an array of arrays."""
transpose = Primitive("transpose")
"""`transpose(rows)` swaps the two outer dimensions."""
generate = Primitive("generate")
"""`generate(f)` is the array of `f(i)` for each index."""
idx = Primitive("idx")
"""`idx(i, xs)` is the element at index `i`."""
let = Primitive("let")
"""`let(x, f)` is `f(x)`, with `x` computed once."""
to_mem = Primitive("toMem")
"""`to_mem(x)` is `x`, stored in a temporary buffer."""
id_ = Primitive("id")
"""The identity function."""
as_scalar = Primitive("asScalar")
"""`as_scalar(vectors)` is the array of all their lanes."""
vector_from_scalar = Primitive("vectorFromScalar")
"""`vector_from_scalar(x)` is a vector with `x` in every lane."""
add = Primitive("add")
"""`add(a, b)` is `a + b`, on scalars or vectors."""
sub = Primitive("sub")
"""`sub(a, b)` is `a - b`, on scalars or vectors."""
mul = Primitive("mul")
"""`mul(a, b)` is `a * b`, on scalars or vectors."""
div = Primitive("div")
"""`div(a, b)` is `a / b`, on scalars or vectors."""


def split(chunk: int) -> Primitive:
    """Split an array into chunks of length `chunk`, which must divide the array's length."""
    return Primitive("split", (chunk,))


def as_vector(lanes: int) -> Primitive:
    """View an array of scalars as an array of vectors."""
    return Primitive("asVector", (lanes,))


def as_vector_aligned(lanes: int) -> Primitive:
    """Like `as_vector`, for data that is aligned to the vector's size."""
    return Primitive("asVectorAligned", (lanes,))


def slide(size: int, step: int = 1) -> Primitive:
    """Sliding windows of `size` elements, `step` apart. The last must end at the array's end."""
    return Primitive("slide", (size, step))


def pad_clamp(left: int, right: int) -> Primitive:
    """Pad an array by repeating its first and last elements."""
    return Primitive("padClamp", (left, right))


def pad_cst(left: int, right: int) -> Primitive:
    """Pad an array with a constant: `pad_cst(1, 1)(0, xs)`."""
    return Primitive("padCst", (left, right))


def program(function: Callable[..., Any], *types: Type) -> Term:
    """Build a typed, closed term from a Python function whose parameters have these types."""
    names = _parameters(function)
    if len(names) != len(types):
        raise RiseTypeError(
            f"the program needs a type for each of ({', '.join(names)}), but got {len(types)}"
        )
    for name, given in zip(names, types):
        if not isinstance(given, Type):
            raise RiseTypeError(f"`{name}` needs a type such as Array(8, f32), not {given!r}")
    return infer_closed(_abstract(function, names, types))


def _function_as_term(value: Callable[..., Any]) -> Term:
    if isinstance(value, Term):
        return value
    if not (names := _parameters(value)):
        raise RiseTypeError(f"expected a term, a number or a function of terms, not {value!r}")
    return _abstract(value, names, [None] * len(names))


as_term.register(Callable, _function_as_term)  # type: ignore[call-overload]


class _Placeholder(str):
    """A parameter's name while its lambda is built. It equals only itself, to avoid capture."""

    __slots__ = ()
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other


def _abstract(
    function: Callable[..., Any], names: Sequence[str], types: Sequence[Type | None]
) -> Term:
    placeholders = [Var(_Placeholder(name), type_) for name, type_ in zip(names, types)]
    body = as_term(function(*placeholders))
    for hint, placeholder in zip(reversed(names), reversed(placeholders)):
        parameter = Var(fresh(hint, body), placeholder.type)
        body = Lambda(parameter, substitute(body, placeholder.name, parameter))
    return body


def _parameters(function: Callable[..., Any]) -> Sequence[str]:
    """Return the names of the positional parameters that have no default."""
    if not callable(function):
        raise RiseTypeError(f"expected a Python function, not {function!r}")
    if type(function) is FunctionType and not function.__dict__:  # `inspect` is slow
        code = function.__code__
        return code.co_varnames[: code.co_argcount - len(function.__defaults__ or ())]
    found = signature(function).parameters.values()
    return [p.name for p in found if p.kind < p.VAR_POSITIONAL and p.default is p.empty]
