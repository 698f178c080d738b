"""Simplify arithmetic held in your own classes."""

from attrs import frozen
from stratagem.strategies import normalize, rule


@frozen
class Num:
    value: int


@frozen
class Var:
    name: str


@frozen
class Add:
    lhs: "Expr"
    rhs: "Expr"


@frozen
class Mul:
    lhs: "Expr"
    rhs: "Expr"


Expr = Num | Var | Add | Mul


@rule(Add, Mul)
def drop_unit(e: Expr) -> Expr | None:
    """x + 0 => x and x * 1 => x"""
    match e:
        case Add(x, Num(0)) | Mul(x, Num(1)):
            return x
    return None


@rule(Add, Mul)
def fold(e: Expr) -> Expr | None:
    """m + n and m * n => the number that they come to"""
    match e:
        case Add(Num(m), Num(n)):
            return Num(m + n)
        case Mul(Num(m), Num(n)):
            return Num(m * n)
    return None


simplify = normalize(drop_unit | fold)

if __name__ == "__main__":
    print(simplify(Mul(Add(Num(2), Num(3)), Add(Mul(Var("x"), Num(1)), Num(0)))).unwrap().root)
