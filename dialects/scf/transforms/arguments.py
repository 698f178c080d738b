"""Checking the arguments of a loop rule when the rule is made."""

from ....ir.core.scalars import from_numpy


def check_positive(what: str, value: object) -> None:
    if type(value := from_numpy(value)) is not int:
        raise TypeError(f"{what} must be a positive integer, not {value!r}")
    if value < 1:
        raise ValueError(f"{what} must be a positive integer, not {value}")
