"""`pad` and `concat`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from ....ir import IRError, Op, Value
from ....ir.mlir.attributes import TensorType, Type, index
from ....ir.mlir.kit import (
    INDEX,
    PARTIAL,
    UNIT,
    Integer,
    Many,
    Property,
    operand,
    operands,
    prop,
    region,
    result,
)
from ....ir.mlir.kit.callbacks import BodyLike
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.kit.refining import shared_shape
from ....ir.mlir.ssa.drafts import Argument, Draft, DraftResult, Operand
from ...shaped_common.checks import TENSOR, agree, ensure, implies, shape_of, type_of
from ...shaped_common.inference import RecheckedOp, extents, redraft
from ...shaped_common.mixed import (
    STATICS,
    Index,
    Mixed,
    MixedListOp,
    check_mixed_list,
    constant_int,
    folded,
    list_syntax,
    split,
    statics,
    total,
)
from .creation import element_body
from .slices import resized


class pad(
    MixedListOp,
    name="tensor.pad",
    traits=evolve(PARTIAL, recursive=True),
    syntax=f"$source (`nofold` $nofold^)? `low` `` {list_syntax('low')} "
    f"`high` `` {list_syntax('high')} $body attr-dict `:` type($source) `to` type($result)",
):
    """Adds elements before and after each dimension: `tensor.pad(t, [1, 0], [n, 0], zero)`.

    `fill` is a value, or a body that takes an element's indices. `type` may be more static than the
    inferred type. With `nofold`, the op is not folded even if it adds no elements.
    """

    __match_args__ = ("source", "low", "high")

    source = operand(TENSOR)
    dynamic_low = operands(INDEX)
    dynamic_high = operands(INDEX)
    static_low = prop(STATICS)
    static_high = prop(STATICS)
    nofold = prop(UNIT, default=False)
    low = Mixed()
    high = Mixed()
    body = region(terminator="tensor.yield")
    result = result(TENSOR)

    def __init__(
        self,
        source: Operand,
        low: Sequence[Index],
        high: Sequence[Index],
        fill: Operand | BodyLike,
        *,
        nofold: bool = False,
        type: Type | str | None = None,
    ) -> None:
        inferred = self.infer_type(type_of(source), low, high)
        given: Any = fill
        is_value = isinstance(fill, Value | Op | Draft | DraftResult | Argument)
        body = element_body(self.op_name, (lambda *_: given) if is_value else given, inferred)
        lists = split(low=low, high=high)
        self.ir_build(source=source, nofold=nofold, body=body, result=type or inferred, **lists)

    @staticmethod
    def infer_type(source: TensorType, low: Sequence[Index], high: Sequence[Index]) -> TensorType:
        """The result's type, for a source of this type."""
        shape = source.shape or ()
        if {len(low), len(high)} != {len(shape)}:
            raise IRError(f"'tensor.pad' op needs {len(shape)} low and {len(shape)} high values")
        sizes = map(total, shape, statics(low), statics(high))
        return resized(source, [None if size is None or size < 0 else size for size in sizes])

    @classmethod
    def _check(cls, op: Any) -> None:
        for name in "low", "high":
            check_mixed_list(op, name, len(shape_of(op.source)), name)
        wanted = cls.infer_type(op.source.type, op.low, op.high)
        ensure(
            implies(op.type.shape, wanted.shape),
            f"specified type '{op.type}' does not match the inferred type '{wanted}'",
        )

    @classmethod
    def verify(cls, op: Op) -> None:
        cls._check(op)
        block, rank = op.body.entry, len(shape_of(op))
        ensure(
            block and len(block.arguments) == rank, f"expected the block to have {rank} arguments"
        )
        for number, argument in enumerate(block.arguments, 1):
            ensure(argument.type is index, f"expected block argument {number} to be an index")
        ensure(
            block.terminator.value.type is type_of(op).element,
            "expected yield type to match shape element type",
        )

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return super().can_trap(op) or min((0, *op.low, *op.high)) < 0

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """pad(t, 0, 0) => t, without `nofold`"""
        nothing = all(constant_int(item) == 0 for item in (*op.low, *op.high))
        return op.operands[0] if nothing and not op.nofold and op.source.type is op.type else None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [_padded(op, op.source)]

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        shared_shape(_padded(op, operands[0]), types[0])
        lists = split(low=folded(op.low, 0), high=folded(op.high, 0))
        return redraft(op, types, source=operands[0], **lists)


def _padded(op: Any, source: Any) -> TensorType:
    sizes = list(
        map(total, shape_of(source), map(constant_int, op.low), map(constant_int, op.high))
    )
    extents(size or 0 for size in sizes)
    return resized(op.type, sizes)


class concat(
    RecheckedOp,
    name="tensor.concat",
    traits=PARTIAL,
    syntax="`dim` `(` $dimension `)` $inputs attr-dict `:` functional-type(operands, results)",
):
    """Concatenates tensors along one dimension: `tensor.concat([a, b], 0)`."""

    inputs: Many = operands(TENSOR)
    dimension: Property[int] = prop(Integer(), key="dim")
    result = result(TENSOR)

    def __init__(
        self, inputs: Sequence[Operand], dimension: int, *, type: Type | str | None = None
    ) -> None:
        type = type or self.infer_type([type_of(each) for each in inputs], dimension)
        self.ir_build(inputs=inputs, dimension=dimension, result=type)

    @staticmethod
    def infer_type(inputs: Sequence[TensorType], dimension: int) -> TensorType:
        """The result's type, for inputs of these types."""
        if not inputs:
            raise IRError("'tensor.concat' op requires at least one input")
        shape = [
            total(*sizes) if at == dimension else next((s for s in sizes if s is not None), None)
            for at, sizes in enumerate(zip(*(each.shape or () for each in inputs)))
        ]
        return resized(inputs[0], shape)

    @classmethod
    def _check(cls, op: Any) -> None:
        types, found, along = [each.type for each in op.inputs], op.type, op.dimension
        ensure(types, "requires at least one input")
        ensure(
            all(len(each.shape) == len(found.shape) for each in types),
            "rank of concatenated inputs must match result rank",
        )
        ensure(
            all(each.element is found.element for each in types),
            "inputs and result element type must match",
        )
        ensure(0 <= along < len(found.shape), "concatenation dim must be less than the tensor rank")
        for at, sizes in enumerate(zip(*(each.shape for each in types))):
            ensure(
                at == along or len(set(sizes) - {None}) <= 1,
                f"static concatenation size mismatch along non-concatenated dimension {at}",
            )
        wanted = cls.infer_type(types, along)
        ensure(
            agree(found.shape, wanted.shape or ()),
            f"result type '{found}'does not match inferred shape '{wanted}' static sizes",
        )

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return any(None in shape_of(each) for each in op.inputs)

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """concat(t) => t"""
        return op.operands[0] if [each.type for each in op.inputs] == [op.type] else None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [cls.infer_type([each.type for each in op.inputs], op.dimension)]
