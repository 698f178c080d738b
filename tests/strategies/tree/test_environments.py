"""Environments under binders, against a recursive definition."""

import pickle
import random

import pytest
from attrs import frozen
from stratagem import strategies as s
from stratagem.drivers import greedy, one_shot
from stratagem.ir import Cursor
from stratagem.listeners import Statistics

from languages import Add, Num, Var, X, Y, add_numbers


@frozen
class Let:
    name: str
    value: object
    body: object


@frozen
class Where:
    body: object
    name: str
    value: object


@frozen
class Lets:
    names: str
    values: tuple
    body: object


def bind(e, env):
    if isinstance(e, Lets):
        envs = [env]
        for name, value in zip(e.names, e.values):
            envs.append(envs[-1].set(name, value))
        return {"values": envs[:-1], "body": envs[-1]}
    return {"body": env.set(e.name, e.value)}


def look_up(e, env):
    return env[e.name] if isinstance(env.get(e.name), Num) else None


lets = s.binders(Let, Where, Lets)(bind)
propagate = lets.rule(Var)(look_up)
tidy = propagate | add_numbers


@lets.rule(Var)
def only(e, env, name):
    return look_up(e, env) if e.name == name else None


def folded(e, env):
    match e:
        case Var(name) if isinstance(env.get(name), Num):
            return env[name]
        case Add(a, b):
            a, b = folded(a, env), folded(b, env)
            return Num(a.value + b.value) if type(a) is type(b) is Num else Add(a, b)
        case Let(name, value, body) | Where(body, name, value):
            value = folded(value, env)
            return type(e)(name=name, value=value, body=folded(body, env | {name: value}))
        case Lets(names, values, body):
            done = []
            for name, value in zip(names, values):
                done.append(folded(value, env))
                env = env | {name: done[-1]}
            return Lets(names, tuple(done), folded(body, env))
    return e


def term(rng, depth, backwards):
    if depth == 0:
        return rng.choice([X, Y, Num(rng.randrange(9))])
    a, b = (term(rng, rng.randrange(depth), backwards) for _ in "ab")
    name = rng.choice("xy")
    forms = [Add(a, b), Add(Let(name, Num(3), b), b), Let(name, a, b), Lets("xy", (a, b), b)]
    return rng.choice(forms + [Where(a, name, b)] * backwards)


FIXED = [s.normalize, s.innermost, greedy, lambda r: greedy(r, order="top_down")]


@pytest.mark.parametrize("driver", [*FIXED, s.try_all, one_shot, lambda r: s.repeat(s.topdown(r))])
def test_shadowing_sharing_and_edits_beside(driver):
    rng = random.Random(0)
    for _ in range(60):
        tree = term(rng, 5, backwards=driver in FIXED)
        assert driver(tidy)(tree).root == folded(tree, {})


def test_an_edit_above_is_seen():
    rebind = s.rule(Let)(lambda e: Let(e.name, Num(2), e.body))
    both = s.where(s.topdown(propagate)) >> rebind >> s.topdown(propagate)
    assert both(Let("x", Num(1), X)).root.body == Num(2)


def test_a_rule_that_fails_or_raises_leaks_nothing():
    start = Cursor(Add(Let("x", Num(1), X), X))
    with pytest.raises(ZeroDivisionError):
        s.topdown(lets.rule(Var)(lambda e, env: 1 / 0))(start)
    assert not (s.topdown(propagate) >> s.fail)(start)
    assert [dict(lets.at(p)) for p in start.walk() if p.node is X] == [{"x": Num(1)}, {}]


@pytest.mark.parametrize("driver, size", [(s.normalize, 20_000), (greedy, 2000), (one_shot, 2000)])
def test_a_chain_of_lets_takes_linear_work(driver, size):
    calls = []
    counted = s.binders(Let, initial={"x": Num(7)})(lambda e, env: calls.append(1) or bind(e, env))
    tree = Add(X, Y)
    for _ in range(size):
        tree = Let("x", X, tree)
    tree = driver(counted.rule(Var)(lambda e, env: calls.append(1) or look_up(e, env)))(tree).root
    for _ in range(size):
        tree = tree.body
    assert tree == Add(Num(7), Y) and len(calls) < 6 * size


def test_they_print_compare_and_pickle():
    made = s.normalize(propagate | only("x"))
    assert str(made) == "normalize(look_up | only('x'))"
    assert pickle.loads(pickle.dumps(made)) == made and only("x") != only("y")
    assert propagate != s.binders(Let)(bind).rule(Var)(look_up)


@pytest.mark.parametrize("given", [{"bdy": None}, {"body": {"x": 1}}, 3])
def test_a_bad_binder_is_named(given):
    wrong = s.binders(Let)(lambda e, env: given)
    with pytest.raises(TypeError, match=r"<lambda> (binds in 'bdy'|must give)"):
        s.topdown(wrong.rule(Var)(look_up))(Let("x", Num(1), X))


def test_a_rule_with_an_environment_is_an_ordinary_rule():
    scopes = s.binders(Let)(bind)
    inline = scopes.rule(Var, name="inline", benefit=2)(look_up)
    assert isinstance(inline, s.Rule) and (inline.name, inline.benefit) == ("inline", 2)
    assert list(s.Group("both", add_numbers, inline)) == [inline, add_numbers]
    tree = Let("x", Num(1), Add(X, Num(2)))
    assert greedy([add_numbers, inline])(tree).root.body == Num(3)
    s.topdown(inline)(tree, listeners=[statistics := Statistics()])
    assert statistics.rules["inline"].attempts == 1
