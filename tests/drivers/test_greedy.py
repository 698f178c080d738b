"""`greedy` and `one_shot`."""

import itertools

import pytest
from stratagem.dialects import arith
from stratagem.drivers import greedy, one_shot
from stratagem.ir import Draft, Op, equivalent, parse, to_text
from stratagem.listeners import Trace
from stratagem.strategies import Group, fail, identity, rule, topdown, try_

import workloads
from languages import (
    PROGRAM,
    Add,
    Neg,
    Num,
    Var,
    X,
    Y,
    add_numbers,
    add_zero,
    find,
    function,
    mul_two,
    names,
    plus_constants,
    plus_zero,
    rename,
)
from oracle import mlir_opt


@pytest.mark.parametrize("driver", [greedy, one_shot])
@pytest.mark.parametrize("subject", [X, function("return %a : i32")], ids=["tree", "ssa"])
def test_a_driver_succeeds_when_nothing_matches(driver, subject):
    assert equivalent(driver([add_zero, plus_zero])(subject), subject)
    assert equivalent(driver([])(subject), subject)


@pytest.mark.parametrize(
    "rules",
    [
        [plus_zero, mul_two],
        plus_zero | mul_two,
        Group("g", plus_zero, mul_two),
        [[try_(plus_zero)], mul_two],
    ],
    ids=str,
)
def test_greedy_takes_rules_in_any_form_and_erases_dead_ops(rules):
    assert names(greedy(rules)(function(PROGRAM))) == [
        "arith.constant",
        "arith.shli",
        "func.return",
    ]


def test_dead_ops_stay_on_request_and_ops_with_effects_always():
    module = function('%x = arith.addi %a, %b : i32\n%y = "x.op"() : () -> i32\nreturn %a : i32')
    assert greedy([], dce=False)(module) is module
    assert names(greedy([])(module)) == ["x.op", "func.return"]


def test_a_region_is_dead_only_if_all_in_it_is_harmless():
    def loop(op):
        return function(f"scf.for %i = %a to %b step %a : i32 {{\n{op}\n}}\nreturn %a : i32")

    assert names(greedy([])(loop("%x = arith.addi %a, %i : i32"))) == ["func.return"]
    assert "scf.for" in names(greedy([])(loop('"x.op"() : () -> ()')))


def test_the_fixed_point_holds_for_rules_that_look_far():
    @rule("x.early")
    def after_late(op):
        return None if any(other.name == "x.late" for other in op.root.walk()) else op.erase()

    @rule("x.late")
    def late(op):
        return op.erase()

    module = parse('"x.early"() : () -> ()\n"x.other"() : () -> ()\n"x.late"() : () -> ()')
    assert [op.name for op in greedy([after_late, late])(module).children()] == ["x.other"]


def test_a_rule_that_makes_no_edit_does_not_hide_the_next():
    assert greedy([rule(lambda e: e), rename("x", "y")])(Neg(X)).root == Neg(Y)
    assert "arith.addi" not in names(greedy([rule(lambda op: op), plus_zero])(function(PROGRAM)))


@pytest.mark.parametrize("driver", [greedy, one_shot])
def test_a_driver_keeps_to_the_op_where_it_starts(driver):
    module = function(
        """%zero = arith.constant 0 : i32
        %out = arith.addi %a, %zero : i32
        %r = scf.for %i = %a to %b step %a iter_args(%s = %out) -> i32 : i32 {
          %in = arith.addi %s, %zero : i32
          scf.yield %in : i32
        }
        return %r : i32"""
    )
    result = driver(plus_zero)(find(module, "scf.for"))
    assert result.name == "scf.for"
    assert names(result) == ["arith.constant", "arith.addi", "scf.for", "scf.yield", "func.return"]


def test_one_shot_never_offers_what_the_rules_made():
    grow = rule(Var)(lambda e: Neg(e))
    assert one_shot(grow)(Add(X, Y)).root == Add(Neg(X), Neg(Y))

    @rule("arith.addi")
    def double(op):
        return op.replace(arith.addi(arith.addi(*op.operands), op.operands[0]))

    assert names(one_shot(double)(function(PROGRAM))).count("arith.addi") == 4


def test_one_shot_skips_an_op_that_an_earlier_rewrite_replaced():
    offered = []

    @rule("arith.addi", "arith.muli")
    def replace_user(op):
        offered.append(op.result.name)
        if op.result.name == "sum":
            return op.users[0].replace(arith.muli(op, op))

    one_shot(replace_user)(function(PROGRAM))
    assert offered == ["sum", "again"]


def test_on_trees_children_go_first():
    tree = Add(Add(Num(1), Num(2)), Num(3))
    assert greedy(add_numbers)(tree).root == one_shot(add_numbers)(tree).root == Num(6)


def test_a_long_chain_folds_with_work_in_proportion():
    attempts = []

    @rule("arith.addi")
    def counted(op):
        attempts.append(None)
        return plus_constants.function(op)

    result = greedy(counted)(parse(workloads.chain(5000)))
    assert "arith.constant 5001" in to_text(result)
    assert len(attempts) == 5000


def test_a_traced_run_on_a_workload_is_valid_and_a_dropped_one_is_silent():
    module, rules, trace = parse(workloads.arith(5000)), [plus_zero, plus_constants], Trace()
    result = greedy(rules)(module, listeners=[trace])
    mlir_opt(to_text(result.root))
    assert not topdown(plus_zero | plus_constants)(result)
    kinds = [event.kind for event in trace.events]
    assert len(list(module.walk())) + kinds.count("insert") - kinds.count("erase") == len(
        list(result.walk())
    )
    silent = Trace()
    assert ((greedy(rules) >> fail) | identity)(module, listeners=[silent]) is module
    assert silent.events == []


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_a_change_deep_in_a_cone_brings_its_op_back_in_any_order_of_a_graph(order):
    lines = [
        '%0 = "x.old"() : () -> i1',
        '%1:2 = "x.link"(%0) : (i1) -> (i1, i1)',
        '%2 = "x.link"(%1#1) : (i1) -> i1\n%3 = "x.link"(%2) : (i1) -> i1',
        '"x.top"(%3) : (i1) -> ()',
    ]

    @rule("x.old")
    def renew(op):
        return op.replace(Draft("x.new", [], op.type))

    @rule("x.top")
    def over_new(op):
        source = op
        while source.operands:
            source = source.operands[0].op
        return op.erase() if source.name == "x.new" else None

    result = greedy([renew, over_new])(parse("\n".join(lines[index] for index in order)))
    assert "x.top" not in to_text(result)


@pytest.mark.parametrize("way", ["label", "value", "root", "dropped edit"])
def test_every_way_of_looking_far_is_noticed(way):
    module = parse('"x.early"() : () -> ()\n%0 = "x.late"() : () -> i1')
    late = list(module.children())[1]
    is_ready = {
        "label": lambda op: not op.labelled("late"),
        "value": lambda op: not late.result.track(op),
        "root": lambda op: len(list(op.root.children())) == 1,
        "dropped edit": lambda op: op.set_attributes(a=1).next is None,
    }[way]
    early = rule("x.early")(lambda op: op.erase() if is_ready(op) else None)
    result = greedy([early, rule("x.late")(Op.erase)])(module.with_label("late", late))
    assert list(result.children()) == []
