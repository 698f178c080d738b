"""Groups on the command line."""

import subprocess
import sys

import pytest

RULES = '''
from stratagem.dialects import arith
from stratagem.ir import Draft
from stratagem.strategies import Group, rule

@rule(arith.muli, produces=["arith"])
def to_sum(op):
    """x * y => x + y"""
    return op.replace(arith.addi(*op.operands))

@rule(arith.muli, produces=["arith"], benefit=-1)
def to_stray(op):
    return op.replace(Draft("x.op", op.operands, op.type))

variable = Group("mine", to_stray, to_sum)
'''
PROGRAM = "func.func @f(%a: i32) -> i32 { %b = arith.muli %a, %a : i32  return %b : i32 }"


@pytest.fixture
def command(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)

    def run(name, *arguments):
        line = [sys.executable, "-m", "stratagem.cli", name, "--load=rules.py", *arguments]
        return subprocess.run(
            line, input=PROGRAM, cwd=tmp_path, capture_output=True, text=True, check=False
        )

    return run


def test_list(command):
    listed = command("list").stdout
    assert all(word in listed for word in ("  arith\n", "scf.tile", "passes:", "  cse"))
    assert "Lower every scf op" in listed
    assert [line.split() for line in command("list", "mine").stdout.splitlines()] == [
        ["mine", "(produces", "arith)"],
        ["to_stray", "(benefit", "-1;", "produces", "arith)"],
        ["to_sum", "(produces", "arith)", "x", "*", "y", "=>", "x", "+", "y"],
    ]


@pytest.mark.parametrize("flag", ["--apply-greedily", "--one-shot", "--apply-once"])
def test_a_group_with_and_without_a_rule(command, flag):
    assert "arith.addi" in command("opt", f"{flag}=arith,mine").stdout
    assert "x.op" in command("opt", f"{flag}=arith,mine", "--disable-patterns=to_sum").stdout


@pytest.mark.parametrize(
    "arguments, nearest",
    [(["--one-shot=mien"], "mine"), (["--one-shot=mine", "--disable-patterns=to_some"], "to_sum")],
)
def test_an_unknown_name_suggests_the_nearest(command, arguments, nearest):
    done = command("opt", *arguments)
    assert (done.returncode, f"did you mean '{nearest}'?" in done.stderr) == (2, True)


def test_verify_each_catches_a_rule_that_produces_another_dialect(command):
    done = command("opt", "--apply-greedily=to_stray", "--verify-each")
    assert (done.returncode, done.stdout) == (1, "")
    assert "rule 'to_stray' says that it produces arith, but made %b = 'x.op'" in done.stderr


@pytest.mark.parametrize(
    "step",
    [
        "--pass-pipeline=builtin.module(func.func(one-shot{groups=mine}))",
        "--pass=apply-once{groups=mine}",
        "--strategy=greedy('mine')",
    ],
)
def test_a_rule_is_disabled_in_a_group_that_is_named_in_text(command, step):
    assert "x.op" in command("opt", step, "--disable-patterns=to_sum").stdout


def test_a_closed_output_is_an_ordinary_error():
    line = ["sh", "-c", '"$0" -m stratagem.cli list arith >&-', sys.executable]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "cannot write '-'" in done.stderr
