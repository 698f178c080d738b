"""Converting the element types of containers, and the constants of those types."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ....ir.mlir.attributes import (
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseElementsAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    ShapedType,
    TupleType,
    Type,
    TypeAttr,
    as_type,
    i1,
)
from ....ir.mlir.attributes.dense import NUMERIC
from ....ir.mlir.attributes.scalars import wrap
from ....ir.mlir.store.nodes import Head
from ....ir.mlir.text import ParseError

_Convert = Callable[..., tuple[Type, ...]]

_CONSTANT_KEYS = ("value", "values", "initial_value")
"""Where ops keep their data. Other numbers, such as a dimension or an epsilon, have fixed types."""


def converted_elements(old: Type, convert: _Convert) -> Type:
    """`old` with its elements converted. Its shape, layout and encoding stay."""
    if isinstance(old, TupleType):
        return TupleType(convert(*old.types))
    if not isinstance(old, ShapedType | ComplexType) or (new := convert(old.element)) == (
        old.element,
    ):
        return old
    # Going through the text reaches dialects' shaped types too, whatever their constructors take.
    with suppress(ParseError):
        if len(new) == 1:
            return as_type("".join(str(new[0] if p is old.element else p) for p in old.parts))
    shown = ", ".join(map(str, new))
    raise ValueError(
        f"{old} cannot have elements of ({shown}), so it needs a conversion of its own"
    )


def converted_constants(head: Head, entries: Any, convert: _Convert) -> dict[str, Attribute]:
    """Those of an op's properties or attributes that hold its data, in the converted types."""
    declared = (each.type for each in entries.values() if isinstance(each, TypeAttr))
    scalars = {_scalar(each) for each in (*head.types, *declared)}

    def converted(old: Attribute) -> Attribute:
        if isinstance(old, ArrayAttr):  # as in a complex constant
            return ArrayAttr(map(converted, old))
        if not isinstance(old, IntegerAttr | FloatAttr | DenseElementsAttr | ElementsAttr):
            return old
        new = convert(old.type) if _scalar(old.type) in scalars else (old.type,)
        if new == (old.type,):
            return old
        if len(new) != 1 or not isinstance(_scalar(new[0]), NUMERIC):
            raise ValueError(f"{old.type} does not become one numeric type")
        return _constant(old, new[0])

    return {key: converted(entries[key]) for key in _CONSTANT_KEYS if key in entries}


def _constant(old: Any, new: Any) -> Attribute:
    """Floats round to the nearest. An integer must keep its value, and `true` becomes 1."""
    source, target = _scalar(old.type), _scalar(new)
    if isinstance(source, FloatType) and not isinstance(target, FloatType):
        raise ValueError(f"a float cannot become {target}")

    def number(value: Any) -> Any:
        value = abs(value) if source is i1 else value
        if isinstance(target, FloatType) or wrap(value, target) == (
            -value if target is i1 else value
        ):
            return value
        raise ValueError(f"{value} does not fit {target}")

    if isinstance(old, IntegerAttr | FloatAttr):
        return (FloatAttr if isinstance(new, FloatType) else IntegerAttr)(number(old.value), new)
    if isinstance(source, FloatType) and (isinstance(old, ElementsAttr) or old.data):
        with suppress(ImportError):  # NumPy is optional
            return DenseElementsAttr.from_array(old, new)
    if isinstance(old, ElementsAttr):
        raise ValueError(f"'{old.kind}' data is converted only if it is of floats, with NumPy")
    return DenseElementsAttr(new, map(number, old.values if old.splat is None else [old.splat]))


def _scalar(type: Type) -> Any:
    return _scalar(type.element) if isinstance(type, ShapedType | ComplexType) else type
