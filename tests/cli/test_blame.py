"""`stratagem opt --blame`."""

import sys
from pathlib import Path

import pytest
from stratagem.cli import main

PROGRAM = """func.func @main(%m: memref<2xi32>, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.muli %a, %a : i32
  return %b : i32
}
"""

RULES = """
from stratagem.dialects import arith
from stratagem.strategies import rule

@rule("func.return")
def spoil(op):
    return op.set_operands()

@rule("arith.muli")
def wrong(op):
    return op.replace(arith.subi(*op.operands))

@rule("arith.subi")
def endless(op):
    return op.replace(arith.subi(*op.operands))

@rule("func.return")
def crash(op):
    raise KeyError("oops")

def multiplies(module):
    return any(op.name == "arith.muli" for op in module.walk())

def never(module):
    return False
"""

RUN = "--blame=run:main:[1, 2],-3"


@pytest.fixture
def opt(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("rules.py").write_text(RULES)
    Path("in.mlir").write_text(PROGRAM)

    def run(*flags):
        command = ["opt", "in.mlir", "--load=rules.py", "--one-shot=arith.simplify", *flags]
        return main(command), *capfd.readouterr()

    return run


@pytest.mark.parametrize(
    "flags, said",
    [
        (["--one-shot=spoil", "--blame=verify"], ["step 2, spoil", "has 0 operands"]),
        (["--one-shot=wrong", RUN], ["step 2, wrong", "in.mlir:4:8", "is 0, but the input gave 9"]),
        (["--one-shot=wrong", "--blame=multiplies"], ["step 2, wrong", "+ %b = arith.subi"]),
        (["--apply-greedily=wrong,endless", "--max-steps=50", RUN], [", wrong", "gave 9"]),
        (["--one-shot=wrong,crash", RUN], ["step 2, wrong", "KeyError"]),
        (["--one-shot=crash", RUN], ["passes the check", "KeyError"]),
        (["--blame=never"], ["the input already fails"]),
    ],
)
def test_a_bad_run(opt, flags, said):
    status, output, errors = opt(*flags)
    assert (status, output) == (1, "")
    assert [part for part in said if part not in errors] == []


def test_a_good_run_prints_its_program(opt):
    status, output, errors = opt(RUN)
    assert (status, output) == opt()[:2]
    assert status == 0 and "nothing to blame" in errors


@pytest.mark.parametrize(
    "check, said",
    [
        ("multiples", "did you mean 'multiplies'"),
        ("repeat", "there is no check called 'repeat'"),
        ("run:g", "ENTRY can be main"),
        ("run", "takes 2 arguments, not 0"),
    ],
)
def test_bad_usage(opt, check, said):
    status, _, errors = opt(f"--blame={check}")
    assert status == 2 and said in errors
