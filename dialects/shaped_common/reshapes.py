"""The base classes of `collapse_shape` and `expand_shape` in both dialects."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias

from ...ir import IRError, Op
from ...ir.mlir.attributes import ArrayAttr, Attribute, IntegerAttr, MemRefType, Type, i64
from ...ir.mlir.kit import INDEX, PURE, Kind, Property, Single, operand, operands, prop, result
from ...ir.mlir.kit.opdef import Folded
from ...ir.mlir.kit.refining import cast_to
from ...ir.mlir.ssa.drafts import Draft, Operand
from .checks import CheckedOp, ensure, shape_of, type_of
from .inference import extents, redraft
from .mixed import STATICS, Index, Mixed, MixedListOp, Statics, list_syntax, product, split, statics
from .queries import size_of

Groups: TypeAlias = Sequence[Sequence[int]]
"""The reassociation: for each collapsed dimension, the expanded dimensions that form it."""


class _Groups(Kind[tuple[tuple[int, ...], ...]]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, ArrayAttr) and all(
            isinstance(group, ArrayAttr)
            and all(isinstance(item, IntegerAttr) and item.type is i64 for item in group)
            for group in attribute
        )

    def from_python(self, value: Iterable[Iterable[int]]) -> Attribute:
        return ArrayAttr(map(ArrayAttr, value))

    def decode(self, attribute: Any) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(item.value for item in group) for group in attribute)


GROUPS = _Groups("lists of dimensions")


def _in_order(groups: Groups, rank: int) -> bool:
    return not groups or (all(groups) and list(chain(*groups)) == list(range(rank)))


def require_groups(groups: Groups, rank: int) -> None:
    if not _in_order(groups, rank):
        raise IRError(f"the groups {groups} must list each of {rank} dimensions, in order")


def collapsed(shape: Statics, groups: Groups) -> Statics:
    require_groups(groups, len(shape))
    parts = [[shape[dimension] for dimension in group] for group in groups]
    return tuple(None if None in sizes else product(*sizes) for sizes in parts)


def _check_groups(groups: Groups, high: Any, low: Any) -> None:
    many, few = shape_of(high), shape_of(low)
    ensure(high.type.element is low.type.element, "requires the same element type")
    ensure(
        len(few) == len(groups),
        f"expected collapsed rank ({len(few)}) to equal the number of reassociation maps "
        f"({len(groups)}).",
    )
    ensure(_in_order(groups, len(many)), "expected reassociation maps to be valid and contiguous.")
    if not groups:
        ones = {1} if isinstance(high.type, MemRefType) else {1, None}
        ensure(set(many) <= ones, "rank 0 memrefs can only be extended/collapsed with/from ones")
    for at, (found, wanted) in enumerate(zip(few, collapsed(many, groups))):
        size = "dynamic" if wanted is None else f"static value of {wanted}"
        ensure(found == wanted, f"expected dimension {at} of collapsed type to be {size}")


class Collapse(
    CheckedOp,
    traits=PURE,
    syntax="$source $groups attr-dict `:` type($source) `into` type($result)",
):
    """Merges each group of dimensions into one."""

    source: Single = operand()
    groups: Property[Any] = prop(GROUPS, key="reassociation")
    result = result()

    def __init__(self, source: Operand, groups: Groups, *, type: Type | str | None = None) -> None:
        type = type or self.infer_type(type_of(source), groups)
        self.ir_build(source=source, groups=groups, result=type)

    @classmethod
    def infer_type(cls, source: Any, groups: Groups) -> Type:
        """The result's type, for a source of this type."""
        raise NotImplementedError

    @classmethod
    def _check(cls, op: Any) -> None:
        _check_groups(op.groups, op.source, op)

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """collapse(x) => x, and collapse(expand(x)) => x, if the sizes are the same"""
        source: Any = op.source
        if source.type is op.type:
            return op.operands[0]
        undone = isinstance(source, Expand) and source.source.type is op.type
        if undone and (source.groups == op.groups or op.result.type.size is not None):  # type: ignore[attr-defined]
            return source.source  # type: ignore[no-any-return]
        return None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [cls.infer_type(op.source.type, op.groups)]


class Expand(
    MixedListOp,
    syntax=f"$source $groups `output_shape` {list_syntax('sizes')} attr-dict "
    "`:` type($source) `into` type($result)",
):
    """Splits each dimension into a group. `sizes` lists all sizes of the result."""

    __match_args__ = ("source", "groups", "sizes")

    source = operand()
    dynamic_sizes = operands(INDEX)
    groups = prop(GROUPS, key="reassociation")
    static_sizes = prop(STATICS, key="static_output_shape")
    sizes = Mixed()
    result = result()

    def __init__(
        self,
        source: Operand,
        groups: Groups,
        sizes: Sequence[Index],
        *,
        type: Type | str | None = None,
    ) -> None:
        type = type or self.infer_type(type_of(source), groups, sizes)
        self.ir_build(source=source, groups=groups, result=type, **split(sizes=sizes))

    @classmethod
    def infer_type(cls, source: Any, groups: Groups, sizes: Sequence[Index]) -> Type:
        """The result's type, for a source of this type."""
        raise NotImplementedError

    @classmethod
    def _check(cls, op: Any) -> None:
        numbers, rank, count = op.static_sizes, len(shape_of(op)), len(op.dynamic_sizes)
        ensure(
            len(numbers) == rank,
            "expected number of static shape dims to be equal to the output rank "
            f"({rank}) but found {len(numbers)} inputs instead",
        )
        ensure(
            numbers.count(None) == count,
            "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape "
            f"has {numbers.count(None)} dynamic dims while output_shape has {count} values",
        )
        _check_groups(op.groups, op, op.source)

    @classmethod
    def _size(cls, op: Op, dimension: int) -> Any:
        return op.sizes[dimension]

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """expand(x) => x, and expand(collapse(x)) => x, if the sizes are the same"""
        source: Any = op.source
        if source.type is op.type:
            return op.operands[0]
        if isinstance(source, Collapse) and source.source.type is op.type:
            original: Any = source.source
            if original.type.size is not None or (
                source.groups == op.groups
                and all(_sizes_must_match(op, original, g) for g in op.groups)
            ):
                return original  # type: ignore[no-any-return]
        return None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        source, sizes = _expansion(op, op.source)
        return [cls.infer_type(source, op.groups, sizes)]

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        source, sizes = _expansion(op, operands[0])
        return redraft(op, types, source=cast_to(operands[0], source), **split(sizes=sizes))


def _expansion(op: Any, source: Any) -> tuple[Type, list[Index]]:
    """The refined source type and sizes. Each group is static on both sides or on neither."""
    sizes = extents(old if new is None else new for old, new in zip(op.sizes, shape_of(op)))
    for group, whole in zip(op.groups, shape_of(source)):
        unknown = [at for at in group if not isinstance(sizes[at], int)]
        rest = product(*statics(sizes[at] for at in group if at not in unknown))
        if whole is None or rest is None:
            continue
        fits = whole % rest == 0 if unknown and rest else whole == rest
        shown = "x".join("?" if at in unknown else str(sizes[at]) for at in group)
        ensure(fits, f"cannot split an extent of {whole} into {shown}")
        if len(unknown) == 1 and rest:
            sizes[unknown[0]] = whole // rest
    return source.type.with_shape(collapsed(statics(sizes), op.groups)), sizes


def _sizes_must_match(op: Op, original: Any, group: Sequence[int]) -> bool:
    """Whether the sizes of a group must equal the original's, given equal products."""
    shape = [shape_of(op)[at] for at in group]
    if shape.count(None) <= 1 and 0 not in shape:
        return True
    return all(op.sizes[at] == size_of(original, at) for at in group)


def regrouped(outer: Groups, inner: Groups) -> Groups:
    """Compose two reassociations, where `outer` groups the groups of `inner`."""
    return [[dimension for at in group for dimension in inner[at]] for group in outer]


def check_reshape(op: Any, kind: str) -> None:
    """Verify a `reshape`, whose sizes are the elements of an operand."""
    ensure(
        op.source.type.element is op.type.element,
        f"element types of source and destination {kind} types should be the same",
    )
    if op.type.shape is not None:
        (length,) = shape_of(op.shape)
        ensure(
            length is not None,
            "cannot use shape operand with dynamic length to reshape to statically-ranked "
            f"{kind} type",
        )
        ensure(
            length == len(op.type.shape),
            f"length of shape operand differs from the result's {kind} rank",
        )
