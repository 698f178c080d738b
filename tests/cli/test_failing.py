"""What the command leaves behind when it is stopped, or when its files and streams fail."""

import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from stratagem.cli import main
from stratagem.listeners import Report

PROGRAM = "func.func @f(%a: i32) -> i32 {\n  %b = arith.muli %a, %a : i32\n  return %b : i32\n}"
RULES = """
import signal
from stratagem.strategies import rule

@rule("arith.muli")
def tag(op):
    return None if op.attributes else op.set_attributes({"tag": "x" * 9000})

@rule("func.return")
def send(op, name):
    try:
        signal.raise_signal(signal.Signals[name])
    finally:
        signal.raise_signal(signal.Signals[name])

@rule("func.return")
def first_user(op):
    return next(iter(op.users))
"""
OPT = [sys.executable, "-m", "stratagem.cli", "opt", "--load=rules.py", "in.mlir"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(PROGRAM)
    Path("rules.py").write_text(RULES)


@pytest.fixture
def pages(monkeypatch):
    """Makes a page the list of the errors that it was given."""
    errors = []
    monkeypatch.setattr(Report, "failed", lambda _, message: errors.append(message))
    monkeypatch.setattr(Report, "html", lambda _: json.dumps(errors))
    return lambda: json.loads(Path("page").read_text())


def opt(*flags, before=None, **options):
    return subprocess.run(
        [*OPT, *flags], capture_output=True, text=True, preexec_fn=before, **options
    )


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_ends_the_run_in_order(name):
    number = signal.Signals[name]
    Path("trace").write_text("old")
    steps = "--one-shot=tag", f"--strategy=topdown(send('{name}'))"
    outputs = "-oout", "--report=page", "--trace-file=trace", "--profile=profile"
    done = opt(*steps, *outputs, before=lambda: signal.signal(number, signal.SIG_DFL))
    message = "interrupted" if name == "SIGINT" else f"terminated by {name}"
    assert (done.returncode, done.stderr) == (128 + number, f"stratagem: {message}\n")
    assert {*os.listdir()} == {"in.mlir", "rules.py", "page", "trace", "profile"}
    assert json.loads(Path("trace").read_text().splitlines()[-1])["rule"] == "tag"


def test_an_ignored_signal_stays_ignored():
    step = "--strategy=try_all(send('SIGHUP'))"
    assert opt(step, before=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)).returncode == 0


@pytest.mark.parametrize("method", ["on_rewrite", "html"])
def test_a_signal_inside_the_report_does_not_spoil_it(pages, monkeypatch, method):
    original, calls = getattr(Report, method), []

    def interrupted(*arguments):
        calls.append("start")
        if len(calls) == 1:
            signal.raise_signal(signal.SIGTERM)
        calls.append("end")
        return original(*arguments)

    monkeypatch.setattr(Report, method, interrupted)
    assert main([*OPT[3:], "--one-shot=tag", "--report=page"]) == 143
    assert (calls[-1], pages()) == ("end", ["stratagem: terminated by SIGTERM"])
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize(
    "flag", ["--load=none.py", "--one-shot=none", "--none", "-onone/out", "--profile=none/p"]
)
def test_any_failure_replaces_an_earlier_page(pages, flag):
    Path("page").write_text("[]")
    with suppress(SystemExit):  # for an unknown flag
        assert main([*OPT[3:], "--report=page", flag])
    [error] = pages()
    assert "none" in error


def test_a_failure_does_not_write_the_page_over_an_input():
    Path("patterns").write_text("mine")
    assert main([*OPT[3:], "--load=none.py", "--pdl=patterns", "--report=patterns"]) == 2
    assert Path("patterns").read_text() == "mine"


@pytest.mark.parametrize("flag", ["-o", "--trace-file", "--report", "--profile"])
def test_a_failed_write_keeps_the_old_file(flag):
    Path("old").write_text("precious")
    done = opt("--one-shot=tag", flag, "old", before=limit(resource.RLIMIT_FSIZE, 100))
    assert done.returncode == 1 and done.stderr.count("cannot write 'old'") == 1
    assert Path("old").read_text() == "precious"
    assert {*os.listdir()} == {"in.mlir", "rules.py", "old"}


def test_a_failed_write_leaves_no_partial_trace():
    done = opt("--one-shot=tag", "--trace-file=new", before=limit(resource.RLIMIT_FSIZE, 100))
    assert done.returncode == 1 and not Path("new").exists()


def test_a_redirected_stream_is_appended_to():
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run([*OPT, "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text().startswith("earlier\nmodule")


@pytest.mark.parametrize(
    ("flags", "status"),
    [(["--one-shot=first_user"], 1), (["--max-steps=x"], 2), (["--statistics", "-oout"], 0)],
)
def test_nothing_for_a_closed_standard_error_goes_to_standard_output(flags, status):
    done = opt(*flags, before=lambda: os.close(2))
    assert (done.returncode, done.stdout) == (status, "")


def test_a_huge_file_is_refused_without_being_read():
    os.truncate("in.mlir", 20 << 30)
    done = opt(before=limit(resource.RLIMIT_AS, 500 << 20))
    assert done.returncode == 1 and "in.mlir" in done.stderr and "larger than" in done.stderr


def test_it_works_without_docstrings():
    assert "arith.muli" in opt("--canonicalize", env={**os.environ, "PYTHONOPTIMIZE": "2"}).stdout


@pytest.mark.parametrize(
    "step",
    [
        "--apply-greedily=first_user",
        "--one-shot=first_user",
        "--apply-once=first_user",
        "--strategy=normalize(first_user)",
        "--strategy=convert(first_user, illegal='func.return')",
    ],
)
def test_stop_iteration_is_located_like_any_exception(capsys, step):
    assert main([*OPT[3:], step]) == 1
    errors = capsys.readouterr().err
    assert errors.startswith("rules.py:18: error: StopIteration\n") and "'first_user'" in errors
