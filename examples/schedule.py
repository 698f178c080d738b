"""Tile a loop, clean up, and unroll the inner loop by its label; or else fall back."""

from stratagem.backends import compile_module
from stratagem.dialects import scf
from stratagem.drivers import canonicalize, cse
from stratagem.ir import parse
from stratagem.listeners import Trace
from stratagem.strategies import Strategy, apply_once, at, stay, topdown

SUM_OF_SQUARES = """
func.func @sum(%scale: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = arith.constant 100000 : index
  %total = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> index {
    %a = arith.muli %i, %scale : index
    %b = arith.muli %scale, %i : index
    %square = arith.muli %a, %b : index
    %next = arith.addi %sum, %square : index
    scf.yield %next : index
  }
  return %total : index
}
"""


def tiled(size: int) -> Strategy:
    """`tile` labels its loops, and the labels follow them through whatever comes next."""
    tile = stay(apply_once(scf.tile(size)))
    return tile >> canonicalize >> cse >> at("inner", scf.unroll_fully) >> canonicalize


def main() -> None:
    module = parse(SUM_OF_SQUARES, "sum.mlir")
    print(tiled(2)(module).unwrap())

    # Tiles of 20,000 are too large to unroll, which shows only at the last step.
    print(tiled(20_000)(module).explain(), end="\n\n")

    # The alternative starts from the untouched program, and no listener hears of the first try.
    trace = Trace()
    result = (tiled(20_000) | topdown(scf.unroll(2)))(module, listeners=[trace]).unwrap()
    print("rules heard:", *sorted({event.rule for event in trace.events}))
    print("same sum:", compile_module(result)["sum"](3) == compile_module(module)["sum"](3))


if __name__ == "__main__":
    main()
