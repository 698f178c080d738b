"""Checking that the engines did the same work."""

import random
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from hashlib import sha256

import numpy as np
from stratagem.backends import ExecutionError, compile_module
from stratagem.ir import ParseError, VerifyError, parse, verify

from engines import MLIR_OPT, is_peer, version
from jobs import MISSING, Job
from worker import Outcome

INPUT = "the input"

# Works of one meaning must give the very same result. Others may simplify more or less.
MEANINGS = {
    **dict.fromkeys(["parse", "verify", "print", "try", "keep"], INPUT),
    **dict.fromkeys(
        ["greedy", "greedy, 500 rules", "normalize", "innermost", "peano"], "all rules"
    ),
    **dict.fromkeys(["innermost, equations", "peano, equations", "cancel"], "all rules"),
    **dict.fromkeys(["innermost, 3 rules", "innermost, 500 rules"], "three rules"),
    **dict.fromkeys(["a rewrite", "a rewrite, traced"], "all rules"),
    **{work: work for work in ("saturate", "saturate, reordering")},
}


def meaning_of(job: Job) -> str | None:
    return INPUT if job.input.kind == "dense" else MEANINGS.get(job.work)


def disagreements(outcomes: dict[Job, Outcome], seed: int) -> Iterator[str]:
    """What is wrong, if anything. Only a peer may be absent, or give up on `peano`."""
    alike = defaultdict(dict)
    for job, outcome in outcomes.items():
        excused = is_peer(job.engine) and (outcome is MISSING or job.work == "peano")
        if outcome.error and not excused:
            yield f"{job} failed: {outcome.error}"
        if outcome.text is None:
            continue
        source, meaning = job.input.text(seed), meaning_of(job)
        digests = alike[job.input, meaning]
        if job.input.is_tree:
            digests[str(job)] = digest(outcome.text)
            continue
        try:
            if job.input.kind == "transformer":
                if is_peer(job.engine):  # xDSL reads the `dense<0xFF800000>` of softmax as 4.3e9
                    verify(parse(outcome.text))
                elif not np.allclose(logits(outcome.text, seed), logits(source, seed), atol=1e-4):
                    yield f"{job} changed what the program computes"
                continue
            if meaning and version("mlir-opt"):
                digests[str(job)] = generic_digest(outcome.text)
            if meaning == INPUT and version("mlir-opt"):
                digests[INPUT] = generic_digest(source)
            elif job.input.kind == "dense":
                verify(parse(outcome.text))
            elif behaviour(outcome.text, seed) != behaviour(source, seed):
                yield f"{job} changed what the program computes"
        except (ParseError, VerifyError, ExecutionError, subprocess.CalledProcessError) as error:
            yield f"{job} gave a broken program: {error}"
    for digests in alike.values():
        if len(set(digests.values())) > 1:
            yield "results differ: " + "; ".join(f"{d} from {job}" for job, d in digests.items())


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]


@cache
def generic_digest(text: str) -> str:
    """Equal for two texts that are the same program to upstream MLIR."""
    command = [MLIR_OPT, "--mlir-print-op-generic"]
    return digest(subprocess.check_output(command, input=text, text=True))


@cache
def behaviour(text: str, seed: int) -> tuple[list[str], list[int]]:
    """A module's functions, and what a sample of them return for some arguments."""
    module, rng = parse(text), random.Random(seed)
    verify(module)
    names = [op.properties["sym_name"].value for op in module.walk() if op.name == "func.func"]
    sample = rng.sample(names, min(len(names), 25))
    program = compile_module(module, only=sample)
    pairs = [(0, 1), *([rng.randrange(-(2**31), 2**31) for _ in "ab"] for _ in range(4))]
    return names, [program[name](*pair) for name in sample for pair in pairs]


@cache
def logits(text: str, seed: int) -> np.ndarray:
    """What the transformer returns for random weights and tokens, according to XLA."""
    verify(module := parse(text))
    main, rng = compile_module(module, backend="jax").main, np.random.default_rng(seed)
    *weights, tokens = (type_.shape for type_ in main.signature.inputs)
    arrays = [rng.standard_normal(shape, np.float32) / 4 for shape in weights]
    return main(*arrays, rng.integers(8, size=tokens, dtype=np.int32))
