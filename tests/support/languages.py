"""Small trees, programs and rules that many tests share."""

from attrs import frozen
from stratagem.dialects import arith
from stratagem.ir import parse
from stratagem.strategies import rule


@frozen
class Num:
    value: object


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


X, Y = Var("x"), Var("y")


@rule(Add)
def add_zero(e):
    match e:
        case Add(x, Num(0)):
            return x


@rule(Add)
def add_numbers(e):
    match e:
        case Add(Num(m), Num(n)):
            return Num(m + n)


@rule(Neg)
def neg_neg(e):
    match e:
        case Neg(Neg(x)):
            return x


@rule(Var)
def rename(e, old, new):
    return Var(new) if e.name == old else None


def tower(height, bottom):
    for _ in range(height):
        bottom = Neg(bottom)
    return bottom


def function(body, arguments="%a: i32, %b: i32", results="i32"):
    return parse(f"func.func @f({arguments}) -> ({results}) {{\n{body}\n}}", "in.mlir")


def find(handle, name):
    """The op whose first result has this name, or else the first op of this name."""
    return next(
        op
        for op in handle.root.walk()
        if op.name == name or (op.results and op.results[0].name == name)
    )


def named(handle, name):
    return [op for op in handle.root.walk() if op.name == name]


def names(handle):
    return [op.name for op in handle.root.walk()][2:]


@rule("arith.addi")
def plus_zero(op):
    x, y = op.operands
    return op.replace(x) if arith.constant_value(y) == 0 else None


@rule("arith.addi")
def plus_constants(op):
    m, n = map(arith.constant_value, op.operands)
    return None if m is None or n is None else op.replace(arith.constant(m + n, op.type))


@rule("arith.muli")
def mul_two(op):
    x, y = op.operands
    if arith.constant_value(y) == 2:
        return op.replace(arith.shli(x, arith.constant(1, x.type)))


PROGRAM = """
%zero = arith.constant 0 : i32
%two = arith.constant 2 : i32
%sum = arith.addi %a, %zero : i32
%twice = arith.muli %sum, %two : i32
%again = arith.addi %twice, %zero : i32
return %again : i32
"""


def text_length(module):
    """A cost for searches. It is here so that a worker process can import it."""
    return -len(str(module))
