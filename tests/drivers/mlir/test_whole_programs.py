"""Random whole programs give what mlir-runner gives for them unoptimised, whatever is done."""

from functools import cache

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import func, scf
from stratagem.drivers import canonicalize, cse, loop_invariant_code_motion, one_shot
from stratagem.ir import parse, to_text, verify

from effort import effort
from oracle import run_natively
from whole_programs import program

SIMPLIFY = canonicalize >> cse
SCHEDULES = {
    "simplify": SIMPLIFY,
    "hoist": cse >> loop_invariant_code_motion,
    "inline": func.inline >> SIMPLIFY,
    "unroll": one_shot(scf.unroll(3)),
    "tile": one_shot(scf.tile(4)),
}


@cache
def batch(seeds):
    """One module, whose `@main` sums the programs' hashes, and what it returns natively."""
    main = ["func.func @main() -> i32 {", "%sum0 = arith.constant 0 : i32"]
    for n, seed in enumerate(seeds):
        main.append(f"%hash{n} = call @p{seed}() : () -> i32")
        main.append(f"%sum{n + 1} = arith.addi %sum{n}, %hash{n} : i32")
    main.append(f"return %sum{len(seeds)} : i32 }}")
    text = "\n".join([*(program(seed, 16) for seed in seeds), *main])
    return parse(text), int(run_natively(text))


@pytest.mark.parametrize("name", SCHEDULES)
def test_the_result_is_kept(name):
    module, expected = batch(range(effort(3, 10)))
    text = to_text(SCHEDULES[name](module).unwrap())
    assert text != to_text(module)
    verify(result := parse(text))
    assert compile_module(result).main() == int(run_natively(text)) == expected
    if name in ("simplify", "inline"):
        assert to_text(SIMPLIFY(result).unwrap()) == text
