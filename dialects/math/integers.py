"""Functions of integers."""

from ...ir import Op
from ...ir.mlir.kit import PARTIAL, PURE, Single, operand, result, same_type
from ..arith.elements import elements
from ..arith.evaluation import Elementwise
from ..arith.integers import INTEGERS


class IntegerUnary(
    Elementwise,
    traits=PURE,
    syntax="$source attr-dict `:` type($result)",
    relations=[same_type("source", "result")],
):
    source: Single = operand(INTEGERS)
    result = result(INTEGERS)


class absi(IntegerUnary, name="math.absi"):
    """The magnitude. That of the most negative number is itself."""


class ctlz(IntegerUnary, name="math.ctlz"):
    """How many zeros lead."""


class cttz(IntegerUnary, name="math.cttz"):
    """How many zeros trail."""


class ctpop(IntegerUnary, name="math.ctpop"):
    """How many bits are ones."""


class ipowi(
    Elementwise,
    name="math.ipowi",
    traits=PARTIAL,
    syntax="$lhs `,` $rhs attr-dict `:` type($result)",
    relations=[same_type("lhs", "rhs", "result")],
):
    """lhs ** rhs, both signed. A negative power divides, so that of zero is undefined."""

    lhs: Single = operand(INTEGERS)
    rhs: Single = operand(INTEGERS)
    result = result(INTEGERS)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        base, power = map(elements, op.operands)
        if base and 0 not in base.bits:
            return False
        return not power or max(power.bits).bit_length() == power.type.width
