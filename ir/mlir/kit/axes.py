"""Shape rules for tensors whose axes have kinds: resizing and broadcasting."""

from collections.abc import Iterable, Sequence

from ...core.scalars import from_numpy
from ..attributes import TensorType, Type, as_type
from ..attributes.axes import AxisKind as AxisKind, decode_kinds, encode_kinds
from .constraints import Constraint
from .errors import Mismatch

_Axis = tuple[int | None, AxisKind]


def _axes(type_: Type) -> list[_Axis] | None:
    if not isinstance(type_, TensorType) or type_.shape is None:
        return None
    if type_.encoding is None:
        return [(extent, AxisKind.of_extent(extent)) for extent in type_.shape]
    kinds = decode_kinds(type_.encoding)
    if kinds is None or len(kinds) != len(type_.shape):
        return None
    axes = list(zip(type_.shape, kinds))
    return axes if all(kind.allows(extent) for extent, kind in axes) else None


KINDED_TENSOR = Constraint(
    "a ranked tensor, plain or with #axis.kinds<...> that calls each axis symbolic, "
    "iteration or (if its extent can be 1) broadcast",
    lambda type_: _axes(type_) is not None,
)
"""Accepts a ranked tensor that has no encoding, or a valid `#axis.kinds<...>`."""


def _checked_axes(type_: Type) -> list[_Axis]:
    axes = _axes(type_)
    if axes is None:
        raise Mismatch(f"needs {KINDED_TENSOR.summary}, not {type_}")
    return axes


def _refined_axes(type_: Type) -> list[_Axis]:
    """The axes, with each kind refined by its extent and each extent by its kind."""
    return [
        (1 if kind is AxisKind.BROADCAST else extent, kind.refined(kind, extent))
        for extent, kind in _checked_axes(type_)
    ]


def _tensor(axes: Sequence[_Axis], like: Type) -> TensorType:
    assert isinstance(like, TensorType)
    encoding = encode_kinds(kind for _, kind in axes)
    return TensorType([extent for extent, _ in axes], like.element, encoding)


def axis_kinds(type_: Type) -> tuple[AxisKind, ...]:
    """The kind of each axis. Without an encoding, the kinds follow from the extents."""
    return tuple(kind for _, kind in _checked_axes(type_))


def with_axis_kinds(type_: Type | str, kinds: Iterable[str | None]) -> TensorType:
    """The same tensor type with these kinds as its encoding. None keeps an axis's kind."""
    type_, kinds = as_type(type_), tuple(kinds)
    axes = _checked_axes(type_)
    if len(kinds) != len(axes):
        raise Mismatch(f"needs one kind for each axis of {type_}, but has {len(kinds)}")
    for axis, ((extent, _), kind) in enumerate(zip(axes, kinds)):
        if kind is None:
            continue
        if kind not in list(AxisKind):
            raise Mismatch(f"needs one of {', '.join(AxisKind)} for axis {axis}, not {kind!r}")
        if not AxisKind(kind).allows(extent):
            raise Mismatch(f"cannot broadcast axis {axis}, whose extent is {extent}")
        axes[axis] = extent, AxisKind(kind)
    return _tensor(axes, type_)


def resized_type(source: Type, amounts: Iterable[tuple[int | None, int | None]]) -> TensorType:
    """The type of `source` with elements added before and after each axis.

    A negative amount removes elements, and None is an unknown amount. An axis resized by (0, 0)
    keeps its kind. The kind of any other axis follows from its new extent.
    """
    axes = _refined_axes(source)
    amounts = [(from_numpy(before), from_numpy(after)) for before, after in amounts]
    if len(amounts) != len(axes):
        raise Mismatch(f"needs two amounts for each axis of {source}, but has {len(amounts)} pairs")
    for axis, ((old, _), (before, after)) in enumerate(zip(axes, amounts)):
        if before == after == 0:
            continue
        new = None if old is None or before is None or after is None else before + old + after
        if new is not None and not 0 <= new < 1 << 63:
            raise Mismatch(f"resizes axis {axis} by ({before}, {after}), from {old} to {new}")
        axes[axis] = new, AxisKind.of_extent(new)
    return _tensor(axes, source)


def broadcast_type(first: Type, *others: Type) -> TensorType:
    """The type that tensors of one rank broadcast to, with the element type of the first.

    Each axis has the join of the inputs' kinds, and the extent that their iteration axes share.
    """
    inputs = [_refined_axes(type_) for type_ in (first, *others)]
    if len({len(axes) for axes in inputs}) > 1:
        ranks = " and ".join(str(len(axes)) for axes in inputs)
        raise Mismatch(f"needs operands of one rank, but has ranks {ranks}")
    return _tensor([_joined(axis, axes) for axis, axes in enumerate(zip(*inputs))], first)


def _joined(axis: int, axes: Sequence[_Axis]) -> _Axis:
    kind = AxisKind.joined(*(kind for _, kind in axes))
    fixed = sorted({n for n, each in axes if each is AxisKind.ITERATION and n is not None})
    if len(fixed) > 1:
        extents = " and ".join(map(str, fixed))
        raise Mismatch(
            f"has the extents {extents} on axis {axis}, where only a broadcast stretches"
        )
    return 1 if kind is AxisKind.BROADCAST else next(iter(fixed), None), kind
