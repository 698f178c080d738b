"""The argument of `--specialize`."""

from __future__ import annotations

import re

from .. import drivers
from ..strategies import Strategy
from .names import Names
from .problems import UsageError

_SHAPE = re.compile(r"([0-9]{1,30}|\?)(x([0-9]{1,30}|\?))*")


def read_sizes(text: str, names: Names) -> Strategy:
    """`f:4x8,_,16x?` is `specialize("f", (4, 8), None, (16, None))`."""
    function, colon, shapes = text.rpartition(":")
    if not colon or not function:
        raise UsageError(f"--specialize takes a function and shapes, as in 'f:4x?,_', not {text!r}")
    items = shapes.split(",") if shapes.strip() else []
    return drivers.specialize(function.removeprefix("@"), *map(_shape, map(str.strip, items)))


def _shape(text: str) -> tuple[int | None, ...] | None:
    if text == "_":
        return None
    if not _SHAPE.fullmatch(text):
        raise UsageError(f"--specialize: {text!r} is not a shape such as '4x?', or '_'")
    return tuple(None if size == "?" else int(size) for size in text.split("x"))
