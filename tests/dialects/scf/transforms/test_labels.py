"""What the loop rules leave for the next step: labels, handles, names and attributes."""

import pickle
import subprocess
import sys

import pytest
from stratagem.dialects import arith, scf
from stratagem.drivers import canonicalize, cse, one_shot
from stratagem.ir import parse, to_text
from stratagem.listeners import Trace
from stratagem.strategies import apply_once, at, stay

from languages import named


def text(*uppers, step=1):
    loops = "".join(
        f"""
        %u{n} = arith.constant {upper} : index
        scf.for %i = %c0 to %u{n} step %step {{
          "my.use"(%i) : (index) -> ()
        }} {{mine = {n}}}"""
        for n, upper in enumerate(uppers)
    )
    return f"""func.func @f() {{
      %c0 = arith.constant 0 : index
      %step = arith.constant {step} : index {loops}
      return
    }}"""


def for_loops(handle):
    return named(handle, "scf.for")


def bounds(loop):
    return tuple(map(arith.constant_value, loop.operands[:3]))


@pytest.mark.parametrize(
    ("strategy", "step", "main", "remainder"),
    [(scf.unroll(4), 1, (0, 8, 4), (8, 10, 1)), (scf.peel, 3, (0, 9, 3), (9, 10, 3))],
    ids=str,
)
def test_the_main_loop_and_the_remainder_are_named(strategy, step, main, remainder):
    result = apply_once(strategy)(parse(text(10, step=step)))
    loops = [result.labelled("main"), result.labelled("remainder")]
    assert list(map(bounds, loops)) == [main, remainder]
    assert result == loops[0] and all("mine" in loop.attributes for loop in loops)


@pytest.mark.parametrize(
    ("strategy", "upper", "label", "reason"),
    [
        (scf.unroll(4), 16, "remainder", "4 divides the trip count"),
        (scf.unroll(4), 6, "main", "the loop has fewer than 4 iterations"),
        (scf.peel, 16, "remainder", "the step divides the range"),
        (scf.peel, 1, "main", "the range is shorter than one step"),
        (scf.unroll_fully, 6, "remainder", "the loop was unrolled fully"),
    ],
    ids=str,
)
def test_a_missing_loop_is_never_an_earlier_one(strategy, upper, label, reason):
    first, second = for_loops(parse(text(21, upper, step=2)))
    earlier = scf.unroll(4)(first)
    assert earlier.labelled(label)
    result = strategy(second.track(earlier))
    assert result.labelled(label).reason == f"there is no '{label}': {reason}"
    assert reason in at(label, scf.peel)(result).explain()


@pytest.mark.parametrize("upper", [128, 100])
def test_labels_survive_cleaning_up(upper):
    tiled = stay(apply_once(scf.tile(32))) >> canonicalize >> cse
    result = (tiled >> at("inner", scf.unroll(4)) >> canonicalize >> cse)(parse(text(upper)))
    outer, main = result.labelled("outer"), result.labelled("main")
    assert bounds(outer) == (0, upper, 32) and main.parent == outer
    assert main == result.labelled("inner") and bounds(main)[2] == 4
    assert bool(result.labelled("remainder")) == (upper == 100)


@pytest.mark.parametrize("carried", ["%a", "%k", "%sum"])
def test_labels_survive_the_loss_of_carried_values(carried):
    module = parse(f"""func.func @f(%n: index) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %k = "my.make"() : () -> index
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %k) -> index {{
        "my.use"(%i) : (index) -> ()
        %sum = arith.addi %a, %i : index
        scf.yield {carried} : index
      }}
      "my.use"({"%k" if carried == "%sum" else "%r"}) : (index) -> ()
      return
    }}""")
    result = (stay(apply_once(scf.tile(8))) >> canonicalize >> cse)(module)
    assert [result.labelled("outer"), result.labelled("inner")] == for_loops(result)


def test_peeling_the_tiles_leaves_full_ones():
    schedule = apply_once(scf.tile(4)) >> at("outer", scf.peel) >> at("inner", scf.unroll_fully)
    result = schedule(parse(text(10))).unwrap()
    assert [op.name for op in result.labelled("outer").children()].count("my.use") == 4


NEST = """func.func @f(%A: memref<8x8xi8>, %v: i8, %n: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  scf.for %row = %c0 to %c8 step %c1 {
    scf.for unsigned %column = %k0 to %n step %k1 : i32 {
      %j = arith.index_cast %column : i32 to index
      memref.store %v, %A[%row, %j] : memref<8x8xi8>
    } {columns}
  } {rows}
  scf.for %again = %c0 to %c8 step %c1 {
    %old = memref.load %A[%again, %c0] : memref<8x8xi8>
  } {more}
  return
}"""


@pytest.mark.parametrize(
    "strategy",
    [scf.tile(3), scf.tile(2, 2), scf.unroll(3), scf.unroll_fully, scf.interchange, scf.fuse],
    ids=str,
)
def test_handles_into_the_body_stay_good(strategy):
    module, trace = parse(NEST), Trace()
    before = to_text(module)
    result = strategy(for_loops(module)[0], listeners=[trace]).unwrap()
    for name in "memref.store", "memref.load":
        assert named(module, name)[0].track(result) == named(result, name)[0]
    assert {event.rule for event in trace.events} == {str(strategy)}
    assert to_text(module) == before


def test_names_and_attributes_go_with_their_loops():
    def outline(strategy):
        loops = for_loops(strategy(for_loops(parse(NEST))[0]))
        return [(op.regions[0].entry.arguments[0].name, *op.attributes) for op in loops]

    rows, columns, more = ("row", "rows"), ("column", "columns"), ("again", "more")
    assert outline(scf.interchange) == [columns, rows, more]
    assert outline(scf.tile(2, 2)) == [("row_tile",), ("column_tile",), rows, columns, more]
    assert outline(scf.fuse) == [("row", "more", "rows"), columns]


def test_an_unroll_past_the_limit_is_refused():
    (loop,) = for_loops(parse(text(10**15)))
    for strategy in scf.unroll_fully, scf.unroll(10**12), scf.unroll(10_001):
        assert "the limit is 10,000" in strategy(loop).reason
    assert "the limit is 5" in scf.unroll(6, limit=5)(loop).reason
    assert scf.unroll(5, limit=5)(loop)


@pytest.mark.parametrize("step", [0, -1])
def test_a_step_that_is_not_positive_is_refused(step):
    loop, _ = for_loops(parse(text(4, 4, step=step)))
    for strategy in scf.tile(2), scf.unroll(2), scf.unroll_fully, scf.peel, scf.fuse:
        assert "must be positive" in strategy(loop).reason


@pytest.mark.parametrize("size", [0, -2, 2.0, True, "4", [4, 4], None])
def test_a_bad_size_is_an_error_at_once(size):
    for make in scf.tile, scf.unroll, lambda n: scf.tile(2, n), lambda n: scf.unroll(2, limit=n):
        with pytest.raises((TypeError, ValueError), match="must be a positive integer"):
            make(size)


def test_the_rules_are_values():
    rules = [scf.tile(4), scf.tile(4, 2), scf.unroll(4), scf.unroll(4, limit=9), scf.peel]
    assert pickle.loads(pickle.dumps(rules)) == rules and len(set(rules)) == 5
    assert str(one_shot(rules[3])) == "one_shot(unroll(4, limit=9))"


def test_the_command_line():
    schedule = '--strategy=apply_once(scf.tile(32)) >> at("inner", scf.unroll(4))'
    command = [sys.executable, "-m", "stratagem.cli", "opt", "-", schedule]
    done = subprocess.run(command, input=text(64), capture_output=True, text=True, check=True)
    assert [bounds(loop)[2] for loop in for_loops(parse(done.stdout))] == [32, 4]
