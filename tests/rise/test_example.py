"""examples/matmul.py, as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "matmul.py"
SEVEN = [
    "baseline",
    "blocking",
    "vectorization",
    "loop_permutation",
    "array_packing",
    "cache_blocks",
    "parallel",
]


def run(*arguments, **variables):
    command = [sys.executable, EXAMPLE, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def test_json_has_the_seven_and_nothing_else():
    done = run("--size=64", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    figures = json.loads(done.stdout)
    assert list(figures) == SEVEN
    for row in figures.values():
        assert list(row) == ["rewrite_s", "run_ms", "correct"]
        assert row["correct"] is True


def test_the_table_has_the_eighth_when_asked_and_ends_with_numpy():
    done = run("--size=32", "--eighth")
    assert (done.returncode, done.stderr) == (0, "")
    _, *rows, numpy = (line.split() for line in done.stdout.splitlines())
    assert [(row[0], row[-1]) for row in rows] == [(s, "yes") for s in [*SEVEN, "register_tiles"]]
    assert all(int(row[1]) > 0 for row in rows)
    assert rows[0][-2] == "1.0x"
    assert numpy[0] == "NumPy"


@pytest.mark.parametrize("size", [100, 0])
def test_a_size_that_the_tiles_do_not_divide_is_refused(size):
    done = run(f"--size={size}")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"multiple of the tile, 32, not {size}" in done.stderr


def test_a_missing_compiler_is_named_without_a_traceback(tmp_path):
    done = run("--size=32", PATH=str(tmp_path), CC="")
    assert (done.returncode, done.stdout) == (1, "")
    assert "C compiler" in done.stderr
    assert "Traceback" not in done.stderr
