"""Arithmetic on signless integers. Each op says whether it reads them as signed or unsigned."""

from ....ir import Op
from ....ir.mlir.attributes import i1
from ....ir.mlir.kit import (
    BOOL,
    COMMUTATIVE,
    PARTIAL,
    PURE,
    UNIT,
    Property,
    Single,
    derived,
    elementwise,
    operand,
    prop,
    result,
    same_type,
)
from ....ir.mlir.kit.constraints import INTEGER_OR_INDEX, with_element
from .elements import elements
from .elementwise import Elementwise
from .properties import OVERFLOW, OVERFLOW_SYNTAX

INTEGERS = elementwise(INTEGER_OR_INDEX)


class IntegerBinary(
    Elementwise,
    traits=PURE,
    syntax="$lhs `,` $rhs attr-dict `:` type($result)",
    relations=[same_type("lhs", "rhs", "result")],
):
    """The base class of ops that take two integers, `lhs` and `rhs`, and return the same type."""

    lhs: Single = operand(INTEGERS)
    rhs: Single = operand(INTEGERS)
    result = result(INTEGERS)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        """A division traps on a zero divisor, and a signed one also on the minimum over -1."""
        if not cls.traits.may_trap:
            return False
        dividend, divisor = map(elements, op.operands)
        if not divisor or 0 in divisor.bits:
            return True
        size = 1 << divisor.type.width
        if not cls.op_name.endswith("si") or size - 1 not in divisor.bits:
            return False
        return not dividend or size >> 1 in dividend.bits


class Overflowing(
    IntegerBinary, syntax=f"$lhs `,` $rhs {OVERFLOW_SYNTAX} attr-dict `:` type($result)"
):
    """An op that wraps on overflow, or is poison with the flag `nsw` (signed) or `nuw`."""

    overflow: Property[frozenset[str]] = prop(OVERFLOW, key="overflowFlags", default=())


class Inexact(IntegerBinary, syntax="$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"):
    """An op that discards a remainder. With `exact`, a nonzero remainder makes it poison."""

    exact: Property[bool] = prop(UNIT, key="isExact", default=False)


class addi(Overflowing, name="arith.addi", traits=COMMUTATIVE):
    """lhs + rhs"""


class subi(Overflowing, name="arith.subi"):
    """lhs - rhs"""


class muli(Overflowing, name="arith.muli", traits=COMMUTATIVE):
    """lhs * rhs"""


class shli(Overflowing, name="arith.shli"):
    """lhs << rhs. It is poison if rhs is at least the bit width."""


class shrui(Inexact, name="arith.shrui"):
    """Logical shift right. It is poison if rhs is at least the bit width."""


class shrsi(Inexact, name="arith.shrsi"):
    """Arithmetic shift right. It is poison if rhs is at least the bit width."""


class divui(Inexact, name="arith.divui", traits=PARTIAL):
    """Unsigned division, rounding down."""


class divsi(Inexact, name="arith.divsi", traits=PARTIAL):
    """Signed division, rounding toward zero."""


class ceildivui(IntegerBinary, name="arith.ceildivui", traits=PARTIAL):
    """Unsigned division, rounding up."""


class ceildivsi(IntegerBinary, name="arith.ceildivsi", traits=PARTIAL):
    """Signed division, rounding up."""


class floordivsi(IntegerBinary, name="arith.floordivsi", traits=PARTIAL):
    """Signed division, rounding down."""


class remui(IntegerBinary, name="arith.remui", traits=PARTIAL):
    """The remainder of `divui`."""


class remsi(IntegerBinary, name="arith.remsi", traits=PARTIAL):
    """The remainder of `divsi`, which has the sign of lhs."""


class andi(IntegerBinary, name="arith.andi", traits=COMMUTATIVE):
    """lhs & rhs"""


class ori(IntegerBinary, name="arith.ori", traits=COMMUTATIVE):
    """lhs | rhs"""


class xori(IntegerBinary, name="arith.xori", traits=COMMUTATIVE):
    """lhs ^ rhs"""


class maxsi(IntegerBinary, name="arith.maxsi", traits=COMMUTATIVE):
    """The signed maximum."""


class maxui(IntegerBinary, name="arith.maxui", traits=COMMUTATIVE):
    """The unsigned maximum."""


class minsi(IntegerBinary, name="arith.minsi", traits=COMMUTATIVE):
    """The signed minimum."""


class minui(IntegerBinary, name="arith.minui", traits=COMMUTATIVE):
    """The unsigned minimum."""


class addui_extended(
    Elementwise,
    name="arith.addui_extended",
    traits=COMMUTATIVE,
    syntax="$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
    relations=[
        same_type("lhs", "rhs", "sum"),
        derived(
            "overflow",
            lambda sum_: with_element(sum_, i1),
            "sum",
            summary="there is one overflow bit for each element of the sum",
        ),
    ],
):
    """Returns lhs + rhs and the carry bit."""

    lhs: Single = operand(INTEGERS)
    rhs: Single = operand(INTEGERS)
    sum = result(INTEGERS)
    overflow = result(elementwise(BOOL))


class WideProduct(
    Elementwise,
    traits=COMMUTATIVE,
    syntax="$lhs `,` $rhs attr-dict `:` type($lhs)",
    relations=[same_type("lhs", "rhs", "low", "high")],
):
    lhs: Single = operand(INTEGERS)
    rhs: Single = operand(INTEGERS)
    low = result(INTEGERS)
    high = result(INTEGERS)


class mulsi_extended(WideProduct, name="arith.mulsi_extended"):
    """Returns the low and high halves of the signed product."""


class mului_extended(WideProduct, name="arith.mului_extended"):
    """Returns the low and high halves of the unsigned product."""
