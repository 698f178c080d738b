"""Translates a lowered term to statements, by evaluating it on views instead of numbers.

Lambdas and partial applications become Python functions, so none remains in the C.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from attrs import evolve

from .. import types
from ..terms import (
    App,
    Lambda,
    Literal,
    Primitive,
    Term,
    Var,
    parameters_and_result,
    subterms,
    type_of,
)
from . import views
from .emitter import Emitter
from .errors import CompileError
from .indices import Offset
from .layouts import with_adjacent_lanes
from .loops import without_divisions
from .statements import Kind, Procedure
from .views import PairView, Value, View

_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_MAPS: dict[str, Kind] = {"mapSeq": "sequential", "mapSeqUnroll": "unrolled", "mapPar": "parallel"}
_FOLDS: dict[str, Kind] = {"reduceSeq": "sequential", "reduceSeqUnroll": "unrolled"}


def translate(program: Term) -> Procedure:
    """Translate a closed, typed and lowered program."""
    parameters, result = parameters_and_result(program)
    _check_lowered(program)
    inputs = [views.buffers_for(type_, "in") for type_ in parameters]
    outputs = views.buffers_for(result, "out")
    emitter = Emitter()

    def emit() -> None:
        value = _run(program, {}, emitter)
        for type_, buffers in zip(parameters, inputs):
            value = value(views.stored(type_, buffers))
        emitter.write(value, views.stored(result, outputs))

    body = with_adjacent_lanes(without_divisions(emitter.collect(emit), emitter))
    return Procedure(sum(inputs, ()), outputs, body)


def _check_lowered(program: Term) -> None:
    advice = "apply lower_to_c first"
    for term in subterms(program):
        match term:
            case Primitive("reduce"):
                raise CompileError(f"the program is not lowered: a reduce has no order; {advice}")
            case App(Primitive("map"), function):
                for inner in subterms(function, skip={*_MAPS, *_FOLDS, "generate"}):
                    if isinstance(inner, Primitive) and inner.name in _SYMBOLS:
                        raise CompileError(
                            f"the program is not lowered: a map that computes ({inner.name}) "
                            f"is neither sequential nor parallel; {advice}"
                        )


def _run(term: Term, scope: Mapping[str, Any], emitter: Emitter) -> Any:
    match term:
        case Var(name):
            return scope[name]
        case Literal():
            return _constant(term.value, type_of(term))
        case App(function, argument):
            return _run(function, scope, emitter)(_run(argument, scope, emitter))
        case Lambda(parameter, body):
            name = parameter.name
            uses = sum(isinstance(part, Var) and part.name == name for part in subterms(body))
            return lambda value: _run(
                body, {**scope, name: emitter.share(value) if uses > 1 else value}, emitter
            )
        case Primitive():
            implementation = _primitive(term, emitter)
            return _curry(implementation, implementation.__code__.co_argcount)
    raise CompileError(f"{type(term).__name__} is not a RISE term")


def _curry(function: Callable[..., Any], arity: int, *given: Any) -> Any:
    if len(given) == arity:
        return function(*given)
    return lambda argument: _curry(function, arity, *given, argument)


def _constant(value: Any, type_: types.Type) -> Value:
    match type_:
        case types.Vector(lanes, element):
            return View(lanes, lambda _: _constant(value, element), vector=True)
        case types.Index():
            return Offset(int(value))
    return float(value)


def _primitive(primitive: Primitive, emitter: Emitter) -> Callable[..., Any]:
    """Return the translation of a primitive, as a Python function of all its arguments."""
    name, sizes, write = primitive.name, primitive.sizes, emitter.write
    parameters, result = parameters_and_result(primitive)

    def invertible(view: Any, source: Value, inverse: Callable[[Any], Value]) -> Any:
        """Return `view`, set up to be written by writing `source` to `inverse(destination)`."""
        return evolve(view, write=lambda target: write(source, inverse(target)))

    match name:
        case _ if name in _SYMBOLS:
            return lambda x, y: views.arithmetic(_SYMBOLS[name], x, y)
        case _ if name in _MAPS:
            return lambda f, xs: emitter.computed(
                _MAPS[name], View(xs.size, lambda i: f(xs.at(i))), result
            )
        case _ if name in _FOLDS:
            return lambda f, initial, xs: emitter.fold(
                _FOLDS[name], lambda acc, x: f(acc)(x), initial, xs, result
            )
        case "map":
            return lambda f, xs: emitter.rearranged(f, xs, parameters[1].element)
        case "split" | "asVector" | "asVectorAligned":
            return lambda xs: invertible(
                views.split(sizes[0], xs, name != "split"), xs, lambda o: views.join(sizes[0], o)
            )
        case "join" | "asScalar":
            inner = parameters[0].element
            n = inner.size if name == "join" else inner.lanes
            return lambda xs: invertible(
                views.join(n, xs), xs, lambda o: views.split(n, o, name != "join")
            )
        case "transpose":
            return lambda xs: invertible(
                views.transpose(result.size, xs), xs, lambda o: views.transpose(xs.size, o)
            )
        case "zip":
            return lambda xs, ys: invertible(views.zip_(xs, ys), PairView(xs, ys), views.unzip)
        case "unzip":
            return lambda xs: invertible(
                views.unzip(xs), xs, lambda o: views.zip_(o.first, o.second)
            )
        case "slide":
            return lambda xs: views.slide(sizes[0], sizes[1], xs)
        case "padClamp":
            return lambda xs: views.pad_clamp(sizes[0], sizes[1], xs)
        case "padCst":
            return lambda fill, xs: views.pad_constant(sizes[0], sizes[1], fill, xs)
        case "generate":
            return lambda f: View(result.size, f)
        case "idx":
            return lambda i, xs: xs.at(emitter.offset(i, xs.size))
        case "vectorFromScalar":
            return lambda x: View(result.lanes, lambda _: x, vector=True)
        case "makePair":
            return lambda x, y: PairView(x, y)
        case "fst":
            return lambda pair: pair.first
        case "snd":
            return lambda pair: pair.second
        case "let":
            return lambda value, f: f(emitter.share(value))
        case "toMem":
            return lambda value: emitter.store(value, result, "mem")
        case "id":
            return lambda value: value
    raise CompileError(f"the primitive {name!r} has no translation to C")
