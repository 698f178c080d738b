"""Global buffers."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from ....ir import IRError, Op
from ....ir.mlir.attributes import (
    Attribute,
    DenseElementsAttr,
    ElementsAttr,
    MemRefType,
    TensorType,
    Type,
    TypeAttr,
    UnitAttr,
    as_type,
)
from ....ir.mlir.kit import (
    PURE,
    STATIC_SHAPE,
    STRING,
    SYMBOL_NAME,
    SYMBOL_REF,
    UNIT,
    Directive,
    Mismatch,
    OpDef,
    Property,
    Result,
    TypeOf,
    prop,
    result,
)
from ....ir.mlir.ssa.symbols import lookup
from ....ir.mlir.store.registry import UNKNOWN
from ....ir.mlir.text import Parser, Printer
from ...shaped_common.checks import MEMREF, CheckedOp, ensure
from .properties import ALIGNMENT


def _contents(type_: Any) -> TensorType:
    return TensorType(type_.shape, type_.element)


def _parse_contents(p: Parser) -> tuple[Attribute, Attribute | None]:
    at, type_ = p.position, p.type()
    if not isinstance(type_, MemRefType) or type_.size is None:
        p.error(f"type should be static shaped memref, but got '{type_}'", at)
    if not p.accept("="):
        return TypeAttr(type_), None
    if p.accept("uninitialized"):
        return TypeAttr(type_), UnitAttr()
    at = p.position
    value = p.attribute(p.make(at, _contents, type_))
    if not isinstance(value, DenseElementsAttr | ElementsAttr):
        p.error("initial value should be a unit or elements attribute", at)
    return TypeAttr(type_), value


def _print_contents(p: Printer, type_: TypeAttr, value: Attribute | None) -> None:
    p.write(p.type(type_.type))
    if value is not None:
        p.write(f" = {'uninitialized' if value is UnitAttr() else p.attribute(value, True)}")


class global_(
    CheckedOp,
    name="memref.global",
    traits=evolve(UNKNOWN, symbol=True),
    syntax="($visibility^)? (`constant` $constant^)? $symbol `:` "
    "custom<Contents>($memref_type, $initial_value) attr-dict",
    directives={"Contents": Directive(_parse_contents, _print_contents)},
):
    """A named buffer: `memref.global_("table", "memref<2xi32>", [1, 2], constant=True)`.

    Without an initial value it is an external declaration. With `UnitAttr()` it is uninitialised.
    """

    symbol: Property[str] = prop(SYMBOL_NAME, key="sym_name")
    memref_type: Property[MemRefType] = prop(TypeOf(MemRefType, "a memref type"), key="type")
    initial_value: Property[Attribute | None] = prop(default=None)
    constant: Property[bool] = prop(UNIT, default=False)
    visibility: Property[str | None] = prop(STRING, key="sym_visibility", default=None)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)

    def __init__(
        self,
        symbol: str,
        type: Type | str,
        initial_value: Attribute | Sequence[float] | None = None,
        *,
        constant: bool = False,
        visibility: str | None = None,
        alignment: int | None = None,
    ) -> None:
        type = as_type(type)
        if not isinstance(initial_value, Attribute | None):
            try:
                initial_value = DenseElementsAttr(_contents(type), initial_value)
            except (AttributeError, TypeError, ValueError) as problem:
                message = f"'memref.global' op cannot hold {initial_value!r} as {type}"
                raise IRError(message) from problem
        self.ir_build(
            symbol=symbol,
            memref_type=type,
            initial_value=initial_value,
            constant=constant,
            visibility=visibility,
            alignment=alignment,
        )

    @classmethod
    def _check(cls, op: Any) -> None:
        type_, value = op.memref_type, op.initial_value
        ensure(type_.size is not None, f"type should be static shaped memref, but got '{type_}'")
        if value is None or value is UnitAttr():
            return
        if not isinstance(value, DenseElementsAttr | ElementsAttr):
            raise Mismatch(f"initial value should be a unit or elements attribute, but got {value}")
        ensure(
            value.type.element is type_.element,
            f"initial value element expected to be of type '{type_.element}', "
            f"but was of type '{value.type.element}'",
        )
        wanted, found = (", ".join(map(str, each.shape or ())) for each in (type_, value.type))
        ensure(wanted == found, f"initial value shape expected to be {wanted} but was {found}")

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or op.memref_type.size is None:
            return False
        value, type_ = op.initial_value, op.memref_type
        if not isinstance(value, DenseElementsAttr | ElementsAttr):
            return value is None or value is UnitAttr()
        return not isinstance(type_.element, MemRefType) and value.type is _contents(type_)


class get_global(
    OpDef, name="memref.get_global", traits=PURE, syntax="$symbol `:` type($result) attr-dict"
):
    """The buffer of a `global_`: `memref.get_global("table", "memref<2xi32>")`."""

    symbol: Property[str] = prop(SYMBOL_REF, key="name")
    result: Result = result(MEMREF & STATIC_SHAPE)

    @classmethod
    def verify(cls, op: Op) -> None:
        target = lookup(op, op.symbol)
        if target is None or target.name != global_.op_name:
            raise Mismatch(f"'{op.symbol}' does not reference a valid global memref")
        type_ = getattr(target, "memref_type", op.type)  # a malformed global has its own error
        ensure(
            type_ is op.type,
            f"result type '{op.type}' does not match type '{type_}' "
            f"of the global memref @{op.symbol}",
        )
