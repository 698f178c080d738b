"""Ops that create tensors from sizes and scalars."""

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import evolve

from ....ir import IRError, Op
from ....ir.mlir.attributes import TensorType, Type, index
from ....ir.mlir.kit import (
    INDEX,
    PARTIAL,
    PURE,
    STATIC_SHAPE,
    TERMINATOR,
    Many,
    OpDef,
    Single,
    operand,
    operands,
    region,
    result,
    type_of as operand_type,
)
from ....ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types
from ....ir.mlir.kit.constraints import element_of
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.kit.relations import Inference, Relation
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import TENSOR, CheckedOp, ensure, type_of
from ...shaped_common.constants import dense
from ...shaped_common.inference import SizedByOperands
from ...shaped_common.mixed import Index, Sizes, check_dynamic_sizes, dynamics, shape_from, sized


class yield_(
    OpDef,
    name="tensor.yield",
    traits=TERMINATOR,
    syntax="$value attr-dict `:` type($value)",
    parents=["tensor.generate", "tensor.pad"],
):
    """Returns an element to the enclosing `generate` or `pad`."""

    value: Single = operand()


def element_body(name: str, body: BodyLike, type_: Any) -> Any:
    """Build the region that computes an element of this tensor type from its indices."""
    built = build_body(body, [index] * len(type_.shape or ()), lambda values: yield_(*values))
    check_yielded_types(name, built, yield_.op_name, [type_.element])
    return built


class Sized(SizedByOperands, traits=PARTIAL, match_args=False):
    """The base class of ops that create a tensor of given `sizes`. A negative size is undefined."""

    @classmethod
    def _check(cls, op: Any) -> None:
        check_dynamic_sizes(op)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return bool(op.dynamic_sizes)


class empty(
    Sized, name="tensor.empty", syntax="`(` $dynamic_sizes `)` attr-dict `:` type($result)"
):
    """A tensor of unspecified elements.

    It is built from sizes and an element type, `([4, n], "f32")`, or a type and a value per `?`.
    """

    __match_args__ = ("sizes",)

    dynamic_sizes = operands(INDEX)
    result = result(TENSOR)
    sizes = Sizes()

    def __init__(
        self, shape: Type | str | Sequence[Index], rest: Type | str | Iterable[Operand] = (), /
    ) -> None:
        type_, sizes = sized(self.op_name, TensorType, shape, rest)
        self.ir_build(dynamic_sizes=sizes, result=type_)

    @staticmethod
    def infer_type(sizes: Sequence[Index], element: Type | str) -> TensorType:
        """The result's type."""
        return TensorType(shape_from(sizes), element)


class splat(
    Sized,
    name="tensor.splat",
    syntax="$value (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)",
    relations=[
        Relation(
            "operand type matches element type of result",
            ("value", "result"),
            lambda value, tensor: value is tensor.element,
            (Inference("value", ("result",), lambda tensor: tensor.element),),
        )
    ],
):
    """A tensor filled with one value: `tensor.splat(x, [4, n])`."""

    __match_args__ = ("value", "sizes")

    value = operand()
    dynamic_sizes = operands(INDEX)
    result = result(TENSOR)
    sizes = Sizes()

    def __init__(
        self, value: Operand, sizes: Sequence[Index], *, type: Type | str | None = None
    ) -> None:
        type = type or empty.infer_type(sizes, operand_type(value, "'tensor.splat' op value"))
        self.ir_build(value=value, dynamic_sizes=dynamics(sizes), result=type)

    @classmethod
    def fold(cls, op: Op) -> Folded:
        return dense(op.type, [op.value])


class generate(
    Sized,
    name="tensor.generate",
    traits=evolve(PARTIAL, recursive=True),
    syntax="$dynamic_sizes $body attr-dict `:` type($result)",
):
    """Computes each element from its indices: `tensor.generate([4], "index", body=lambda i: i)`."""

    __match_args__ = ("sizes",)

    dynamic_sizes = operands(INDEX)
    body = region(terminator=yield_.op_name)
    result = result(TENSOR)
    sizes = Sizes()

    def __init__(
        self,
        shape: Type | str | Sequence[Index],
        rest: Type | str | Iterable[Operand] = (),
        /,
        *,
        body: BodyLike,
    ) -> None:
        type_, sizes = sized(self.op_name, TensorType, shape, rest)
        self.ir_build(
            dynamic_sizes=sizes, body=element_body(self.op_name, body, type_), result=type_
        )

    @classmethod
    def verify(cls, op: Op) -> None:
        cls._check(op)
        block, type_ = op.body.entry, type_of(op)
        ensure(block, "region #0 ('body') must be a region with 1 blocks")
        ensure(all(a.type is index for a in block.arguments), "all body arguments must be index")
        ensure(
            len(block.arguments) == len(type_.shape),
            "must have one body argument per input dimension",
        )
        ensure(
            block.terminator.value.type is type_.element,
            "body must be terminated with a `yield` operation of the tensor element type",
        )


class from_elements(
    CheckedOp,
    name="tensor.from_elements",
    traits=PURE,
    syntax="$elements attr-dict `:` type($result)",
    relations=[
        Relation(
            "operand types match result element type",
            ("elements", "result"),
            lambda elements, tensor: all(each is tensor.element for each in elements),
            (Inference("elements", ("result",), element_of, spread=True),),
        )
    ],
):
    """A tensor of these values, in row-major order. Without a type, it has rank 1."""

    elements: Many = operands()
    result = result(TENSOR & STATIC_SHAPE)

    def __init__(self, elements: Sequence[Operand], type: Type | str | None = None) -> None:
        if type is None:
            if not elements:
                raise IRError("'tensor.from_elements' op needs a type if it has no elements")
            element = operand_type(elements[0], "'tensor.from_elements' op element")
            type = TensorType([len(elements)], element)
        self.ir_build(elements=elements, result=type)

    @classmethod
    def _check(cls, op: Any) -> None:
        count = len(op.elements)
        ensure(count == op.type.size, f"has {count} elements, but expected {op.type.size}")

    @classmethod
    def printable(cls, op: Op) -> bool:
        return super().printable(op) and len(op.elements) == type_of(op).size

    @classmethod
    def fold(cls, op: Op) -> Folded:
        return dense(op.type, op.elements)
