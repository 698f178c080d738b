"""Constraints on the types of operands and results."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from attrs import frozen

from ..attributes import ComplexType, MemRefType, ShapedType, TensorType, Type, VectorType
from ..attributes.base import as_type
from ..attributes.types import (
    DialectType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    dialect_name,
    i1,
    index,
)
from .typedef import ShapedTypeDef


@frozen(eq=False)
class Constraint:
    """A predicate on types. `summary` completes "must be ...". Combine them with `|` and `&`."""

    summary: str
    accepts: Callable[[Type], bool]
    only: Type | None = None
    """The accepted type, if there is just one. Builders and syntax can then omit it."""
    parts: tuple[Constraint, ...] = ()
    """The constraints that `&` combined into this one."""
    name: str | None = None
    """The name of all the types that it accepts, if they have one. Syntax can then omit it."""

    def unmet(self, type_: Type) -> Constraint:
        """The first part that rejects the type, so that a message names only what is wrong."""
        return next((part.unmet(type_) for part in self.parts if not part.accepts(type_)), self)

    def of(self, element: Constraint) -> Constraint:
        """Accepts those of its shaped or complex types whose elements `element` accepts."""
        return Constraint(
            f"{self.summary} of ({element.summary})",
            lambda type_: self.accepts(type_) and element.accepts(getattr(type_, "element", type_)),
        )

    def __or__(self, other: Constraint) -> Constraint:
        summary = f"{self.summary} or {other.summary}"
        return Constraint(summary, lambda type_: self.accepts(type_) or other.accepts(type_))

    def __and__(self, other: Constraint) -> Constraint:
        summary = f"{self.summary} and {other.summary}"
        return Constraint(
            summary, lambda type_: self.accepts(type_) and other.accepts(type_), parts=(self, other)
        )


def exactly(only: Type | str) -> Constraint:
    """Accepts just one type."""
    only = as_type(only)
    return Constraint(str(only), lambda type_: type_ is only, only)


def instance_of(cls: type[Type], summary: str) -> Constraint:
    """Accepts the types of class `cls`."""
    return Constraint(summary, lambda type_: isinstance(type_, cls))


def dialect_type(name: str | None = None) -> Constraint:
    """Accepts the types called `name`, such as `tosa.shape`, or by default those of any dialect."""
    if name is None:
        return instance_of(DialectType, "a type of a dialect")
    return Constraint(f"a !{name}", lambda type_: dialect_name(type_) == name, name=name)


def elementwise(element: Constraint) -> Constraint:
    """Accepts the scalars that `element` accepts, and vectors and tensors of them."""
    return Constraint(
        f"{element.summary} (or a vector or tensor of that)",
        lambda type_: element.accepts(element_of(type_, VectorType, TensorType)),
    )


def memref_of(element: Constraint) -> Constraint:
    """Accepts the memrefs whose element type `element` accepts."""
    return Constraint(
        f"a memref of {element.summary}",
        lambda type_: isinstance(type_, MemRefType) and element.accepts(type_.element),
    )


def element_of(type_: Type, *containers: type[ShapedType]) -> Type:
    """The element type of one of `containers` (by default any); otherwise the type itself."""
    return type_.element if isinstance(type_, containers or ShapedType) else type_


def with_element(type_: Type, element: Type) -> Type:
    """The same shaped type with another element type. For a scalar, returns `element`."""
    match type_:
        case VectorType():
            return VectorType(type_.shape, element, type_.scalable)
        case TensorType():
            return TensorType(type_.shape, element, type_.encoding)
        case MemRefType():
            return MemRefType(type_.shape, element, type_.layout, type_.memory_space)
        case ShapedTypeDef():
            return type(type_)(type_.shape, element)
    return element


def shapes_agree(first: Any, second: Any) -> bool:
    """Whether both types are scalars, or shaped types of one class with compatible shapes."""
    if not isinstance(first, ShapedType) and not isinstance(second, ShapedType):
        return True
    if type(first) is not type(second):
        return False
    if isinstance(first, VectorType) and first.scalable != second.scalable:
        return False
    if first.shape is None or second.shape is None:
        return True
    sizes = zip(first.shape, second.shape)
    return len(first.shape) == len(second.shape) and all(a == b or None in (a, b) for a, b in sizes)


ANY_TYPE = Constraint("any type", lambda _: True)
"""Accepts every type."""
BOOL = exactly(i1)
"""Accepts only `i1`."""
INDEX = exactly(index)
"""Accepts only `index`."""
INTEGER = Constraint(
    "a signless integer",
    lambda type_: isinstance(type_, IntegerType) and type_.signedness == "signless",
)
"""Accepts a signless integer of any width."""
INTEGER_OR_INDEX = INTEGER | instance_of(IndexType, "an index")
FLOAT = instance_of(FloatType, "a float")
"""Accepts any floating-point type."""
ANY_INTEGER = instance_of(IntegerType, "an integer")
"""Accepts a signless, signed or unsigned integer."""
COMPLEX = instance_of(ComplexType, "a complex type")
"""Accepts a complex type."""
SHAPED = instance_of(ShapedType, "a shaped type")
"""Accepts a tensor, a memref, a vector, or a dialect's shaped type."""
TENSOR = instance_of(TensorType, "a tensor")
"""Accepts a ranked or unranked tensor."""
MEMREF = instance_of(MemRefType, "a memref")
"""Accepts a ranked or unranked memref."""
VECTOR = instance_of(VectorType, "a vector")
"""Accepts a vector."""
FUNCTION = instance_of(FunctionType, "a function")
STATIC_SHAPE = Constraint(
    "of static shape", lambda type_: isinstance(type_, ShapedType) and type_.size is not None
)
"""Accepts a shaped type whose sizes are all known."""
POSITIVE_EXTENTS = Constraint(
    "of positive or dynamic extents",
    lambda type_: isinstance(type_, ShapedType) and 0 not in (type_.shape or ()),
)
"""Accepts a shaped type with no dimension of size 0."""
