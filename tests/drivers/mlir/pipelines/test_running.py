"""What pipelines do, and what listeners hear of it."""

import random
import re
import sys
from collections import Counter
from itertools import count

import pytest
from stratagem.backends import compile_module
from stratagem.drivers import cse, greedy, pipeline
from stratagem.ir import parse, verify
from stratagem.listeners import Listener, Timing, Trace
from stratagem.strategies import all_, at, fail, identity, observe, progress, rule, try_, where

from languages import Add, Num, X, add_zero
from oracle import run_mlir_opt
from whole_programs import program


def function(name):
    return f"""func.func @{name}(%a: i32) -> i32 {{
      %b = arith.muli %a, %a : i32
      %c = arith.muli %a, %a : i32
      %d = func.call @{name}(%c) : (i32) -> i32
      return %b : i32
    }}"""


NESTED = f"{function('f')} module @m {{ {function('g')} }} {function('h')}"
TIDY = pipeline("builtin.module(func.func(cse,dce))")
HEARD = [
    "+cse f",
    "cse",
    "-cse f",
    "+dce f",
    "-dce f",
    "+cse h",
    "cse",
    "-cse h",
    "+dce h",
    "-dce h",
]


class Log(Listener):
    def __init__(self):
        self.lines = []

    def on_pass_start(self, name, op):
        self.lines.append(f"+{name} {op.sym_name}")

    def on_pass_end(self, name, op):
        self.lines.append(f"-{name} {op.sym_name}")

    def on_replace(self, event):
        self.lines.append("/".join(event.within))


def heard(strategy):
    strategy(parse(NESTED), listeners=[log := Log()])
    return log.lines


@pytest.mark.parametrize(
    "text",
    [
        "builtin.module(func.func(cse,canonicalize))",
        "builtin.module(any(cse))",
        "any(builtin.module(func.func(cse),canonicalize),any(any(cse)))",
    ],
)
def test_passes_run_where_mlir_runs_them(text):
    flags = f"--pass-pipeline={text}", "--mlir-print-ir-after-all", "--mlir-disable-threading"
    dumps = run_mlir_opt(NESTED, *flags).stderr.decode()
    theirs = [f"+{name} {op}" for name, op in re.findall(r"\((\w+)\) //-+ //\n.*?@(\w+)", dumps)]
    ours = [line for line in heard(pipeline(text)) if line[0] == "+"]
    assert ours and Counter(ours) == Counter(theirs)


def test_the_wrong_anchor_is_a_failure():
    result = pipeline("func.func(cse)")(parse(NESTED))
    assert "write builtin.module(func.func(cse))" in result.reason
    assert heard(TIDY >> pipeline("func.func(cse)")) == []


def test_passes_are_heard_in_order_among_edits_whether_at_once_or_later():
    assert heard(TIDY) == heard(progress(TIDY)) == HEARD
    assert heard(rule("builtin.module")(lambda op: TIDY(op))) == HEARD


def test_dropped_branches_are_not_heard():
    assert heard(TIDY >> fail) == heard(try_(TIDY >> fail)) == heard(where(TIDY)) == []
    assert heard((TIDY >> fail) | TIDY) == HEARD
    assert heard(pipeline("any", pipeline("func.func", cse), pipeline("any", fail))) == []


def test_an_idle_pass_is_heard_and_is_no_edit():
    module, log = parse(NESTED), Log()
    idle = pipeline("any(func.func(dce))")
    assert idle(module, listeners=[log]) is module
    assert log.lines == ["+dce f", "-dce f", "+dce h", "-dce h"]
    assert not progress(idle)(module, listeners=[Log()])
    assert "labels: none" in (idle >> at("x", identity))(module, listeners=[Log()]).reason


def test_events_stream():
    log, seen = Log(), []
    look = try_(lambda op: seen.append(len(log.lines)))
    pipeline("builtin.module", pipeline("func.func", cse, look))(parse(NESTED), listeners=[log])
    assert seen == [4, 9]


def test_a_listener_may_run_a_pipeline_of_its_own():
    class Busy(Log):
        def on_replace(self, event):
            TIDY(event.after.root, listeners=[Log()])
            super().on_replace(event)

    progress(TIDY)(parse(NESTED), listeners=[busy := Busy()])
    assert busy.lines == HEARD


def test_within_nests_and_reaches_later_listeners_and_trees():
    trace = Trace()
    inner = all_(observe(pipeline("any(cse)"), trace))
    pipeline("any", inner)(parse(NESTED))
    assert {event.within for event in trace.events} == {(str(inner), "cse")}
    pipeline("any", greedy(add_zero))(Add(X, Num(0)), listeners=[trace := Trace()])
    assert [event.within for event in trace.events] == [("greedy(add_zero)",)]


def test_a_pass_may_erase_its_op():
    erase = rule("func.func")(lambda op: op.erase())
    result = pipeline("any", pipeline("func.func", erase, cse))(parse(NESTED))
    assert [op.name for op in result.children()] == ["builtin.module"]


def test_timing_is_live():
    timing = Timing(clock=count().__next__)
    assert not (TIDY >> fail)(parse(NESTED), listeners=[timing])
    assert re.findall(r"(\d+)\.0000 \(.*\)  (.*)", str(timing)) == [
        ("9", "'func.func' Pipeline"),
        ("2", "  CSE"),
        ("2", "  DCE"),
        ("1", "Rest"),
        ("10", "Total"),
    ]


def test_loop_passes_choose_their_loops():
    module = parse("""func.func @f(%n: index) {
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %4 = arith.constant 4 : index
      scf.for %i = %0 to %4 step %1 { scf.for %j = %0 to %4 step %1 { "a.b"() : () -> () } }
      return
    }""")

    def shape(text):
        names = Counter(op.name for op in pipeline(f"any({text})")(module).walk())
        return names["scf.for"], names["a.b"]

    assert shape("loop-unroll{full}") == (1, 4)
    assert shape("loop-unroll{factor=2}") == (2, 2)
    assert shape("loop-tile{sizes=2}") == (3, 1)
    assert shape("convert-scf-to-cf") == (0, 1)


def test_the_cost_is_linear_in_the_number_of_functions():
    class Checking(Log):
        def on_pass_end(self, name, op):
            verify(op)

    def calls(functions):
        module, counter = parse("".join(function(f"f{n}") for n in range(functions))), count()
        sys.setprofile(lambda *_: next(counter))
        try:
            TIDY(module, listeners=[Checking()])
        finally:
            sys.setprofile(None)
        return next(counter)

    calls(1)
    assert calls(500) < 11 * calls(50)


class Replay(Listener):
    """Keeps the set of ops up to date from events alone, and checks it at each pass's ends."""

    def __init__(self, module):
        self.ops, self.open, self.passes = self.of(module), [], 0

    def of(self, op):
        return {each.ir_slot for each in op.root.walk()}

    def on_insert(self, event):
        assert event.after.ir_slot not in self.ops and event.within == tuple(self.open)
        self.ops.add(event.after.ir_slot)

    def on_erase(self, event):
        assert event.within == tuple(self.open)
        self.ops.remove(event.before.ir_slot)

    def on_pass_start(self, name, op):
        assert self.ops == self.of(op)
        self.open.append(name)

    def on_pass_end(self, name, op):
        assert self.ops == self.of(op) and self.open.pop() == name
        self.passes += 1


PASSES = [
    "canonicalize",
    "canonicalize{top-down}",
    "cse",
    "dce",
    "loop-invariant-code-motion",
    "convert-scf-to-cf",
    "loop-unroll{factor=2}",
    "loop-tile{sizes=2}",
    "apply-greedily{groups=arith}",
    "one-shot{groups=arith}",
    "apply-once{groups=arith}",
]


@pytest.mark.parametrize("seed", range(16))
def test_replaying_events_accounts_for_every_op(seed):
    rng = random.Random(seed)

    def some():
        return ",".join(rng.choices(PASSES, k=rng.randint(1, 3)))

    doomed = try_(pipeline(f"any({some()})") >> fail)
    stages = [f"func.func({some()})", f"any({some()})", some(), "inline", doomed]
    module = parse(program(seed, size=12))
    replay = Replay(module)
    result = pipeline("builtin.module", *rng.sample(stages, 4))(module, listeners=[replay])
    assert replay.ops == replay.of(result) != replay.of(module)
    assert replay.passes and not replay.open
    verify(result)
    assert compile_module(result)[f"p{seed}"]() == compile_module(module)[f"p{seed}"]()
