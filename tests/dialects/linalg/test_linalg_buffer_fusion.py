"""On memrefs, `fuse_producer` moves a producer only if every buffer ends up as it did before."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from stratagem.backends import compile_module
from stratagem.dialects import linalg
from stratagem.drivers import one_shot
from stratagem.ir import parse, verify
from stratagem.strategies import at

NUMPY = {"add": np.add, "sub": np.subtract, "matmul": np.matmul}


def program(steps, size):
    """Each step is an op's name and the numbers of its three buffers. Also returns the last op."""
    ops = "\n".join(
        f"linalg.{name} ins(%m{a}, %m{b} : !m, !m) outs(%m{c} : !m)" for name, a, b, c in steps
    )
    arguments = ", ".join(f"%m{n}: !m" for n in range(6))
    text = f"!m = memref<{size}x{size}xi64>\nfunc.func @f({arguments}) {{\n{ops}\nreturn }}"
    return next(parse(text).children()).body.entry.ops[-2]


def test_random_fusions_keep_every_buffer():
    random, outcomes = Random(0), Counter()
    for seed in range(100):
        steps = [(random.choice([*NUMPY]), *random.sample(range(6), 3)) for _ in range(3)]
        operand, sizes = random.randrange(3), random.choices([0, 2, 3], k=2)
        name, a, b, _ = steps[first := random.randrange(2)]
        if (written := steps[-1][1 + operand]) not in (a, b):
            steps[first] = name, a, b, written
        tile = linalg.tile(sizes[0] or 2, sizes[1]) >> at("tiled", linalg.tile(random.randrange(2)))
        result = (tile >> at("tiled", linalg.fuse_producer(operand)))(
            program(steps, random.choice("5?"))
        )
        outcomes[bool(result), operand == 2] += 1
        if result:
            verify(result.root)
            assert result.labelled("fused").parent.name == "scf.for"
            expected = np.random.default_rng(seed).integers(-9, 9, (6, 5, 5))
            found = expected.copy()
            for name, a, b, c in steps:
                kept = expected[c] if name == "matmul" else 0
                expected[c] = kept + NUMPY[name](expected[a], expected[b])
            compile_module(one_shot(linalg.to_loops)(result.root)).f(*found)
            assert np.array_equal(found, expected), (steps, operand, sizes)
    assert min(outcomes[True, True], outcomes[True, False]) > 3


@pytest.mark.parametrize(
    ("steps", "sizes", "reason"),
    [
        ([("add", 0, 1, 2), ("add", 3, 4, 0), ("add", 2, 3, 5)], [2], "past a 'linalg.add'"),
        ([("add", 0, 1, 2), ("sub", 2, 4, 3), ("add", 2, 4, 5)], [2], "past a 'linalg.sub'"),
        ([("matmul", 0, 1, 2), ("add", 2, 3, 1)], [2], "past a 'linalg.add'"),
        ([("add", 0, 1, 2), ("matmul", 2, 3, 4)], [2, 2], "visit the same slice again"),
        ([("matmul", 2, 1, 2), ("add", 2, 3, 4)], [2], "may overlap"),
    ],
)
def test_a_producer_that_cannot_be_moved_stays(steps, sizes, reason):
    schedule = linalg.tile(*sizes) >> at("tiled", linalg.fuse_producer(0))
    assert reason in schedule(program(steps, 5)).reason
