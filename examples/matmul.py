"""Optimise one matrix product by seven schedules, compile each to C, and time it beside NumPy."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from stratagem.listeners import Trace
from stratagem.rise import CompileError, compile_c, lower_to_c
from stratagem.rise.matmul import matmul, register_tiles, schedules
from stratagem.strategies import Strategy

try:
    import numpy as np
except ImportError:
    sys.exit('matmul.py: this example needs NumPy: pip install "stratagem[numpy]"')

TILE = 32


class Row(NamedTuple):
    firings: int
    rewrite_s: float
    run_ms: float
    correct: bool


def milliseconds(call: Callable[[], object]) -> float:
    """The fastest of 100 calls, or of those that begin within two seconds: noise only adds time."""
    times: list[float] = []
    while len(times) < 100 and sum(times) < 2:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def measure(schedule: Strategy, a: np.ndarray, b: np.ndarray, expected: np.ndarray) -> Row:
    size = len(a)
    program, trace = matmul(size, size, size), Trace(keep=False)
    start = time.perf_counter()
    lowered = (schedule >> lower_to_c)(program, listeners=[trace]).unwrap().root
    rewrite_s = time.perf_counter() - start

    kernel = compile_c(lowered)
    out = np.full_like(expected, np.nan)  # so that an element which is never written shows
    run_ms = milliseconds(lambda: kernel(a, b, out=out))
    # Sums are taken in another order than NumPy's, so the last digits differ.
    correct = np.allclose(out, expected, rtol=0, atol=1e-5 * size)
    return Row(trace.count, rewrite_s, run_ms, bool(correct))


def table(rows: dict[str, Row], numpy_ms: float) -> str:
    def speed(ms: float) -> str:
        return f"{ms:10.2f}{rows['baseline'].run_ms / ms:8.1f}x"

    lines = [f"{'schedule':18}{'firings':>8}{'rewrite s':>11}{'run ms':>10}{'gain':>9}  correct"]
    for name, row in rows.items():
        verdict = "yes" if row.correct else "NO"
        lines.append(f"{name:18}{row.firings:8}{row.rewrite_s:11.2f}{speed(row.run_ms)}  {verdict}")
    return "\n".join([*lines, f"{'NumPy':37}{speed(numpy_ms)}"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="rows and columns (default: 1024)")
    parser.add_argument("--eighth", action="store_true", help="add the register-tiled schedule")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    options = parser.parse_args()
    if options.size <= 0 or options.size % TILE:
        parser.error(f"--size must be a positive multiple of the tile, {TILE}, not {options.size}")

    chosen = schedules(tile=TILE)
    if options.eighth:
        chosen["register_tiles"] = register_tiles()

    a, b = np.random.default_rng(0).standard_normal((2, options.size, options.size), np.float32)
    expected = np.empty_like(a)
    # NumPy's threads and OpenMP's both spin for a while after their work, and would slow each
    # other down. So NumPy runs first, and its threads get time to fall asleep.
    numpy_ms = milliseconds(lambda: np.matmul(a, b, out=expected))
    time.sleep(0.2)
    try:
        rows = {name: measure(schedule, a, b, expected) for name, schedule in chosen.items()}
    except CompileError as error:
        sys.exit(f"matmul.py: {error}")

    if options.json:
        keys = ("rewrite_s", "run_ms", "correct")
        figures = {name: {key: getattr(row, key) for key in keys} for name, row in rows.items()}
        print(json.dumps(figures, indent=2))
    else:
        print(table(rows, numpy_ms))
    return 0 if all(row.correct for row in rows.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
