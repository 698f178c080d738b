"""Accepting NumPy's scalars as numbers, without importing NumPy."""

from typing import Any

_BY_DTYPE_KIND = {"b": bool, "i": int, "u": int, "f": float, "c": complex}


def from_numpy(value: Any) -> Any:
    """Convert a NumPy scalar to the equal Python number, and return anything else unchanged.

    It is not enough to accept a scalar without converting it, since its arithmetic overflows.
    """
    if type(value).__module__ != "numpy" or getattr(value, "shape", None) != ():
        return value
    kind = _BY_DTYPE_KIND.get(value.dtype.kind)
    number = kind(value) if kind else value
    return number if number == value or number != number else value  # a long double may not fit
