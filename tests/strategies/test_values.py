"""Strategies are values: they print as their expression, compare, hash and pickle."""

import os
import pickle
import subprocess
import sys
from enum import Enum
from itertools import combinations

import pytest
from stratagem import drivers, strategies
from stratagem.ir import equivalent
from stratagem.strategies import Group, combinator, innermost, normalize, progress, rule, topdown

import languages
from languages import Add, Num, X, add_zero, find, function
from paths import ROOT


class Mode(Enum):
    FAST = 1


@rule(Num)
def put(e, value):
    return Num(value)


@combinator
def twice(s):
    return s >> s


def parent_is_add(here):
    return here if here.parent and isinstance(here.parent.node, Add) else None


NAMES = {
    **vars(languages),
    **{name: getattr(strategies, name) for name in strategies.__all__},
    **{name: getattr(drivers, name) for name in drivers.__all__},
    **globals(),
}
UNARY = """all_ all_bottomup all_topdown alltd apply_once bottomup cone downup enclosing greedy
innermost normalize not_ observe one one_shot progress repeat repeat1 some somebu sometd stay
topdown try_ try_all twice users where"""
TEXTS = [
    *(f"{name}(try_(add_zero))" for name in UNARY.split()),
    *"""identity
fail
add_zero
rename('x', new='y')
seq()
seq(add_zero, neg_neg)
choice(add_zero, neg_neg)
add_zero >> neg_neg | fail
add_zero >> (neg_neg | fail)
add_zero | (neg_neg | fail)
(add_zero | neg_neg) >> parent_is_add
if_then_else(add_zero, identity, fail)
apply_n(add_zero, 3)
apply_until(add_zero, neg_neg, max_steps=5)
child(-1, add_zero)
child(-2, add_zero)
congruence(Add, add_zero, identity)
congruence(Add | Mul, add_zero, identity)
nth(2, add_zero)
label('it') >> at("it's", add_zero)
try_all(add_zero, prune=where(neg_neg))
fix(lambda x: add_zero | one(x))
fix(lambda x: fix(lambda y: one(x) | some(y)))
fix(lambda x: fix(lambda y: one(y) | some(x)))
greedy([add_zero, [topdown(neg_neg)]], dce=False)
producer(0, plus_zero)
enclosing(plus_zero, 'scf.for')
put([(1,), [2], (3, 4)])
put({'a': topdown(add_zero), 'b': {'p', 'q', 'r'}})
put(float('nan'))
put(float('-inf'))
put(Mode.FAST)
put(Add(lhs=Num(value=1), rhs=Var(name='x')))""".splitlines(),
]


def build(text):
    return eval(text, NAMES)


@pytest.mark.parametrize("text", TEXTS)
def test_a_strategy_prints_as_written_and_equals_its_copies(text):
    made = build(text)
    assert str(made) == repr(made) == text
    for other in build(text), pickle.loads(pickle.dumps(made)):
        assert other == made and hash(other) == hash(made) and str(other) == text


def test_every_combinator_is_tried():
    for name in strategies.__all__:
        if hasattr(getattr(strategies, name), "makes_strategies"):
            assert any(f"{name}(" in text for text in TEXTS), name


def test_different_expressions_differ():
    assert [(a, b) for a, b in combinations(map(build, TEXTS), 2) if a == b] == []


def test_spelling_does_not_matter():
    assert build("add_zero >> neg_neg") == build("seq(add_zero, neg_neg)")
    assert build("fix(lambda x: one(x))") == build("fix(lambda y: one(y))")
    assert len({hash(put(n)) for n in range(100)}) == 100


def test_pickles_work_in_another_process():
    sent = [*map(build, TEXTS), Group("tidy", add_zero, topdown(put(1)))]
    script = f"""if True:
        import pickle, sys, {__name__} as t
        *got, group = pickle.load(sys.stdin.buffer)
        for made, text in zip(got, t.TEXTS, strict=True):
            assert made == t.build(text) and str(made) == text, text
        print(group, group(t.Add(t.X, t.Num(5))).node.rhs)"""
    path = os.pathsep.join([str(ROOT), *sys.path])
    env = os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "7"}
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps(sent),
        env=env,
        capture_output=True,
        check=False,
    )
    assert done.stdout.strip() == b"tidy Num(value=1)", done.stderr


LOOKALIKES = [*combinations([1, 1.0, True], 2), (-1, -2), (0.0, -0.0)]
WRAPPERS = [lambda v: v, lambda v: [v], Num, lambda v: {v}, lambda v: {v: 0}, lambda v: {0: v}]


@pytest.mark.parametrize("a, b", LOOKALIKES, ids=repr)
class TestB26LookalikesStayDistinct:
    def test_as_arguments_and_leaves(self, a, b):
        for wrap in WRAPPERS:
            assert put(wrap(a)) == put(wrap(a)) != put(wrap(b))
            assert str(put(wrap(a))) != str(put(wrap(b)))
            assert equivalent(Num(wrap(a)), Num(wrap(a)))
            assert not equivalent(Num(wrap(a)), Num(wrap(b)))

    @pytest.mark.parametrize("run", [normalize, innermost, drivers.greedy, drivers.one_shot])
    def test_in_memos_and_as_changes(self, a, b, run):
        swap = rule(Num)(lambda e: Num(b) if repr(e.value) == repr(a) else None)
        result = progress(run(swap))(Add(Num(b), Add(Num(a), X)))
        assert repr(result.root) == repr(Add(Num(b), Add(Num(b), X)))

    def test_as_attributes(self, a, b):
        op = find(function("return %a : i32"), "func.return").set_attributes(mark=a)
        other = progress(rule(lambda op: op.set_attributes(mark=b)))(op)
        assert other and other.attributes["mark"] != op.attributes["mark"]
        assert not equivalent(op.root, other.root)
        assert not progress(rule(lambda op: op.set_attributes(mark=a)))(op)
