"""Pipelines on the command line."""

import re
import sys
from pathlib import Path

import pytest
from stratagem.cli import main

from oracle import run_mlir_opt

TEXT = """func.func @f(%arg0: i32) -> i32 {
  %0 = arith.muli %arg0, %arg0 : i32
  %1 = arith.muli %arg0, %arg0 : i32
  %2 = arith.addi %0, %1 : i32
  return %2 : i32
}
"""
PASSES = """
from stratagem.drivers import one_shot, register_pass
from stratagem.strategies import rule

@register_pass(on="func.func")
def give_back(count: int = 1):
    return one_shot(rule("func.return")(lambda op: op.set_operands(op.block.arguments * count)))
"""


@pytest.fixture
def opt(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("in.mlir").write_text(TEXT)
    Path("mine.py").write_text(PASSES)
    return lambda *flags: (main(["opt", *flags, "in.mlir"]), *capfd.readouterr())


def test_dumps_are_mlirs(opt):
    flags = (
        "--pass-pipeline=builtin.module(func.func(cse),canonicalize)",
        "--mlir-print-ir-after-all",
    )
    ours, theirs = opt(*flags)[2], run_mlir_opt(TEXT, *flags).stderr.decode()
    assert re.sub(r"%\d", "%", ours).split() == re.sub(r"%\d", "%", theirs).split()


def test_every_step_is_dumped_and_timed(opt):
    steps = "--cse", "--strategy=try_(fail)", "--pass-pipeline=any(func.func(dce))", "--cse"
    errors = opt(*steps, "--mlir-print-ir-after-all", "--mlir-timing")[2]
    dumps = ["CSE (cse)", "try_(fail)", "DCE (dce)", "CSE (cse)"]
    assert re.findall("After (.*) //-", errors) == dumps
    rows = "Parser,CSE,try_(fail),'func.func' Pipeline,  DCE,CSE,Output,Rest,Total"
    assert re.findall(r"%\)  (.*)", errors) == rows.split(",")


def test_verify_each_names_the_pass_though_a_later_one_mends_it(opt):
    flags = "--load=mine.py", "--pass-pipeline=any(func.func(cse,give-back{count=2},give-back))"
    assert opt(*flags)[0] == 0
    status, _, errors = opt(*flags, "--verify-each")
    assert status == 1 and "after the pass 'give-back{count=2}'" in errors


def test_flags_take_options_and_passes_are_nested(opt):
    assert opt("--canonicalize=top-down")[0] == 0
    assert "return %arg0" in opt("--load=mine.py", "--pass=give-back")[1]


def test_a_bad_pipeline_is_bad_usage(opt):
    status, _, errors = opt("--pass-pipeline=any(cs)")
    assert status == 2 and "column 5: there is no pass called 'cs': did you mean 'cse'?" in errors
