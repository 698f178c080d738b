"""The default evaluator and validator, and the comparisons of values and normal forms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from ..backends import AssertionFailed, LimitExceeded, UndefinedBehaviour, compile_module
from ..backends.boundary import Function
from ..backends.comparing import observe, same_number
from ..backends.compiled import functions_of, require_extra
from ..ir import Block, Handle, IRError, Op, equivalent, parse, to_text, verify
from .mlir_generator import first_function
from .reports import Undefined

Oracle: TypeAlias = Callable[..., Any]

_FUEL = 100_000
"""The number of loop iterations and calls after which a run counts as undefined."""
_CACHED = 100


def default_evaluator(backend: str, timeout: float | None) -> Oracle:
    """Return an evaluator that runs the first MLIR function. A failed assertion is a result."""
    require_extra(backend)
    by_text: dict[str, Function] = {}

    def compile_(module: Op) -> Function:
        function = first_function(module)
        if function is None:
            raise ValueError("the program has no function to run")
        (name,) = functions_of(function)
        if backend == "python":
            return compile_module(function, fuel=_FUEL)[name]
        # The other backends are slow to compile, and rewrites often give the same program.
        if (text := to_text(module)) not in by_text:
            if len(by_text) == _CACHED:
                del by_text[next(iter(by_text))]
            owner = function.parent or module
            by_text[text] = compile_module(owner, backend=backend, only=[name])[name]
        return by_text[text]

    @lru_cache(_CACHED)
    def compiled(module: Op) -> Callable[[], Function]:
        # Compile for each run, so that no run sees what an earlier one stored in a global.
        if any(op.name == "memref.global" for op in module.walk()):
            return lambda: compile_(module)
        function = compile_(module)
        return lambda: function

    def evaluate(module: Op, arguments: Sequence[Any]) -> Any:
        try:
            outputs = tuple(observe(compiled(module)(), arguments, timeout).values())
        except AssertionFailed:
            return "a failed assertion"
        except (UndefinedBehaviour, LimitExceeded) as error:
            raise Undefined(error.message) from error
        return outputs[0] if len(outputs) == 1 else outputs or None

    return evaluate


def default_validator(start: Handle) -> Oracle:
    if isinstance(start, Op):
        return _verify
    raise TypeError("except on MLIR, check_valid needs valid=, to accept or reject a program")


def _verify(module: Op) -> None:
    verify(module)
    if not equivalent(parse(to_text(module)), module):
        raise IRError("its printed text parses as a different program")


def same_value(a: Any, b: Any, tolerance: float = 0.0) -> bool:
    """Like `==`, but numbers are compared by `same_number`."""
    a, b = (each.tolist() if hasattr(each, "tolist") else each for each in (a, b))
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(same_value(*pair, tolerance) for pair in zip(a, b))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same_value(a[key], b[key], tolerance) for key in a)
    if isinstance(a, int | float | complex) and isinstance(b, int | float | complex):
        return same_number(a, b, tolerance)
    return bool(a == b)


def same_normal_form(a: Any, b: Any) -> bool:
    """Like `equivalent`, but ignores the order of pure ops, and dead or duplicate ones."""
    if not isinstance(a, Op):
        return equivalent(a, b)
    table: dict[Any, int] = {}
    return equivalent(a, b) or _value_number(a, table, {}, 0) == _value_number(b, table, {}, 0)


def _value_number(op: Op, table: dict[Any, int], values: dict[Any, Any], depth: int) -> int:
    """Value numbering: ops get equal numbers if they compute the same thing in the same way."""

    def contents(block: Block, position: int) -> Any:
        values.update({each: (depth, position, each.index) for each in block.arguments})
        numbered = [(inner, _value_number(inner, table, values, depth + 1)) for inner in block.ops]
        kept = [number for inner, number in numbered if not _is_pure(inner)]
        return *(each.type for each in block.arguments), *kept

    regions = [tuple(map(contents, r.blocks, range(len(r.blocks)))) for r in op.regions]
    # A value that is used before it is defined, as in a graph region, equals no other.
    operands = tuple(values.get(operand, object()) for operand in op.operands)
    targets = tuple(block.region.blocks.index(block) for block in op.successors)
    occurrence = None
    if not _is_pure(op):  # two identical side effects must get different numbers
        occurrence = values[op.head] = values.get(op.head, 0) + 1
    number = table.setdefault((op.head, operands, targets, occurrence, *regions), len(table))
    values.update({result: (number, result.index) for result in op.results})
    return number


def _is_pure(op: Op) -> bool:
    return not op.traits.terminator and all(
        each.traits.effects == frozenset() for each in op.walk()
    )
