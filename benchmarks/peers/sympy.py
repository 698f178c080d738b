"""SymPy's strategies, on plain subclasses of `Basic`, which do not evaluate themselves."""

from sympy import Basic
from sympy.strategies import do_one, exhaust
from sympy.strategies.traverse import bottom_up, sall

from terms import tree_engine
from workloads import MODULUS


def node(name, *, atom=False):
    return type(name, (Basic,), {"__slots__": (), "is_Atom": atom})


Add, Mul, Neg, S, Plus, Fib = map(node, ("add", "mul", "neg", "s", "plus", "fib"))
Num, Var, Z = (node(name, atom=True) for name in ("num", "var", "z"))
CLASSES = {cls.__name__: cls for cls in (Add, Mul, Neg, Num, Var, Z, S, Plus, Fib)}


def is_num(t, value):
    return type(t) is Num and t.args[0] == value


def add_zero(t):
    return t.args[0] if type(t) is Add and is_num(t.args[1], 0) else t


def zero_add(t):
    return t.args[1] if type(t) is Add and is_num(t.args[0], 0) else t


def mul_one(t):
    return t.args[0] if type(t) is Mul and is_num(t.args[1], 1) else t


def mul_zero(t):
    return t.args[1] if type(t) is Mul and is_num(t.args[1], 0) else t


def neg_neg(t):
    return t.args[0].args[0] if type(t) is Neg and type(t.args[0]) is Neg else t


def fold(t):
    if type(t) in (Add, Mul) and type(t.args[0]) is Num and type(t.args[1]) is Num:
        m, n = t.args[0].args[0], t.args[1].args[0]
        return Num((m + n if type(t) is Add else m * n) % MODULUS)
    return t


def plus(t):
    if type(t) is not Plus or type(t.args[0]) not in (S, Z):
        return t
    a, b = t.args
    return b if type(a) is Z else S(Plus(a.args[0], b))


def fib(t):
    if type(t) is not Fib:
        return t
    (n,) = t.args
    if type(n) is Z or type(n.args[0]) is Z:
        return n
    return Plus(Fib(n.args[0]), Fib(n.args[0].args[0]))


EXPR = do_one(add_zero, zero_add, mul_one, mul_zero, neg_neg, fold)
PEANO = do_one(plus, fib)


def innermost(rule):
    def visit(t):
        t = children(t)
        result = rule(t)
        return t if result is t else visit(result)

    children = sall(visit)
    return visit


def build(tag, *args):
    return CLASSES[tag](*args)


def view(t):
    return type(t).__name__, *t.args


WORKS = {
    "innermost": bottom_up(EXPR),  # one pass is enough for these rules
    "peano": [exhaust(bottom_up(PEANO)), innermost(PEANO)],
}
ENGINE = tree_engine(build, view, WORKS)
