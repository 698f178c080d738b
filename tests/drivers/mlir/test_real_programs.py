"""The optimiser on the miscompilation cases and on the corpus."""

import re

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import func, scf
from stratagem.drivers import canonicalize, cse, dce, loop_invariant_code_motion, one_shot
from stratagem.ir import parse, parse_file, to_text, verify

from oracle import (
    CASES,
    corpus,
    corpus_chunks,
    corpus_file,
    expected,
    judged,
    judged_together,
    mlir_opt,
    run_natively,
)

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


@pytest.mark.parametrize("path", corpus("upstream"))
def test_upstream_tests_come_back_the_same_and_stay_valid_under_each_pass(path):
    texts = [text for text in corpus_chunks(path) if "transform.test" not in text]
    modules = [parse(text, path.name) for text in texts]
    printed = [to_text(module) for module in modules]
    rewritten = {}
    for module in modules:
        verify(module)
        for each in func.inline, canonicalize, cse, loop_invariant_code_motion:
            if (result := each(module).unwrap()) != module:
                rewritten[to_text(result)] = None
    verdicts = judged_together([*texts, *printed, *rewritten])  # which mlir-opt must all accept
    for text, before, after in zip(texts, verdicts, verdicts[len(texts) :]):
        # Each time mlir-opt reads an affine map, it may simplify it further.
        assert after == before or after == judged(before).strip(), text
