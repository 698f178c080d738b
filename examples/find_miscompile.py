"""Find the one rewrite that changed what a program computes.

The command can do it too:
`stratagem opt FILE --load=examples/find_miscompile.py --apply-greedily=RULES --blame=run:f:-7`.
"""

from stratagem.backends import same_results
from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import Op, parse
from stratagem.listeners import Trace
from stratagem.strategies import rule

PROGRAM = """\
func.func @mean(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %first = arith.addi %a, %zero : i32
  %second = arith.muli %b, %one : i32
  %sum = arith.addi %first, %second : i32
  %mean = arith.divsi %sum, %two : i32
  %result = arith.subi %mean, %zero : i32
  return %result : i32
}
"""


@rule("arith.divsi")
def halve_by_shift(op: Op) -> Op | None:
    """x / 2 => x >> 1. This is wrong: a shift rounds down, and a division towards zero."""
    x, y = op.operands
    if arith.constant_value(y) != 2:
        return None
    return op.replace(arith.shrsi(x, arith.constant(1, x.type)))


if __name__ == "__main__":
    module, trace = parse(PROGRAM, "mean.mlir"), Trace()
    result = greedy([arith.simplify, halve_by_shift])(module, listeners=[trace]).unwrap()
    print(trace.blame(same_results(module, "mean", -8, 1)))
    print()
    print(trace.origin(next(op for op in result.walk() if op.name == "arith.shrsi")))
