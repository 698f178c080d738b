"""A recursive simplifier on frozen slotted classes, with no library."""

from dataclasses import make_dataclass

from terms import tree_engine
from workloads import MODULUS


def node(name, *fields):
    return make_dataclass(name, fields, frozen=True, slots=True)


Add, Mul, Neg = node("add", "a", "b"), node("mul", "a", "b"), node("neg", "a")
Num, Var = node("num", "value"), node("var", "name")
Z, S, Plus, Fib = node("z"), node("s", "a"), node("plus", "a", "b"), node("fib", "a")
CLASSES = {cls.__name__: cls for cls in (Add, Mul, Neg, Num, Var, Z, S, Plus, Fib)}


def simplify(t):
    match t:
        case Add(a, b):
            match simplify(a), simplify(b):
                case (x, Num(0)) | (Num(0), x):
                    return x
                case Num(m), Num(n):
                    return Num((m + n) % MODULUS)
                case x, y:
                    return t if x is a and y is b else Add(x, y)
        case Mul(a, b):
            match simplify(a), simplify(b):
                case (x, Num(1)) | (_, Num(0) as x):
                    return x
                case Num(m), Num(n):
                    return Num(m * n % MODULUS)
                case x, y:
                    return t if x is a and y is b else Mul(x, y)
        case Neg(a):
            match simplify(a):
                case Neg(x):
                    return x
                case x:
                    return t if x is a else Neg(x)
    return t


def plus(a, b):
    match a:
        case S(x):
            return S(plus(x, b))
    return b


def fib(n):
    match n:
        case S(S(x) as previous):
            return plus(fib(previous), fib(x))
    return n


def build(tag, *args):
    return CLASSES[tag](*args)


def view(t):
    return type(t).__name__, *(getattr(t, field) for field in t.__match_args__)


ENGINE = tree_engine(build, view, {"innermost": simplify, "peano": lambda t: fib(t.a)})
