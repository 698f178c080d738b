"""A check that a rewritten program still computes what it did."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from ..ir import Failure, Op
from .compiled import Function, compile_module

_FUEL = 100_000_000
"""What the original may use, unless told otherwise."""


def same_results(
    original: Op, entry: str = "main", *arguments: Any, fuel: int | None = None
) -> Callable[[Op], Failure | None]:
    """A check for `Trace.blame`: does a call of `entry` give what it gives in `original`?

    The check returns a `Failure` for the first difference in the results or in what is left in
    the arrays, and raises if the program is invalid, has undefined behaviour or runs out of `fuel`.
    By default that is 20 times what the original used, and 100,000 more. The original runs now.

    Unless `fuel` is given, the original may take 100,000,000 turns of loops and calls. Floats are
    compared by their bits, except that any NaN matches any other. Arrays are restored after each
    call.
    """
    function = compile_module(original, only=[entry], fuel=_FUEL if fuel is None else fuel)[entry]
    expected = _observe(function, arguments)
    if fuel is None:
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
    """Each number that a call leaves. Arrays are restored, as copies would lose their overlap."""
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
    from numpy import ndindex

    for index, element in zip(ndindex(value.shape), value.ravel().tolist()):
        yield f"element {list(index)} of {name}", element


def _bits(number: Any) -> Any:
    """0.0 is not -0.0. NaNs are all alike, since which one an op makes is up to the machine."""
    return number.hex() if isinstance(number, float) else number
