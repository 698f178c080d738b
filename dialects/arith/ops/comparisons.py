"""Comparisons and `select`."""

from collections.abc import Sequence
from typing import Any

from ....ir import Draft, Op
from ....ir.mlir.attributes import Type, i1
from ....ir.mlir.kit import (
    BOOL,
    PURE,
    Directive,
    Property,
    Single,
    derived,
    elementwise,
    operand,
    prop,
    require,
    result,
    same_type,
)
from ....ir.mlir.kit.constraints import with_element
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.kit.refining import cast_to, common_type
from ....ir.mlir.text import Parser, Printer
from .elements import splat
from .elementwise import Elementwise
from .floats import FLOATS
from .integers import INTEGERS
from .properties import FASTMATH, FASTMATH_SYNTAX, FLOAT_PREDICATE, INTEGER_PREDICATE

_BOOLS = elementwise(BOOL)


def _mask(type_: Type) -> Type:
    return with_element(type_, i1)


class Comparison(
    Elementwise,
    traits=PURE,
    relations=[
        same_type("lhs", "rhs"),
        derived("result", _mask, "lhs", summary="the result has an i1 for each element"),
    ],
):
    """The base class of ops that compare `lhs` with `rhs`, element by element."""

    result = result(_BOOLS)


class cmpi(
    Comparison, name="arith.cmpi", syntax="$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"
):
    """Compares integers: `arith.cmpi("slt", a, b)`."""

    predicate: Property[str] = prop(INTEGER_PREDICATE)
    lhs: Single = operand(INTEGERS)
    rhs: Single = operand(INTEGERS)


class cmpf(
    Comparison,
    name="arith.cmpf",
    syntax=f"$predicate `,` $lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($lhs)",
):
    """Compares floats. If either is NaN, the `o` predicates are false and the `u` ones true."""

    predicate: Property[str] = prop(FLOAT_PREDICATE)
    lhs: Single = operand(FLOATS)
    rhs: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())


def _parse_select_types(p: Parser) -> tuple[Type, Type]:
    first = p.type()
    return (first, p.type()) if p.accept(",") else (i1, first)


def _print_select_types(p: Printer, condition: Type, chosen: Type) -> None:
    p.write(p.type(chosen) if condition is i1 else f"{p.type(condition)}, {p.type(chosen)}")


class select(
    Elementwise,
    name="arith.select",
    traits=PURE,
    syntax="""$condition `,` $true_value `,` $false_value attr-dict
              `:` custom<Types>(type($condition), type($result))""",
    directives={"Types": Directive(_parse_select_types, _print_select_types)},
    relations=[
        same_type("true_value", "false_value", "result"),
        require(
            lambda condition, chosen: condition in (i1, _mask(chosen)),
            "condition",
            "result",
            summary="the condition is one i1, or one for each element",
        ),
    ],
):
    """true_value if condition else false_value"""

    condition: Single = operand(_BOOLS)
    true_value: Single = operand()
    false_value: Single = operand()
    result = result()

    @classmethod
    def fold(cls, op: Op) -> Folded:
        condition, if_true, if_false = op.operands
        if (known := splat(condition)) is None:
            return super().fold(op)
        chosen = if_true if known else if_false
        return None if chosen == op.result else chosen  # possible in a graph region

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        if op.condition.type is not i1:
            return super().infer_types(op)
        return [common_type(op.type, [op.true_value.type, op.false_value.type])]

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        if op.condition.type is not i1:
            return super().with_types(op, operands, types)
        chosen = [cast_to(each, types[0]) for each in operands[1:]]
        return Draft(op.name, [op.condition, *chosen], types, attributes=op.attributes)
