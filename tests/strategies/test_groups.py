"""Named sets of rules."""

import pickle

import pytest
from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import Draft, IRError
from stratagem.listeners import DialectCheck
from stratagem.strategies import Group, register, rule

from languages import PROGRAM, Var, X, Y, add_zero, function, neg_neg, rename

xy, xz = rename("x", "y"), rename("x", "z")
RENAMES, ALGEBRA = Group("renames", xy, xz), Group("algebra", add_zero, neg_neg)
BOTH = Group("both", RENAMES, ALGEBRA, add_zero)


def test_groups_nest_and_combine_with_each_rule_once():
    assert list(BOTH) == list(RENAMES + ALGEBRA + add_zero) == [xy, xz, add_zero, neg_neg]
    assert (BOTH["algebra"], BOTH["neg_neg"]) == (ALGEBRA, neg_neg)
    assert pickle.loads(pickle.dumps(BOTH)) == BOTH


def test_two_rules_cannot_share_a_name():
    with pytest.raises(ValueError, match="two different rules called 'add_zero'"):
        Group("clash", ALGEBRA, rule(name="add_zero")(lambda e: None))


@pytest.mark.parametrize(
    "name, left",
    [
        ("add_zero", [xy, xz, neg_neg]),
        ("rename", [add_zero, neg_neg]),
        ("rename('x', 'y')", [xz, add_zero, neg_neg]),
        ("algebra", [xy, xz]),
    ],
)
def test_switching_off(name, left):
    assert list(BOTH.without(name)) == left


def test_a_rule_that_is_off_never_fires_and_an_unknown_name_is_an_error():
    assert greedy(BOTH.without("rename('x', 'y')"))(X).root == Var("z")
    with pytest.raises(LookupError, match="did you mean 'neg_neg'"):
        BOTH.without("negneg")


def test_order_is_falling_benefit_unless_benefits_say_otherwise():
    eager = xz.with_benefit(1)
    assert greedy(RENAMES)(X).root == Y
    for driver in greedy([xy, eager]), greedy([RENAMES, eager]), Group("g", xy, eager):
        assert driver(X).root == Var("z")
    assert greedy([rule(Var, benefit=-1)(lambda e: 1 / 0 if e == X else None), xy])(X).root == Y
    assert (repr(eager), eager.name) == ("rename('x', 'z').with_benefit(1)", xz.name)
    assert pickle.loads(pickle.dumps(eager)) == eager != xz


def test_groups_are_found_by_name():
    assert Group.named("arith") is arith.simplify
    register(Group("to y", xy))
    assert greedy("to y")(X).root == Y
    with pytest.raises(LookupError, match="did you mean 'arith'"):
        greedy("arit")


def test_rules_are_held_to_what_they_say_they_produce():
    def stray(produces):
        @rule(arith.muli, produces=produces)
        def to_x(op):
            return op.replace(Draft("x.op", [arith.constant(1)], op.type))

        return to_x

    assert Group("g", stray(["x"]), rule(produces="scf")(lambda op: None)).produces == {"x", "scf"}
    for produces in None, ["x", "arith"]:
        assert greedy(stray(produces))(function(PROGRAM), listeners=[DialectCheck()])
    with pytest.raises(IRError, match=r"'to_x' says that it produces arith, but made .*'x\.op'"):
        greedy(stray(["arith"]))(function(PROGRAM), listeners=[DialectCheck()])
    with pytest.raises(TypeError, match="names of dialects"):
        stray(["arith.addi"])
