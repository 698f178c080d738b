"""Chains of shaped ops compute what NumPy does, before and after `canonicalize`."""

import random

import numpy as np
import pytest
from stratagem.dialects import arith, builtin, func
from stratagem.drivers import canonicalize
from stratagem.ir import build, to_text, verify
from stratagem.ir.attributes import MemRefType, TensorType

import oracle
from shaped_chains import OPAQUE, Chain, evaluate


def program(seed, sort):
    """A module, its function's arguments, and the results."""
    draw, wanted = random.Random(seed), []
    array = np.arange(24).reshape(draw.choice([(4, 6), (2, 1, 12), (24,)]))
    steps = "cast cast slice slice collapse expand "
    steps += "pad concat insert insert_slice" if sort is TensorType else "transpose"

    def body(*arguments):
        chain = Chain(draw, arguments[-1], array, arguments[:-1])
        if sort is TensorType and draw.random() < 0.3:
            chain.value = arith.constant(list(range(24)), chain.value.type)
        for step in draw.choices(steps.split(), k=draw.randint(2, 5)):
            getattr(chain, step)()
        values, expected = zip(*chain.results())
        wanted.extend(expected)
        return list(values)

    function = func.func("f", ["index"] * OPAQUE + [sort(array.shape, "i32")], body=body)
    return build(builtin.module([function])), [*range(OPAQUE), array], wanted


@pytest.mark.parametrize("sort", [TensorType, MemRefType])
def test_canonicalize_keeps_results_and_validity(sort, seeds=range(100)):
    texts, removed = [], 0
    for seed in seeds:
        before, arguments, wanted = program(seed, sort)
        after = canonicalize(before).root
        verify(after)
        for module in before, after:
            texts.append(to_text(module))
            found = evaluate(module, arguments)
            assert all(map(np.array_equal, found, wanted)), texts[-1]
        assert to_text(canonicalize(after).root) == texts[-1]
        removed += len(list(before.walk())) - len(list(after.walk()))
    assert removed > 3 * len(seeds)
    oracle.mlir_opt("\n// -----\n".join(texts), "--split-input-file")
