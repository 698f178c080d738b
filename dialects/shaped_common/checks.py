"""A base class for ops that are verified when they are built, and common type checks."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ...ir import IRError, Op, Value
from ...ir.mlir.attributes import MemRefType, ShapedType, TensorType, Type
from ...ir.mlir.kit import Constraint, Mismatch, OpDef, Relation, derived, instance_of
from ...ir.mlir.kit.fields import Field
from ...ir.mlir.store.registry import definition

T = TypeVar("T")


class CheckedOp(OpDef, match_args=False):
    """An op whose `_check` runs on drafts when they are built, as well as in the verifier."""

    @classmethod
    def _check(cls, op: Any) -> None:
        """Raise `Mismatch` if the types and properties of an op or a draft are inconsistent."""

    @classmethod
    def _size(cls, op: Op, dimension: int) -> "int | Value | None":
        """The size of a dynamic result dimension, if an operand or a property holds it."""
        return None

    @classmethod
    def verify(cls, op: Op) -> None:
        cls._check(op)

    def ir_build(self, **arguments: Any) -> None:
        super().ir_build(**arguments)
        try:
            self._check(self)
        except Mismatch as problem:
            raise IRError(f"'{self.op_name}' op {problem}") from None


def accepts_operands(op: Op, operands: Sequence[Value]) -> bool:
    """Whether a `CheckedOp` op would still be valid with these operands."""
    cls = class_of(op)
    try:
        cls.ir_schema.check(op.head, [value.type for value in operands])
        cls._check(object.__new__(cls).ir_fill(op.head, tuple(operands)))
    except Mismatch:
        return False
    return True


def class_of(op: Op) -> Any:
    return definition(op.name)


def returns_updated(destination: str) -> Relation:
    """For an op that writes to a tensor or a memref: only a tensor is returned, as `result_`."""
    return derived(
        "result_",
        lambda type_: type_ if isinstance(type_, TensorType) else None,
        destination,
        summary=f"it returns the new tensor, if '{destination}' is one",
    )


class Computed(Field[T, Any]):
    """A read-only field that is computed from the other fields."""

    noun = "field"

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def read(self, op: Any) -> T:
        return self.compute(op)


def ensure(holds: object, problem: str) -> None:
    if not holds:
        raise Mismatch(problem)


def shape_of(value: Any) -> tuple[int | None, ...]:
    """The shape of a ranked value, with None for `?`."""
    type_ = getattr(value, "type", None)
    if not isinstance(type_, ShapedType) or type_.shape is None:
        raise IRError(f"expected a ranked tensor or memref, not {type_ or repr(value)}")
    return type_.shape


def type_of(value: Any) -> Any:
    """The type of a ranked tensor or memref."""
    shape_of(value)
    return value.type


def agree(first: Sequence[int | None], second: Sequence[int | None]) -> bool:
    """Whether two lists have the same length, and are equal wherever both are static."""
    pairs = zip(first, second)
    return len(first) == len(second) and all(a == b or a is None or b is None for a, b in pairs)


def implies(known: Sequence[int | None] | None, claim: Sequence[int | None] | None) -> bool:
    """Whether the shape `known` is at least as static as `claim`. None is an unknown rank."""
    if claim is None or known is None:
        return claim is None
    return len(known) == len(claim) and all(b is None or a == b for a, b in zip(known, claim))


def element_type(name: str, shaped: str) -> Relation:
    summary = f"'{name}' has the element type of '{shaped}'"
    return derived(name, lambda type_: type_.element, shaped, summary=summary)


def _rank(type_: Type) -> int | None:
    shape = type_.shape if isinstance(type_, ShapedType) else None
    return None if shape is None else len(shape)


RANKED = Constraint("ranked", lambda type_: _rank(type_) is not None)
RANK_ONE = Constraint("of rank 1", lambda type_: _rank(type_) == 1)
NOT_RANK_ZERO = Constraint("not of rank 0", lambda type_: _rank(type_) != 0)
ANY_MEMREF = instance_of(MemRefType, "a memref")
ANY_TENSOR = instance_of(TensorType, "a tensor")
MEMREF = Constraint("a ranked memref", (ANY_MEMREF & RANKED).accepts)
TENSOR = Constraint("a ranked tensor", (ANY_TENSOR & RANKED).accepts)
