"""The reference evaluator. It defines the semantics, and is not meant to be fast.

Arrays and vectors are lists, pairs are tuples, and scalars are Python's floats.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from functools import partial, reduce
from numbers import Integral, Real
from typing import Any

from .depth import recursive
from .inference import infer_closed
from .terms import App, Lambda, Literal, Primitive, Term, Var, parameters_and_result
from .types import Array, Function, Index, Pair, RiseTypeError, Scalar, Type, Vector


@recursive
def evaluate(program: Term, *arguments: Any) -> Any:
    """Run a closed program on numbers, nested lists or NumPy arrays. It returns arrays as lists.

    Arithmetic is in double precision, so it is exact on small integers.
    """
    program = infer_closed(program)
    parameters, _ = parameters_and_result(program)
    if len(arguments) != len(parameters):
        raise RiseTypeError(
            f"a program of type {program.type} takes {len(parameters)} argument(s), "
            f"not {len(arguments)}"
        )
    value = _compile(program)({})
    for number, (argument, parameter) in enumerate(zip(arguments, parameters), 1):
        value = value(_convert(argument, parameter, f"argument {number}"))
    return value


def _convert(value: Any, type_: Type, where: str) -> Any:
    """Check an argument against its type, and convert it to the evaluator's representation."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    match type_, value:
        case Scalar(), Real():
            return float(value)
        case Index(size), Integral() if 0 <= int(value) < size:
            return int(value)
        case Pair(first, second), [a, b]:
            return _convert(a, first, f"{where}[0]"), _convert(b, second, f"{where}[1]")
        case Array(size, element) | Vector(size, element), [*items] if len(items) == size:
            return [_convert(item, element, f"{where}[{i}]") for i, item in enumerate(items)]
    found = f"has length {len(value)}" if isinstance(value, list | tuple) else f"is {value!r}"
    raise RiseTypeError(f"{where} {found}, but {type_} is needed")


def _compile(term: Term) -> Callable[[Mapping[str, Any]], Any]:
    """Compile a term to a function from an environment to the term's value."""
    match term:
        case Var(name):
            return operator.itemgetter(name)
        case Literal(value):
            return lambda _: value
        case Lambda(Var(name), body):
            run = _compile(body)
            return lambda scope: lambda x: run({**scope, name: x})
        case App(function, argument):
            callee, operand = _compile(function), _compile(argument)
            return lambda scope: callee(scope)(operand(scope))
    assert isinstance(term, Primitive)
    implementation = _primitive(term)
    return lambda _: implementation


def _primitive(primitive: Primitive) -> Callable[[Any], Any]:
    match primitive.name, *primitive.sizes:
        case ["map" | "mapSeq" | "mapSeqUnroll" | "mapPar"]:
            return lambda f: lambda xs: [f(x) for x in xs]
        case ["reduce" | "reduceSeq" | "reduceSeqUnroll"]:
            return lambda op: lambda z: lambda xs: reduce(lambda a, x: op(a)(x), xs, z)
        case ["zip"]:
            return lambda xs: lambda ys: list(zip(xs, ys))
        case ["unzip"]:
            return lambda pairs: tuple(map(list, zip(*pairs)))
        case ["makePair"]:
            return lambda a: lambda b: (a, b)
        case ["fst"]:
            return operator.itemgetter(0)
        case ["snd"]:
            return operator.itemgetter(1)
        case ["split" | "asVector" | "asVectorAligned", int(chunk)]:
            return partial(_windows, chunk, chunk)
        case ["slide", int(size), int(step)]:
            return partial(_windows, size, step)
        case ["join" | "asScalar"]:
            return lambda rows: [x for row in rows for x in row]
        case ["transpose"]:
            return lambda rows: list(map(list, zip(*rows)))
        case ["generate"]:
            length = _result_length(primitive)
            return lambda f: [f(i) for i in range(length)]
        case ["vectorFromScalar"]:
            lanes = _result_length(primitive)
            return lambda x: [x] * lanes
        case ["idx"]:
            return lambda i: lambda xs: xs[i]
        case ["let"]:
            return lambda x: lambda f: f(x)
        case ["toMem" | "id"]:
            return lambda x: x
        case ["padClamp", int(left), int(right)]:
            return lambda xs: xs[:1] * left + xs + xs[-1:] * right
        case ["padCst", int(left), int(right)]:
            return lambda x: lambda xs: [x] * left + xs + [x] * right
        case [str(name)] if name in _ARITHMETIC:
            op = _ARITHMETIC[name]
            return lambda a: lambda b: list(map(op, a, b)) if type(a) is list else op(a, b)
    raise RiseTypeError(f"there is no primitive `{primitive!r}`")


def _windows(size: int, step: int, xs: list[Any]) -> list[Any]:
    return [xs[start : start + size] for start in range(0, len(xs) - size + 1, step)]


def _result_length(primitive: Primitive) -> int:
    match primitive.type:
        case Function(_, Array(length) | Vector(length)):
            return length
    raise RiseTypeError(f"`{primitive!r}` cannot have type {primitive.type}")


def _divide(a: float, b: float) -> float:
    """As in C, dividing by zero returns an infinity or NaN."""
    return a / b if b else a * math.copysign(math.inf, b)


_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _divide,
}
