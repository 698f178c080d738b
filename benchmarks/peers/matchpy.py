"""MatchPy, whose many-to-one replacer is the fastest of its three drivers."""

from functools import partial

from matchpy import Arity, ManyToOneReplacer, Operation, Pattern, ReplacementRule, Symbol, Wildcard
from matchpy.functions import replace_all, replace_all_post_order

from terms import tree_engine
from workloads import MODULUS


class Num(Symbol):
    def __init__(self, value, variable_name=None):
        super().__init__(str(value), variable_name)
        self.value = int(value)


Add, Mul, Plus = (Operation.new(name, Arity.binary) for name in ("add", "mul", "plus"))
Neg, S, Fib = (Operation.new(name, Arity.unary) for name in ("neg", "s", "fib"))
Sum = Operation.new("sum", Arity.variadic, commutative=True)
Z = Symbol("z")
BUILDERS = {cls.name: cls for cls in (Add, Mul, Plus, Neg, S, Fib, Sum)}
BUILDERS |= {"num": Num, "var": Symbol, "z": lambda: Z}
X, Y = Wildcard.dot("x"), Wildcard.dot("y")
M, N = Wildcard.symbol("m", Num), Wildcard.symbol("n", Num)


def rules(*pairs):
    return [ReplacementRule(Pattern(lhs), rhs) for lhs, rhs in pairs]


EXPR = rules(
    (Add(X, Num(0)), lambda x: x),
    (Add(Num(0), X), lambda x: x),
    (Mul(X, Num(1)), lambda x: x),
    (Mul(X, Num(0)), lambda x: Num(0)),
    (Neg(Neg(X)), lambda x: x),
    (Add(M, N), lambda m, n: Num((m.value + n.value) % MODULUS)),
    (Mul(M, N), lambda m, n: Num(m.value * n.value % MODULUS)),
)
PEANO = rules(
    (Plus(Z, Y), lambda y: y),
    (Plus(S(X), Y), lambda x, y: S(Plus(x, y))),
    (Fib(Z), lambda: Z),
    (Fib(S(Z)), lambda: S(Z)),
    (Fib(S(S(X))), lambda x: Plus(Fib(S(x)), Fib(x))),
)
CANCEL = rules((Sum(X, Neg(X), Wildcard.star("rest")), lambda x, rest: Sum(*rest)))


def build(tag, *args):
    return BUILDERS[tag](*args)


def view(t):
    if isinstance(t, Operation):
        return t.name, *t.operands
    if isinstance(t, Num):
        return "num", t.value
    return ("z",) if t == Z else ("var", t.name)


WORKS = {
    "innermost": ManyToOneReplacer(*EXPR).replace_post_order,
    "cancel": [ManyToOneReplacer(*CANCEL).replace, partial(replace_all, rules=CANCEL)],
    "peano": [
        ManyToOneReplacer(*PEANO).replace_post_order,
        partial(replace_all_post_order, rules=PEANO),
        partial(replace_all, rules=PEANO),
    ],
}
ENGINE = tree_engine(build, view, WORKS)
