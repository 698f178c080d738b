"""The base class of elementwise ops, which folds them with a per-element evaluator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from ....ir import Draft, Op, Value
from ....ir.mlir.attributes import DenseElementsAttr, ShapedType, TensorType, Type
from ....ir.mlir.attributes.dense import has_numpy
from ....ir.mlir.kit import OpDef
from ....ir.mlir.kit.constraints import element_of
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.kit.refining import cast_to, shared_shape
from .constants import constant
from .elements import Elements, elements, from_bits, is_static, splat


class FoldContext(NamedTuple):
    """The op being folded, and its constant operands."""

    op: Op
    operands: list[Elements]
    source: Any
    """The element type of the first operand."""

    @property
    def target(self) -> Any:
        """The element type of the result."""
        return element_of(self.op.type)


Evaluator: TypeAlias = Callable[..., int | tuple[int, int] | None]
"""Maps a `FoldContext` and the operands' bits to the results' bits, or to None not to fold."""

_E = TypeVar("_E", bound=Evaluator)
EVALUATORS: dict[str, Evaluator] = {}

_PARTIAL_OPS = {
    "math.clampf",
    *(f"arith.{name}" for name in ("shli", "shrsi", "shrui", "fptosi", "fptoui")),
}
"""The ops that return poison for some operands, even without flags."""


def evaluates(*ops: type[Elementwise]) -> Callable[[_E], _E]:
    """A decorator that registers a function as the evaluator of these ops."""

    def register(evaluator: _E) -> _E:
        EVALUATORS.update({op.op_name: evaluator for op in ops})
        return evaluator

    return register


class Elementwise(OpDef):
    """The base class of ops that compute each element independently."""

    ir_folds_only_constants = True

    @classmethod
    def can_poison(cls, op: Op) -> bool:
        flags = (getattr(op, name, None) for name in ("overflow", "exact", "fastmath"))
        return cls.op_name in _PARTIAL_OPS or any(
            flag for flag in flags if not isinstance(flag, Value)
        )

    @classmethod
    def fold(cls, op: Op) -> Folded:
        operands = []
        for value in op.operands:
            known = elements(value)
            if known is None:
                return _fold_large(op) if _data(value) else None
            operands.append(known)
        evaluate = EVALUATORS.get(cls.op_name)
        if evaluate is None or not operands:
            return None
        context, types = FoldContext(op, operands, operands[0].type), op.head.types
        if len(types) == 1 and not isinstance(types[0], ShapedType):
            bits: Any = evaluate(context, *[known.bits[0] for known in operands])
            return None if bits is None else from_bits((bits,), types[0])
        if not all(map(is_static, types)):
            return None
        count = max(len(known.bits) for known in operands)
        columns = [known.bits * (count // len(known.bits)) for known in operands]
        rows: list[Any] = [evaluate(context, *row) for row in zip(*columns)]
        if None in rows:
            return None
        return list(map(from_bits, zip(*rows) if len(types) > 1 else [rows], types))

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        shape = shared_shape(*_tensors(op.operands))
        return [each.type.with_shape(shape) for each in op.results] if shape is not None else None

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        if tensors := _tensors(operands):
            shape = shared_shape(*tensors, *types)
            operands = [
                cast_to(each, each.type.with_shape(shape)) if each.type in tensors else each
                for each in operands
            ]
        return super().with_types(op, operands, types)


def _data(value: Any) -> bytes | None:
    """The bytes of a large constant."""
    if not isinstance(value.type, ShapedType) or not isinstance(value, constant):
        return None
    return value.value.data if isinstance(value.value, DenseElementsAttr) else None


def _fold_large(op: Op) -> Folded:
    """Fold with NumPy, if it is installed, on elements of up to 64 bits."""
    evaluate, types = EVALUATORS.get(op.name), [each.type for each in (*op.operands, *op.results)]
    if evaluate is None or len(op.results) > 1 or not all(map(is_static, types)):
        return None
    if not all(0 < getattr(element_of(each), "width", 0) <= 64 for each in types):
        return None
    operands = [(element_of(each.type), _data(each) or splat(each)) for each in op.operands]
    if any(data is None for _, data in operands) or not has_numpy():
        return None
    from . import large_folds

    context = FoldContext(op, [Elements(element, ()) for element, _ in operands], operands[0][0])
    found = large_folds.fold(op, operands, partial(evaluate, context))
    return None if found is None else constant(found)


def _tensors(values: Sequence[Any]) -> list[TensorType]:
    return [each.type for each in values if isinstance(each.type, TensorType)]
