"""Equations on one small language: normalise, match in any order, saturate, check confluence.

It needs the extras `saturate` and `laws`.
"""

import operator
import re

from attrs import frozen
from stratagem.drivers import Saturation, saturate
from stratagem.laws import Counterexample, check_confluent
from stratagem.strategies import Diverged, choice, computed, equation, innermost, normalize


@frozen
class Num:
    value: int


@frozen
class Var:
    name: str


@frozen
class Neg:
    operand: object


@frozen
class Add:
    lhs: object
    rhs: object


@frozen
class Mul:
    lhs: object
    rhs: object


@frozen
class Div:
    lhs: object
    rhs: object


@frozen
class Sum:
    terms: tuple[object, ...]


add_zero = equation(lambda x: (Add(x, Num(0)), x), name="add_zero")
mul_one = equation(lambda x: (Mul(x, Num(1)), x), name="mul_one")
neg_neg = equation(lambda x: (Neg(Neg(x)), x), name="neg_neg")
swap_add = equation(lambda x, y: (Add(x, y), Add(y, x)), name="swap_add")
swap_mul = equation(lambda x, y: (Mul(x, y), Mul(y, x)), name="swap_mul")


@equation(when=lambda n: n != 0)
def divide(m, n):
    return Div(Num(m), Num(n)), Num(computed(operator.floordiv, m, n))


@equation
def regroup(x, y, z):
    return Add(Add(x, y), z), Add(x, Add(y, z))


@equation
def factor(x, y, z):
    return Add(Mul(x, y), Mul(x, z)), Mul(x, Add(y, z))


@equation(commutative=[Sum])
def cancel(x, rest):
    return Sum((x, Neg(x), *rest)), Sum((*rest,))


def show(title: str, tree: object) -> None:
    print(f"{title}:", re.sub(r"\w+=", "", repr(tree)))


def main() -> None:
    a, b, c, two = Var("a"), Var("b"), Var("c"), Div(Num(6), Num(3))
    simplifying = [add_zero, mul_one, neg_neg, divide]

    # `innermost` compiles the equations into one normaliser.
    tree = Add(Mul(Neg(Neg(a)), two), Div(Num(0), Num(5)))
    show("normalised", innermost(choice(*simplifying))(tree).unwrap().root)

    # The terms of a `Sum` match in any order, and no permutation of the 201 is tried.
    terms = [Var(f"x{n}") for n in range(100)]
    show("cancelled", normalize(cancel)(Sum((*map(Neg, terms), a, *terms))).unwrap().root)

    # These loop when they are applied one after another. Saturation keeps all their results.
    algebra = [*simplifying, swap_add, swap_mul, regroup, factor, factor.reversed]
    tree = Add(Add(Mul(a, c), Mul(two, b)), Add(Mul(b, c), Mul(a, Num(2))))
    try:
        normalize(choice(*algebra))(tree, max_steps=100)
    except Diverged as error:
        print("normalize loops with", ", ".join(error.rules))
    runs: list[Saturation] = []
    show("saturated", saturate(algebra, cost={Mul: 4}, report=runs.append)(tree).unwrap().root)
    print(f"cost {runs[0].cost_before} became {runs[0].cost_after}; limit met: {runs[0].limit}")

    # The order of `simplifying` cannot matter. With `factor` it does.
    print(check_confluent(simplifying))
    try:
        check_confluent([*simplifying, factor])
    except Counterexample as found:
        print(found)


if __name__ == "__main__":
    main()
