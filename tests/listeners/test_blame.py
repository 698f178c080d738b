"""Time travel, and finding the rewrite that broke a check."""

import math

import numpy as np
import pytest
from stratagem.backends import LimitExceeded, UndefinedBehaviour, same_results
from stratagem.dialects import arith
from stratagem.drivers import greedy, one_shot
from stratagem.ir import Failure, parse, to_text, verify
from stratagem.listeners import Trace
from stratagem.strategies import apply_once, identity, normalize, observe, repeat, rule

from languages import Add, Neg, Num, X, add_numbers, neg_neg


def traced(strategy, program, trace=None):
    trace = Trace() if trace is None else trace
    strategy(program, listeners=[trace]).unwrap()
    return trace


def transfer(wrong_at=None):
    """Moves one from the left number to the right, which keeps their sum."""

    @rule(Add)
    def move_one(e):
        return Add(Num(e.lhs.value - 1), Num(e.rhs.value + 1)) if e.lhs.value else None

    @rule(Add)
    def lose_one(e):
        if e.lhs.value and e.rhs.value + 1 == wrong_at:
            return Add(Num(e.lhs.value - 1), Num(e.rhs.value + 2))

    return lose_one | move_one


def sums_to(total):
    return lambda e: e.lhs.value + e.rhs.value == total


def test_one_wrong_step_in_ten_thousand_takes_a_logarithm_of_checks():
    trace, seen = traced(repeat(transfer(6_789)), Add(Num(10_000), Num(0))), []
    found = trace.blame(lambda e: seen.append(e) or sums_to(10_000)(e))
    assert len(trace.rewrites) == 10_000
    assert (found.verdict, found.step, found.rule) == ("found", 6_789, "lose_one")
    assert found.checks == len(seen) <= math.ceil(math.log2(10_000)) + 2


@pytest.mark.parametrize("length", [1, 2, 3, 8])
def test_any_step_can_be_the_culprit(length):
    for step in range(1, length + 1):
        trace = traced(repeat(transfer(step)), Add(Num(length), Num(0)))
        assert trace.blame(sums_to(length)).step == step


def test_it_says_when_there_is_no_culprit():
    trace = traced(repeat(transfer()), Add(Num(5), Num(0)))
    good, bad = trace.blame(sums_to(5)), trace.blame(sums_to(4))
    assert not good and not bad
    assert "passes the check after step 5, the last (2 checks)" in str(good)
    assert "the input already fails the check (1 check)\nthe check returned False" in str(bad)
    assert traced(identity, X).blame(sums_to(1)).verdict == "no rewrites"
    with pytest.raises(TypeError, match="a check must be a function"):
        trace.blame("verify")


@pytest.mark.parametrize(
    "answer, complaint",
    [
        (lambda: np.False_, "the check returned False"),
        (lambda: Failure("too big"), "too big"),
        (lambda: [][0], "the check raised IndexError: list index out of range"),
    ],
)
def test_the_ways_to_complain(answer, complaint):
    trace = traced(repeat(transfer()), Add(Num(5), Num(0)))
    found = trace.blame(lambda e: answer() if e.rhs.value > 2 else None)
    assert (found.step, found.complaint) == (3, complaint)


def test_an_edit_that_was_not_heard_is_not_pinned_on_a_neighbour():
    trace = Trace()
    heard = observe(transfer(), trace)
    (heard >> transfer(2) >> heard)(Add(Num(5), Num(0))).unwrap()
    found = trace.blame(sums_to(5))
    assert (found.verdict, found.step) == ("not kept", None)
    assert "between steps 1 and 2" in str(found)


def test_a_bounded_trace_keeps_its_numbers():
    trace = traced(repeat(transfer(7)), Add(Num(9), Num(0)), Trace(keep=4))
    assert (trace.blame(sums_to(9)).step, trace.at(6)) == (7, Add(Num(3), Num(6)))
    assert "before step 6" in str(trace.blame(lambda e: e.rhs.value < 2))
    assert not trace.origin(trace.rewrites[-1].after).is_complete


def test_time_travel():
    tree = Neg(Neg(Add(Num(1), Num(2))))
    trace = traced(normalize(neg_neg | add_numbers), tree)
    assert [trace.at(n) for n in range(3)] == [tree, Add(Num(1), Num(2)), Num(3)]
    for number in -1, 3:
        with pytest.raises(IndexError, match="from 0, the input, to 2"):
            trace.at(number)
    with pytest.raises(IndexError, match="step 1 was not kept"):
        traced(normalize(neg_neg), tree, Trace(keep=False)).at(1)
    with pytest.raises(IndexError, match="has no rewrites"):
        Trace().at(0)


MODULE = parse(
    """func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.addi %a, %zero : i32
  return %b : i32
}""",
    "f.mlir",
)


@rule("func.return")
def spoil(op):
    return op.set_operands()


@rule("func.return")
def mend(op):
    return op.set_operands(op.block.arguments)


def test_the_verifier_as_a_check():
    trace = traced(greedy(arith.simplify, dce=False) >> one_shot(spoil), MODULE)
    found = trace.blame(verify)
    assert to_text(trace.at(0)) == to_text(MODULE)
    assert (found.step, found.rule) == (3, "spoil")
    for part in "on func.return at f.mlir:5:3", "return %x : i32", "has 0 operands":
        assert part in str(found)


def test_versions_in_mid_rule_are_not_checked():
    @rule("func.return")
    def both(op):
        return mend(spoil(op))

    trace = traced(apply_once(both) >> both >> both >> spoil, MODULE)
    assert [rewrite.is_whole for rewrite in trace.rewrites] == [False, True] * 3 + [True]
    assert trace.blame(verify).step == 7


def returning(value, type="f32"):
    body = f"%c = arith.constant {value} : {type}\nreturn %c : {type}"
    return parse(f"func.func @main() -> {type} {{ {body} }}")


def test_floats_are_compared_by_bits():
    assert same_results(returning("0x7FC00000"))(returning("0x7FC00000")) is None
    found = same_results(returning("0.0"))(returning("-0.0"))
    assert found.reason == "result 1 of @main is -0.0, but the input gave 0.0"


COUNT = """func.func @f(%m: memref<2xi32>) {
  %i = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %old = memref.load %m[%i] : memref<2xi32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %m[%i] : memref<2xi32>
  cf.br ^end
^end:
  return
}"""


def test_arrays_undefined_behaviour_and_endless_loops():
    array = np.array([5, 7], np.int32)
    check = same_results(parse(COUNT), "f", array)
    assert check(parse(COUNT)) is None
    found = check(parse(COUNT.replace("addi", "subi")))
    assert found.reason == "element [1] of argument 1 of @f is 6, but the input gave 8"
    with pytest.raises(UndefinedBehaviour):
        check(parse(COUNT.replace("1 : index", "2 : index")))
    with pytest.raises(LimitExceeded):
        check(parse(COUNT.replace("return", "cf.br ^end")))
    assert array.tolist() == [5, 7]
