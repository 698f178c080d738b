"""Turn multiplications into shifts in MLIR, and show each rewrite.

The command can use the rule too: `stratagem opt FILE --load=examples/peephole.py ...`.
"""

from pathlib import Path

from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import Op, parse_file, to_text
from stratagem.listeners import Trace
from stratagem.strategies import rule


@rule("arith.muli")
def mul_to_shift(op: Op) -> Op | None:
    """x * 2^k => x << k"""
    x, y = op.operands
    factor = arith.constant_value(y)
    if not isinstance(factor, int) or factor < 2 or factor.bit_count() != 1:
        return None
    return op.replace(arith.shli(x, arith.constant(factor.bit_length() - 1, x.type)))


if __name__ == "__main__":
    module, trace = parse_file(Path(__file__).with_name("scale.mlir")), Trace()
    result = greedy([mul_to_shift, arith.simplify])(module, listeners=[trace]).unwrap()
    trace.show()
    print(to_text(result.root))
