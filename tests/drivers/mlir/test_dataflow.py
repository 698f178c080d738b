"""Traversals along uses, and outwards."""

import pytest
from stratagem.dialects import scf
from stratagem.drivers import cone, enclosing, producer, users
from stratagem.ir import parse, to_text
from stratagem.strategies import apply_once, fail, identity, normalize, rule, try_

import workloads
from languages import PROGRAM, X, find, function, mul_two, names, plus_constants, plus_zero

NEST = """
%unused = arith.addi %a, %a : i32
%p = arith.addi %a, %b : i32
%q = arith.muli %p, %p : i32
%captured = arith.subi %p, %a : i32
%r = scf.for %i = %a to %b step %p iter_args(%s = %q) -> i32 : i32 {
  %c = arith.cmpi eq, %i, %a : i32
  scf.if %c {
    %deep = "x.op"(%captured) : (i32) -> i32
  }
  scf.yield %s : i32
}
%top = arith.xori %r, %q : i32
return %top : i32
"""


def visited(traversal, start):
    seen = []

    @rule
    def note(op):
        seen.append(op.results[0].name if op.results else op.name)
        return op

    assert traversal(note)(start) == start
    return seen


@pytest.mark.parametrize(
    "start, traversal, expected",
    [
        ("top", lambda s: producer(0, s), ["r"]),
        ("top", lambda s: producer(-1, producer(0, s)), ["p"]),
        ("p", users, ["q", "captured", "r"]),
        ("unused", users, []),
        ("top", cone, ["p", "q", "captured", "r", "top"]),
        ("deep", enclosing, ["scf.if"]),
        ("deep", lambda s: enclosing(s, scf.for_), ["r"]),
        ("deep", lambda s: enclosing(s, "func.func", "builtin.module"), ["func.func"]),
    ],
)
def test_what_is_visited(start, traversal, expected):
    assert visited(traversal, find(function(NEST), start)) == expected


@pytest.mark.parametrize(
    "strategy, reason",
    [
        (producer(0, identity), "operand 0 is an argument"),
        (producer(2, identity), "there is no operand 2, of 2"),
        (enclosing(identity, "scf.for"), "it is in no 'scf.for'"),
        (users(fail), "it always does"),
        (cone(fail), "it always does"),
    ],
    ids=str,
)
def test_why_they_fail(strategy, reason):
    assert strategy(find(function(NEST), "p")).reason == reason
    assert strategy(X).reason == "it is for ops, not trees"


def test_they_come_back_after_an_edit():
    result = (producer(0, plus_zero) >> users(plus_zero) >> mul_two)(
        find(function(PROGRAM), "twice")
    )
    assert result.name == "arith.shli"
    assert "arith.addi" not in names(result)


def test_a_vacant_place_has_an_enclosing_op_but_no_users():
    vacant = apply_once(plus_zero)(function(PROGRAM))
    assert visited(enclosing, vacant) == ["func.func"]
    assert users(identity)(vacant).reason == "the place is vacant"


def test_a_cycle_of_uses_is_visited_once():
    module = parse('%x = "x.op"(%y) : (i1) -> i1\n%y = "x.op"(%x) : (i1) -> i1')
    assert visited(cone, find(module, "x")) == ["y", "x"]


def test_a_cone_of_diamonds_is_linear():
    lines = [f"%v{n + 1} = arith.addi %v{n}, %v{n} : i32" for n in range(100)]
    module = function("\n".join([*lines, "return %v100 : i32"]), "%v0: i32")
    assert len(visited(cone, find(module, "v100"))) == 100


def test_a_long_chain_folds_in_one_pass():
    result = cone(try_(plus_constants))(find(parse(workloads.chain(5000)), "func.return"))
    assert "arith.constant 5001" in to_text(result.operands[0].op)


def test_normalize_sees_what_they_read():
    result = normalize(users(try_(plus_zero)))(function(PROGRAM))
    assert "arith.addi" not in names(result)
