"""What a trace shows, where, and at what cost."""

import gc
import io
import logging
import re
import weakref

import pytest
from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import Failure
from stratagem.ir.core.events import Call, ListenerSet
from stratagem.listeners import Trace
from stratagem.strategies import fail, identity, observe, repeat, rule, topdown, try_

from languages import PROGRAM, Add, Neg, Num, Var, X, add_zero, function, mul_two, plus_zero, rename

xy, yz, xw = rename("x", "y"), rename("y", "z"), rename("x", "w")


@rule(Num)
def count_down(e):
    return Num(e.value - 1) if e.value else Failure("it is zero")


def traced(strategy, subject, *file, **options):
    strategy(subject, listeners=[trace := Trace(*file, **options)])
    return trace


def peephole(**options):
    return traced(topdown(plus_zero) >> greedy([mul_two, plus_zero]), function(PROGRAM), **options)


def outline(trace):
    return [(entry.number or entry.status, entry.rule) for entry in trace.entries()]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name in "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE":
        monkeypatch.delenv(name, raising=False)
    return Terminal()


def test_an_entry_has_its_number_rule_place_and_diff():
    heading, *diff = str(traced(topdown(mul_two), function(PROGRAM))).splitlines()
    assert heading == "#1 mul_two on arith.muli at in.mlir:6:10 in topdown(mul_two)"
    assert "  - %twice = arith.muli %sum, %two : i32" in diff
    assert any(line.startswith("  + ") and "arith.shli %sum" in line for line in diff)
    heading, *diff = str(traced(topdown(add_zero), Neg(Add(X, Num(0))))).splitlines()
    assert heading == "#1 add_zero on Add at root.operand in topdown(add_zero)"
    assert any(line.startswith("  - ") and "Add" in line for line in diff)


def test_a_plain_trace_formats_nothing_and_has_no_live_hooks():
    shown = []

    class Loud:
        def __repr__(self):
            shown.append(self)
            return "loud"

    trace = traced(add_zero, Add(Num(Loud()), Num(0)))
    assert (repr(trace), shown) == ("<Trace of 1 rewrite: add_zero>", [])
    assert not ListenerSet(Call(), [trace]).watchers
    assert "loud" in str(trace)


@pytest.mark.parametrize(
    "options, numbers",
    [
        ({"rules": "mul_two"}, [2]),
        ({"rules": [plus_zero]}, [1, 3]),
        ({"ops": "arith.addi"}, [1, 3]),
        ({"ops": arith.muli}, [2]),
        ({"ops": arith.muli, "rules": plus_zero}, []),
    ],
)
def test_filters_keep_the_numbers_of_the_whole_run(options, numbers):
    steps = topdown(plus_zero) >> topdown(mul_two) >> topdown(plus_zero)
    trace = traced(steps, function(PROGRAM), **options)
    assert [entry.number for entry in trace.entries()] == numbers
    assert len(trace.rewrites) == 3


@pytest.mark.parametrize("options", [{"rules": rename}, {"ops": Var}, {"ops": "Var"}])
def test_filters_know_families_and_classes(options):
    assert outline(traced(add_zero >> xy, Add(X, Num(0)), **options)) == [(2, xy.name)]


@pytest.mark.parametrize(
    "strategy, expected",
    [
        (xy >> fail, [("dropped", xy)]),
        ((xy >> yz >> fail) | xw, [("dropped", xy), ("dropped", yz), (1, xw)]),
        (try_(xy >> fail) >> xy, [("dropped", xy), (1, xy)]),
        (xy >> try_(xw) >> yz, [(1, xy), ("failed", xw), (2, yz)]),
        (try_(xy >> try_(xw) >> yz), [(1, xy), ("failed", xw), (2, yz)]),
        (xy >> ((yz >> xw) | identity), [(1, xy), ("dropped", yz), ("failed", xw)]),
    ],
    ids=lambda value: "" if isinstance(value, list) else str(value),
)
def test_failures_and_dropped_branches_come_in_their_turn(strategy, expected):
    expected = [(mark, each.name) for mark, each in expected]
    trace = traced(strategy, X, file := io.StringIO(), failures=True, dropped=True)
    trace.flush()
    assert file.getvalue() == f"{trace}\n"
    assert outline(trace) == expected
    for option, other in ("failures", "dropped"), ("dropped", "failed"):
        alone = traced(strategy, X, **{option: True})
        assert outline(alone) == [each for each in expected if each[0] != other]


def test_a_rule_that_calls_another_is_kept_or_dropped_with_it():
    @rule("func.func")
    def outer(op):
        return topdown(plus_zero)(op.set_attributes({"a": 1}))

    kept = outline(traced(topdown(outer), function(PROGRAM), dropped=True))
    assert kept == [(1, "outer"), (2, "plus_zero")]
    lost = outline(traced(topdown(outer) >> fail, function(PROGRAM), dropped=True))
    assert sorted(lost) == [("dropped", "outer"), ("dropped", "plus_zero")]


def test_what_a_trace_has_heard_is_no_part_of_a_strategys_name():
    (observed := observe(add_zero, Trace()))(Add(X, Num(0)))
    assert str(observed) == "observe(add_zero, Trace())"


def test_a_failure_gives_its_reason():
    trace = traced(count_down, Num(0), failures=True)
    assert str(trace) == "(failed) count_down on Num at root: it is zero"


@pytest.mark.parametrize("keep, most", [(False, 1), (3, 4)])
@pytest.mark.parametrize("live", [False, True])
def test_a_bounded_trace_frees_old_versions_during_the_run(keep, most, live):
    made, alive = [], []

    @rule(Num)
    def step(e):
        if not e.value:
            gc.collect()
            alive.append(sum(ref() is not None for ref in made))
            return None
        made.append(weakref.ref(new := Num(e.value - 1)))
        return new

    trace = traced(greedy(step), Num(60), io.StringIO(), keep=keep, failures=live, dropped=live)
    assert max(alive) <= most + 8  # the engine holds a few, to notice cycles
    assert sum(ref() is not None for ref in made) <= most
    assert (trace.count, len(trace.rewrites), len(trace.events)) == (60, keep, keep)
    assert [e.number for e in trace.entries() if e.number] == list(range(61 - keep, 61))


def test_a_limit_keeps_the_events_of_the_last_rewrites():
    whole, last = peephole(), peephole(keep=2)
    expected = [str(event) for rewrite in whole.rewrites[-2:] for event in rewrite.events]
    assert list(map(str, last.events)) == expected


def test_only_a_terminal_gets_colour(terminal, monkeypatch):
    trace = peephole()
    trace.show(terminal)
    assert "\x1b[31m" in terminal.getvalue()
    assert re.sub(r"\x1b\[\d+m", "", terminal.getvalue()) == f"{trace}\n"
    trace.show(pipe := io.StringIO())
    monkeypatch.setenv("NO_COLOR", "1")
    trace.show(plain := Terminal())
    assert pipe.getvalue() == plain.getvalue() == f"{trace}\n"


def test_users_text_stays_text(terminal):
    odd = rule(Var, name="[red]<b>\x1b]0;t\x07\x9b\n:smile:")(lambda e: Failure("\x1b[2J\r</pre>"))
    trace = traced(odd, X, terminal, failures=True)
    expected = r"(failed) [red]<b>\x1b]0;t\x07\x9b\n:smile: on Var at root: \x1b[2J\r</pre>"
    assert re.sub(r"\x1b\[\d+m", "", terminal.getvalue()) == f"{expected}\n"
    assert str(trace) == expected
    page = trace._repr_html_()
    assert "[red]&lt;b&gt;" in page and page.count("</pre>") == 1


def test_a_notebook_and_a_diff_are_capped():
    page = traced(repeat(count_down), Num(130))._repr_html_()
    assert "#100<" in page and "#101<" not in page and "30 more" in page
    (entry,) = traced(count_down, Num(1)).entries()
    lines = str(entry._replace(diff=("-a",) * 20 + ("+" + "b" * 999,))).splitlines()
    assert (len(lines), lines[-1]) == (11, "  ... 12 more lines")
    assert max(map(len, lines)) <= 200


def test_it_logs_rewrites_as_info_and_the_rest_as_debug(caplog):
    logger = logging.getLogger("rewrites")
    for level, expected in (logging.INFO, ["INFO"]), (logging.DEBUG, ["INFO", "DEBUG"]):
        caplog.clear()
        with caplog.at_level(level, "rewrites"):
            trace = traced(repeat(count_down), Num(1), logger=logger, failures=True)
        assert [record.levelname for record in caplog.records] == expected
    assert "\n".join(caplog.messages) == str(trace)
    assert [record.entry for record in caplog.records] == list(trace.entries())


@pytest.mark.parametrize(
    "options",
    [{"keep": -1}, {"keep": "all"}, {"jsonl": "a"}, {"rules": [1]}, {"ops": 1}, {"logger": "a"}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(options))}="):
        Trace(**options)
