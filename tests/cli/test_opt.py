"""`stratagem opt`, as a user runs it."""

import os
import subprocess
import sys
from importlib import metadata

import pytest
from stratagem.cli import main

SOURCE = """func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %a, %zero {note = "é"} : i32
  %product = arith.muli %sum, %sum : i32
  return %product : i32
}
"""

RULES = """
from stratagem.dialects import arith
from stratagem.strategies import Group, rule

@rule(arith.muli)
def to_add(op):
    return op.replace(arith.addi(*op.operands))

@rule(arith.muli)
def tag(op, key, value=1):
    return op.set_attributes({key: value})

@rule(arith.muli)
def broken(op):
    return op.erase()

@rule(arith.muli)
def forever(op):
    return op.replace(op.clone())

listed = [to_add]
mine = Group("my-rules", to_add)
"""


@pytest.fixture
def opt(tmp_path, monkeypatch, capfd):
    """Run the command in a folder that holds in.mlir and rules.py: status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "in.mlir").write_text(SOURCE, encoding="utf-8")
    (tmp_path / "rules.py").write_text(RULES)
    return lambda *arguments: (main(["opt", *arguments]), *capfd.readouterr())


def test_it_reads_standard_input_and_gives_the_same_under_any_hash_seed():
    command = [sys.executable, "-m", "stratagem.cli", "opt", "--apply-greedily=arith", "--trace"]
    runs = [
        subprocess.run(
            command,
            input=SOURCE.encode(),
            capture_output=True,
            check=True,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    ]
    assert b"%product = arith.muli %a, %a : i32" in runs[0].stdout
    assert b" on arith.addi at <stdin>:3:10" in runs[0].stderr
    assert (runs[0].stdout, runs[0].stderr) == (runs[1].stdout, runs[1].stderr)


@pytest.mark.parametrize(
    "step",
    [
        "--apply-greedily=to_add",
        "--apply-greedily=listed",
        "--apply-greedily=arith,my-rules",
        "--one-shot=mine",
        "--apply-once=to_add",
        "--strategy=fail | try_(fail) >> topdown(to_add)",
        "--strategy=greedy([to_add, arith.simplify], dce=False)",
        "--strategy=fix(lambda x: to_add | one(x))",
    ],
)
def test_loaded_rules_work_in_every_kind_of_step(opt, step):
    status, out, _ = opt("in.mlir", step, "--load=rules.py")
    assert status == 0
    assert "%product = arith.addi" in out


def test_steps_run_in_order(opt):
    tag, to_add = "--strategy=topdown(tag('k', value=-2))", "--one-shot=to_add"
    assert "{k = -2 : i64}" in opt("in.mlir", "--load=rules.py", tag)[1]
    assert opt("in.mlir", "--load=rules.py", tag, to_add)[0] == 0
    assert opt("in.mlir", "--load=rules.py", to_add, tag)[0] == 1


def test_the_printing_flags(opt):
    assert '"arith.muli"(%sum, %sum)' in opt("in.mlir", "--mlir-print-op-generic")[1]
    assert 'loc("in.mlir":4:14)' in opt("in.mlir", "--mlir-print-debuginfo")[1]


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["absent.mlir"], 1, "cannot read 'absent.mlir'"),
        (["."], 1, "cannot read '.'"),
        (["rules.py"], 1, "rules.py:2:1: error:"),
        (["in.mlir", "-o", "absent/out.mlir"], 1, "cannot write 'absent/out.mlir'"),
        (["in.mlir", "--load=absent.py"], 1, "cannot read 'absent.py'"),
        (["in.mlir", "--load=in.mlir"], 1, "in.mlir:1:"),
        (["in.mlir", "--strategy=topdown(fail)"], 1, "topdown(fail) failed at 'builtin.module'"),
        (
            ["in.mlir", "--load=rules.py", "--one-shot=broken"],
            1,
            "rules.py:15: error: in rule 'broken'",
        ),
        (["in.mlir", "--load=rules.py", "--apply-greedily=forever"], 1, "to fire: forever"),
        (["in.mlir", "--apply-greedily=arith", "--max-steps=0"], 1, "max_steps=0"),
        (["in.mlir", "--apply-greedily=airth"], 2, "did you mean 'arith'?"),
        (["in.mlir", "--load=rules.py", "--apply-greedily=tag"], 2, "use --strategy"),
        (["in.mlir", "--strategy=seq("], 2, "was never closed"),
        (["in.mlir", "--strategy=topdown"], 2, "until it is given its arguments"),
        (["in.mlir", "--strategy=topdown(3)"], 2, "expected a strategy, not 3"),
        (["in.mlir", "--strategy=open('made', 'w')"], 2, "called 'open'"),
        (["in.mlir", "--strategy=identity.__class__"], 2, "called 'identity.__class__'"),
        (["in.mlir", "--strategy=[x for x in ()]"], 2, "is not a name"),
    ],
)
def test_what_goes_wrong_gets_a_message_and_no_output(opt, arguments, status, message):
    found, out, err = opt(*arguments)
    assert (found, out) == (status, "")
    assert message in err
    assert "Traceback" not in err


def test_output_can_replace_the_input_and_keeps_its_mode_and_links(opt, tmp_path):
    (tmp_path / "in.mlir").chmod(0o640)
    (tmp_path / "link.mlir").symlink_to("in.mlir")
    assert opt("link.mlir", "--apply-greedily=arith", "-o", "link.mlir") == (0, "", "")
    assert "arith.muli %a, %a" in (tmp_path / "in.mlir").read_text(encoding="utf-8")
    assert (tmp_path / "in.mlir").stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "link.mlir").is_symlink()


def test_a_failed_run_or_write_leaves_the_files_as_they_were(opt, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    assert opt("in.mlir", "--strategy=fail", "-o", "out.mlir")[0] == 1
    monkeypatch.setattr(os, "fsync", disk_full)
    assert "No space left" in opt("in.mlir", "--apply-greedily=arith", "-o", "in.mlir")[2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mlir", "rules.py"]
    assert (tmp_path / "in.mlir").read_text(encoding="utf-8") == SOURCE


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.encode("utf-8-sig"),
        SOURCE.encode("utf-16"),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("  ", "\t").rstrip().encode(),
    ],
    ids=["bom", "utf-16", "crlf", "tabs"],
)
def test_a_file_reads_the_same_however_it_was_saved(opt, tmp_path, data):
    (tmp_path / "saved.mlir").write_bytes(data)
    assert opt("saved.mlir") == opt("in.mlir")


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"stratagem {metadata.version('stratagem')}\n"
