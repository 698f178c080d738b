"""The verifier accepts and rejects what mlir-opt does."""

from pathlib import Path
from random import Random

import pytest
from stratagem.ir import ParseError, VerifyError, parse, parse_file, to_text, verify

from effort import effort
from mutants import plausible
from oracle import CASES, corpus, corpus_file, run_mlir_opt

INPUTS = sorted(Path(__file__).parent.glob("inputs/*.mlir"))
SEPARATOR = "// -----\n"


def theirs(texts):
    """Whether mlir-opt accepts each text; None for one that crashes it."""
    done = run_mlir_opt(f"\n{SEPARATOR}".join(texts), "--split-input-file")
    if done.returncode in (0, 1):
        return [bool(each.strip()) for each in done.stdout.split(SEPARATOR.encode())]
    half = len(texts) // 2
    return theirs(texts[:half]) + theirs(texts[half:]) if half else [None]


def ours(text):
    """The fault, "" if there is none, or None if the text does not parse."""
    try:
        verify(parse(text))
    except ParseError:
        return None
    except VerifyError as error:
        return str(error)
    return ""


def judge_mutants(texts, count, random):
    """Each mutant that parses, our fault with it, and whether mlir-opt accepts it."""
    mutants = dict.fromkeys(plausible(random.choice(texts), random) for _ in range(count))
    faults = {text: fault for text in mutants if (fault := ours(text)) is not None}
    verdicts = zip(faults, faults.values(), theirs(list(faults)), strict=True)
    return [each for each in verdicts if each[2] is not None and not calls_from_unknown(each[0])]


def calls_from_unknown(text):
    """mlir-opt finds no symbol from inside an unknown op. We must: `affine.for` is one to us."""
    unknown = (op for op in parse(text).walk() if op.name.startswith("demo.") and op.regions)
    return any(
        inner.name in ("func.call", "func.constant") for op in unknown for inner in op.walk()
    )


@pytest.mark.parametrize(
    ("paths", "count"),
    [(INPUTS, effort(700, 5000)), (CASES, effort(200, 2000))],
    ids=["structure", "cases"],
)
def test_mutants(paths, count):
    modules = [parse_file(path) for path in paths]
    texts = [to_text(module, generic=generic) for module in modules for generic in (False, True)]
    verdicts = judge_mutants(texts, count, Random(1))
    assert [(text, fault) for text, fault, accepted in verdicts if bool(fault) == accepted] == []
    assert min(sum(each[2] == side for each in verdicts) for side in (True, False)) > count / 50


def test_real_files_are_valid():
    for parameter in [*corpus("generic"), *corpus("custom")]:
        assert verify(parse_file(corpus_file(*parameter.values))) is None


def test_stray_properties():
    texts = [
        '"builtin.module"() <{stray}> ({ ^entry: }) : () -> ()',
        'func.func @f() { "func.return"() <{stray}> : () -> () }',
    ]
    assert [not ours(text) for text in texts] == theirs(texts) == [True, False]


def test_checks_that_depend_on_ancestors_layouts_and_mappings():
    alloca = "%a = memref.alloca() : memref<f32>"
    transposed = """func.func @f(%m: memref<2x3xf32>) {{
      %t = memref.transpose %m (i, j) -> (j, i)
        : memref<2x3xf32> to memref<{}, affine_map<(i, j) -> (i + j * 3)>{}>
      return
    }}"""
    mapped = "scf.forall (%i) in (4) {{ }} {{mapping = [{}]}}"
    valid = [
        f"memref.alloca_scope {{ {alloca} }}",
        f"scf.forall (%i) in (4) {{ {alloca} }}",
        f"func.func @f(%c: i1) {{ scf.if %c {{ {alloca} }} return }}",
        transposed.format("3x2xf32", ""),
        mapped.format("#gpu.thread<x>"),
    ]
    invalid = [
        alloca,
        f"scf.execute_region {{ {alloca} scf.yield }}",
        transposed.format("9x9xf32", ""),
        transposed.format("3x2xi32", ""),
        transposed.format("3x2xf32", ", 1"),
        mapped.format("1"),
        mapped.format('"x"'),
    ]
    expected = [True] * len(valid) + [False] * len(invalid)
    assert [ours(text) == "" for text in valid + invalid] == theirs(valid + invalid) == expected
