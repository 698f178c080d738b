"""The two public interfaces: a combinator of one's own, and an IR of one's own."""

import pickle
import runpy
import subprocess
import sys
from itertools import islice

import pytest
from stratagem.dialects import arith
from stratagem.drivers import greedy, one_shot
from stratagem.ir import Cursor, Handle, IRError, equivalent, parse
from stratagem.listeners import Trace
from stratagem.strategies import (
    Diverged,
    Guarantees,
    Strategy,
    at,
    bottomup,
    child,
    combinator,
    fail,
    identity,
    innermost,
    label,
    normalize,
    progress,
    repeat,
    rule,
    strategy,
    topdown,
    try_all,
)

from languages import Add, Neg, Num, X, add_zero
from paths import ROOT

IR = runpy.run_path(str(ROOT / "examples/own_ir.py"))
OWN = runpy.run_path(str(ROOT / "examples/own_combinator.py"))
read, drop_unit, double_negation = IR["read"], IR["drop_unit"], IR["double_negation"]


@combinator
def twice(s):
    def steps(here):
        result = yield s, here
        return result and (yield s, result)

    return steps


def test_a_generator_is_a_combinator_like_any_other():
    made = twice(add_zero)
    assert str(made) == "twice(add_zero)" and pickle.loads(pickle.dumps(made)) == made
    assert made.guarantees == Guarantees(heads=None, local=False, infallible=False)
    assert made(Add(Add(X, Num(0)), Num(0)), listeners=[trace := Trace()]).root is X
    assert [event.within for event in trace.events] == [("twice(add_zero)",)] * 2
    failure = made(Add(X, Num(0)), listeners=[trace := Trace()])
    assert failure.strategy == made and trace.events == []


def test_a_combinator_works_on_every_ir():
    mark = rule(lambda op: op.set_attributes(leaf=True))
    module = parse('"x.f"() ({ "x.a"() : () -> () "x.b"() : () -> () }) : () -> ()')
    result = OWN["at_leaves"](mark)(module)
    assert [op.name for op in result.walk() if op.attributes] == ["x.a", "x.b"]
    shout = rule(lambda tokens: (tokens[0].upper(),))
    assert OWN["at_leaves"](shout)(read("+ x neg y")).root == "+ X neg Y"


def test_without_guarantees_a_combinator_may_look_anywhere():
    def right_first(here):
        return (yield add_zero if here.root.rhs is X or here.path == ".rhs" else fail, here)

    assert normalize(right_first)(Add(Add(X, Num(0)), Add(X, Num(0)))).root == Add(X, X)


def test_each_guarantee_is_used():
    seen, trace = [], Trace()

    def steps(here):
        result = yield add_zero, here
        seen.append((type(here.node), len(trace.events)))
        return result

    tree = Neg(Add(X, Num(0)))
    topdown(strategy(steps, Guarantees(heads=[Add])))(tree)
    for guarantees in Guarantees(), Guarantees(infallible=True):
        trace = Trace()
        strategy(steps, guarantees)(tree.operand, listeners=[trace])
    assert seen == [(Add, 0), (Add, 0), (Add, 1)]


@pytest.mark.parametrize(
    "request_", [lambda here: add_zero, lambda here: (print, here), lambda here: (identity, X)]
)
def test_a_wrong_yield_is_explained(request_):
    def steps(here):
        return (yield request_(here))

    with pytest.raises(TypeError, match=r"steps yielded .*: a combinator yields a strategy"):
        strategy(steps)(X)


def test_a_forgotten_return_is_explained():
    def steps(here):
        yield identity, here

    with pytest.raises(TypeError, match="steps returned None: a combinator returns a handle"):
        strategy(steps)(X)


def test_unnamed_strategies_are_equal_only_with_the_same_function():
    first, second = (lambda here, budget: here), (lambda here, budget: here)
    assert Strategy(first) == Strategy(first) != Strategy(second)


@pytest.mark.parametrize("module", ["pickle", "cloudpickle"])
def test_pickling_a_rule_of_a_script_leaves_it_as_it_was(module):
    pytest.importorskip(module)
    code = f"""if True:
        import {module} as pickle
        from stratagem.strategies import rule
        @rule(int)
        def halve(n): return n // 2
        assert pickle.loads(pickle.dumps(halve))(8).root == 4
        print(halve.function.__qualname__)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "halve\n"


def test_an_incomplete_ir_names_what_is_missing():
    class Empty(Handle):
        root = parent = None

    with pytest.raises(TypeError, match=r"children.*ir_describe.*ir_position.*ir_replace"):
        Empty()


@pytest.mark.parametrize("text", ["+ neg * 1 neg x + 0 y", "* * 1 + 0 1 neg neg neg x", "x"])
def test_the_default_sweep_is_its_definition(text):
    rules = drop_unit | double_negation

    def history(s):
        return s(read(text), listeners=[trace := Trace()]).root, [*map(str, trace.events)]

    assert history(normalize(rules)) == history(repeat(topdown(progress(rules))))
    assert history(innermost(rules)) == history(repeat(bottomup(progress(rules))))
    assert history(greedy(rules)) == history(innermost(rules))
    assert history(one_shot(rules)) == history(try_all(rules))


def test_places_of_another_ir_are_tracked_and_labelled():
    start = read("* + 0 x neg neg y")
    left, right = start.children()
    result = (child(1, label("r")) >> child(0, drop_unit) >> at("r", double_negation))(start)
    assert result.root == "* x y" and result.path == ()
    assert equivalent(right.track(result), read("y")) and left.track(result) != right.track(result)
    assert "rule 'drop_unit' replaced a node above" in next(left.children()).track(result).reason


def test_a_function_of_a_handle_is_kept_to_its_place_in_another_ir():
    start = read("neg + 0 x")
    assert child(0, (lambda here: here.parent) >> drop_unit)(start).root == "neg x"
    with pytest.raises(IRError, match="unrelated version"):
        strategy(lambda here: read("x"))(start)


def test_a_loop_in_another_ir_is_stopped():
    swap = rule("+")(lambda tokens: ("+", tokens[2], tokens[1]))
    with pytest.raises(Diverged, match="same program"):
        normalize(swap)(read("+ x y"))


def test_a_rule_that_returns_its_subject_makes_no_edit_in_any_ir():
    for start in read("neg x"), Cursor(X), parse(""):
        assert not progress(rule(lambda subject: subject))(start)


def test_rewriting_and_tracing_a_tree_loads_no_mlir():
    code = """if True:
        import ast, sys
        from stratagem.drivers import greedy, one_shot
        from stratagem.ir import Cursor, equivalent
        from stratagem.listeners import Trace
        from stratagem.strategies import *
        drop = rule(ast.UnaryOp)(lambda e: e.operand)
        for drive in normalize, greedy, one_shot:
            for listeners in [], [Trace()]:
                assert equivalent(drive(drop)(ast.parse("+x"), listeners=listeners), ast.parse("x"))
        print(*[name for name in sys.modules if "mlir" in name or "dialects" in name])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


@pytest.mark.parametrize("module", ["pickle", "cloudpickle"])
def test_rules_of_a_script_that_refer_to_themselves_pickle(module):
    pytest.importorskip(module)
    code = f"""if True:
        import copy, {module} as pickle
        from stratagem.strategies import binders, normalize, rule, strategy
        @rule(int)
        def odd_part(n): return None if n % 2 else whole(n // 2).root
        whole = normalize(odd_part)
        @strategy
        def to_three(here): return here if here.node == 3 else odd_part >> to_three
        @binders()
        def scope(node, env): return None
        @scope.rule(int)
        def scoped(n, env): return n if n % 2 else scoped(n // 2).root
        for s in odd_part, whole, to_three, scoped:
            assert copy.copy(s) == s == copy.deepcopy(s)
            print(loaded := pickle.loads(pickle.dumps(s)), loaded(24).root)"""
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert lines == ["odd_part 3", "normalize(odd_part) 3", "to_three 3", "scoped 3"]


def test_heads_may_be_a_frozenset_of_op_classes():
    assert Guarantees(frozenset({arith.addi, Num})).heads == {"arith.addi", Num}


def test_children_may_be_a_list():
    class Listed(IR["Prefix"]):
        def at(self, path):
            return Listed(self.tokens, path, self.ir_version)

        def children(self):
            return list(super().children())

    places = islice(Listed(("+", "neg", "x", "y")).walk(), 9)
    assert [place.ir_key for place in places] == ["+", "neg", "x", "y"]


def test_a_forgotten_ir_record_is_explained():
    class Forgetful(IR["Prefix"]):
        def ir_replace(self, new):
            return Forgetful(new)

    with pytest.raises(IRError, match=r"Forgetful.ir_replace must return self.ir_record"):
        drop_unit(Forgetful(("+", "0", "x")))


@pytest.mark.parametrize("driver", [normalize, innermost])
def test_a_change_to_the_blocks_of_an_op_does_not_retry_the_rules_that_read_its_name(driver):
    seen = []

    @rule("arith.addi")
    def look(op):
        seen.append(op.parent.name)

    @rule("arith.muli")
    def grow(op):
        return op.track(op.block.add_argument("i32")).erase()

    names = "addi", "muli"
    ops = [f"%{name}{n} = arith.{name} %x, %x : i32" for name in names for n in range(30)]
    result = driver(look | grow)(parse("func.func @f(%x: i32) { " + "\n".join(ops) + " return }"))
    assert "muli" not in str(result)
    assert len(seen) <= 60
