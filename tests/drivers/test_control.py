"""The options of the drivers, and rules that call drivers."""

import pytest
from stratagem.dialects import arith, scf
from stratagem.drivers import canonicalize, canonicalizer, cse, greedy, keeping, one_shot
from stratagem.ir import Cursor, IRError, parse, to_text, verify
from stratagem.listeners import Trace
from stratagem.strategies import apply_n, apply_until, not_, rule, topdown

from languages import (
    PROGRAM,
    Add,
    Neg,
    Num,
    X,
    Y,
    find,
    function,
    mul_two,
    names,
    plus_zero,
    rename,
)

LOOPS = """
%zero = arith.constant 0 : i32
%out = arith.addi %a, %zero : i32
%p = scf.for %i = %a to %b step %a iter_args(%s = %out) -> i32 : i32 {
  %in_p = arith.addi %s, %zero : i32
  scf.yield %in_p : i32
} {mine}
%q = scf.for %i = %a to %b step %a iter_args(%s = %p) -> i32 : i32 {
  %in_q = arith.addi %s, %zero : i32
  scf.yield %in_q : i32
}
return %q : i32
"""
xy = rename("x", "y")


def sums(handle):
    return [op.result.name for op in handle.root.walk() if op.name == "arith.addi"]


@pytest.mark.parametrize("driver", [greedy, one_shot])
@pytest.mark.parametrize("order, expected", [("bottom_up", [1, 0]), ("top_down", [0, 1])])
def test_order(driver, order, expected):
    seen = []
    driver(rule(Neg, Num)(lambda e: seen.append(int(e == Num(1)))), order=order)(Neg(Num(1)))
    assert seen == expected
    seen.clear()
    watch = rule(scf.for_, scf.yield_)(lambda op: seen.append(int(op.name == "scf.yield")))
    driver(watch, order=order)(function(LOOPS))
    assert seen[:2] == expected


@pytest.mark.parametrize("driver", [greedy, one_shot])
def test_a_scope_is_one_place_a_label_or_a_list(driver):
    module = function(LOOPS)
    p, q, out = (find(module, name) for name in ("p", "q", "out"))
    assert sums(driver(plus_zero, scope=p)(module)) == ["out", "in_q"]
    assert sums(driver(plus_zero, scope=[out, "q"])(module.with_label("q", q))) == ["in_p"]
    assert sums(driver(plus_zero, scope=[])(module)) == ["out", "in_p", "in_q"]
    assert sums((topdown(plus_zero) >> driver(plus_zero, scope=[out, p]))(module)) == ["in_q"]
    tree = Cursor(Add(Neg(X), X))
    assert driver(xy, scope=next(tree.children()))(tree).root == Add(Neg(Y), X)
    with pytest.raises(IRError, match="unrelated version"):
        driver(plus_zero, scope=p)(function(LOOPS))
    with pytest.raises(IRError, match="no label 'typo'"):
        driver(plus_zero, scope="typo")(module)


def test_a_list_of_places_reaches_a_fixed_point_together():
    module = parse('"x.early"() : () -> ()\n"x.late"() : () -> ()')
    last = rule("x.early", "x.late")(lambda op: None if op.next else op.erase())
    assert not list(greedy(last, scope=list(module.children()))(module).children())


def test_without_revisiting_what_is_new_stays():
    again = rule(arith.muli)(
        lambda op: op.replace(arith.muli(arith.muli(*op.operands), op.operands[0]))
    )
    assert names(greedy(again, revisit=False)(function(PROGRAM))).count("arith.muli") == 2
    assert greedy(rule(Num)(lambda e: Neg(e)), revisit=False)(Num(1)).root == Neg(Num(1))


@pytest.mark.parametrize("limit", range(5))
def test_a_limit_on_rewrites_stops_quietly(limit):
    assert len(sums(greedy(plus_zero, max_rewrites=limit)(function(LOOPS)))) == max(0, 3 - limit)
    assert greedy(xy, max_rewrites=limit)([X] * 3).root.count(Y) == min(3, limit)


def test_each_clean_up_has_its_own_switch():
    module = function(
        """%dead = arith.subi %a, %b : i32
        %two = arith.constant 2 : i32
        %twin = arith.constant 2 : i32
        %four = arith.addi %two, %twin : i32
        return %four : i32"""
    )

    def rules_heard(**switches):
        trace = Trace()
        greedy([], **{"dce": False} | switches)(module, listeners=[trace])
        return {event.rule for event in trace.events}

    assert greedy([], dce=False)(module) is module
    assert rules_heard(dce=True) == {"dce"}
    assert rules_heard(fold=True) == {"fold"}
    assert rules_heard(merge_constants=True) == {"merge_constants"}


def test_canonicalizer_options():
    module = function(
        "%two = arith.constant 2 : i32\n%y = arith.muli %two, %a : i32\nreturn %y : i32"
    )
    assert canonicalizer(without=["constant_to_right"])(module) is module
    assert canonicalizer(max_rewrites=0)(module) is module
    assert to_text(canonicalizer(top_down=True)(module)) == to_text(canonicalize(module))
    with pytest.raises(LookupError, match="did you mean 'constant_to_right'"):
        canonicalizer(without=["constant_to_rite"])


def test_a_bad_option_is_refused_at_once():
    for option in {"order": "down"}, {"max_rewrites": -1}, {"scope": [3]}, {"keep": [3]}:
        with pytest.raises((TypeError, ValueError)):
            greedy([], **option)


def test_counted_and_conditional_repetition():
    once = topdown(plus_zero)
    assert sums(apply_n(once, 2)(function(LOOPS))) == ["in_q"]
    assert not apply_n(once, 4)(function(LOOPS))
    assert sums(apply_until(once, not_(once))(function(LOOPS))) == []


def test_a_rule_that_calls_a_driver_works_alone_and_inside_greedy():
    @rule(scf.for_)
    def drop_idle_loop(op):
        body = greedy(plus_zero)(op).regions[0].entry
        if body.terminator.operands == body.arguments[1:]:
            return body.parent.replace(op.inits)

    module, trace = function(LOOPS), Trace()
    assert names(drop_idle_loop(find(module, "p"))).count("scf.for") == 1
    assert "scf.for" not in names(greedy(drop_idle_loop)(module, listeners=[trace]))
    replaced = [event.rule for event in trace.events if event.kind == "replace"]
    assert replaced == ["plus_zero", "drop_idle_loop"] * 2


TAGGED = """
%two = arith.constant 2 : i32
%x = arith.muli %a, %two {tag = 1, other} : i32 loc("x")
%y = arith.muli %a, %two {tag = 2} : i32 loc("y")
%lo, %hi = arith.mului_extended %x, %y {tag = 3} : i32
"x.use"(%lo, %hi) : (i32, i32) -> ()
return %a : i32
"""


def tags(handle):
    tagged = (op for op in handle.root.walk() if "tag" in op.attributes)
    return [(op.name.removeprefix("arith."), op.attributes["tag"].value) for op in tagged]


@pytest.mark.parametrize("driver", [greedy, one_shot])
def test_attributes_are_carried_only_on_request(driver):
    module = function(TAGGED)
    assert tags(driver(mul_two)(module)) == [("mului_extended", 3)]
    kept = driver(mul_two, keep=["tag"])(module)
    assert tags(kept) == [("shli", 1), ("shli", 2), ("mului_extended", 3)]
    assert "other" not in to_text(kept)


def test_one_to_many():
    @rule(arith.mului_extended)
    def halves(op):
        x, y = op.operands
        own = arith.subi(x, y).but(attributes={"tag": 9})
        return op.replace(arith.addi(arith.xori(x, y), y), own)

    assert tags(greedy(halves, keep="tag")(function(TAGGED)))[2:] == [("addi", 3), ("subi", 9)]


@rule(arith.muli)
def join_next(op):
    if op.next.name == "arith.muli":
        new = op.replace(arith.addi(op.operands[0], op.operands[0]))
        return new.next.replace(new)


def test_many_to_one_takes_the_first_and_fuses_locations():
    result = greedy(join_next, keep="tag")(function(TAGGED))
    assert tags(result)[0] == ("addi", 1)
    assert str(find(greedy(join_next)(function(TAGGED)), "x").location) == 'loc(fused["x", "y"])'


def test_a_policy_sees_all_that_were_replaced():
    def total(replaced, new):
        return {"tag": sum(op.attributes["tag"].value for op in replaced)}

    assert tags(greedy(join_next, keep=total)(function(TAGGED)))[0] == ("addi", 3)


def test_any_strategy_can_keep_and_cse_loses_nothing():
    module = function(
        "%c = arith.constant 2 : i32\n%y = arith.muli %c, %c {tag = 1} : i32\nreturn %y : i32"
    )
    assert tags(keeping("tag", canonicalize)(module)) == [("constant", 1)]
    assert tags((keeping("tag", cse) >> canonicalize)(module)) == []
    assert tags(cse(function(TAGGED))) == tags(function(TAGGED))


def test_unknown_attributes_survive_new_operands_and_a_new_carried_value():
    loop = find(function(LOOPS), "p")
    assert "mine" in loop.set_operand(0, loop.operands[1]).attributes
    longer = scf.add_carried(loop, loop.operands[1], lambda s: arith.muli(s, s))
    verify(longer.root)
    assert (list(longer.attributes), len(longer.results)) == (["mine"], 2)
    assert loop.result.track(longer) == longer.results[0]
