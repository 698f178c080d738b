"""Tensors, memrefs and vectors."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Self, TypeAlias

from ...core.scalars import from_numpy
from .base import Attribute, Part, Type, as_type
from .containers import DictionaryAttr
from .layouts import StridedLayoutAttr, extent
from .scalars import IntegerAttr, OpaqueAttr, StringAttr
from .types import ComplexType, DialectType, FloatType, IndexType, IntegerType

Shape: TypeAlias = tuple[int | None, ...]

_SCALARS = (IntegerType, IndexType, FloatType, DialectType)


class ShapedType(Type):
    """The base class of tensors, memrefs, vectors and the shaped types of dialects."""

    __match_args__ = ("shape", "element")
    shape: Shape | None
    """The size of each dimension, with None for `?`. It is None for an unranked type."""
    element: Type

    @property
    def size(self) -> int | None:
        """The number of elements, or None unless the shape is static."""
        if self.shape is None or None in self.shape:
            return None
        return math.prod(size or 0 for size in self.shape)

    @property
    def is_resolved(self) -> bool:
        """Whether the type is fully static, so that `refined` has nothing to fill in."""
        return self.size is not None

    def with_shape(self, shape: Iterable[int | None] | None) -> Self:
        """The same type with another shape."""
        raise ValueError(f"the shape of '{self}' cannot be changed")

    def refined(self, other: ShapedType) -> Self:
        """This type, with its dynamic parts filled in from `other`.

        Raises `ValueError` if the ranks or the static sizes differ.
        """
        shape = merged_shape(self.shape, other.shape)
        return self if shape == self.shape else self.with_shape(shape)


def merged_shape(first: Shape | None, second: Shape | None) -> Shape | None:
    """Combine what is known of two shapes. Raises `ValueError` if they contradict each other."""
    if first is None or second is None:
        return second if first is None else first
    if len(first) != len(second):
        raise ValueError(f"the rank cannot be both {len(first)} and {len(second)}")
    for at, (mine, theirs) in enumerate(zip(first, second)):
        if mine != theirs and mine is not None and theirs is not None:
            raise ValueError(f"dimension {at} cannot be both {mine} and {theirs}")
    return tuple(theirs if mine is None else mine for mine, theirs in zip(first, second))


class TensorType(ShapedType):
    """A tensor, `tensor<4x?xf32>`, with an optional `encoding` attribute."""

    encoding: Attribute | None

    def __new__(
        cls,
        shape: Iterable[int | None] | None,
        element: Type | str,
        encoding: Attribute | None = None,
    ) -> Self:
        shape = checked_shape(shape)
        element = checked_element("tensor", element, ComplexType, VectorType)
        if shape is None and encoding is not None:
            raise ValueError("an unranked tensor cannot have an encoding")
        parts: list[Part] = [f"tensor<{format_dimensions(shape)}", element]
        if encoding is not None:
            parts += ", ", encoding
        return cls._compose(*parts, ">", shape=shape, element=element, encoding=encoding)

    def with_shape(self, shape: Iterable[int | None] | None) -> Self:
        return type(self)(shape, self.element, self.encoding)

    @property
    def is_resolved(self) -> bool:
        from .axes import AxisKind, decode_kinds  # late, since few programs need it

        return super().is_resolved and AxisKind.SYMBOLIC not in (decode_kinds(self.encoding) or ())

    def refined(self, other: ShapedType) -> Self:
        """Also fills in symbolic axis kinds, from those of `other` or else from the extents."""
        from .axes import AxisKind, decode_kinds, encode_kinds

        sized, mine = super().refined(other), decode_kinds(self.encoding)
        if mine is None or sized.shape is None or len(mine) != len(sized.shape):
            return sized
        theirs = decode_kinds(other.encoding) if isinstance(other, TensorType) else None
        kinds = list(map(AxisKind.refined, mine, theirs or mine, sized.shape))
        for at, (kind, size) in enumerate(zip(kinds, sized.shape, strict=True)):
            if not kind.allows(size):
                raise ValueError(f"dimension {at} is {kind}, so it cannot be {size}")
        return type(self)(sized.shape, self.element, encode_kinds(kinds))


class MemRefType(ShapedType):
    """A buffer, `memref<4x?xf32, strided<[?, 1]>, 2>`. The default layout and space are None."""

    layout: Attribute | None
    memory_space: Attribute | None

    def __new__(
        cls,
        shape: Iterable[int | None] | None,
        element: Type | str,
        layout: Attribute | None = None,
        memory_space: Attribute | None = None,
    ) -> Self:
        shape = checked_shape(shape)
        element = checked_element("memref", element, ComplexType, VectorType, MemRefType)
        layout, space = _checked_layout(layout, shape), _checked_memory_space(memory_space)
        parts: list[Part] = [f"memref<{format_dimensions(shape)}", element]
        for attribute in layout, space:
            if attribute is not None:
                parts += ", ", attribute.short
        return cls._compose(
            *parts, ">", shape=shape, element=element, layout=layout, memory_space=space
        )

    def with_shape(self, shape: Iterable[int | None] | None) -> Self:
        shape, layout = checked_shape(shape), self.layout
        if self.shape is None and shape is not None:  # an unranked memref may have any strides
            layout = StridedLayoutAttr([None] * len(shape), None)
        return type(self)(shape, self.element, layout, self.memory_space)

    @property
    def is_resolved(self) -> bool:
        layout = self.layout
        is_dynamic = isinstance(layout, StridedLayoutAttr) and None in (
            *layout.strides,
            layout.offset,
        )
        return super().is_resolved and not is_dynamic

    def refined(self, other: ShapedType) -> Self:
        """Also fills in dynamic strides and the offset."""
        found = super().refined(other)
        mine = found.layout
        if not isinstance(mine, StridedLayoutAttr) or not isinstance(other, MemRefType):
            return found
        layout = other.layout
        if isinstance(layout, StridedLayoutAttr):
            pairs = zip((mine.offset, *mine.strides), (layout.offset, *layout.strides))
            offset, *strides = (new if old is None else old for old, new in pairs)
            layout = StridedLayoutAttr(strides, offset)
        elif layout is not None or other.shape is None:
            return found
        return type(self)(found.shape, self.element, layout, self.memory_space)


class VectorType(ShapedType):
    """A vector, `vector<2x[4]xf32>`."""

    shape: tuple[int, ...]
    scalable: tuple[bool, ...]
    """For each dimension, whether it is scalable (printed in square brackets)."""

    def __new__(
        cls, shape: Iterable[int], element: Type | str, scalable: Iterable[bool] = ()
    ) -> Self:
        shape = tuple(map(from_numpy, shape))
        element = checked_element("vector", element)
        scalable = tuple(map(from_numpy, scalable)) or (False,) * len(shape)
        if not all(checked_shape(shape) or ()):
            raise ValueError("vector types must have positive constant sizes")
        sizes = zip(shape, scalable, strict=True)
        dimensions = "".join(f"[{size}]x" if scales else f"{size}x" for size, scales in sizes)
        return cls._compose(
            f"vector<{dimensions}", element, ">", shape=shape, element=element, scalable=scalable
        )


def checked_shape(sizes: Iterable[int | None] | None) -> Shape | None:
    shape = None if sizes is None else tuple(map(from_numpy, sizes))
    if any(size is not None and not 0 <= size < 1 << 63 for size in shape or ()):
        raise ValueError("invalid dimension: a size is from 0 to 2**63 - 1")
    return shape


def format_dimensions(shape: Shape | None) -> str:
    return "*x" if shape is None else "".join(f"{extent(size)}x" for size in shape)


def checked_element(container: str, element: Type | str, *also: type[Type]) -> Type:
    element = as_type(element)
    if not isinstance(element, (*_SCALARS, *also)):
        raise ValueError(f"invalid {container} element type '{element}'")
    return element


def _checked_layout(layout: Attribute | None, shape: Shape | None) -> Attribute | None:
    if layout is None:
        return None
    if shape is None:
        raise ValueError("an unranked memref cannot have a layout")
    if isinstance(layout, OpaqueAttr):
        return layout
    from .affine_maps import AffineMapAttr  # late, since few programs have layouts

    if not isinstance(layout, AffineMapAttr | StridedLayoutAttr):
        raise ValueError(f"'{layout}' is not a layout, and the memory space must come last")
    if layout.rank != len(shape):
        raise ValueError(f"the memref has rank {len(shape)}, but its layout has {layout.rank}")
    return None if isinstance(layout, AffineMapAttr) and layout.is_identity else layout


def _checked_memory_space(space: Attribute | None) -> Attribute | None:
    if not isinstance(space, IntegerAttr | StringAttr | DictionaryAttr | OpaqueAttr | None):
        raise ValueError(f"unsupported memory space '{space}'")
    return None if isinstance(space, IntegerAttr) and not space.value else space
