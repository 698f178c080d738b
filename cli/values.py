"""Parsing the arguments and printing the results of `stratagem run`."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from ..backends.boundary import Signature, convert_scalar, element_of
from ..ir import Type
from ..ir.mlir.attributes import ComplexType, FloatType, ShapedType, i1

_ELEMENT = re.compile(r"[^\[\],\s]+")


def parse_values(texts: Sequence[str], signature: Signature, backend: str) -> list[Any]:
    signature.check_count(len(texts))
    if backend == "python":
        signature.start()  # raises if a type cannot be passed
    found: list[Any] = []
    try:
        for text, type_ in zip(texts, signature.inputs):
            is_array = isinstance(type_, ShapedType)
            found.append(_array(text, type_, backend) if is_array else _scalar(text, type_))
    except ValueError as problem:
        raise signature.mismatch(len(found), problem) from None
    return found


def _scalar(text: str, type_: Type) -> Any:
    if isinstance(type_, ComplexType):
        return _scalar(text, type_.element)
    if type_ is i1 and text in ("true", "false"):
        return text == "true"
    try:
        if not isinstance(type_, FloatType):
            return int(Decimal(text)) if re.fullmatch(r"[-+]?\d+", text) else int(text, 0)
        if text.lower().startswith("0x") and not int(text, 16) >> type_.width:
            return element_of(type_).from_bits(int(text, 16))  # as in MLIR
        # Round the decimal text directly, to avoid double rounding.
        number = float(text)
        return type_.from_bits(type_.to_bits(text)) if 0 < abs(number) < math.inf else number
    except ValueError:
        wanted = "a number of that type" if isinstance(type_, FloatType) else "an integer"
        raise ValueError(f"{text!r} is not {wanted}") from None


def _array(text: str, type_: Any, backend: str) -> Any:
    from ..backends.arrays import from_values, tensor_of  # NumPy is optional

    try:
        outline = json.loads(_ELEMENT.sub("0", text))
    except (ValueError, RecursionError):
        raise ValueError(f"{text!r} is not a list such as [[1, 2], [3, 4]]") from None
    if backend != "python":
        numbers = [_scalar(x, type_.element) for x in _ELEMENT.findall(text)]
        return tensor_of(outline, numbers, type_.element)
    element = element_of(type_.element)
    items = [convert_scalar(_scalar(x, type_.element), element) for x in _ELEMENT.findall(text)]
    return from_values(outline, items, element)


def show(value: Any, type_: Type) -> str:
    """Format an integer as mlir-runner does, and a float with the fewest digits that round-trip."""
    if isinstance(type_, ShapedType):
        return show(value.tolist(), type_.element)
    if isinstance(value, list):
        return f"[{', '.join(show(each, type_) for each in value)}]"
    if isinstance(type_, ComplexType):
        return f"({show(value.real, type_.element)},{show(value.imag, type_.element)})"
    if not isinstance(type_, FloatType):
        return f"{Decimal(value):f}"  # `str` refuses very long integers
    shorter = (float(f"{value:.{digits}e}") for digits in range(17 if type_.width < 64 else 0))
    near = (each for each in shorter if each == each and type_.round(each) == value)
    return repr(next(near, value))
