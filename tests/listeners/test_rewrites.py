"""Edits, grouped by the rule that made them and the strategy around it."""

from stratagem.dialects import arith
from stratagem.drivers import cse, greedy
from stratagem.listeners import Listener
from stratagem.strategies import fail, identity, normalize, rule, topdown

from languages import PROGRAM, Neg, X, Y, function, mul_two, plus_zero, rename


class Rewrites(Listener):
    def __init__(self):
        self.heard = []

    def on_rewrite(self, rewrite):
        self.heard.append(rewrite)


def heard(s, subject):
    s(subject, listeners=[listener := Rewrites()]).unwrap()
    return listener.heard


def test_the_edits_of_one_rule_are_one_rewrite_and_inner_rules_are_their_own():
    @rule(arith.muli)
    def outer(op):
        marked = op.set_attributes(a=1).set_attributes(b=2)
        return mul_two(marked).set_attributes(c=3)

    rewrites = heard(topdown(outer), function(PROGRAM))
    assert [(r.rule, r.is_whole, r.before.name, r.after.name) for r in rewrites] == [
        ("outer", False, "arith.muli", "arith.muli"),
        ("mul_two", False, "arith.muli", "arith.shli"),
        ("outer", True, "arith.shli", "arith.shli"),
    ]
    assert [event.kind for event in rewrites[0].events] == ["modify", "modify"]


def test_a_pass_names_the_op_that_it_removed():
    (rewrite,) = heard(cse, function("%x = arith.addi %a, %b : i32\nreturn %a : i32"))
    assert (rewrite.rule, rewrite.before.name, rewrite.within) == ("dce", "arith.addi", ("cse",))


def test_each_step_of_a_sequence_is_a_heading():
    s = (
        ((normalize(mul_two) >> fail) | identity)
        >> topdown(plus_zero)
        >> greedy(mul_two, dce=False)
    )
    assert [r.within for r in heard(s, function(PROGRAM))] == [
        ("topdown(plus_zero)",),
        ("greedy(mul_two, dce=False)",),
    ]


def test_on_trees_and_with_a_driver_s_own_listeners():
    greedy(rename("x", "y"), listeners=[listener := Rewrites()])(Neg(X))
    (rewrite,) = listener.heard
    assert (rewrite.before.node, rewrite.after.root) == (X, Neg(Y))
    assert rewrite.within[0].startswith("greedy(rename(")
