"""Weights from text to NumPy and back, against mlir-opt.

Run it with `uv run --extra numpy benchmarks/weights.py`.

Each figure is the least CPU time of a whole process, start-up included, with bytecode cached.
"""

import argparse
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from jobs import CACHING

ROUND_TRIP = """
import sys
import numpy as np
from stratagem.dialects import arith
from stratagem.ir import parse_file, to_text
from stratagem.ir.attributes import DenseElementsAttr

op = next(op for op in parse_file(sys.argv[1]).walk() if op.name == "arith.constant")
negated = DenseElementsAttr.from_array(-np.asarray(op.value))
with open(sys.argv[2], "w") as file:
    file.write(to_text(op.replace(arith.constant(negated)).root))
"""


def seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*map(str, command)], check=True, env=os.environ | CACHING)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    weights = np.random.default_rng(0).standard_normal(options.size, np.float32)
    digits, type_ = weights.tobytes().hex().upper(), f"tensor<{options.size}xf32>"
    listed = ", ".join(f"{each:.8e}" for each in weights.tolist())
    section = f'{{-# dialect_resources: {{builtin: {{w: "0x04000000{digits}"}}}} #-}}'
    constants = {
        "hex": f'dense<"0x{digits}"> : {type_}',
        "decimal list": f"dense<[{listed}]> : {type_}",
        "resource": f"dense_resource<w> : {type_}\n{section}",
    }
    print("| input | Stratagem | mlir-opt | ratio |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "in.mlir"), Path(folder, "out.mlir")
        for name, constant in constants.items():
            source.write_text(f"%0 = arith.constant {constant}\n")
            commands = (
                (sys.executable, "-c", ROUND_TRIP, source, output),
                ("mlir-opt-22", source, "-o", output),
            )
            runs = [[seconds(*command) for command in commands] for _ in range(options.runs)]
            ours, theirs = map(min, zip(*runs))
            print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.1f} |", flush=True)


if __name__ == "__main__":
    main()
