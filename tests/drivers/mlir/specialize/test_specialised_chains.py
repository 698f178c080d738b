"""Random chains of shaped ops compute what NumPy does once they are specialised."""

import random

import numpy as np
import pytest
from stratagem.dialects import arith, builtin, func
from stratagem.drivers import specialize
from stratagem.ir import build, to_text, verify
from stratagem.ir.attributes import MemRefType, TensorType

import oracle
from shaped_chains import OPAQUE, Chain, evaluate


def program(seed, sort, opaque):
    """A symbolic module, its function's arguments, and the results."""
    draw, wanted = random.Random(seed), []
    array = np.arange(24).reshape(draw.choice([(4, 6), (2, 1, 12), (24,)]))
    steps = "cast slice slice collapse expand "
    steps += "pad concat insert insert_slice" if sort is TensorType else "transpose"

    def body(*arguments):
        constants = [arith.constant(number, "index") for number in range(OPAQUE)]
        chain = Chain(draw, arguments[-1], array, arguments[:-1] if opaque else constants)
        for step in draw.choices(steps.split(), k=draw.randint(2, 6)):
            getattr(chain, step)()
        values, expected = zip(*chain.results())
        wanted.extend(expected)
        return list(values)

    function = func.func("f", ["index"] * OPAQUE + [sort([None] * array.ndim, "i32")], body=body)
    return build(builtin.module([function])), [*range(OPAQUE), array], wanted


@pytest.mark.parametrize("opaque", [False, True])
@pytest.mark.parametrize("sort", [TensorType, MemRefType])
def test_specialize_keeps_results_and_validity(sort, opaque, seeds=range(50)):
    texts = []
    for seed in seeds:
        before, arguments, wanted = program(seed, sort, opaque)
        strategy = specialize("f", *[None] * OPAQUE, arguments[-1].shape)
        after = strategy(before).unwrap().root
        verify(after)
        texts.append(text := to_text(after))
        assert all(map(np.array_equal, evaluate(after, arguments), wanted)), text
        assert strategy(after).root == after, text
        assert opaque or ("?" not in text and ".cast" not in text), to_text(before) + text
    oracle.mlir_opt("\n// -----\n".join(texts), "--split-input-file")
