"""Checking that a rewritten program computes the same results as the original."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from itertools import zip_longest
from time import monotonic
from typing import Any

from ..ir import Failure, Op
from ..ir.core.isolation import Crashed, TimedOut, checked_timeout, isolated
from ..ir.core.scalars import from_numpy
from ..ir.mlir.attributes import MemRefType
from .boundary import Function
from .compiled import PythonFunction, compile_module
from .errors import LimitExceeded, UndefinedBehaviour

_FUEL = 100_000_000
_SECONDS = 60
"""The default limits for the original program."""


def same_results(
    original: Op,
    entry: str = "main",
    *arguments: Any,
    backend: str = "python",
    tolerance: float = 0.0,
    fuel: int | None = None,
    timeout: float | None = None,
) -> Callable[[Op], Failure | None]:
    """Return a check for `Trace.blame`: does `entry` compute the same as it does in `original`?

    The original runs immediately. The check returns a `Failure` for the first difference in the
    results or in the final contents of the arrays. It raises if the program is invalid, has
    undefined behaviour or exceeds its limit. Arrays are restored after each call.

    Floats are compared by their bits, except that all NaNs are equal. With a `tolerance`, a finite
    one may differ from the original's `x` by `tolerance * (1 + abs(x))`.

    `fuel` limits the backend "python". Without it, the original may make 100,000,000 loop
    iterations and calls, and a checked program 20 times as many as the original made, plus 100,000.

    Native code runs in a process of its own, and a crash raises `UndefinedBehaviour`. Without
    `timeout`, the original may take 60 s, and a checked program 20 times what it took, plus 2 s.
    """
    tolerance, timeout = checked_tolerance(tolerance), checked_timeout(timeout)
    if timeout is not None and backend != "native":
        raise ValueError(f"only the backend 'native' takes a timeout, not {backend!r}")

    def compiled(program: Op, fuel: int | None) -> Function:
        return compile_module(program, backend=backend, only=[entry], fuel=fuel)[entry]

    function = compiled(original, _FUEL if fuel is None and backend == "python" else fuel)
    start = monotonic()
    expected = observe(function, arguments, timeout or _SECONDS)
    timeout = timeout or 20 * (monotonic() - start) + 2
    if fuel is None and isinstance(function, PythonFunction):
        used = function._fuel.limit - function._fuel.left if function._fuel else 0
        fuel = 20 * used + 100_000

    def check(program: Op) -> Failure | None:
        found, name = observe(compiled(program, fuel), arguments, timeout), function.signature.name
        for what, other in zip_longest(expected, found, fillvalue="nothing"):
            if what != other:
                return Failure(f"{name} gives {other} where the input gave {what}")
            if difference := _difference(expected[what], found[what], tolerance):
                where, old, new = difference
                return Failure(f"{where}{what} of {name} is {new!r}, but the input gave {old!r}")
        return None

    return check


def observe(function: Function, arguments: Sequence[Any], timeout: float | None) -> dict[str, Any]:
    """The results of a call and the final contents of its memrefs, which it leaves as they were.

    A function that may crash runs in another process, for at most `timeout` seconds.
    """
    if not function.may_crash:
        return _outputs(function, arguments)
    name, location = function.signature.name, function.signature.function.location
    try:
        with warnings.catch_warnings():
            # The call needs no other thread, such as JAX's, and takes no lock but malloc's.
            warnings.filterwarnings("ignore", r".*\bfork\(\)")
            return isolated(lambda: _outputs(function, arguments), timeout)
    except Crashed as cause:
        raise UndefinedBehaviour(f"{name} crashed ({cause})", location) from None
    except TimedOut as problem:
        raise LimitExceeded(f"{name} {problem}", location) from None


def _outputs(function: Function, arguments: Sequence[Any]) -> dict[str, Any]:
    """Arrays are restored in place, to keep aliasing."""
    arrays = [
        (n, array, array.copy())
        for n, (array, type_) in enumerate(zip(arguments, function.signature.inputs), 1)
        if isinstance(type_, MemRefType) and hasattr(array, "setflags")
    ]
    try:
        outcome = function(*arguments)
        results = [outcome] if len(function.signature.results) == 1 else outcome or ()
        named = [(f"result {n}", result) for n, result in enumerate(results, 1)]
        named += [(f"argument {n}", array) for n, array, _ in arrays]
        return {name: x.copy() if hasattr(x, "setflags") else x for name, x in named}
    finally:
        for _, array, saved in arrays:
            if array.flags.writeable:
                array[...] = saved


def _difference(old: Any, new: Any, tolerance: float) -> tuple[str, Any, Any] | None:
    """The first part that differs, as words to put before "result 1", and its two values."""
    shapes = [list(x.shape) if hasattr(x, "shape") else None for x in (old, new)]
    if shapes[0] != shapes[1]:
        return "the shape of ", shapes[0], shapes[1]
    if shapes[0] is None:
        return None if same_number(old, new, tolerance) else ("", old, new)
    import numpy as np  # it is optional

    # Only the elements that are not plainly the same are compared one by one.
    a, b = old.ravel(), new.ravel()
    with np.errstate(all="ignore"):
        suspects = a != b
        if "float" in a.dtype.name or a.dtype.kind == "c":
            x, y = a.astype(complex), b.astype(complex)
            suspects = (x.view("u8") != y.view("u8")).reshape(-1, 2).any(1)
            suspects &= ~(np.isfinite(x) & (abs(y - x) < tolerance * (1 + abs(x))))
    for at in np.flatnonzero(suspects):
        if not same_number(a[at].item(), b[at].item(), tolerance):
            index = [*map(int, np.unravel_index(at, old.shape))]
            return f"element {index} of ", a[at].item(), b[at].item()
    return None


def same_number(old: Any, new: Any, tolerance: float = 0.0) -> bool:
    """0.0 is not -0.0. All NaNs are equal, as their bits depend on the machine."""
    if isinstance(old, complex) or isinstance(new, complex):
        parts = (old.real, new.real), (old.imag, new.imag)
        is_near = abs(new - old) < tolerance * (1 + abs(old))
        return is_near or all(same_number(*pair, tolerance) for pair in parts)
    if tolerance and isinstance(old, float) and math.isfinite(old):
        return bool(abs(new - old) <= tolerance * (1 + abs(old)))
    if old == 0 == new:
        return math.copysign(1, old) == math.copysign(1, new)
    return bool(old == new or (old != old and new != new))


def checked_tolerance(tolerance: float) -> float:
    if type(from_numpy(tolerance)) not in (int, float) or not 0 <= tolerance < math.inf:
        raise ValueError(f"tolerance must be a finite number, 0 or more, not {tolerance!r}")
    return float(tolerance)
