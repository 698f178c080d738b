"""Verifying, splitting the input and expecting errors."""

import sys
from pathlib import Path

import pytest
from stratagem.cli import main

GOOD = "func.func @f(%a: i32) -> i32 {\n  return %a : i32\n}\n"
BAD = "func.func @f() -> i32 {\n  return\n}\n"
CUT = "// -----\n"

RULES = """
from stratagem.strategies import rule

@rule("func.return")
def spoil(op):
    return op.set_operands()

@rule("func.return")
def mend(op):
    return op.set_operands(op.block.arguments)
"""


@pytest.fixture
def opt(tmp_path, monkeypatch, capfd):
    """Run the command on a text: status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("rules.py").write_text(RULES)

    def run(text, *flags, encoding="utf-8"):
        Path("in.mlir").write_text(text, encoding=encoding)
        return main(["opt", "in.mlir", "--load=rules.py", *flags]), *capfd.readouterr()

    return run


def test_the_input_is_verified(opt):
    message = "'func.return' op has 0 operands, but enclosing function (@f) returns 1"
    assert opt(BAD, "--one-shot=mend") == (1, "", f"in.mlir:2:3: error: {message}\n  return\n  ^\n")


def test_the_output_is_verified(opt):
    status, output, errors = opt(GOOD, "--one-shot=spoil", "--strategy=identity")
    assert (status, output) == (1, "")
    assert "has 0 operands" in errors
    assert "--verify-each" in errors


def test_verify_each_names_the_step(opt):
    steps = "--strategy=identity", "--one-shot=spoil", "--one-shot=mend"
    assert opt(GOOD, *steps) == opt(GOOD)
    status, _, errors = opt(GOOD, *steps, "--verify-each")
    assert status == 1
    assert "valid before step 2, one_shot(" in errors


def test_the_module_that_the_parser_adds_is_placed_at_the_file(opt):
    assert opt(GOOD, "--strategy=fail")[2].startswith("in.mlir: error: the strategy failed")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_splitting_goes_on_after_a_bad_part(opt, encoding):
    printed, text = opt(GOOD)[1], CUT.join([GOOD, BAD, "  ?\n", GOOD])
    status, output, errors = opt(text, "--split-input-file", encoding=encoding)
    assert (status, output) == (1, CUT.join([printed, "", "", printed]))
    places = [line.split(": ")[0] for line in errors.splitlines() if "error" in line]
    assert places == ["in.mlir:6:3", "in.mlir:9:3"]


def test_a_bad_part_leaves_the_output_file_alone(opt):
    assert opt(GOOD + CUT + BAD, "--split-input-file", "-o", "in.mlir")[0] == 1
    assert Path("in.mlir").read_text() == GOOD + CUT + BAD


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (GOOD, []),
        ("// expected-error @+2 {{has 0 operands}}\n" + BAD, []),
        (BAD + "// expected-error@-2{{(@f)}}", []),
        ("? // expected-error {{expected an op}}", []),
        (BAD.replace("return", "return loc(unknown) // expected-error @unknown {{has 0}}"), []),
        ("module {} // expected-error {{the strategy failed}}", ["--strategy=fail"]),
        ("// expected-error @+2 {{has 0 operands}}\n" + GOOD, ["--one-shot=spoil"]),
    ],
)
def test_expectations_that_are_met(opt, text, flags):
    assert opt(text, "--verify-diagnostics", *flags)[::2] == (0, "")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (BAD, "in.mlir:2:3: error: unexpected error: 'func.return' op has 0"),
        ("?", "in.mlir:1:1: error: unexpected error: expected an op"),
        (GOOD + "// expected-remark {{x}}", 'in.mlir:4:4: error: expected remark "x" was not'),
        ("// expected-error @+1 {{has 0}}\n" + BAD, "was not produced"),
        ("// expected-warning @+2 {{has 0}}\n" + BAD, "unexpected error"),
        ("// expected-error @+2 {{has . operands}}\n" + BAD, "unexpected error"),
        ("// expected-error-re @+2 {{has {{[1-9]}} operands}}\n" + BAD, "unexpected error"),
        ("// expected-error-re {{a {{(}} b}}", "in.mlir:1:4: error: invalid regex"),
        ("// expected-error-re {{a {{b}}", "regex with no end"),
        ("// expected-error @below {{x}}", "was not produced"),
        ("func.func private @f()\nfunc.func private @f() // expected-error {{redef}}", "note: see"),
    ],
)
def test_expectations_that_are_not(opt, text, complaint):
    status, output, errors = opt(text, "--verify-diagnostics")
    assert (status, output) == (1, "")
    assert complaint in errors


@pytest.mark.parametrize(
    "flags, times",
    [
        ([], 1),
        (["--canonicalize", "--cse"], 1),
        (["--one-shot=spoil", "--one-shot=mend"], 2),
        (["--cse", "--verify-each"], 2),
    ],
)
def test_no_version_is_verified_twice_between_steps(opt, monkeypatch, flags, times):
    calls = []
    for user in "rewriting", "instruments":
        monkeypatch.setattr(f"stratagem.cli.{user}.verify", calls.append)
    assert opt(GOOD, *flags)[0] == 0
    assert len(calls) == times
