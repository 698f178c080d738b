"""`arith.constant`, and reading the number that a constant holds."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar

from ....ir import IRError, Op, Value
from ....ir.core.scalars import from_numpy
from ....ir.mlir.attributes import (
    Attribute,
    DenseElementsAttr,
    DictionaryAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    ShapedType,
    Type,
    VectorType,
    as_attribute,
    as_type,
)
from ....ir.mlir.attributes.base import attribute_cache
from ....ir.mlir.kit import CONSTANT, Constraint, Mismatch, OpDef, derived, prop, result
from ....ir.mlir.kit.kinds import TYPED_ATTRIBUTE
from ....ir.mlir.ssa.drafts import Draft, Operand
from ....ir.mlir.ssa.patterns import Matchable
from ....ir.mlir.store.nodes import Head, OpNode

_NO_ATTRIBUTES = DictionaryAttr()
_SIGNLESS = Constraint(
    "signless, if it is an integer",
    lambda type_: not isinstance(type_, IntegerType) or type_.signedness == "signless",
)


class constant(
    OpDef,
    name="arith.constant",
    traits=CONSTANT,
    syntax="attr-dict $value",
    relations=[
        derived(
            "result", lambda value: value.type, "value", summary="the result has the value's type"
        )
    ],
):
    """A constant: a number, the elements of a vector or tensor, or a typed attribute.

    One number with a shaped type makes a splat. An integer wraps and a float rounds to `type`,
    which defaults to i1, i64 or f64. In a `match`, `arith.constant(x)` binds `x` to the scalar
    number, while the field `value` is the attribute.
    """

    __match_args__ = ("_constant",)

    value = prop(TYPED_ATTRIBUTE)
    result = result(_SIGNLESS)

    def __init__(
        self, value: float | Sequence[float] | Attribute, type: Type | str | None = None
    ) -> None:
        if isinstance(value, int):
            self.ir_fill(_number_head(value, type))
        elif isinstance(value, float) and value == value:
            self.ir_fill(_number_head(value, type, math.copysign(1, value)))
        else:
            self.ir_build(value=_attribute(value, type))

    @classmethod
    def verify(cls, op: Op) -> None:
        value = op.properties["value"]
        if not isinstance(value, IntegerAttr | FloatAttr | DenseElementsAttr | ElementsAttr):
            raise Mismatch("value must be an integer, float, or elements attribute")
        scalable = isinstance(op.type, VectorType) and any(op.type.scalable)
        if scalable and getattr(value, "splat", None) is None:
            raise Mismatch(
                "initializing scalable vectors with elements attribute is not supported "
                "unless it's a vector splat"
            )

    # These let `case constant(x)` match a draft as well as an op.
    _constant: ClassVar[Any] = Matchable._constant
    _matched = property(lambda self: self)


def constant_value(value: Operand) -> int | float | None:
    """The number held by a scalar or splat `arith.constant`, or None for any other value.

    An integer is read as signed, so `true` is -1. The result is also None if a Python float cannot
    hold the number exactly.
    """
    if type(value) is Value or type(value) is Op:
        node = value.ir_version.content(value.ir_slot)
        if type(node) is not OpNode:
            return None
        head = node.head
    elif isinstance(value, Draft):
        head = value.head
    else:
        return None
    return _number(head.properties) if head.name == "arith.constant" else None


@attribute_cache
def _number(properties: Attribute | None) -> int | float | None:
    number: Any = None
    match properties.get("value") if isinstance(properties, DictionaryAttr) else None:
        case IntegerAttr(number):
            pass
        case FloatAttr(number, type_) as attribute:
            if type_.width > 64 and type_.to_bits(number) != attribute.bits:
                return None
        case DenseElementsAttr() as attribute:
            element = attribute.type.element
            if not isinstance(element, FloatType) or element.width <= 64:
                number = attribute.splat
    return number if isinstance(number, int | float) else None


@lru_cache(4096, typed=True)
def _number_head(value: float, type_: Type | str | None, sign: float = 1) -> Head:
    """The cached head of a scalar constant. `sign` keeps the keys 0.0 and -0.0 apart."""
    attribute: Any = _attribute(value, type_)
    if not _SIGNLESS.accepts(attribute.type):
        return constant(attribute).head  # raises the builder's error
    properties = DictionaryAttr({"value": attribute})
    return Head("arith.constant", (attribute.type,), properties, _NO_ATTRIBUTES)


def _attribute(value: Any, given: Type | str | None) -> Attribute:
    value = from_numpy(value)
    if given is None:
        if not isinstance(value, int | float | Attribute):
            raise IRError(f"'arith.constant' op needs a type for {value!r}")
        return as_attribute(value)
    type_ = as_type(given)
    try:
        if isinstance(value, Attribute):
            if getattr(value, "type", None) is type_:
                return value
        elif isinstance(type_, ShapedType):
            return DenseElementsAttr(type_, value if isinstance(value, Sequence) else [value])
        elif isinstance(type_, FloatType):
            return FloatAttr(value, type_)
        else:
            return IntegerAttr(value, type_)
    except (AttributeError, TypeError, ValueError) as problem:
        raise IRError(f"'arith.constant' op cannot hold {value!r} as {type_}") from problem
    raise IRError(f"'arith.constant' op cannot hold {value} as {type_}")
