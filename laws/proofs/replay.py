"""Confirming the solver's counterexample, by running both functions with the Python backend."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...backends import AssertionFailed, ExecutionError, UndefinedBehaviour, compile_module
from ...backends.boundary import element_of as runtime_type
from ...backends.comparing import same_number
from ...backends.compiled import PythonFunction
from ...backends.runtime import Poison
from ...ir import IRError, Op, Type
from ...ir.mlir.attributes import FloatType, IntegerType, ShapedType, i1
from ...ir.mlir.kit.constraints import element_of
from .elements import scalar_function
from .results import Deadline, Proof, Undecided

_UNDEFINED, _FAILED = "undefined behaviour", "a failed assertion"
_FUEL = 1_000_000


def confirm(
    name: str,
    before: Op,
    after: Op,
    bits: Sequence[int | None],
    lane: int,
    lanes: Sequence[int],
    deadline: Deadline,
) -> Proof | None:
    """The refutation for these arguments, of which None is poison, or None if they are not one."""
    signature = before.function_type
    values = [
        Poison("is an argument") if each is None else runtime_type(element_of(t)).from_bits(each)
        for each, t in zip(bits, signature.inputs)
    ]
    old, new = _run(before, lane, values), _run(after, lane, values)
    if _refines(old, new):
        return None
    for other in lanes:  # one element's undefined behaviour is that of the whole program
        deadline.left()
        if other != lane and _run(before, other, values) == _UNDEFINED:
            return None
    arguments = tuple(map(_plain, values, signature.inputs))
    old, new = (_outcome(each, signature.results) for each in (old, new))
    call = f"{name}({', '.join(map(_text, arguments, signature.inputs))})"
    reason = f"{call} gives {_text(old)} before, and {_text(new)} after"
    if any(isinstance(each, ShapedType) for each in (*signature.inputs, *signature.results)):
        reason += f", in element {lane}"
    return Proof("refuted", reason, before.sym_name, arguments, old, new)


def _run(function: Op, lane: int, values: Sequence[Any]) -> Any:
    """The list of results, or the way in which the call failed."""
    try:
        scalar = scalar_function(function, lane, to_run=True)
        compiled = compile_module(scalar, fuel=_FUEL)[function.sym_name]
        assert isinstance(compiled, PythonFunction)
        results = compiled.call_raw(values)
    except UndefinedBehaviour:
        return _UNDEFINED
    except AssertionFailed:
        return _FAILED
    except (ExecutionError, IRError) as error:
        problem = getattr(error, "message", error)
        raise Undecided(f"a possible counterexample cannot be run: {problem}") from None
    return [results] if len(function.function_type.results) == 1 else list(results or ())


def _refines(old: Any, new: Any) -> bool:
    if isinstance(old, str) or isinstance(new, str):
        return old in (_UNDEFINED, new)
    return all(
        type(a) is Poison or (type(b) is not Poison and same_number(a, b)) for a, b in zip(old, new)
    )


def _plain(value: Any, type_: Type) -> Any:
    element = element_of(type_)
    if type(value) is Poison:
        return "poison"
    if isinstance(element, IntegerType) and element.signedness == "unsigned":
        return value % (1 << element.width)
    return bool(value) if element is i1 else value


def _outcome(results: Any, types: Sequence[Type]) -> Any:
    if isinstance(results, str):
        return results
    values = tuple(map(_plain, results, types))
    return values[0] if len(values) == 1 else values or None


def _text(value: Any, type_: Type | None = None) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_text, value))})"
    if value != value and type_ and isinstance(element := element_of(type_), FloatType):
        return f"the NaN {runtime_type(element).bits(value):#x}"
    return "nothing" if value is None else str(value).lower()
