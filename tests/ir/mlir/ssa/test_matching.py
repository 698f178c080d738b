"""Python's `match` on ops, values and constants, and up to commutativity."""

import pickle
import random

import pytest
from stratagem.dialects import arith
from stratagem.drivers import greedy, one_shot
from stratagem.ir import equivalent
from stratagem.strategies import Failure, Group, choice, matches, normalize, rule, topdown

from languages import Add, X, find, function, names


@rule(arith.addi, commutative=True)
def add_zero(op):
    match op:
        case arith.addi(x, arith.constant(0)):
            return op.replace(x)


@rule(arith.addi, commutative=True)
def add_back(op):
    match op:
        case arith.addi(arith.subi(x, y), z) if y == z:
            return op.replace(x)


@rule(arith.addi, commutative=True)
def factor(op):
    match op:
        case arith.addi(arith.muli(a, b), arith.muli(c, d)) if a == c:
            return op.replace(arith.muli(a, arith.addi(b, d)))


@rule(arith.muli, commutative=True)
def times(op, n):
    match op:
        case arith.muli(x, arith.constant(m)):
            return x if m == n else Failure(f"the factor is {m}")


@rule(commutative=True)
def anything_with_zero(op):
    match op:
        case arith.IntegerBinary(x, arith.constant(0)):
            return op.replace(x)


def program(*lines, type_="i32"):
    body = "".join(f"%{line.replace('= ', '= arith.')} : {type_}\n" for line in lines)
    return function(f"{body}return %r : {type_}", f"%a: {type_}, %b: {type_}, %c: {type_}", type_)


def kind(value):
    match value:
        case arith.constant(0):
            return "0"
        case arith.constant(1):
            return "1"
        case arith.constant(-1):
            return "-1"
        case arith.constant(0.0):
            return "0.0"
        case arith.constant(-0.0):
            return "-0.0"
        case arith.constant(1.0):
            return "1.0"
        case arith.constant(n):
            return repr(n)


@pytest.mark.parametrize("text", ["0", "1", "-1", "-2", "0.0", "-0.0", "1.0"])
def test_b26_a_constant_matches_only_its_own_literal(text):
    op = find(program(f"r = constant {text}", type_="f32" if "." in text else "i32"), "r")
    assert kind(op) == kind(op.result) == text


def test_an_argument_matches_no_op():
    assert kind(find(program("r = addi %a, %b"), "r").operands[0]) is None


@pytest.mark.parametrize(
    "difference, total, applies",
    [
        ("%a, %b", "%d, %b", True),
        ("%a, %b", "%b, %d", True),
        ("%b, %a", "%d, %b", False),
        ("%b, %a", "%b, %d", False),
    ],
)
def test_b27_only_the_commutative_operands_swap(difference, total, applies):
    result = topdown(add_back)(program(f"d = subi {difference}", f"r = addi {total}"))
    assert bool(result) == applies
    if applies:
        assert find(result, "func.return").operands[0].name == "a"


@pytest.mark.parametrize("left", ["%a, %b", "%b, %a"])
@pytest.mark.parametrize("right", ["%a, %c", "%c, %a"])
def test_operands_swap_at_any_depth_and_only_for_the_match(left, right):
    before = program(f"p = muli {left}", f"q = muli {right}", "r = addi %p, %q")
    assert equivalent(greedy(factor)(before), program("s = addi %b, %c", "r = muli %a, %s"))
    assert f"muli {left}" in str(topdown(factor)(before))


def test_b27_an_indexed_set_finds_exactly_what_its_rules_find_singly():
    rng, values, lines = random.Random(0), ["a", "b", "zero", "one"], []
    for n in range(1500):
        x, y = (rng.choice(values[:4] + values[-2:] * 2) for _ in "xy")
        lines.append(f"v{n} = {rng.choice(['addi', 'subi', 'muli'])} %{x}, %{y}")
        values.append(f"v{n}")
    module = program("zero = constant 0", "one = constant 1", *lines, "r = addi %a, %b")
    rules = [add_zero, add_back, factor, times(1), anything_with_zero]
    singly = [{op for op in module.walk() if each(op)} for each in rules]
    assert all(singly)
    for together in Group("all", *rules), choice(*rules):
        assert set(matches(together, module)) == set().union(*singly)
    for op in (next(op for op in module.walk() if op in found) for found in singly):
        first = next(filter(None, (each(op) for each in rules)))
        assert str(one_shot(rules)(op).root) == str(first.root)


def test_normalize_sees_what_was_read_through_a_swap():
    before = program("z = constant 0", "y = addi %z, %z", "r = addi %y, %a")
    assert names(normalize(add_zero)(before)) == ["arith.constant", "func.return"]


def test_a_reason_from_any_order_is_kept():
    op = find(program("k = constant 3", "r = muli %k, %a"), "r")
    assert times(1)(op).reason == "the factor is 3"


def test_commutative_rules_are_values():
    for made in add_zero, times(2):
        assert pickle.loads(pickle.dumps(made)) == made
    assert rule(kind, commutative=True) == rule(kind, commutative=True) != rule(kind)
    assert pickle.loads(pickle.dumps(rule(kind, commutative=True))) == rule(kind, commutative=True)


def test_a_tree_has_no_commutations():
    with pytest.raises(TypeError, match="commutative=True is for ops"):
        anything_with_zero(Add(X, X))
