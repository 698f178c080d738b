"""Runs that would never end are stopped, and honest long ones are not."""

import pickle
import signal
import subprocess
import sys

import pytest
from attrs import frozen
from stratagem.dialects import arith, scf
from stratagem.drivers import greedy
from stratagem.ir import Cursor, Op, equivalent, parse, to_text
from stratagem.listeners import Trace
from stratagem.strategies import (
    Diverged,
    all_topdown,
    apply_until,
    count,
    fail,
    fix,
    identity,
    innermost,
    normalize,
    repeat,
    rule,
    topdown,
    try_,
)

import workloads
from effort import effort
from languages import PROGRAM, Add, Neg, Num, Var, X, Y, function, plus_constants, rename
from oracle import mlir_opt

LOOPS = {
    "normalize": normalize,
    "innermost": innermost,
    "greedy": greedy,
    "repeat": lambda s, **limit: repeat(topdown(s), **limit),
    "apply_until": lambda s, **limit: apply_until(topdown(s), fail, **limit),
}
every_loop = pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)


@pytest.fixture
def impatient(monkeypatch):
    """The default allowances take seconds to use up, so most tests shrink them."""
    monkeypatch.setattr(Cursor.ir_meter, "base_rewrites", 300)
    monkeypatch.setattr(Op.ir_meter, "base_rewrites", 300)


def diverged(s, subject, **options):
    with pytest.raises(Diverged, match="has not converged") as caught:
        s(subject, **options)
    return caught.value


@rule(arith.addi)
def add_to_or(op):
    return op.replace(arith.ori(*op.operands))


@rule(arith.ori)
def or_to_add(op):
    return op.replace(arith.addi(*op.operands))


@rule(arith.addi)
def add_again(op):
    return op.replace(arith.addi(arith.addi(*op.operands), op.operands[0]))


@rule(arith.addi)
def put_in_loop(op):
    x = op.operands[0]
    return op.replace(scf.for_(x, x, x, [x], body=arith.addi))


@rule(Var)
def negate(e):
    return Neg(e)


@rule(Var)
def double(e):
    return Add(e, e)


@rule(Num)
def count_up(e):
    return Num(e.value + 1)


@every_loop
def test_tree_rules_that_undo_each_other_are_named_and_those_before_them_are_not(loop):
    rules = rename("w", "x") | rename("x", "y") | rename("y", "x")
    error = diverged(loop(rules), Neg(Var("w")))
    assert error.rules == ("rename('x', 'y')", "rename('y', 'x')")
    assert error.handle.root in (Neg(X), Neg(Y))


@every_loop
def test_ssa_rules_that_undo_each_other_leave_a_valid_program(loop):
    error = diverged(loop(add_to_or | or_to_add), function(PROGRAM))
    assert error.rules == ("add_to_or", "or_to_add")
    assert "add_to_or, or_to_add" in str(error)
    mlir_opt(to_text(error.handle.root))


@every_loop
def test_the_same_node_is_no_change_but_an_equal_one_is(loop):
    if loop is not LOOPS["apply_until"]:
        assert loop(rule(lambda e: e))(Neg(X)).root == Neg(X)
        assert loop(rule(lambda op: op.set_operands(op.operands) if op.operands else op))(
            function(PROGRAM)
        )
    rebuild = rule(Var, name="rebuild")(lambda e: Var(e.name))
    assert diverged(loop(rebuild), Neg(X)).rules == ("rebuild",)
    clone = rule(arith.muli, name="clone")(lambda op: op.replace(op.clone()))
    assert diverged(loop(clone), function(PROGRAM)).rules == ("clone",)


@every_loop
@pytest.mark.parametrize(
    "grow, subject",
    [(negate, X), (double, X), (count_up, Num(0)), (add_again, function(PROGRAM))],
    ids=lambda each: getattr(each, "name", ""),
)
def test_endless_growth(impatient, loop, grow, subject):
    assert diverged(loop(grow), subject).rules == (grow.name,)


@pytest.mark.skipif(effort(True, False), reason="it takes many seconds")
def test_endless_growth_with_the_real_allowance():
    assert diverged(innermost(negate), X).rules == ("negate",)


def test_endless_nesting():
    assert "nests ever deeper" in str(diverged(greedy(put_in_loop), function(PROGRAM)))


def test_endless_recursion(impatient):
    assert diverged(all_topdown(try_(negate)), X).rules == ("negate",)
    assert diverged(fix(lambda x: x >> identity), X).rules == ()


def test_no_combinator_swallows_it_and_listeners_hear_the_edits_so_far():
    trace = Trace()
    error = diverged(try_(repeat(count_up, max_steps=5)) | identity, Num(0), listeners=[trace])
    assert (error.handle.root, len(trace.events)) == (Num(5), 5)
    assert equivalent(pickle.loads(pickle.dumps(error)).handle, error.handle)


@every_loop
def test_max_steps_is_exact(loop):
    up_to_ten = rule(Num)(lambda e: Num(e.value + 1) if e.value < 10 else None)
    loop(up_to_ten, max_steps=10)(Num(0))
    loop(up_to_ten)(Num(0), max_steps=10)
    assert diverged(loop(up_to_ten, max_steps=9), Num(0)).handle.root == Num(9)
    assert diverged(loop(up_to_ten), Num(0), max_steps=9).handle.root == Num(9)


@frozen
class Z:
    pass


@frozen
class S:
    n: object


@frozen
class Plus:
    m: object
    n: object


@frozen
class Fib:
    n: object


@rule(Plus, Fib)
def peano(e):
    match e:
        case Plus(Z(), y):
            return y
        case Plus(S(x), y):
            return S(Plus(x, y))
        case Fib(Z() | S(Z()) as n):
            return n
        case Fib(S(S(x) as one_less)):
            return Plus(Fib(one_less), Fib(x))


@pytest.mark.parametrize("loop", [normalize, innermost, greedy])
def test_peano_20(loop):
    twenty = Z()
    for _ in range(20):
        twenty = S(twenty)
    assert count(rule(S)(lambda e: e), loop(peano)(Fib(twenty))) == 6765


@pytest.mark.parametrize("loop", [greedy, normalize])
def test_a_chain_that_takes_more_rewrites_than_a_small_program_is_allowed(loop, impatient):
    length = effort(3_000, 100_000)
    result = loop(plus_constants)(parse(workloads.chain(length)))
    returned = next(result.children()).regions[0].entry.terminator.operands[0]
    assert arith.constant_value(returned) == length + 1
    assert equivalent(result, parse(to_text(result)))


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("loop", ["normalize", "innermost", "repeat"])
def test_ctrl_c_stops_a_run(loop):
    script = f"""if True:
        import collections, signal
        from stratagem.strategies import *
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Num = collections.namedtuple("Num", "value")
        @rule(Num)
        def count_up(e):
            if e.value == 1000:
                print("running", flush=True)
            return Num(e.value + 1)
        try_({loop}(count_up))(Num(0), max_steps=10**8)"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate()[1]
