"""Generated programs on tensors, and `check_meaning` with the backends that run them."""

import sys
import warnings

import numpy as np
import pytest
from stratagem.backends import compile_module
from stratagem.dialects import arith, linalg
from stratagem.drivers import canonicalize, search
from stratagem.ir import parse, to_text, verify
from stratagem.laws import Counterexample, check_meaning, programs
from stratagem.laws.terms import Form, Term
from stratagem.strategies import identity, rule

from oracle import judged_together


def each_form(generator):
    for sort, forms in generator.forms.items():
        root = Term(Form("func.func", (sort,)))
        for form in forms if sort != "function" else ():
            yield generator.build(root._replace(parts=(generator.smallest(form),)))


def test_every_form_is_valid():
    types = ["tensor<i8>", *(f"tensor<{s}f32>" for s in ("", "2x", "6x", "2x3x", "3x2x", "2x2x"))]
    upstream = [*each_form(programs(["tensor", "linalg"], types))]
    modules = [*upstream, *each_form(programs(["stablehlo"], types))]
    for module in modules:
        verify(module)
    assert len(judged_together(map(to_text, upstream))) == len(upstream)
    assert len({op.name for module in modules for op in module.walk()}) > 45


@pytest.mark.parametrize(
    ("ops", "types", "message"),
    [
        (["linalg.matmul"], ["tensor<2x3xf32>"], "cannot make 'linalg.matmul'"),
        (["linalg", "stablehlo"], None, "cannot make 'linalg'"),
        (["tensor"], ["tensor<?xf32>"], "sizes from 1"),
        (["tensor"], ["i1"], "needs floats or i8 to i64"),
    ],
)
def test_what_cannot_be_generated(ops, types, message):
    with pytest.raises(ValueError, match=message):
        programs(ops, types)


def test_canonicalize_keeps_the_meaning_of_tensor_and_linalg(native):
    check_meaning(canonicalize, programs(["tensor", "linalg"]), backend="native", cases=6)


def test_canonicalize_keeps_the_meaning_of_stablehlo(jax):
    check_meaning(canonicalize, programs(["stablehlo"]), backend="jax", tolerance=1e-5, cases=20)


@rule("linalg.transpose")
def forget_transpose(op):
    if op.operands[0].type is op.type:
        return op.replace(op.operands[0])


def test_a_wrong_rule_is_found_and_shrunk(native):
    inputs = programs([linalg.transpose, linalg.add], ["tensor<2x2xi32>"], depth=1)
    with pytest.raises(Counterexample) as caught:
        check_meaning(forget_transpose, inputs, backend="native")
    names = [op.name for op in caught.value.input.walk()]
    assert names.count("linalg.transpose") + names.count("linalg.add") == 1
    details = caught.value.details
    assert np.array_equal(details["value before"], details["value after"].T)


def function(op, type_):
    return parse(f"""!t = tensor<?x{type_}>
    func.func @f(%m: memref<?x{type_}>, %a: !t) -> !t {{
      %r = {op} %a, %a : !t
      return %r : !t
    }}""")


def test_a_rewrite_that_crashes_is_a_counterexample(native):
    crash = rule("arith.subi")(lambda op: op.replace(arith.divsi(*op.operands)))
    text = """func.func @f(%x: i32, %y: i32) -> i32 {
      %r = arith.subi %x, %y : i32
      return %r : i32
    }"""
    with pytest.raises(Counterexample, match=r"@f crashed \(Floating point exception\)"):
        check_meaning(crash, [parse(text)], backend="native", cases=1)


def test_a_tolerance_allows_for_rounding(native):
    @rule("arith.mulf")
    def detour(op):
        x, y = op.operands
        return op.replace(arith.subf(arith.addf(arith.mulf(x, y), x), x))

    inputs = [function("arith.mulf", "f32")]
    check_meaning(detour, inputs, backend="native", tolerance=1e-5, cases=1)
    with pytest.raises(Counterexample):
        check_meaning(detour, inputs, backend="native", cases=1)


def test_forks_do_not_wait_for_the_threads_of_jax(jax, native):
    hlo = parse("func.func @main(%a: tensor<f32>) -> tensor<f32> { return %a : tensor<f32> }")

    def cost(module):
        return float(compile_module(module, backend="jax").main(2.0))

    assert cost(hlo) == 2
    swap = rule("arith.muli")(lambda op: op.replace(arith.muli(*op.operands)))
    with warnings.catch_warnings(record=True) as heard:
        check_meaning(swap, [function("arith.muli", "i8")], backend="native", cases=1)
    assert not heard
    with pytest.warns(RuntimeWarning, match="JAX is multithreaded"):
        [lost] = search(hlo, [identity], cost, timeout=60).candidates
    assert "JAX cannot run in a fork" in lost.reason


@pytest.mark.parametrize(
    "backend, extra", [("native", "numpy"), ("jax", "jax"), ("python", "numpy")]
)
def test_a_missing_extra_is_named_and_not_blamed_on_the_input(backend, extra, monkeypatch):
    module = parse("func.func @f(%m: memref<2xf32>) { return }")
    mark = rule("func.func")(lambda op: op.set_attributes(seen=True))
    monkeypatch.setitem(sys.modules, extra, None)
    with pytest.raises(ImportError, match=rf"pip install 'stratagem\[{extra}\]'") as raised:
        check_meaning(mark, [module], backend=backend)
    assert not hasattr(raised.value, "__notes__")
