"""Tune the tile sizes of a matrix product by measured run time. It needs NumPy and a C compiler.

Run it with `python examples/tune_tiles.py --size 512`.
"""

import argparse
from timeit import repeat

import numpy as np
from stratagem.drivers import grid, search
from stratagem.ir import Failure
from stratagem.rise import compile_c, lower_to_c, reorder
from stratagem.rise.matmul import cut, matmul, vectorize_innermost

# Each cut is made once, and serves both orders of its loops.
STAGES = [
    grid(cut, tile=[16, 32, 64], depth=[4, 8]),
    grid(reorder, [[1, 2, 5, 6, 3, 4], [1, 2, 5, 3, 6, 4]]),
    vectorize_innermost(16),
    lower_to_c,
]


def main():
    parser = argparse.ArgumentParser(description=str(__doc__).splitlines()[0])
    parser.add_argument("--size", type=int, default=256, help="the side of the matrices")
    size = parser.parse_args().size
    if size < 1:
        parser.error("--size must be positive")
    a, b = np.random.default_rng(0).random((2, size, size), dtype=np.float32)
    expected = a @ b

    def milliseconds(program):
        kernel = compile_c(program)
        out = kernel(a, b)
        if not np.allclose(out, expected, rtol=1e-3):
            return Failure("its product is not NumPy's")
        return 1000 * min(repeat(lambda: kernel(a, b, out=out), number=1, repeat=5))

    found = search(matmul(size, size, size), STAGES, milliseconds)
    if not found:
        raise SystemExit(str(found))
    for each in found.ranking:
        print(f"{each.cost:8.2f} ms  {each.strategy}")
    for each in found.candidates:
        if each.reason:
            print(f"{each.status:>11}  {each.strategy}: {each.reason}")
    print(f"\nbest: {found.strategy}")


if __name__ == "__main__":
    main()
