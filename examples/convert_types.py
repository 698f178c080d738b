"""Run 64-bit arithmetic on a 32-bit machine: each i64 becomes a low and a high i32.

The rules cover the arithmetic. `convert` itself takes care of functions, calls and loops.
"""

from stratagem.backends import compile_module
from stratagem.dialects import arith
from stratagem.drivers import TypeConverter, convert
from stratagem.ir import Op, parse, to_text
from stratagem.ir.attributes import i32, i64
from stratagem.strategies import rule

PROGRAM = """
func.func @fibonacci(%n: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %zero, %b = %one) -> (i64, i64) {
    %sum = arith.addi %a, %b : i64
    scf.yield %b, %sum : i64, i64
  }
  return %last#0 : i64
}

func.func @main() -> i32 {
  %n = arith.constant 90 : index
  %by = arith.constant 32 : i64
  %number = call @fibonacci(%n) : (index) -> i64
  %shifted = arith.shrui %number, %by : i64
  %top = arith.trunci %shifted : i64 to i32
  return %top : i32
}
"""

pairs = TypeConverter({i64: [i32, i32]})


@rule("arith.constant")
def split_constant(op: Op) -> Op | None:
    """n => (n mod 2^32, n div 2^32)"""
    number = arith.constant_value(op.result)
    if op.type is not i64 or not isinstance(number, int):
        return None
    high, low = divmod(number, 1 << 32)
    return pairs.replace(op, arith.constant(low, i32), arith.constant(high, i32))


@rule("arith.addi")
def add_with_carry(op: Op) -> Op | None:
    """(a, b) + (c, d) => (a + c, b + d + carry)"""
    if op.type is not i64:
        return None
    (a, b), (c, d) = pairs.operands(op)
    low, carry = arith.addui_extended(a, c).results
    return pairs.replace(op, low, arith.addi(arith.addi(b, d), arith.extui(carry, i32)))


@rule("arith.shrui")
def take_high(op: Op) -> Op | None:
    """(low, high) >> 32 => (high, 0)"""
    if op.type is not i64:
        return None
    (_, high), (by, _) = pairs.operands(op)
    if arith.constant_value(by) != 32:
        return None
    return pairs.replace(op, high, arith.constant(0, i32))


@rule("arith.trunci")
def take_low(op: Op) -> Op | None:
    """trunci((low, high)) => low, for an i32"""
    if op.operands[0].type is not i64 or op.type is not i32:
        return None
    [(low, _)] = pairs.operands(op)
    return op.replace(low)


narrow = convert(
    [split_constant, add_with_carry, take_high, take_low],
    types=pairs,
    legal={"*": pairs.is_legal},
)

if __name__ == "__main__":
    wide = parse(PROGRAM)
    result = narrow(wide).unwrap()
    print(to_text(result))
    print(f"before: {compile_module(wide).main()}, after: {compile_module(result).main()}")
