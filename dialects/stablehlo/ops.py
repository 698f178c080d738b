"""StableHLO's ops without regions: builders that infer types, effects, and irregular syntax.

A builder's `type` overrides the inferred one. It is a tensor type, an element type or a shape.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from ...ir import Attribute, Draft, Op, Type, kit, parse_attribute
from ...ir.mlir.attributes import DenseElementsAttr, MemRefType, ShapedType, TensorType, as_type
from ...ir.mlir.kit.constraints import with_element
from ...ir.mlir.kit.fields import Field
from ...ir.mlir.ssa.drafts import Operand
from ...ir.mlir.store.registry import Effect
from . import families, generated, shapes  # noqa: F401
from .attributes import ConvDimensionNumbersAttr, DotDimensionNumbersAttr
from .directives import function_type, padding_attribute, same_types
from .shapes import Dims

Like: TypeAlias = Type | str | Sequence[int | None]

OF_VALUE = kit.inferred("output", lambda value: getattr(value, "type", None), "value")


def _changed(model: Type, like: Like) -> Type:
    """`like` if it is a tensor type, and otherwise `model` with that element type or shape."""
    if not isinstance(like, Type | str):
        return TensorType(like, getattr(model, "element", model))
    found = as_type(like)
    return found if isinstance(found, ShapedType) else with_element(model, found)


def _like(operand: Operand, like: Like) -> Type:
    return _changed(kit.type_of(operand, "the operand"), like)


def _build(op: kit.OpDef, like: Like | None, *values: Any, **named: Any) -> None:
    """Fill a draft from `values` for its first fields. `like` changes the inferred result."""
    named |= dict(zip(op.fields, values))
    op.ir_build(**named)
    if like is not None:
        op.ir_build(**named | {"result": _changed(op.head.types[0], like)})


class _Alias(Field[Any, Any]):
    """A shorter name for a property."""

    def __init__(self, field: Field[Any, Any]) -> None:
        self.field = field

    def read(self, op: Op | Draft) -> Any:
        return self.field.read(op)


class constant(generated.constant, syntax="attr-dict $value", relations=[OF_VALUE]):
    """Holds an array, a number or an attribute. A number fills a `type` that has a shape."""

    ir_keeps_templates = True

    def __init__(self, value: Any, type: Type | str | None = None) -> None:
        wanted = None if type is None else as_type(type)
        if isinstance(value, Attribute):
            self.ir_build(value=value, output=wanted)
        elif isinstance(wanted, ShapedType) and not getattr(
            value, "ndim", hasattr(value, "__len__")
        ):
            scalar = DenseElementsAttr.from_array(value, wanted.element)
            self.ir_build(value=DenseElementsAttr.from_literals(wanted, [scalar.body]))
        else:
            self.ir_build(value=DenseElementsAttr.from_array(value, wanted))

    @classmethod
    def verify(cls, op: Op) -> None:
        held = getattr(cls.value.read(op), "type", None)
        shapes.need(shapes.agree(held, op.type), f"a value of type {op.type}, not {held}")

    @classmethod
    def parse(cls, p: kit.Parser) -> Any:
        """A quantized constant, whose type is not its value's, has most of the generic syntax."""
        at = p.position
        if not p.accept("("):
            found: Any = super().parse(p)
            return found if any(found.types) else p.error("expected a value that has a type", at)
        p.expect(")")
        op = kit.ParsedOp()
        if p.accept("<"):
            op.properties = p.dictionary()
            p.expect(">")
        op.attributes = p.dictionary()
        p.expect(":")
        signature = function_type(p)
        op.operand_types, op.types = signature.inputs, signature.results
        return op


class add(generated.add, relations=[kit.compatible_types("lhs", "rhs", "result")]):
    def __init__(self, lhs: Operand, rhs: Operand, type: Like | None = None) -> None:
        _build(self, type, lhs, rhs)


class abs(generated.abs, relations=[shapes.real]):
    def __init__(self, operand: Operand, type: Like | None = None) -> None:
        _build(self, type, operand)


class real(generated.real, relations=[shapes.real]):
    def __init__(self, operand: Operand, type: Like | None = None) -> None:
        _build(self, type, operand)


class imag(generated.imag, relations=[shapes.real]):
    def __init__(self, operand: Operand, type: Like | None = None) -> None:
        _build(self, type, operand)


class is_finite(
    generated.is_finite,
    relations=[kit.inferred("y", lambda x: _changed(x, "i1"), "x"), kit.same_shape("x", "y")],
):
    def __init__(self, x: Operand) -> None:
        self.ir_build(x=x)


class complex(generated.complex, relations=[shapes.complex]):
    def __init__(self, lhs: Operand, rhs: Operand, type: Like | None = None) -> None:
        _build(self, type, lhs, rhs)


class compare(generated.compare, relations=[shapes.compare]):
    def __init__(
        self, lhs: Operand, rhs: Operand, comparison_direction: str, compare_type: str | None = None
    ) -> None:
        _build(self, None, lhs, rhs, comparison_direction, compare_type=compare_type)


class select(generated.select, relations=[shapes.select]):
    def __init__(
        self, pred: Operand, on_true: Operand, on_false: Operand, type: Like | None = None
    ) -> None:
        _build(self, type, pred, on_true, on_false)


class clamp(generated.clamp, relations=[shapes.clamp], directives=same_types(3)):
    def __init__(
        self, min: Operand, operand: Operand, max: Operand, type: Like | None = None
    ) -> None:
        _build(self, type, min, operand, max)


class convert(generated.convert, relations=[shapes.convert]):
    def __init__(self, operand: Operand, type: Like) -> None:
        self.ir_build(operand=operand, result=_like(operand, type))


class reshape(generated.reshape, relations=[shapes.reshape]):
    def __init__(self, operand: Operand, type: Like) -> None:
        self.ir_build(operand=operand, result=_like(operand, type))


class broadcast_in_dim(generated.broadcast_in_dim, relations=[shapes.broadcast_in_dim]):
    def __init__(self, operand: Operand, broadcast_dimensions: Dims, type: Like) -> None:
        _build(self, None, operand, broadcast_dimensions, _like(operand, type))


class iota(generated.iota, relations=[shapes.iota]):
    pass


class transpose(generated.transpose, relations=[shapes.transpose]):
    def __init__(self, operand: Operand, permutation: Dims, type: Like | None = None) -> None:
        _build(self, type, operand, permutation)


class reverse(generated.reverse, relations=[shapes.reverse]):
    def __init__(self, operand: Operand, dimensions: Dims, type: Like | None = None) -> None:
        _build(self, type, operand, dimensions)


class concatenate(generated.concatenate, relations=[shapes.concatenate]):
    def __init__(self, inputs: Sequence[Operand], dimension: int, type: Like | None = None) -> None:
        _build(self, type, inputs, dimension)


class slice(generated.slice, relations=[shapes.slice]):
    def __init__(self, operand: Operand, starts: Dims, limits: Dims, strides: Dims = ()) -> None:
        _build(self, None, operand, starts, limits, tuple(strides) or [1] * len(starts))


class pad(generated.pad, relations=[shapes.pad]):
    def __init__(
        self, operand: Operand, value: Operand, low: Dims, high: Dims, interior: Dims = ()
    ) -> None:
        _build(self, None, operand, value, low, high, tuple(interior) or [0] * len(low))


class dynamic_slice(generated.dynamic_slice, relations=[shapes.dynamic_slice]):
    def __init__(self, operand: Operand, starts: Iterable[Operand], sizes: Dims) -> None:
        _build(self, None, operand, starts, sizes)


class dynamic_update_slice(generated.dynamic_update_slice, relations=[shapes.dynamic_update_slice]):
    def __init__(self, operand: Operand, update: Operand, starts: Iterable[Operand]) -> None:
        _build(self, None, operand, update, starts)


class gather(generated.gather, relations=[shapes.gather]):
    def __init__(
        self, operand: Operand, starts: Operand, dims: Attribute, sizes: Dims, **flags: bool
    ) -> None:
        _build(self, None, operand, starts, dims, sizes, **flags)


class tuple_(generated.tuple_, relations=[shapes.tuple_]):
    def __init__(self, val: Iterable[Operand]) -> None:
        self.ir_build(val=val)


class get_tuple_element(generated.get_tuple_element, relations=[shapes.get_tuple_element]):
    def __init__(self, operand: Operand, index: int) -> None:
        self.ir_build(operand=operand, index_=index)


class dot_general(generated.dot_general, relations=[shapes.dot_general]):
    """Takes `dims`, or `contracting` and `batching`: each is the left's and the right's."""

    dims = _Alias(generated.dot_general.dot_dimension_numbers)

    def __init__(
        self,
        lhs: Operand,
        rhs: Operand,
        dims: DotDimensionNumbersAttr | None = None,
        type: Like | None = None,
        *,
        contracting: tuple[Dims, Dims] = ((), ()),
        batching: tuple[Dims, Dims] = ((), ()),
        precision_config: Sequence[str] | None = None,
        algorithm: Attribute | None = None,
    ) -> None:
        if dims and any(map(len, (*contracting, *batching))):
            raise TypeError("'stablehlo.dot_general' takes `dims` or `contracting`, not both")
        dims = dims or DotDimensionNumbersAttr(*batching, *contracting)
        _build(self, type, lhs, rhs, dims, precision_config=precision_config, algorithm=algorithm)


class convolution(generated.convolution, relations=[shapes.convolution]):
    """`dims` may be text like `[b, 0, f]x[0, i, o]->[b, 0, f]`, and `padding` a list of pairs."""

    dims = _Alias(generated.convolution.dimension_numbers)

    def __init__(
        self,
        lhs: Operand,
        rhs: Operand,
        dims: ConvDimensionNumbersAttr | str,
        type: Like | None = None,
        *,
        window_strides: Dims | None = None,
        padding: Sequence[Dims] | Attribute | None = None,
        lhs_dilation: Dims | None = None,
        rhs_dilation: Dims | None = None,
        window_reversal: Dims | None = None,
        feature_group_count: int = 1,
        batch_group_count: int = 1,
        precision_config: Sequence[str] | None = None,
    ) -> None:
        numbers = parse_attribute(f"#stablehlo.conv<{dims}>") if isinstance(dims, str) else dims
        pads = padding if isinstance(padding, Attribute | None) else padding_attribute(padding)
        window = window_strides, pads, lhs_dilation, rhs_dilation, window_reversal
        groups = feature_group_count, batch_group_count
        _build(self, type, lhs, rhs, numbers, *groups, None, *window, precision_config)


class custom_call(generated.custom_call):
    @classmethod
    def own_effects(cls, op: Op) -> frozenset[Effect] | None:
        types = *(value.type for value in op.operands), *op.head.types
        has_buffers = any(isinstance(each, MemRefType) for each in types)
        return None if has_buffers or getattr(op, "has_side_effect", True) else frozenset()


class cross_replica_sum(generated.cross_replica_sum, traits=kit.Traits()):
    """It is declared pure, but other replicas wait for it, as for any collective."""
