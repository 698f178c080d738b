"""The rules for trees, as a user of Stratagem would write them, and the work to time."""

from attrs import frozen
from stratagem.strategies import choice, computed, equation, innermost, normalize, rule

from terms import tree_engine
from workloads import MODULUS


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


@rule(Add)
def add_zero(e):
    match e:
        case Add(x, Num(0)):
            return x


@rule(Add)
def zero_add(e):
    match e:
        case Add(Num(0), x):
            return x


@rule(Mul)
def mul_one(e):
    match e:
        case Mul(x, Num(1)):
            return x


@rule(Mul)
def mul_zero(e):
    match e:
        case Mul(_, Num(0) as zero):
            return zero


@rule(Neg)
def neg_neg(e):
    match e:
        case Neg(Neg(x)):
            return x


@rule(Add)
def fold_add(e):
    match e:
        case Add(Num(m), Num(n)):
            return Num((m + n) % MODULUS)


@rule(Mul)
def fold_mul(e):
    match e:
        case Mul(Num(m), Num(n)):
            return Num(m * n % MODULUS)


@frozen
class Z:
    pass


@frozen
class S:
    previous: object


@frozen
class Plus:
    lhs: object
    rhs: object


@frozen
class Fib:
    index: object


@rule(Plus)
def plus_zero(e):
    match e:
        case Plus(Z(), y):
            return y


@rule(Plus)
def plus_more(e):
    match e:
        case Plus(S(x), y):
            return S(Plus(x, y))


@rule(Fib)
def fib_zero(e):
    match e:
        case Fib(Z() as zero):
            return zero


@rule(Fib)
def fib_one(e):
    match e:
        case Fib(S(Z()) as one):
            return one


@rule(Fib)
def fib_more(e):
    match e:
        case Fib(S(S(x) as previous)):
            return Plus(Fib(previous), Fib(x))


@frozen
class Sum:
    terms: tuple


@equation(commutative=[Sum])
def cancel(x, rest):
    return Sum((x, Neg(x), *rest)), Sum((*rest,))


SIMPLIFYING = [
    lambda x: (Add(x, Num(0)), x),
    lambda x: (Add(Num(0), x), x),
    lambda x: (Mul(x, Num(1)), x),
    lambda x: (Mul(x, Num(0)), Num(0)),
    lambda x: (Neg(Neg(x)), x),
    lambda m, n: (Add(Num(m), Num(n)), Num(computed(lambda m, n: (m + n) % MODULUS, m, n))),
    lambda m, n: (Mul(Num(m), Num(n)), Num(computed(lambda m, n: m * n % MODULUS, m, n))),
]
EXPR_EQUATIONS = [*map(equation, SIMPLIFYING)]
PEANO_EQUATIONS = [
    equation(lambda y: (Plus(Z(), y), y)),
    equation(lambda x, y: (Plus(S(x), y), S(Plus(x, y)))),
    equation(lambda: (Fib(Z()), Z())),
    equation(lambda: (Fib(S(Z())), S(Z()))),
    equation(lambda x: (Fib(S(S(x))), Plus(Fib(S(x)), Fib(x)))),
]
EXPR = [add_zero, zero_add, mul_one, mul_zero, neg_neg, fold_add, fold_mul]
PEANO = [plus_zero, plus_more, fib_zero, fib_one, fib_more]
THREE = [add_zero, mul_one, neg_neg]
IDLE = [rule(type(f"Other{i}", (Z,), {}), name=f"idle{i}")(lambda e: Num(0)) for i in range(497)]
"""Rules for classes that the workloads lack."""

CLASSES = {cls.__name__.lower(): cls for cls in (Num, Var, Neg, Add, Mul, Z, S, Plus, Fib)}


def build(tag, *arguments):
    return Sum(arguments) if tag == "sum" else CLASSES[tag](*arguments)


def view(e):
    if type(e) is Sum:
        return "sum", *e.terms
    return type(e).__name__.lower(), *(getattr(e, field) for field in e.__match_args__)


def running(traversal, rules):
    """Building the strategy is part of the work."""
    return lambda tree: traversal(choice(*rules))(tree).unwrap().root


WORKS = {
    "innermost": running(innermost, EXPR),
    "normalize": running(normalize, EXPR),
    "peano": running(innermost, PEANO),
    "innermost, equations": running(innermost, EXPR_EQUATIONS),
    "peano, equations": running(innermost, PEANO_EQUATIONS),
    "cancel": running(normalize, [cancel]),
    "innermost, 3 rules": running(innermost, THREE),
    "innermost, 500 rules": running(innermost, IDLE + THREE),
}
ENGINE = tree_engine(build, view, WORKS)
