"""examples/matmul.py, as a user runs it."""

import json
import runpy
import sys

import pytest
from stratagem import rise
from stratagem.rise import matmul

from paths import ROOT

EXAMPLE = ROOT / "examples" / "matmul.py"
SEVEN = [
    "baseline",
    "blocking",
    "vectorization",
    "loop_permutation",
    "array_packing",
    "cache_blocks",
    "parallel",
]


@pytest.fixture
def run(monkeypatch, capsys):
    """Gives what the example exits with, and what it prints to each stream."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", [str(EXAMPLE), *arguments])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(EXAMPLE), run_name="__main__")
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def baseline_alone(monkeypatch):
    monkeypatch.setattr(matmul, "schedules", lambda tile: {"baseline": matmul.baseline})


@pytest.mark.usefixtures("cc")
def test_json_has_the_seven_and_nothing_else(run):
    status, out, err = run("--size=64", "--json")
    assert (status, err) == (0, "")
    figures = json.loads(out)
    assert list(figures) == SEVEN
    for row in figures.values():
        assert list(row) == ["rewrite_s", "run_ms", "correct"]
        assert row["correct"] is True


@pytest.mark.usefixtures("cc")
def test_the_table_has_the_eighth_when_asked_and_ends_with_numpy(run, baseline_alone):
    status, out, err = run("--size=32", "--eighth")
    assert (status, err) == (0, "")
    _, first, eighth, numpy = (line.split() for line in out.splitlines())
    assert (first[0], *first[-2:]) == ("baseline", "1.0x", "yes")
    assert (eighth[0], eighth[-1]) == ("register_tiles", "yes")
    assert 0 < int(first[1]) < int(eighth[1])
    assert numpy[0] == "NumPy"


@pytest.mark.usefixtures("cc")
def test_a_wrong_product_is_reported(run, baseline_alone, monkeypatch):
    def swapped(lowered, compile_c=rise.compile_c):
        kernel = compile_c(lowered)
        return lambda a, b, out: kernel(b, a, out=out)

    monkeypatch.setattr(rise, "compile_c", swapped)
    status, out, _ = run("--size=32", "--json")
    assert (status, json.loads(out)["baseline"]["correct"]) == (1, False)


@pytest.mark.parametrize("size", [100, 0])
def test_a_size_that_the_tiles_do_not_divide_is_refused(run, size):
    status, out, err = run(f"--size={size}")
    assert (status, out) == (2, "")
    assert f"multiple of the tile, 32, not {size}" in err


def test_a_missing_compiler_is_named(run, monkeypatch, tmp_path):
    monkeypatch.setenv("CC", str(tmp_path / "cc"))
    message, out, _ = run("--size=32")
    assert "was not found: install gcc or clang" in message
    assert out == ""
