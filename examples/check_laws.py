"""Property-test two rules: the laws hold of both, but only one keeps meaning."""

from attrs import frozen
from stratagem.laws import Counterexample, Undefined, check_laws, check_meaning, trees
from stratagem.strategies import rule


@frozen
class Num:
    value: int


@frozen
class Var:
    name: str


@frozen
class Div:
    lhs: object
    rhs: object


def evaluate(e, env):
    match e:
        case Num(value):
            return value
        case Var(name):
            return env[name]
        case Div(lhs, rhs):
            if (divisor := evaluate(rhs, env)) == 0:
                raise Undefined
            return evaluate(lhs, env) // divisor


@rule(Div)
def divide_by_one(e):
    """x // 1 => x"""
    return e.lhs if e.rhs == Num(1) else None


@rule(Div)
def divide_twice(e):
    """x // m // n => x // (m * n). It forgets that n must be positive."""
    match e:
        case Div(Div(x, Num(m)), Num(n)):
            return Div(x, Num(m * n))


expressions = trees(Num, Var, Div)
print(len(check_laws([divide_by_one, divide_twice], expressions, cases=20)), "laws hold")
print(check_meaning(divide_by_one, expressions, evaluate))
try:
    check_meaning(divide_twice, expressions, evaluate)
except Counterexample as counterexample:
    print(counterexample)
