"""Schedule a matrix product, compile it to machine code, and time it beside one thread of NumPy.

It needs NumPy, mlir-opt, mlir-runner and a C compiler. Try `python examples/linalg_matmul.py`,
with `--size 1000 900 700` or `--tune`.
"""

import argparse
import os
from time import perf_counter
from timeit import repeat

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy reads it when it is imported

import numpy as np
from stratagem.backends import compile_module
from stratagem.dialects import linalg, transform
from stratagem.drivers import grid, mlir_opt, search, select
from stratagem.ir import Failure, parse
from stratagem.strategies import at, combinator, topdown

SIMD = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
COLUMNS = 64 if {"X86_V4", "AVX512F"} & set(SIMD) else 16  # 4 rows fill half the registers
upstream = transform.apply


@combinator
def blocked(rows=4, columns=COLUMNS, depth=16384 // COLUMNS):
    """Keep a panel of B in the cache, packed, and a block of the result in registers."""
    pad = {"padding_dimensions": [0, 1, 2], "nofold_flags": [0, 1, 0], "copy_back_op": "none"}
    return (
        topdown(select("linalg.matmul") >> linalg.tile(0, columns, depth))
        >> at("tiled", linalg.tile(rows))
        >> at("tiled", upstream("structured.pad", ["tiled"], **pad))
        >> at("tiled", upstream("get_producer_of_operand", ["panel"], operand_number=1))
        >> at("panel", upstream("structured.hoist_pad", ["panel"], num_loops=1))
        >> at("panel", upstream("structured.rewrite_in_destination_passing_style"))
        >> at("tiled", linalg.tile(0, 0, 1))
        >> at("tiled", upstream("structured.vectorize", create_named_contraction=True))
        >> mlir_opt("canonicalize,cse,loop-invariant-code-motion,loop-invariant-subset-hoisting")
    )


schedule = blocked()


def product(m, n, k):
    return parse(f"""
      !a = tensor<{m}x{k}xf32>
      !b = tensor<{k}x{n}xf32>
      !c = tensor<{m}x{n}xf32>
      func.func @main(%a: !a, %b: !b) -> !c {{
        %zero = arith.constant 0.0 : f32
        %empty = tensor.empty() : !c
        %zeros = linalg.fill ins(%zero : f32) outs(%empty : !c) -> !c
        %c = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !c) -> !c
        return %c : !c
      }}""")


def milliseconds(function, *arguments):
    return 1000 * min(repeat(lambda: function(*arguments), number=1, repeat=15))


def main():
    parser = argparse.ArgumentParser(description=str(__doc__).splitlines()[0])
    parser.add_argument("--size", type=int, nargs=3, default=[1024] * 3, metavar=("M", "N", "K"))
    parser.add_argument("--tune", action="store_true", help="search for the best tile sizes")
    options = parser.parse_args()
    m, n, k = options.size
    if min(m, n, k) < 1:
        parser.error("the sizes must be positive")
    random = np.random.default_rng(0)
    a, b = random.random((m, k), np.float32), random.random((k, n), np.float32)
    module, chosen = product(m, n, k), schedule

    def cost(scheduled):
        kernel = compile_module(scheduled.root, backend="native").main
        if not np.allclose(kernel(a, b), a @ b, rtol=1e-4):
            return Failure("its product is not NumPy's")
        return milliseconds(kernel, a, b)

    if options.tune:
        sizes = grid(blocked, rows=[2, 4, 8], columns=[16, 32, 64], depth=[256, 1024])
        found = search(module, [sizes], cost, timeout=60)
        if not found:
            raise SystemExit(str(found))
        for each in found.ranking:
            print(f"{each.cost:8.2f} ms  {each.strategy}")
        chosen = found.strategy
    start = perf_counter()
    scheduled = chosen(module).unwrap()
    kernel = compile_module(scheduled.root, backend="native").main
    print(f"scheduled and compiled in {perf_counter() - start:.2f} s: {chosen}")
    np.testing.assert_allclose(kernel(a, b), a @ b, rtol=1e-4)
    ours, numpy = milliseconds(kernel, a, b), milliseconds(np.matmul, a, b)
    print(f"the same result as NumPy, in {ours:.2f} ms; NumPy takes {numpy:.2f} ms")


if __name__ == "__main__":
    main()
