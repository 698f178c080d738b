"""Parsing, printing and `greedy`, beside xDSL: `uv run --group bench benchmarks/engine.py`.

Both engines get the same text and the same three rules, erase dead ops, and must end with the same
number of ops. Each measurement runs in a fresh process with the collector as it comes, and the
figure is the least CPU time of the runs.
"""

import argparse
import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import workloads

STAGES = ("parse", "print", "greedy")

Engine = tuple[Callable[[str], Any], Callable[[Any], object], Callable[[Any], Any]]


def stratagem() -> Engine:
    import with_stratagem

    return with_stratagem.parse, with_stratagem.to_text, with_stratagem.simplify


def xdsl() -> Engine:
    import with_xdsl

    return with_xdsl.parse, with_xdsl.to_text, with_xdsl.simplify


ENGINES = {"stratagem": stratagem, "xdsl": xdsl}


def measure(engine: str, size: int, seed: int, single: bool) -> dict[str, float]:
    """Microseconds per input op for each stage, and the number of ops left."""
    parse, to_text, simplify = ENGINES[engine]()
    simplify(parse(workloads.arith(50)))  # imports and first uses are not what is measured
    text, seconds = workloads.arith(size, seed, 0 if single else 200), {}

    def timed(stage: str, function: Callable[[Any], Any], argument: Any) -> Any:
        gc.collect()
        start = time.process_time()
        result = function(argument)
        [[] for _ in range(2 * gc.get_threshold()[0])]  # starts any collection that is owed
        seconds[stage] = time.process_time() - start
        return result

    module = timed("parse", parse, text)
    ops = sum(1 for _ in module.walk())
    timed("print", to_text, module)
    left = sum(1 for _ in timed("greedy", simplify, module).walk())
    return {stage: 1e6 * seconds[stage] / ops for stage in STAGES} | {"left": left}


def least(size: int, options: argparse.Namespace) -> list[dict[str, float]]:
    """Each engine's best figures. They take turns, so that a busy spell slows both."""
    command = [sys.executable, __file__, "--sizes", str(size), "--seed", str(options.seed)]
    command += [*["--single"] * options.single, "--measure"]
    rounds = [
        [json.loads(subprocess.check_output([*command, engine])) for engine in ENGINES]
        for _ in range(options.runs)
    ]
    return [{key: min(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--single", action="store_true", help="one giant function")
    parser.add_argument("--measure", choices=ENGINES, help="one run of one engine, as JSON")
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(options.measure, options.sizes[0], options.seed, options.single)))
        return
    print("| stage | ops | Stratagem, µs per op | xDSL, µs per op | times as fast |")
    print("|---|--:|--:|--:|--:|")
    for size in options.sizes:
        ours, theirs = least(size, options)
        if ours["left"] != theirs["left"]:
            sys.exit(f"the engines disagree: {ours['left']} ops left against {theirs['left']}")
        for stage in STAGES:
            a, b = ours[stage], theirs[stage]
            print(f"| {stage} | {size:,} | {a:.1f} | {b:.1f} | {b / a:.1f} |", flush=True)


if __name__ == "__main__":
    main()
