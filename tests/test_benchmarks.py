"""The comparison with other engines runs, and its checks can fail."""

import os
import subprocess
import sys

import pytest

import compare
import jobs
import oracle
import table
from agreement import disagreements
from jobs import MISSING, Job, Settings, measure
from rows import rows
from worker import Outcome
from workloads import Input

ARITH, EXPR, PEANO = Input("arith", 60), Input("expr", 60), Input("peano", 7)
MODEL = Input("transformer", 1)
SOURCE = ARITH.text(0)
UNUSED = SOURCE.replace("    func.return", "    %unused = arith.addi %a, %a : i32\n    func.return")
WRONG = SOURCE.replace("arith.addi %a, %b", "arith.subi %a, %b", 1)


@pytest.fixture(autouse=True)
def usual_bytecode(monkeypatch):
    """A cache of the benchmark's own would take seconds to fill."""
    monkeypatch.setattr(jobs, "CACHING", {})


def problems(work, input, ours, theirs):
    ours, theirs = (Outcome(text=x) if isinstance(x, str) else x for x in (ours, theirs))
    outcomes = {Job("Stratagem", work, input): ours, Job("peer", work, input): theirs}
    return "\n".join(disagreements(outcomes, 0))


@pytest.mark.parametrize(
    "work, input, ours, theirs, complaint",
    [
        ("innermost", EXPR, "num 1", "num 2", "results differ"),
        ("print", ARITH, UNUSED, UNUSED, "from the input"),
        ("greedy", ARITH, SOURCE, UNUSED, "results differ"),
        ("greedy", ARITH, WRONG, WRONG, "changed what the program computes"),
        ("cse", ARITH, SOURCE, WRONG, "peer: cse on arith 60 changed what"),
        ("cse", ARITH, "module {}", SOURCE, "Stratagem: cse on arith 60 changed what"),
        ("command", ARITH, SOURCE[:-9], SOURCE, "gave a broken program"),
        ("cse", ARITH, SOURCE, Outcome(error="KeyError"), "failed: KeyError"),
        ("peano", PEANO, Outcome(error="Diverged"), "z", "failed: Diverged"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_disagreement_is_caught(work, input, ours, theirs, complaint):
    oracle.tool("mlir-opt")
    assert complaint in problems(work, input, ours, theirs)


def test_a_transformer_that_computes_something_else_is_caught():
    source = MODEL.text(0)
    wrong = source.replace("stablehlo.tanh", "stablehlo.sine")
    found = problems("simplify", MODEL, wrong, source)
    assert found == "Stratagem: simplify on transformer 1 changed what the program computes"


def test_what_may_differ():
    assert not problems("print", ARITH, SOURCE, SOURCE.replace("%v", "%w"))
    assert not problems("canonicalize", ARITH, SOURCE, UNUSED)
    assert not problems("parse", ARITH, SOURCE, MISSING)
    assert not problems("peano", PEANO, "z", Outcome(error="RecursionError"))


def test_a_disagreement_fails_the_command_and_nothing_is_written(monkeypatch, tmp_path):
    def disagreeing(jobs, settings):
        return {j: Outcome(1.0, 1.0, j.engine if j.input.is_tree else None) for j in jobs}

    monkeypatch.setattr(compare, "measure", disagreeing)
    monkeypatch.setattr(compare, "PAGE", tmp_path / "performance.md")
    with pytest.raises(SystemExit, match="results differ"):
        compare.main(["--quick", "--write"])
    assert not list(tmp_path.iterdir())


def test_each_work_of_ours_runs_and_agrees():
    tiny = {"expr": EXPR, "peano": PEANO, "transformer": MODEL, "dense": Input("dense", 300)}
    tiny["sum"] = Input("sum", 10)
    wanted = [
        job._replace(input=tiny.get(job.input.kind, ARITH), shows_growth=False)
        for group in rows(1_000).values()
        for row in group
        for job in (row.ours.job, row.other.job)
        if job.engine.lower().startswith("stratagem") or job.engine == "hand-written"
    ]
    outcomes = measure(wanted, Settings(runs=1))
    assert list(disagreements(outcomes, 0)) == []
    assert all(outcome.text and outcome.seconds + outcome.bytes for outcome in outcomes.values())
    assert outcomes[Job("Stratagem on trees", "peano", PEANO)].text == "s " * 13 + "z"


def test_an_absent_peer_is_marked():
    code = "import compare, jobs, sys; jobs.CACHING = {}; compare.main(sys.argv[1:])"
    done = subprocess.run(
        [sys.executable, "-c", code, "--quick", "--only=command"],
        cwd=jobs.HERE,
        env=os.environ | {"MLIR_OPT": "absent"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "| mlir-opt: *not installed* |  | at most 6 | *unknown* |" in done.stdout


def test_a_work_that_fails_or_never_ends_is_reported():
    code = "print(forked(lambda: 1 / 0).error, forked(lambda: sum(iter(int, 1)), 0.05).error)"
    command = [sys.executable, "-c", f"from worker import forked; {code}"]
    printed = subprocess.check_output(command, cwd=jobs.HERE, text=True, timeout=60)
    assert printed == "ZeroDivisionError: division by zero not done in 0.05 s\n"


def cells(name, figure):
    chosen = rows(1_000)[name]
    outcomes = {f.job: figure(f.job) for row in chosen for f in (row.ours, row.other)}
    return [table.cells(line) for line in table.lines(chosen, outcomes, 0)]


@pytest.mark.parametrize(
    "name, theirs, verdict",
    [
        ("cse", 5.5, ["5.50 times as fast", "at least 5", "yes"]),
        ("cse", 4.9, ["4.90 times as fast", "at least 5", "**no**"]),
        ("command", 0.2, ["5.00 times the time", "at most 6", "yes"]),
        ("command", 0.05, ["20.0 times the time", "at most 6", "**no**"]),
    ],
)
def test_verdicts(name, theirs, verdict):
    (line,) = cells(name, lambda job: Outcome(1.0 if "tratagem" in job.engine else theirs))
    assert line[3:] == verdict


def test_growth_shows_the_worst_stage():
    def figure(job):
        return Outcome(job.input.size ** (2.0 if job.work == "print" else 1.0), job.input.size)

    time, memory = cells("growth-single", figure)
    assert time[1].startswith("print: ")
    assert time[3:] == ["100 times the time", "at most 15", "**no**"]
    assert memory[3:] == ["10.0 times the memory", "at most 15", "yes"]


def test_both_sizes_of_a_growth_row_get_the_same_runs_and_a_slow_peer_one(monkeypatch):
    ran = []
    monkeypatch.setattr(jobs, "_run", lambda batch, *_, **__: ran.extend(batch) or [])
    monkeypatch.setattr(jobs, "version", lambda _: "1")
    monkeypatch.setattr(jobs, "SLOW", -1)
    chosen = [rows(1_000)[name][0] for name in ("growth-expr", "innermost")]
    wanted = [figure.job for row in chosen for figure in (row.ours, row.other)]
    measure(wanted, Settings(size=1_000, runs=3))
    assert [ran.count(job) for job in wanted] == [2, 2, 3, 1]
