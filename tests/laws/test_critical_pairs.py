"""`check_confluent` without inputs says only what the critical pairs show."""

import operator
from itertools import product
from random import Random
from typing import NamedTuple

import pytest
from attrs import field, frozen
from stratagem.ir import DATA, Cursor
from stratagem.laws import Counterexample, Vacuous, check_confluent, trees
from stratagem.strategies import computed, equation, pattern

from languages import Add, Mul, Neg, Num, Var, X, Y, add_zero


@frozen
class Int:
    value: int


@frozen
class Sum:
    terms: tuple


@frozen
class Quote:
    code: object = field(metadata=DATA)


@frozen
class Wrapping(Sum):
    pass


@frozen
class Byte:
    value: int = field(converter=lambda n: n % 256)


def equations(*sides):
    return list(map(equation, sides))


ZERO = Int(0)
A, B, C, D = map(Var, "abcd")
GROUP = equations(
    lambda x: (Add(ZERO, x), x),
    lambda x: (Add(Neg(x), x), ZERO),
    lambda x, y, z: (Add(Add(x, y), z), Add(x, Add(y, z))),
    lambda x, y: (Add(Neg(x), Add(x, y)), y),
    lambda x: (Add(x, ZERO), x),
    lambda: (Neg(ZERO), ZERO),
    lambda x: (Neg(Neg(x)), x),
    lambda x: (Add(x, Neg(x)), ZERO),
    lambda x, y: (Add(x, Add(Neg(x), y)), y),
    lambda x, y: (Neg(Add(x, y)), Add(Neg(y), Neg(x))),
)
fold = equation(lambda m, n: (Add(Int(m), Int(n)), Int(computed(operator.add, m, n))))


def test_knuth_and_bendixs_rules_for_groups():
    assert "since it terminates, and its critical pairs join" in str(check_confluent(GROUP))
    for index in range(3, len(GROUP)):
        with pytest.raises(Counterexample):
            check_confluent(GROUP[:index] + GROUP[index + 1 :])


def test_the_smallest_pair_is_shown():
    for order in GROUP[:3] + GROUP[6:7], GROUP[6:7] + GROUP[2::-1]:
        with pytest.raises(Counterexample) as caught:
            check_confluent(order)
        assert caught.value.input in (
            "Add(Add(Neg(y), y), z)",
            "Add(Neg(Neg(x')), Neg(x'))",
            "Add(Neg(Neg(x)), Neg(x))",
        )


def test_an_equation_overlaps_itself():
    with pytest.raises(Counterexample, match=r"input: Neg\(Neg\(Neg\(x\)\)\)"):
        check_confluent(equations(lambda x: (Neg(Neg(x)), Sum((x,)))))
    assert check_confluent(GROUP[2]).cases == 1


def test_what_is_not_an_overlap():
    occurs = equations(lambda x: (Add(x, x), A), lambda x: (Add(x, Neg(x)), B))
    data = equations(lambda: (Num(0), A), lambda: (Num(0.0), B), lambda: (Num(False), C))
    quoted = equations(lambda x: (Quote(Neg(x)), A), lambda x: (Neg(x), B))
    absent = equations(lambda x: (Neg(x), x), lambda: (Neg(None), A))
    assert [check_confluent(each).cases for each in (occurs, data, quoted, absent)] == [0] * 4


def test_fields_that_are_left_out_overlap_with_anything():
    with pytest.raises(Counterexample, match=r"input: Add\(Var\('a'\), Var\('b'\)\)"):
        check_confluent(
            equations(lambda: (pattern(Add, lhs=A), C), lambda: (pattern(Add, rhs=B), D))
        )


def test_rules_that_do_not_terminate():
    kleene = equations(lambda: (B, A), lambda: (B, C), lambda: (C, B), lambda: (C, D))
    huet = equations(lambda x: (Add(x, x), A), lambda x: (Add(x, Neg(x)), B), lambda: (C, Neg(C)))
    with pytest.raises(Counterexample):  # though the pairs of both join
        check_confluent(kleene)
    with pytest.raises(Vacuous, match="not shown to terminate"):
        check_confluent(huet)
    assert "if it terminates" in str(check_confluent(huet, assume_ends=True))
    swap = equation(lambda x, y: (Add(x, y), Add(y, x)))
    assert "weakly orthogonal" in str(check_confluent(swap))
    with pytest.raises(Counterexample):
        check_confluent(equations(lambda: (A, B), lambda: (A, C), lambda: (B, D), lambda: (D, B)))
    with pytest.raises(Vacuous, match="not shown to join"):
        check_confluent(
            equations(lambda: (A, B), lambda: (A, C), lambda: (B, Neg(B)), lambda: (C, Neg(C)))
        )


def test_guards_and_computed_data():
    def sign(result, test):
        return equation(lambda n: (Neg(Int(n)), result), when=test)

    assert check_confluent([fold, *equations(lambda x: (Mul(x, x), x))])
    assert check_confluent([sign(A, lambda n: n > 0), *equations(lambda: (Neg(ZERO), B))])
    with pytest.raises(Counterexample, match=r"input: Neg\(Int\(2\)\)"):
        check_confluent([sign(A, lambda n: n > 1), sign(B, lambda n: n < 3)])
    with pytest.raises(Counterexample, match=r"input: Add\(Int\(1\), Int\(1\)\)"):
        check_confluent([fold, *equations(lambda x: (Add(x, x), x))])
    for undecided in [fold, GROUP[4]], [sign(A, lambda n: n > 99), sign(B, lambda n: n > 98)]:
        with pytest.raises(Vacuous, match="not shown to join"):
            check_confluent(undecided, assume_ends=True)


@pytest.mark.parametrize(
    "sides, options, why",
    [
        (lambda x: (Neg(x), A), {"when": lambda x: x == Add(ZERO, B)}, "uses x as data"),
        (lambda x: (Neg(x), Quote(x)), {}, "uses x as data"),
        (lambda x, rest: (Sum((x, *rest)), x), {}, "sequence variable"),
        (lambda x, y: (Mul(x, y), x), {"commutative": [Mul]}, "declares Mul"),
        (lambda x: (x, A), {}, "not a record"),
        (lambda x: (Sum(Wrapping(x)), A), {}, "subclass Wrapping"),
        (lambda n: (Int(n), pattern(Byte, n)), {}, "constructor"),
    ],
)
def test_what_the_pairs_cannot_show(sides, options, why):
    with pytest.raises(Vacuous, match=why):
        check_confluent([GROUP[0], equation(sides, **options)], assume_ends=True)


def test_other_rules_need_inputs():
    with pytest.raises(TypeError, match="needs inputs, since 'add_zero'"):
        check_confluent([fold, add_zero])
    assert check_confluent([fold, GROUP[4]], trees(Int, Add), cases=20).seed == 0


def test_the_pairs_are_examined_even_with_inputs():
    for inputs in [Add(ZERO, A)], trees(Int, Add, Neg):
        with pytest.raises(Counterexample) as caught:
            check_confluent(GROUP[:3], inputs)
        assert caught.value.input == "Add(Add(Neg(y), y), z)"
    assert check_confluent(GROUP[:3], trees(Int, Add, Neg), key=lambda root: 0, cases=5).seed == 0
    swap = equation(lambda x, y: (Add(x, y), Add(y, x)))
    assert "weakly orthogonal" in str(check_confluent(swap, [Add(A, B)], cases=1, max_steps=5))


def test_a_report_counts_an_equation_under_its_name():
    named = equation(lambda x: (Add(x, ZERO), x), name="named")
    for inputs in None, [Add(A, ZERO)]:
        assert list(check_confluent(named, inputs, cases=1).fired) == ["named"]


@pytest.mark.parametrize("annotation", [int, "int", int | float, "int | None", object, int | Neg])
def test_annotations_say_which_fields_are_data(annotation):
    cls = NamedTuple("Number", [("value", annotation)])  # noqa: UP014
    positive = equation(lambda n: (Neg(cls(n)), A), when=lambda n: n > 0)
    if annotation in (object, int | Neg):
        with pytest.raises(Vacuous, match="uses n as data"):
            check_confluent(positive)
    else:
        assert check_confluent(positive).cases == 0


def test_it_agrees_with_trying_every_order_of_rewrites():
    def side(random, leaves, depth):
        if depth == 0 or (depth == 1 and random.random() < 0.5):
            return random.choice(leaves)
        cls = random.choice([Neg, Neg, Add])
        return cls(*(side(random, leaves, depth - 1) for _ in cls.__match_args__))

    def shrinking(random):
        def sides(x):
            while "x" not in repr(left := side(random, [x, x, A], 2)):
                pass
            return left, random.choice([x, A, *[Neg(x)] * (type(left) is Add)])

        return equation(sides)

    def normal_forms(tree, rules):
        results = (rule(place) for place in Cursor(tree).walk() for rule in rules)
        return set().union(*(normal_forms(r.root, rules) for r in results if r)) or {tree}

    random, verdicts = Random(0), []
    small = [A, X]
    for _ in range(2):
        small = [A, X, *map(Neg, small), *(Add(*pair) for pair in product(small, small))]
    for _ in range(25):
        rules = [shrinking(random), shrinking(random)]
        try:
            verdicts.append(bool(check_confluent(rules)))
        except Counterexample as found:
            verdicts.append(False)
            peak = eval(found.input.replace("x'", "y"), globals(), {"x": X, "y": Y})
            assert len(normal_forms(peak, rules)) > 1
        else:
            assert all(len(normal_forms(Neg(tree), rules)) == 1 for tree in small)
    assert 3 < sum(verdicts) < 22
