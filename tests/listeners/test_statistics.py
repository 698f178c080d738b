import json
import os
import pty
import re
import select
import subprocess
import sys
import tty
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from stratagem.cli import main, progress
from stratagem.drivers import cse, greedy, pipeline
from stratagem.listeners import Profile, Statistics, Trace
from stratagem.strategies import Group, fail, fix, identity, normalize, one, rule, try_

from languages import (
    PROGRAM,
    Add,
    Neg,
    Num,
    X,
    add_zero,
    find,
    function,
    mul_two,
    neg_neg,
    plus_constants,
    plus_zero,
    rename,
    tower,
)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def counts(stats):
    return {name: (it.attempts, it.matches, it.kept) for name, it in stats.rules.items()}


def slices(text):
    return [event for event in json.loads(text)["traceEvents"] if event["ph"] == "X"]


def paths(text):
    """Each event's name after those of the events around it. They must nest."""
    found, around = [], []
    for event in slices(text):
        start = round(event["ts"] * 1000)
        end = start + round(event["dur"] * 1000)
        around = [each for each in around if each[1] > start]
        assert all(end <= outer for _, outer in around)
        around.append((event["name"], end))
        found.append("/".join(name for name, _ in around))
    return found


def test_dropped_and_idle_matches_are_not_kept():
    same = rule(name="same")(lambda e: e)
    stats = Statistics()
    s = (add_zero >> fail) | (same >> add_zero >> try_(add_zero))
    s(Add(Add(X, X), Num(0)), listeners=[stats])
    assert counts(stats) == {"add_zero": (3, 2, 1), "same": (1, 1, 0)}


@pytest.mark.parametrize("driver", [greedy, normalize])
def test_drivers_on_trees(driver):
    stats = Statistics()
    driver(neg_neg)(tower(10, X), listeners=[stats])
    assert counts(stats)["neg_neg"][1:] == (5, 5)


def test_edits_by_passes_are_counted():
    stats = Statistics()
    body = "%x = arith.addi %a, %b : i32\n%y = arith.addi %a, %b : i32\nreturn %x, %y : i32, i32"
    cse(function(body, results="i32, i32"), listeners=[stats, trace := Trace()])
    assert trace.rewrites and counts(stats) == {"cse": (0, 0, len(trace.rewrites))}
    assert stats.never_fired == []


@pytest.mark.parametrize("before", [False, True])
@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("inner", [plus_zero, greedy(plus_zero), cse, identity])
@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_rule_that_calls_others_is_kept_once(before, after, inner, is_dropped):
    def swap(op):
        place = find(op, "twice")
        return place.set_operands(place.operands[::-1])

    @rule("func.func")
    def outer(op):
        op = swap(op) if before else op
        op = inner(find(op, "sum" if inner is plus_zero else "func.func"))
        return find(swap(op) if after else op, "func.func")

    stats = Statistics()
    start = find(function("%copy = arith.constant 2 : i32" + PROGRAM), "func.func")
    result = try_(outer >> (fail if is_dropped else identity))(start, listeners=[stats])
    assert counts(stats)["outer"] == (1, 1, int(result != start))
    if tally := stats.rules.get("plus_zero"):
        assert tally.kept == (0 if is_dropped else tally.matches)


def timed_rules(clock):
    @rule
    def inner(op):
        clock.now += 2

    @rule
    def broken(op):
        clock.now += 16
        raise KeyError("broken")

    @rule
    def outer(op):
        clock.now += 1
        inner(op)
        with suppress(KeyError):
            broken(op)
        clock.now += 4

    return outer, broken


def test_own_time_is_right_around_exceptions():
    clock = Clock()
    outer, broken = timed_rules(clock)
    stats, program = Statistics(clock=clock), function(PROGRAM)
    for _ in range(2):
        with pytest.raises(KeyError):
            broken(program, listeners=[stats])
        clock.now += 1000
        outer(program, listeners=[stats])
    times = {name: it.seconds for name, it in stats.rules.items()}
    assert times == {"broken": 0, "inner": 4, "outer": 42}
    assert counts(stats)["broken"] == (4, 0, 0)


def test_rules_that_were_never_tried_are_found():
    group = Group("g", Group("h", mul_two), plus_constants.with_benefit(2))
    s = fix(lambda x: rename("x", "y") | one(x)) | greedy([add_zero, neg_neg])
    stats = Statistics(s, [group])
    s(Neg(Num(1)), listeners=[stats])
    assert str(stats).splitlines()[-2:] == [
        "never fired, though tried: neg_neg",
        "never tried: add_zero, mul_two, plus_constants, rename('x', 'y')",
    ]


@pytest.mark.parametrize("wrong", ["add_zero", 3, [None], rename])
def test_only_strategies_are_expected(wrong):
    with pytest.raises(TypeError, match="takes rules, groups and strategies"):
        Statistics(wrong)


def test_names_stay_text():
    odd = rule(name='<b>"')(lambda e: None)
    stats, profile = Statistics(), Profile()
    odd(X, listeners=[stats, profile])
    assert stats._repr_html_().count("&lt;b&gt;") == 2 and "<b>" not in stats._repr_html_()
    assert paths(profile.to_json()) == ['<b>"']


def test_a_profile_nests_and_keeps_the_longest():
    passes = pipeline("builtin.module(func.func(canonicalize,cse))")
    whole, part = Profile(clock=count().__next__), Profile(limit=4, clock=count().__next__)
    passes(function(PROGRAM), listeners=[whole, part])
    everything, kept = paths(whole.to_json()), paths(part.to_json())
    assert any(path.endswith("'func.func' Pipeline/canonicalize/fold") for path in everything)
    assert len(kept) == 4 and set(kept) <= set(everything)
    left_out = json.loads(part.to_json())["otherData"]["left_out"]
    assert sum(left_out.values()) == len(everything) - 4
    assert f"left out: the {len(everything) - 4} shortest" in part.to_json()


def test_a_profile_shows_what_raised():
    clock = Clock()
    outer, broken = timed_rules(clock)
    profile = Profile(clock=clock)
    with pytest.raises(KeyError):
        (try_(outer) >> broken)(function(PROGRAM), listeners=[profile])
    assert paths(profile.to_json()) == ["outer", "outer/inner", "outer/broken"]
    outcomes = [it["args"]["outcome"] for it in json.loads(profile.to_json())["traceEvents"][1:]]
    assert outcomes == ["no match", "no match", "raised", "unfinished"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mlir").write_text(f"func.func @f(%a: i32) -> i32 {{{PROGRAM}}}\n")
    (tmp_path / "bad.py").write_text(
        "from stratagem.strategies import rule\n@rule\ndef bad(op):\n    raise KeyError(7)\n"
    )
    return tmp_path


def test_the_command_gives_both_when_it_fails(folder, capsys):
    steps = ["--load=bad.py", "--apply-greedily=arith", "--strategy=bad"]
    assert main(["opt", "in.mlir", *steps, "--statistics", "--profile=p.json"]) == 1
    out, err = capsys.readouterr()
    assert not out and "KeyError: 7" in err
    assert re.search(r"^right_zero +\d+ +2 +2 ", err, re.M)
    assert re.search("^never tried: .*select_same", err, re.M)
    text = (folder / "p.json").read_text()
    assert paths(text)[-1] == "Steps/bad/bad" and slices(text)[-1]["args"]["outcome"] == "raised"


def test_a_profile_that_cannot_be_written_loses_nothing(folder, capsys):
    before = (folder / "in.mlir").read_text()
    assert main(["opt", "in.mlir", "--profile=./in.mlir"]) == 2
    assert (folder / "in.mlir").read_text() == before
    assert main(["opt", "in.mlir", "--profile=no/p.json"]) == 1
    out, err = capsys.readouterr()
    assert "func.func" in out and "cannot write 'no/p.json'" in err
    assert main(["opt", "in.mlir", "--profile=no/p.json", "--strategy=fail"]) == 1
    assert "the strategy failed" in capsys.readouterr().err


def test_pipes_get_the_same_table_and_no_progress(folder):
    code = (
        "import sys; from stratagem.cli import main\n"
        "main(['opt', 'in.mlir', '--apply-greedily=arith', '--cse', '--statistics'])\n"
        "assert not {'rich', 'stratagem.cli.progress'} & {*sys.modules}"
    )
    tables = set()
    for seed in "12":
        env = {**os.environ, "PYTHONHASHSEED": seed}
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=env)
        assert done.returncode == 0, done.stderr
        tables.add(re.sub(rb" +(\d+\.\d+|-|ms)\n", b"\n", done.stderr))
    assert len(tables) == 1 and b"right_zero" in tables.pop()


class Terminal:
    def __init__(self, descriptor):
        self.descriptor, self.data = descriptor, b""

    def read_until(self, text):
        start = len(self.data)
        while text not in self.data[start:]:
            assert select.select([self.descriptor], [], [], 20)[0], self.data
            self.data += os.read(self.descriptor, 1 << 16)

    def screen(self):
        """What is left to see, without colours."""
        print("<end>", end="", file=sys.stderr, flush=True)
        self.read_until(b"<end>")
        lines = self.data.decode().removesuffix("<end>").split("\n")
        return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(it.split("\r\x1b[2K")[-1] for it in lines))


@contextmanager
def terminal(monkeypatch, delay):
    master, slave = pty.openpty()
    tty.setraw(slave)
    with open(master, "rb"), open(slave, "w") as stream, monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr(progress, "DELAY", delay)
        patch.setattr(sys, "stdout", stream)
        patch.setattr(sys, "stderr", stream)
        yield Terminal(master)


@pytest.mark.parametrize("last", ["--cse", "--strategy=fail"])
def test_progress_makes_way_and_leaves_nothing(folder, monkeypatch, last):
    (folder / "slow.py").write_text(
        "import os\ndef slow(op):\n    os.pause(); print('[b]mine'); os.pause()\n    return op"
    )
    arguments = ["opt", "in.mlir", "--load=slow.py", "--trace", "--apply-greedily=arith"]
    arguments += ["--strategy=slow", "--dce", last]
    with terminal(monkeypatch, delay=1000) as quick:
        monkeypatch.setattr(os, "pause", lambda: None, raising=False)
        main(arguments)
        expected = quick.screen()
    assert b"rewritten" not in quick.data and "right_zero" in expected
    with terminal(monkeypatch, delay=0) as slow:
        monkeypatch.setattr(os, "pause", lambda: slow.read_until(b"slow"))
        main(arguments)
        assert slow.screen() == expected
    assert re.search(rb"[1-9] rewritten", slow.data)
