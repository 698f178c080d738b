"""Checking that a rewritten program computes the same results as the original."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from ..ir import Failure, Op
from .boundary import Function
from .compiled import PythonFunction, compile_module

_FUEL = 100_000_000
"""The default fuel for the original program."""


def same_results(
    original: Op, entry: str = "main", *arguments: Any, fuel: int | None = None
) -> Callable[[Op], Failure | None]:
    """Return a check for `Trace.blame`: does `entry` compute the same as it does in `original`?

    The original runs immediately. The check returns a `Failure` for the first difference in the
    results or in the final contents of the arrays. It raises if the program is invalid, has
    undefined behaviour or runs out of fuel.

    Without `fuel`, the original may make 100,000,000 loop iterations and calls, and a checked
    program 20 times as many as the original made, plus 100,000. Floats are compared by their bits,
    except that all NaNs are equal. Arrays are restored after each call.
    """
    function = compile_module(original, only=[entry], fuel=_FUEL if fuel is None else fuel)[entry]
    expected = _observe(function, arguments)
    if fuel is None and isinstance(function, PythonFunction):
        used = function._fuel.limit - function._fuel.left if function._fuel else 0
        fuel = 20 * used + 100_000

    def check(program: Op) -> Failure | None:
        found = _observe(compile_module(program, only=[entry], fuel=fuel)[entry], arguments)
        name = function.signature.name
        for (what, old), (other, new) in zip_longest(expected, found, fillvalue=("nothing", 0)):
            if what != other:
                return Failure(f"{name} gives {other} where the input gave {what}")
            if _bits(old) != _bits(new):
                return Failure(f"{what} of {name} is {new!r}, but the input gave {old!r}")
        return None

    return check


def _observe(function: Function, arguments: Sequence[Any]) -> list[tuple[str, Any]]:
    """Return each number that a call outputs. Arrays are restored in place, to keep aliasing."""
    arrays = [(n, a, a.copy()) for n, a in enumerate(arguments, 1) if hasattr(a, "setflags")]
    try:
        outcome = function(*arguments)
        results = [outcome] if len(function.signature.results) == 1 else outcome or ()
        named = [(f"result {n}", result) for n, result in enumerate(results, 1)]
        named += [(f"argument {n}", array) for n, array, _ in arrays]
        return [number for name, value in named for number in _numbers(name, value)]
    finally:
        for _, array, saved in arrays:
            if array.flags.writeable:
                array[...] = saved


def _numbers(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(value, "shape"):
        yield name, value
        return
    from numpy import ndindex  # NumPy is optional

    for index, element in zip(ndindex(value.shape), value.ravel().tolist()):
        yield f"element {list(index)} of {name}", element


def _bits(number: Any) -> Any:
    """A key that tells 0.0 from -0.0. All NaNs are equal, as their bits depend on the machine."""
    return number.hex() if isinstance(number, float) else number
