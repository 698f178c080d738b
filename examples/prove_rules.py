"""A rule that is wrong for one 64-bit argument: sampling misses it, and a proof does not."""

from stratagem.dialects import arith
from stratagem.ir import Op, parse
from stratagem.laws import Counterexample, check_meaning, check_proved
from stratagem.strategies import rule


@rule("arith.cmpi")
def compare_unshifted(op: Op) -> Op | None:
    """x + k >=u 1 => true, if k > 0. It forgets that the sum wraps to 0."""
    total, limit = op.operands
    if op.predicate != "uge" or arith.constant_value(limit) != 1:
        return None
    match total:
        case arith.addi(_, k) if (arith.constant_value(k) or 0) > 0:
            return op.replace(arith.constant(True))
    return None


module = parse("""
func.func @is_live(%key: i64) -> i1 {
  %salt = arith.constant 0x1E3779B97F4A7C15 : i64
  %seed = arith.constant 0x2545F4914F6CDD1D : i64
  %one = arith.constant 1 : i64
  %mixed = arith.xori %key, %seed : i64
  %hash = arith.addi %mixed, %salt : i64
  %live = arith.cmpi uge, %hash, %one : i64
  return %live : i1
}""")

print(check_meaning(compare_unshifted, [module], cases=300))
try:
    check_proved(compare_unshifted, [module])
except Counterexample as counterexample:
    print(counterexample)
