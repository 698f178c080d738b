"""What the trees of `languages`, and small SSA programs, mean."""

import operator

from attrs import frozen
from stratagem.dialects import arith
from stratagem.laws import Undefined, programs, trees

from languages import Add, Mul, Neg, Num, Var


@frozen
class Sub:
    lhs: object
    rhs: object


@frozen
class Div:
    lhs: object
    rhs: object


EXPRESSIONS = trees(Num, Var, Neg, Add, Sub, Mul, Div, overrides={"Num.value": int})


def value(e, env):
    match e:
        case Num(n):
            return n
        case Var(name):
            return env[name]
        case Neg(x):
            return -value(x, env)
    a, b = value(e.lhs, env), value(e.rhs, env)
    if isinstance(e, Div) and b == 0:
        raise Undefined
    return _TREE_OPS[type(e)](a, b)


_TREE_OPS = {Add: operator.add, Sub: operator.sub, Mul: operator.mul, Div: operator.floordiv}


def _defined(condition):
    if not condition:
        raise Undefined
    return True


def _divide(a, b, w):
    _defined(b != 0 and (a, b) != (-(1 << w - 1), -1))
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_INTEGER_OPS = {
    "addi": lambda a, b, w: a + b,
    "subi": lambda a, b, w: a - b,
    "muli": lambda a, b, w: a * b,
    "andi": lambda a, b, w: a & b,
    "ori": lambda a, b, w: a | b,
    "xori": lambda a, b, w: a ^ b,
    "maxsi": lambda a, b, w: max(a, b),
    "shli": lambda a, b, w: _defined(0 <= b < w) and a << b,
    "shrsi": lambda a, b, w: _defined(0 <= b < w) and a >> b,
    "shrui": lambda a, b, w: _defined(0 <= b < w) and a % (1 << w) >> b,
    "divsi": _divide,
}
_FLOAT_OPS = {"addf": operator.add, "subf": operator.sub, "mulf": operator.mul}
_OTHERS = ["cmpi", "select", "extsi", "trunci", "index_cast"]

PROGRAMS = programs(
    [f"arith.{name}" for name in (*_INTEGER_OPS, *_FLOAT_OPS, *_OTHERS)] + ["scf.if", "scf.for"],
    ["i32", "i8", "i1", "index", "f64"],
)


def _width(v):
    return getattr(v.type, "width", 64)


def run(module, arguments):
    (main,) = module.children()
    return _block(main.regions[0].entry, arguments, {})


def _block(block, arguments, known):
    known.update(zip(block.arguments, arguments))
    for op in block.ops:
        given = [known[each] for each in op.operands]
        if op.traits.terminator:
            return given
        if op.name == "scf.if":
            results = _block(op.regions[0 if given[0] else 1].entry, (), known)
        elif op.name == "scf.for":
            results = given[3:]
            for counter in range(*given[:3]):
                results = _block(op.regions[0].entry, [counter, *results], known)
        else:
            result = _arith(op, op.name.removeprefix("arith."), given)
            half = 1 << _width(op) - 1
            results = [result if isinstance(result, float) else (result + half) % (2 * half) - half]
        known.update(zip(op.results, results))


def _arith(op, name, given):
    if name == "constant":
        return arith.constant_value(op)
    if name in _INTEGER_OPS:
        return _INTEGER_OPS[name](*given, _width(op))
    if name in _FLOAT_OPS:
        return _FLOAT_OPS[name](*given)
    if name == "select":
        return given[1] if given[0] else given[2]
    if name == "cmpi":
        if op.predicate[0] == "u":
            given = [each % (1 << _width(op.operands[0])) for each in given]
        return getattr(operator, op.predicate[-2:])(*given)
    return given[0]  # a cast between signed integers
