"""Seeded random programs keep their results under random strategies."""

import random

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import arith, func, scf
from stratagem.drivers import canonicalize, cse, dce, greedy, loop_invariant_code_motion, one_shot
from stratagem.ir import parse, verify
from stratagem.laws import check_meaning, programs
from stratagem.strategies import bottomup, rule, seq, topdown, try_

import workloads
from effort import effort

STEPS = [canonicalize, cse, dce, loop_invariant_code_motion, func.inline, greedy(arith.simplify)]
STEPS += [one_shot(scf.unroll(n)) for n in (2, 3)]
STEPS += [try_(walk(s)) for walk in (topdown, bottomup) for s in (scf.tile(2), scf.unroll(4))]


def a_schedule(seed):
    return seq(*random.Random(seed).choices(STEPS, k=3))


@pytest.mark.parametrize("seed", range(effort(4, 40)))
def test_expressions_branches_and_loops(seed):
    schedule = a_schedule(seed)

    @rule("builtin.module", name=str(schedule))
    def whole(module):
        verify(result := schedule(module).unwrap())
        return result

    assert check_meaning(whole, programs(flags=bool(seed % 2)), cases=30, seed=seed).fired


@pytest.mark.parametrize("seed", range(6))
def test_long_functions(seed):
    module, dice = parse(workloads.arith(300, seed, 300)), random.Random(seed)
    verify(result := (a_schedule(seed) >> canonicalize)(module).unwrap())
    before, after = compile_module(module)["f0"], compile_module(result)["f0"]
    for _ in range(5):
        arguments = [dice.randrange(-(2**31), 2**31) >> dice.randrange(32) for _ in range(2)]
        assert after(*arguments) == before(*arguments)
