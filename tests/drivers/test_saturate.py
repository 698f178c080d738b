"""`saturate` finds the cheapest equal tree, with Python's meaning for data."""

import ast
import dataclasses
import math
import operator
import os
import pickle
import subprocess
import sys
from fractions import Fraction
from random import Random

import pytest
import sympy
from attrs import field, frozen
from stratagem.drivers import saturate
from stratagem.ir import DATA, Cursor, Splice, equivalent, register_tree
from stratagem.listeners import Trace
from stratagem.strategies import child, computed, equation, pattern

from languages import Add, Mul, Neg, Num, Var, X, Y, add_zero as function_rule, function, tower


@frozen
class Sum:
    terms: tuple


add_zero = equation(lambda x: (Add(x, Num(0)), x))
mul_one = equation(lambda x: (Mul(x, Num(1)), x))
neg_neg = equation(lambda x: (Neg(Neg(x)), x))
swap_add = equation(lambda x, y: (Add(x, y), Add(y, x)))
swap_mul = equation(lambda x, y: (Mul(x, y), Mul(y, x)))
regroup = equation(lambda x, y, z: (Add(Add(x, y), z), Add(x, Add(y, z))))
factor = equation(lambda x, y, z: (Add(Mul(x, y), Mul(x, z)), Mul(x, Add(y, z))))
double = equation(lambda x: (Mul(x, Num(2)), Add(x, x)))
cancel = equation(lambda x: (Add(x, Neg(x)), Num(0)))
fold = equation(lambda m, n: (Add(Num(m), Num(n)), Num(computed(operator.add, m, n))))
negate = equation(lambda n: (Num(n), Neg(Num(computed(operator.neg, n)))), when=lambda n: n < 0)
SHRINKING = [add_zero, mul_one, neg_neg, cancel, fold]
ALGEBRA = [*SHRINKING, swap_add, swap_mul, regroup, factor, factor.reversed, double, negate]


def best(equations, tree, **options):
    return saturate(equations, **options)(tree).unwrap().root


def reported(equations, tree, **options):
    runs = []
    return best(equations, tree, report=runs.append, **options), *runs


def parts(e):
    return [] if type(e) in (Num, Var) else [getattr(e, name) for name in e.__match_args__]


def value(e, env):
    if type(e) in (Num, Var):
        return e.value if type(e) is Num else env[e.name]
    apply = {Add: operator.add, Mul: operator.mul, Neg: operator.neg}[type(e)]
    return apply(*(value(part, env) for part in parts(e)))


def price(e, cost):
    return cost.get(type(e), 1) + sum(price(part, cost) for part in parts(e))


def random_tree(random, depth):
    if depth == 0 or random.random() < 0.15:
        return random.choice([Var("x"), Var("y"), Num(random.choice([-1, 0, 1, 2, 2**70]))])
    cls = random.choice([Add, Add, Mul, Neg])
    return cls(*(random_tree(random, depth - 1) for _ in cls.__match_args__))


def total(count):
    tree = Var("v")
    for n in range(count):
        tree = Add(tree, Var(f"v{n}"))
    return tree


def test_it_keeps_meaning_and_never_raises_the_cost():
    random, improved = Random(0), 0
    for _ in range(36):
        tree, equations = random_tree(random, 4), random.sample(ALGEBRA, 9)
        cost = {cls: random.choice([0, 1, 4, 0.5]) for cls in (Add, Mul, Neg, Num)}
        limits = {"max_nodes": random.choice([5, 200]), "max_iterations": random.choice([1, 5])}
        result, run = reported(equations, tree, cost=cost, **limits)
        env = {name: random.randrange(10**9) for name in "xy"}
        assert value(result, env) == value(tree, env)
        assert (run.cost_before, run.cost_after) == (price(tree, cost), price(result, cost))
        assert result is tree or price(result, cost) < price(tree, cost)
        improved += result is not tree
    assert improved > 10


def test_nothing_that_rewriting_reaches_is_cheaper():
    random, equations = Random(1), [add_zero, mul_one, cancel, swap_add, swap_mul, factor]
    for _ in range(20):
        reached = [tree := random_tree(random, 3)]
        for each in reached:
            results = (rule(place) for place in Cursor(each).walk() for rule in equations)
            reached += {result.root for result in results if result} - set(reached)
        result, run = reported(equations, tree, cost={Mul: 4})
        assert run.limit is None
        assert price(result, {Mul: 4}) <= min(price(each, {Mul: 4}) for each in reached)


def test_a_variable_that_is_none_does_not_replace_a_node():
    strip, tree = equation(lambda x: (Neg(x), x)), Add(Neg(None), Neg(X))
    assert not strip(tree.lhs)
    assert best(strip, tree) == Add(Neg(None), X)


def test_the_cost_decides():
    assert best([double, double.reversed], Mul(X, Num(2)), cost={Mul: 4}) == Add(X, X)
    assert best([double, double.reversed], Add(X, X), cost={Add: 1.1}) == Mul(X, Num(2))
    assert reported(neg_neg, Neg(X), cost={object: 0.1})[1].cost_after == Fraction(1, 5)


def test_it_makes_one_edit_here_or_none():
    trace, tree = Trace(), Mul(tower(2, X), tower(2, Y))
    assert child(1, saturate(neg_neg))(tree, listeners=[trace]).root == Mul(tower(2, X), Y)
    assert saturate(swap_mul)(tree, listeners=[trace]).root is tree
    assert [event.rule for event in trace.events] == ["saturate"]


def test_unchanged_subtrees_keep_their_identity():
    first, twin, mirror = Add(X, Y), Add(X, Y), Add(Y, X)
    result = best([swap_add, neg_neg], Sum((first, tower(2, twin), mirror)))
    assert list(map(id, result.terms)) == list(map(id, [first, twin, mirror]))


@pytest.mark.parametrize(
    "m, n",
    [
        (2**64, 1),
        (0.1, 0.2),
        (math.inf, -math.inf),
        ('") (panic "', "\\\n\0\ud800"),
        ([1], [2]),
    ],
    ids=["big", "floats", "nan", "text", "lists"],
)
def test_computed_data_has_pythons_meaning(m, n):
    assert equivalent(best(fold, Add(Num(m), Num(n))), Num(m + n))


def test_data_is_equal_when_it_is_equivalent():
    data = [0, 0.0, -0.0, False, "0", math.nan, object(), object(), {1}, {True}, Fraction(0), 0j]
    cases = [(a, b) for a in data for b in data]
    tree = Sum(tuple(Add(Num(a), Neg(Num(b))) for a, b in cases))
    cancelled = [type(term) is Num for term in best(cancel, tree).terms]
    assert cancelled == [a is b for a, b in cases]
    assert best(cancel, Add(Num({1}), Neg(Num({1})))) == Num(0)


def test_guards_see_data_and_the_cheapest_subtree():
    divide = equation(
        lambda m, n: (Mul(Num(m), Num(n)), Num(computed(operator.floordiv, m, n))),
        when=lambda n: n != 0,
    )
    tree = Sum((Mul(Num(-7), Add(Num(1), Num(1))), Mul(Num(1), Num(0))))
    assert best([divide, fold], tree) == Sum((Num(-4), Mul(Num(1), Num(0))))
    drop = equation(lambda x, y: (Add(x, y), x), when=lambda y: y == Neg(Y))
    assert best([drop, neg_neg], Add(Add(X, tower(3, Y)), Y)) == Add(X, Y)
    assert best(equation(lambda x: (Neg(x), x), when=lambda: True), Neg(X)) is X
    assert best(equation(lambda x: (Neg(x), computed(lambda: None))), Neg(X)) == Neg(X)


def test_an_exception_names_the_equation():
    with pytest.raises(TypeError) as caught:
        best(equation(lambda n: (Num(n), X), when=lambda n: n < 0, name="small"), Num("text"))
    assert "in equation 'small'" in caught.value.__notes__


def test_constructors_subclasses_and_fields_are_as_in_rewriting():
    @frozen
    class Byte:
        value: int = field(converter=lambda n: n % 256)

    @frozen
    class Cast(Neg):
        type: object = field(metadata=DATA)
        line: int = field(default=0, eq=False)

    to_byte = equation(lambda n: (Neg(Num(n)), pattern(Byte, n)))
    zero = equation(lambda x: (Add(x, pattern(Byte, 0)), x))
    assert best([to_byte, zero], Add(X, Neg(Num(256)))) is X
    assert best(neg_neg, Cast(Neg(X), "i8")) is X
    typed = tower(2, Y)
    merge = equation(lambda x, t: (Cast(Cast(x, t), t), Cast(x, t)))
    assert best([merge, add_zero], Cast(Cast(X, typed, 1), typed, 2)) == Cast(X, typed)
    assert best(merge, tree := Cast(Cast(X, typed), Y)) is tree
    result = best(add_zero, Cast(Add(X, Num(0)), Add(Y, Num(0)), line=7))
    assert (result, result.line) == (Cast(X, Add(Y, Num(0))), 7)


def test_other_kinds_of_tree():
    @dataclasses.dataclass
    class Call:
        arguments: object

    class Op:
        def __init__(self, name, *operands):
            self.name, self.operands = name, operands

    register_tree(Op, lambda op: op.operands, lambda op, operands: Op(op.name, *operands))
    inverse = equation(lambda x: (Op("exp", Op("log", x)), x))
    tree = Op("log", Op("exp", Op("log", Op("log", X))))
    assert equivalent(best(inverse, tree), Op("log", Op("log", X)))
    last = equation(lambda x, y: (Call([*[x] * 11, y]), Call({"x": x, "y": y})))
    second = equation(lambda x, y: (Call({"y": y, "x": x}), y))
    assert best([last, second], Call((*[X] * 11, Y))) is Y
    twice = equation(
        lambda x: (ast.BinOp(x, ast.Add(), x), ast.BinOp(x, ast.Mult(), ast.Constant(2)))
    )
    source = best(twice, ast.parse("-(abs(a) + abs(a)) + (abs(a) - abs(a))", mode="eval"))
    assert ast.unparse(source) == "-(abs(a) * 2) + (abs(a) - abs(a))"
    assert eval(compile(source, "", "eval"), {"a": 3}) == -6
    a, b = sympy.symbols("a b")
    logs = equation(lambda x: (pattern(sympy.log, pattern(sympy.exp, x)), x))
    assert best(logs, b * sympy.log(sympy.exp(a))) == a * b


@pytest.mark.parametrize(
    "options, limit",
    [({}, None), ({"max_nodes": 20}, "max_nodes"), ({"max_iterations": 2}, "max_iterations")],
)
def test_it_stops_with_the_best_so_far(options, limit):
    result, run = reported([swap_add, regroup, neg_neg], tower(2, total(4)), **options)
    assert (result, run.limit) == (total(4), limit)


def test_an_iteration_that_would_explode_is_not_run():
    """After one iteration a class has 300 nodes, and the other equation 300 ** 4 matches."""
    same = equation(lambda x: (Neg(x), Num(0)))
    wide = equation(lambda a, b, c, d: (Sum(tuple(map(Neg, (a, b, c, d)))), Sum((a, b, c, d, X))))
    tree = Mul(Sum((Neg(X),) * 4), Sum(tuple(Neg(Var(str(n))) for n in range(300))))
    result, run = reported([same, wide], tree)
    assert result == Mul(Sum((Num(0),) * 4), Sum((Num(0),) * 300))
    assert run.limit == "max_nodes" and run.nodes < 2000


def test_deep_and_shared_trees():
    tree = Add(X, Num(0))
    for _ in range(10_000):
        tree = Mul(tree, tree)
    result, run = reported(add_zero, tree)
    assert run.cost_after == 2**10_001 - 1
    for _ in range(10_000):
        assert result.lhs is result.rhs
        result = result.lhs
    assert result is X


def test_it_is_a_value():
    made = saturate([swap_add, fold], cost={Mul: 4}, max_nodes=9)
    assert str(saturate([swap_add], cost={Mul: 4})) == (
        "saturate([Add(x, y) -> Add(y, x)], cost={Mul: 4})"
    )
    assert pickle.loads(pickle.dumps(made)) == made
    assert made != saturate([swap_add, fold], cost={Mul: 5}, max_nodes=9)


@pytest.mark.parametrize(
    "sides, options, why",
    [
        (lambda x: (x, Neg(Neg(x))), {}, "only a variable"),
        (lambda x, rest: (Sum((x, *rest)), x), {}, "sequence variable"),
        (lambda x: (Add(x, Num(0)), x), {"commutative": [Add]}, "declares Add commutative"),
        (lambda x: (Add(x, Num(0)), x), {"associative": [Add]}, "declares Add commutative"),
        (lambda x: (Neg(x), Splice(x, x)), {}, "Splice"),
    ],
)
def test_an_equation_is_refused_by_name(sides, options, why):
    with pytest.raises(ValueError, match=f"cannot use 'mine': .*{why}"):
        saturate([fold, equation(sides, name="mine", **options)])


@pytest.mark.parametrize(
    "options, message",
    [
        ({"equations": [function_rule]}, "'add_zero': it is not an equation"),
        ({"equations": []}, "at least one"),
        ({"cost": len}, "maps classes"),
        ({"cost": {"Mul": 1}}, "are classes"),
        ({"cost": {Mul: "4"}}, "Mul must be a number"),
        *(({"cost": {Mul: bad}}, "Mul must be finite") for bad in (-1, math.nan, math.inf)),
        ({"max_nodes": -1}, "max_nodes must be"),
        ({"max_iterations": 1.5}, "max_iterations must be"),
        ({"report": []}, "takes a function"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        saturate(**{"equations": [fold], **options})


def test_it_says_what_it_needs(monkeypatch):
    with pytest.raises(TypeError, match="only on Python trees"):
        saturate(fold)(function("return %a : i32"))
    monkeypatch.setitem(sys.modules, "egglog", None)
    with pytest.raises(ImportError, match=r"stratagem\[saturate\]"):
        saturate(fold)


def test_every_run_has_the_same_result_even_in_a_fork():
    code = """
import os, attrs
from stratagem.drivers import saturate
from stratagem.strategies import computed, equation
Add, Var = attrs.make_class("Add", ["x", "y"]), attrs.make_class("Var", ["name"])
tree = Var("a")
for name in "bcdefg":
    tree = Add(Var(name), tree)
strategy = saturate(max_nodes=200, equations=[
    equation(lambda x, y: (Add(x, y), Add(y, x))),
    equation(lambda x, y, z: (Add(x, Add(y, z)), Add(Add(x, y), z))),
    equation(lambda m, n: (Add(Var(m), Var(n)), Var(computed(str.__add__, m, n)))),
])
print(strategy(tree).root, flush=True)
os.wait() if os.fork() else print(strategy(tree).root)
"""
    lines, command = [], [sys.executable, "-W", "ignore", "-c", code]
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        lines += subprocess.check_output(command, env=env, timeout=60).splitlines()
    assert len(lines) == 4 and len(set(lines)) == 1
