"""The example's schedule keeps the product of any `linalg.matmul` on tensors."""

import runpy

import numpy as np
import pytest
from stratagem.backends import compile_module
from stratagem.ir import parse, to_text

import oracle
from manual import run
from paths import ROOT

EXAMPLE = ROOT / "examples/linalg_matmul.py"
DTYPES = {"f32": np.float32, "f64": np.float64, "i8": np.int8, "i32": np.int32}
TRANSPOSED = """indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
    affine_map<(i, j, k) -> (i, j)>]"""


@pytest.fixture(autouse=True)
def tools(monkeypatch):
    oracle.tool("mlir-opt"), oracle.tool("mlir-runner"), oracle.program("cc")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # so that it is restored


@pytest.mark.parametrize(
    ("sizes", "dynamic", "element", "total", "maps"),
    [
        ((64, 128, 32), "", "f32", "f32", ""),
        ((37, 70, 1100), "", "f32", "f32", ""),
        ((1, 1, 1), "", "f64", "f64", ""),
        ((3, 70, 5), "mnk", "f32", "f32", ""),
        ((9, 20, 0), "k", "f32", "f32", ""),
        ((9, 20, 7), "m", "i8", "i32", ""),
        ((9, 70, 7), "", "f32", "f32", TRANSPOSED),
    ],
)
def test_the_schedule_keeps_the_product(sizes, dynamic, element, total, maps):
    m, n, k = ("?" if name in dynamic else size for name, size in zip("mnk", sizes))
    b = f"{n}x{k}" if maps else f"{k}x{n}"
    module = parse(f"""
      !a = tensor<{m}x{k}x{element}>
      !b = tensor<{b}x{element}>
      !c = tensor<{m}x{n}x{total}>
      func.func @main(%a: !a, %b: !b, %c: !c) -> !c {{
        %r = linalg.matmul {maps} ins(%a, %b : !a, !b) outs(%c : !c) -> !c
        return %r : !c
      }}""")
    scheduled = runpy.run_path(str(EXAMPLE))["schedule"](module).unwrap().root
    assert "linalg.matmul" not in to_text(scheduled) and "vector.contract" in to_text(scheduled)
    (m, n, k), random = sizes, np.random.default_rng(0)
    a, b = (random.integers(-9, 9, shape).astype(DTYPES[element]) for shape in [(m, k), (k, n)])
    c = random.integers(-9, 9, (m, n)).astype(DTYPES[total])
    result = compile_module(scheduled, backend="native").main(a, b.T if maps else b, c)
    np.testing.assert_array_equal(result, a.astype(c.dtype) @ b + c)


def test_the_example_runs():
    assert "the same result as NumPy" in run(EXAMPLE, "--size", "50", "70", "30", cwd=ROOT)
