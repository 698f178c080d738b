"""Names, arguments, errors, the command, and the backend as the laws' evaluator."""

import subprocess
import sys

import numpy as np
import pytest
from stratagem.backends import ArgumentError, Unsupported, compile_module, to_python
from stratagem.cli import main
from stratagem.dialects import arith
from stratagem.ir import parse
from stratagem.laws import Counterexample, check_meaning, programs
from stratagem.strategies import rule

from oracle import CASES, expected

from .snippets import compiled, op


def test_any_names_will_do():
    values = ["class", "i32", "f", "a.b", "a-b", "a_b", "a_b_1", "select", "0", "v0", "abs", "_"]
    functions = ["def", "i32", "steps", "a.b", "a_b", "x():\\0A  raise", "é", "\\FF", "source"]
    chain = " ".join(f"%{b} = arith.addi %{a}, %x : i32" for a, b in zip(["x", *values], values))
    text = f"func.func @f(%x: i32) -> i32 {{ {chain} return %_ : i32 }}"
    for name, callee in zip(functions, ["f", *functions]):
        text += f"""func.func @"{name}"(%f: i32) -> i32 {{
          %def = call @"{callee}"(%f) : (i32) -> i32
          %steps = arith.addi %def, %f : i32
          return %steps : i32 }}"""
    module = compiled(text)
    assert [module[name](1) for name in module] == list(range(13, 23))
    assert module.source(1) == 22
    with pytest.raises(AttributeError, match="no function 'g': the module has f, def"):
        module.g  # noqa: B018


def test_integers_go_in_signed_or_unsigned_and_come_out_signed():
    same = op("arith.ori %a, %a : i8", "i8", "i8")
    assert [same(x) for x in (255, -128, True, np.uint8(200))] == [-1, -128, 1, -56]
    assert op("arith.ori %a, %a : i1", "i1", "i1")(np.True_) is True


@pytest.mark.parametrize(
    "arguments, problem",
    [
        ((1,), "@f takes 2 arguments, not 1"),
        ((256, 0), "argument 1 of @f has the type 'i8', but the value given does not fit"),
        ((1.0, 0), "1.0 is not an integer"),
        ((1, "2"), "argument 2 of @f has the type 'f32', but '2' is not a number"),
    ],
)
def test_a_wrong_argument_is_located(arguments, problem):
    with pytest.raises(ArgumentError, match=f"in.mlir:1:1: error: .*{problem}"):
        op("arith.ori %a, %a : i8", "i8 f32", "i8")(*arguments)


@pytest.mark.parametrize(
    "line, problem",
    [
        ('"my.op"() : () -> ()', "'my.op' op cannot be run"),
        ("%r = arith.constant dense<1> : vector<2xi8>", "on the type 'vector<2xi8>'"),
        ("%r = arith.constant 1.0 : f128", "on the type 'f128'"),
        ("%r = memref.alloc() : memref<complex<f32>>", "on the type 'memref<complex<f32>>'"),
    ],
)
def test_what_cannot_be_run_is_located_and_can_be_left_out(line, problem):
    text = f"func.func @bad() {{\n{line}\nreturn }} func.func @good() {{ return }}"
    with pytest.raises(Unsupported, match=f"in.mlir:2:.*{problem}"):
        compiled(text)
    assert compiled(text, only=["good"]).good() is None


def test_the_source_stands_alone_and_needs_no_numpy():
    (case,) = (each for each in CASES if each.stem == "licm_memory_ops")
    code = f"{to_python(parse(case.read_text()))}import sys; print(main(), 'numpy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == f"{expected(case)} False\n"


PROGRAM = """func.func @main(%a: i8, %b: i8, %x: f32) -> (i8, i1, f32) {
  %q = arith.divsi %a, %b : i8
  %less = arith.cmpi slt, %a, %b : i8
  return %q, %less, %x : i8, i1, f32
}
func.func @same(%m: memref<?x2xf32>) -> memref<?x2xf32> { return %m : memref<?x2xf32> }
func.func @spin() { cf.br ^again  ^again: cf.br ^again }
func.func @foreign() { "my.op"() : () -> ()  return }
"""


@pytest.mark.parametrize(
    "arguments, status, text",
    [
        ("-7 2 0.1", 0, "-3\n1\n0.1\n"),
        ("--entry main 0xFF -0x1 -1e3", 0, "1\n0\n-1000.0\n"),
        ("1 1 -inf --entry=@main", 0, "1\n0\n-inf\n"),
        ("1 1 0x3FC00000", 0, "1\n0\n1.5\n"),
        ("--entry same [[0.1,-2],[nan,1e39]]", 0, "[[0.1, -2.0], [nan, inf]]\n"),
        ("1 0 0", 1, "in.mlir:2:8: error: 'arith.divsi' op divides by zero"),
        ("--entry spin --fuel 9", 1, "ran out of fuel"),
        ("--entry foreign", 1, "in.mlir:8:24: error: 'my.op' op cannot be run"),
        ("--entry other", 1, "has no function 'other': --entry can be main, same"),
        ("1 2", 2, "@main takes 3 arguments, not 2"),
        ("1 x 3", 2, "argument 2 of @main has the type 'i8', but 'x' is not an integer"),
        ("--entry same [[1,2],[3]]", 2, "the rows given differ in length"),
        ("--entry same [1,2", 2, "is not a list"),
    ],
)
def test_the_command(arguments, status, text, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mlir").write_text(PROGRAM)
    assert main(["run", "in.mlir", *arguments.split()]) == status
    output, errors = capfd.readouterr()
    assert (not output and text in errors) if status else (output, errors) == (text, "")


@rule(arith.divsi)
def divide_by_itself(op):
    """It is right only because dividing by zero is undefined."""
    return op.replace(arith.constant(1, op.type)) if len(set(op.operands)) == 1 else None


@rule(arith.muli)
def promise(op):
    return None if op.overflow else op.replace(arith.muli(*op.operands, overflow="nsw"))


def test_the_laws_let_a_rule_remove_undefined_behaviour_and_not_add_it():
    inputs = programs(["arith.divsi", "arith.muli"], ["i8"])
    assert check_meaning(divide_by_itself, inputs, cases=50).fired["divide_by_itself"]
    with pytest.raises(Counterexample, match="despite nsw"):
        check_meaning(promise, inputs)


def test_an_op_on_tensors_names_the_backend_that_runs_it():
    module = parse("func.func @main() { %t = tensor.empty() : tensor<2xf32> return }")
    with pytest.raises(Unsupported, match='try the backend "native"'):
        compile_module(module).main()
