"""Traces as JSON Lines, and from the command."""

import re
from pathlib import Path

import pytest
from stratagem.cli import main
from stratagem.listeners import Trace, read_trace
from stratagem.strategies import fail, topdown, try_

from languages import PROGRAM, function, mul_two, plus_zero

SAMPLE = Path(__file__).with_name("trace_v1.jsonl")
HEADER, ENTRY = SAMPLE.read_bytes().splitlines(keepends=True)[:2]
SOURCE = f"func.func @f(%a: i32) -> i32 {{{PROGRAM}}}\n"


def test_what_is_written_is_read_back(tmp_path):
    strategy = try_(topdown(mul_two) >> fail) >> topdown(mul_two) >> try_(topdown(plus_zero))
    with open(path := tmp_path / "run.jsonl", "w") as file:
        trace = Trace(jsonl=file, failures=True, dropped=True)
        strategy(function(PROGRAM), listeners=[trace])
        assert list(read_trace(path)) == list(trace.entries())
    assert [entry.status for entry in read_trace(path)] == ["dropped", "kept", "kept"]


def test_version_1_stays_readable():
    assert "\n".join(map(str, read_trace(SAMPLE))).splitlines() == [
        "(failed) mul_two on arith.muli at in.mlir:5:10 in tidy: no match",
        "(dropped) rename('x', 'y') on Var at root.lhs",
        "  - Var('x')",
        "  + Var('y')",
        "#1 plus_zero on arith.addi at in.mlir:4:8 in tidy",
        "  - %sum = arith.addi %a, %zero : i32",
    ]


@pytest.mark.parametrize(
    "data, line, message",
    [
        (b"", 1, "the file is empty"),
        (ENTRY, 1, "not a trace"),
        (HEADER.replace(b"1", b"2"), 1, "has version 2, and this Stratagem reads up to 1"),
        (HEADER + ENTRY + ENTRY[:30], 3, "not JSON"),
        (HEADER + b"[]", 2, "not a JSON object"),
        (HEADER + b"\xff", 2, "not UTF-8"),
        (HEADER + ENTRY.replace(b'["tidy"]', b"[1]"), 2, '"within" must be a list of strings'),
        (HEADER + ENTRY.replace(b'"rule"', b'"other"'), 2, '"rule" must be a string'),
    ],
)
def test_a_bad_file_gets_a_located_error(tmp_path, data, line, message):
    (path := tmp_path / "bad.jsonl").write_bytes(data)
    with pytest.raises(ValueError, match=rf"bad\.jsonl:{line}: error: .*{message}"):
        list(read_trace(path))


@pytest.fixture
def opt(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(SOURCE)
    return lambda *flags: (
        main(["opt", "in.mlir", *flags, "--apply-greedily=arith"]),
        capfd.readouterr().err,
    )


def test_the_command_filters_and_writes_a_file(opt):
    status, whole = opt("--trace")
    assert opt("--trace-file=run.jsonl") == (status, "") == (0, "")
    entries = list(read_trace("run.jsonl"))
    assert "".join(f"{entry}\n" for entry in entries) == whole
    sums = [entry for entry in entries if entry.op == "arith.addi"]
    assert 0 < len(sums) < len(entries)
    assert opt("--trace-op=arith.addi,t.other")[1] == "".join(f"{entry}\n" for entry in sums)
    rule = sums[0].rule
    assert set(re.findall(r"^#\d+ (\S+)", opt(f"--trace-rule={rule}")[1], re.M)) == {rule}
    assert "(failed)" in opt("--trace-failures")[1] and "(failed)" not in whole
    assert "(dropped)" in opt("--strategy=try_(canonicalize >> fail)", "--trace-dropped")[1]


def test_each_program_of_a_split_file_is_traced(opt):
    opt("--trace-file=run.jsonl")
    once = [entry.number for entry in read_trace("run.jsonl")]
    Path("in.mlir").write_text(f"{SOURCE}// -----\n{SOURCE}")
    opt("--trace-file=run.jsonl", "--split-input-file")
    assert [entry.number for entry in read_trace("run.jsonl")] == once * 2 != []


def test_a_trace_file_that_cannot_be_written_is_refused(opt):
    status, error = opt("--trace-file=./in.mlir")
    assert (status, Path("in.mlir").read_text()) == (2, SOURCE) and "would overwrite" in error
    status, error = opt("--trace-file=missing/run.jsonl")
    assert status == 1 and "cannot write 'missing/run.jsonl'" in error
