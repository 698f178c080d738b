"""The optimiser on the miscompilation cases and on the corpus."""

import re

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import func, scf
from stratagem.drivers import canonicalize, cse, dce, loop_invariant_code_motion, one_shot
from stratagem.ir import parse, parse_file, to_text, verify

from oracle import CASES, corpus, corpus_file, expected, mlir_opt, run_natively

OPTIMISATIONS = [canonicalize, cse, dce, loop_invariant_code_motion, func.inline]
OPTIMISATIONS += [
    func.inline >> canonicalize >> cse >> loop_invariant_code_motion,
    func.inline >> one_shot(scf.tile(4)) >> one_shot(scf.unroll(3)) >> canonicalize >> cse,
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_case_keeps_its_result(case):
    module = parse_file(case)
    for text in dict.fromkeys(to_text(s(module).unwrap()) for s in OPTIMISATIONS):
        verify(result := parse(text))
        assert compile_module(result)["main"]() == int(run_natively(text)) == expected(case), text


def count(text):
    return len(re.findall(r'"\w+\.[\w.]+"\(', text))


def test_the_corpus_comes_out_valid_settled_and_nearly_as_small_as_upstream_makes_it():
    both, ours, theirs = canonicalize >> cse, 0, 0
    for path in corpus("custom"):
        text = corpus_file(*path.values).read_text("utf-8")
        module = parse(text, path.id)
        if any(op.name.startswith("test.") for op in module.walk()):
            continue
        verify(result := both(module).unwrap())
        printed = to_text(result)
        assert to_text(both(parse(printed))) == printed, path.id
        before = count(to_text(module, generic=True))
        ours += before - count(mlir_opt(printed, "--mlir-print-op-generic"))
        theirs += before - count(
            mlir_opt(text, "--canonicalize", "--cse", "--mlir-print-op-generic")
        )
    print(f"{ours} ops removed, where mlir-opt removes {theirs}")
    assert ours >= 0.8 * theirs > 0
