"""The benchmark's three rules, as a user of Stratagem would write them."""

import operator

from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import Op, parse, to_text
from stratagem.strategies import rule

__all__ = ["RULES", "parse", "simplify", "to_text"]

OPERATIONS = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
}


@rule("arith.addi")
def add_zero(op: Op) -> Op | None:
    x, y = op.operands
    return op.replace(x) if arith.constant_value(y) == 0 else None


@rule("arith.muli")
def mul_one(op: Op) -> Op | None:
    x, y = op.operands
    return op.replace(x) if arith.constant_value(y) == 1 else None


@rule(*OPERATIONS)
def fold(op: Op) -> Op | None:
    x, y = op.operands
    if (a := arith.constant_value(x)) is None or (b := arith.constant_value(y)) is None:
        return None
    return op.replace(arith.constant(OPERATIONS[op.name](a, b), x.type))


RULES = [add_zero, mul_one, fold]


def simplify(module: Op) -> Op:
    return greedy(RULES)(module).unwrap()
