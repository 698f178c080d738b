"""Rewrite SymPy expressions. Its constructors rebuild them, and so simplify them too.

It needs the package `sympy`.
"""

import sympy
from stratagem.strategies import Failure, innermost, rule, topdown
from sympy import Add, Expr, Mul, Pow, cos, log, sin


@rule(Add)
def pythagoras(e: Add) -> Expr | None:
    """k sin(a)^2 + k cos(a)^2 => k"""
    for term in e.args:
        for factor in Mul.make_args(term):
            match factor:
                case Pow(base=sin(args=[angle]), exp=2):
                    k = term / factor
                    if (partner := k * cos(angle) ** 2) in e.args:
                        return Add(k, *(t for t in e.args if t not in (term, partner)))
    return None


@rule(log)
def split_log(e: log) -> Expr | Failure | None:
    """log(a b) => log(a) + log(b), if a and b are positive"""
    match e:
        case log(args=[Mul(args=factors)]):
            for factor in factors:
                if not factor.is_positive:
                    return Failure(f"{factor} may not be positive")
            return Add(*map(log, factors))
    return None


simplify = innermost(pythagoras | split_log)

if __name__ == "__main__":
    a, b = sympy.symbols("a b", positive=True)
    x = sympy.Symbol("x")
    print(simplify(log(a * b * sin(x) ** 2 + a * b * cos(x) ** 2)).unwrap().root)
    print(topdown(split_log)(1 + log(a * x)))
