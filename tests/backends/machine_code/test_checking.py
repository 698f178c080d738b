"""`same_results` and `--blame=run` on machine code."""

import math

import numpy as np
import pytest
from stratagem.backends import AssertionFailed, LimitExceeded, UndefinedBehaviour, same_results
from stratagem.backends.comparing import _difference, same_number
from stratagem.cli import main
from stratagem.ir import parse

pytestmark = pytest.mark.usefixtures("native")

TEXT = """func.func @main(%a: tensor<2xf32>, %m: memref<i64>, %zero: i64) -> tensor<2xf32> {
  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %r = arith.mulf %a, %c : tensor<2xf32>
  %old = memref.load %m[] : memref<i64>
  %new = arith.addi %old, %zero : i64
  memref.store %new, %m[] : memref<i64>
  return %r : tensor<2xf32>
}"""
ARGUMENTS = np.float32([3, 4]), np.array(7), 0


def changed(old, new):
    return parse(TEXT.replace(old, new))


def test_differences_and_tolerance():
    exact = same_results(parse(TEXT), "main", *ARGUMENTS, backend="native")
    loose = same_results(parse(TEXT), "main", *ARGUMENTS, backend="native", tolerance=0.1)
    near, squared = changed("2.0]", "2.125]"), changed("addi %old, %zero", "muli %old, %old")
    assert exact(near).reason == "element [1] of result 1 of @main is 8.5, but the input gave 8.0"
    assert loose(near) is None
    assert "of argument 2 of @main is 49, but the input gave 7" in loose(squared).reason
    assert ARGUMENTS[1] == 7


def test_a_program_that_crashes_or_hangs_loses_only_itself():
    check = same_results(parse(TEXT), "main", *ARGUMENTS, backend="native", timeout=1)
    stray = """%far = memref.reinterpret_cast %m to offset: [70368744177664], sizes: [], strides: []
      : memref<i64> to memref<i64, strided<[], offset: 70368744177664>>
    %old = memref.load %far[] : memref<i64, strided<[], offset: 70368744177664>>"""
    failing = '%no = arith.constant false\ncf.assert %no, "never"\nreturn'
    endless = "cf.br ^a ^a: %go = arith.cmpi eq, %old, %new : i64 cf.cond_br %go, ^a, ^b ^b: return"
    for program, error, message in [
        (changed("addi", "divsi"), UndefinedBehaviour, r"crashed \(Floating point exception\)"),
        (changed("%old = memref.load %m[] : memref<i64>", stray), UndefinedBehaviour, "crashed"),
        (changed("return", failing), AssertionFailed, "failed: never"),
        (changed("return", endless), LimitExceeded, "in 1 s"),
    ]:
        with pytest.raises(error, match=message):
            check(program)
    assert check(parse(TEXT)) is None


@pytest.mark.parametrize("dtype", ["f2", "f8", "c8"])
def test_arrays_are_compared_as_their_elements_are(dtype):
    values = [0.0, -0.0, 1.0, 1.125, 2.0, math.inf, -math.inf, math.nan]
    for tolerance, alike in (0, []), (0.1, [{0, 1}, {2, 3}]):
        for i, old in enumerate(values):
            for j, new in enumerate(values):
                is_same = i == j or {i, j} in alike
                assert same_number(old, new, tolerance) == is_same
                found = _difference(np.array([5, old], dtype), np.array([5, new], dtype), tolerance)
                assert (found and found[0]) == (None if is_same else "element [1] of ")
    assert _difference(np.zeros((0, 2)), np.zeros((0, 3)), 0) == ("the shape of ", [0, 2], [0, 3])
    assert _difference(np.int64([2**60]), np.int64([2**60 + 1]), 0.1)


def test_blame(tmp_path, capsys):
    (tmp_path / "in.mlir").write_text(TEXT)
    (tmp_path / "rules.py").write_text("""
from stratagem.dialects import arith
from stratagem.strategies import rule
@rule("arith.mulf")
def wrong(op): return op.replace(arith.addf(*op.operands))
""")
    command = ["opt", str(tmp_path / "in.mlir"), f"--load={tmp_path / 'rules.py'}"]
    command += ["--one-shot=wrong", "--blame-backend=native"]
    assert main(command) == 2
    command.append("--blame=run:main:[3,4],7,0")
    assert main([*command, "--blame-tolerance=-1"]) == 2
    assert main([*command, "--blame-tolerance=0.5"]) == 0
    assert main(command) == 1
    assert "[0] of result 1 of @main is 4.0, but the input gave 3.0" in capsys.readouterr().err
