"""Defining equations, and what they do at one node."""

import ast
import copy
import dataclasses
import itertools
import operator
import pickle
import subprocess
import sys
from typing import NamedTuple

import pytest
from attrs import field, frozen, validators
from pyrsistent import pvector
from stratagem.ir import DATA, Cursor, Failure, Splice, equivalent, register_tree
from stratagem.listeners import Trace
from stratagem.strategies import Group, computed, equation, innermost, normalize, pattern

from languages import Add, Mul, Neg, Num, Var, X, Y, tower


@frozen
class Div:
    lhs: object
    rhs: object


@frozen
class Sum:
    terms: tuple


@equation
def factor(x, y, z):
    return Add(Mul(x, y), Mul(x, z)), Mul(x, Add(y, z))


@equation(when=lambda m, n: n != 0)
def divide(m, n):
    return Div(Num(m), Num(n)), Num(computed(operator.floordiv, m, n))


@equation(commutative=[Sum])
def cancel(x, rest):
    return Sum((x, Neg(x), *rest)), Sum((*rest,))


add_zero = equation(lambda x: (Add(x, Num(0)), x))


def test_equations_are_rules():
    tree = Sum((Neg(Var("y")), Add(Mul(X, Y), Mul(Var("x"), Div(Num(7), Num(2)))), Y))
    result = innermost(factor | divide | cancel)(tree, listeners=[trace := Trace()])
    assert result.root == Sum((Mul(X, Add(Y, Num(3))),))
    assert [event.rule for event in trace.events] == ["divide", "factor", "cancel"]


def test_printing():
    assert repr(factor) == "factor: Add(Mul(x, y), Mul(x, z)) -> Mul(x, Add(y, z))"
    assert str(divide).endswith("-> Num(computed(floordiv, m, n)) when <lambda>(m, n)")
    assert str(cancel) == "cancel: Sum((x, Neg(x), *rest)) -> Sum((*rest,)), commutative in Sum"
    assert str(add_zero) == add_zero.name == "Add(x, Num(0)) -> x"
    assert str(normalize(factor.reversed | divide)) == "normalize(factor.reversed | divide)"
    assert factor(X).explain().startswith("factor failed at root")


def test_reversing():
    assert factor.reversed(Mul(X, Add(Y, X))).root == Add(Mul(X, Y), Mul(X, X))
    assert add_zero.reversed(X).root == Add(X, Num(0))
    assert factor.reversed.reversed == factor != factor.reversed
    with pytest.raises(ValueError, match=r"'cancel' cannot be reversed: .* x is only on the right"):
        _ = cancel.reversed
    with pytest.raises(ValueError, match=r"computed.* cannot be matched"):
        _ = divide.reversed


def test_equations_are_values():
    again = equation(lambda x: (Add(x, Num(0)), x))
    assert again == add_zero and hash(again) == hash(add_zero)
    assert equation(lambda x: (Add(x, Num(0.0)), x)) != add_zero
    for each in add_zero, add_zero.reversed, add_zero.with_benefit(2), normalize(add_zero):
        assert pickle.loads(pickle.dumps(each)) == each == copy.deepcopy(each)
    to_y = equation(lambda x: (Add(x, Num(0)), Y)).with_benefit(1)
    assert Group("both", add_zero, to_y)(Add(X, Num(0))).root == Y


def test_an_equation_of_a_script_pickles_with_its_lambda():
    script = """
import ast, pickle, cloudpickle
from stratagem.strategies import equation
@equation(when=lambda x: x)
def drop(x): return ast.Expr(x), ast.Return(x)
assert pickle.loads(pickle.dumps(drop.reversed)) == drop.reversed
sent = cloudpickle.dumps(drop)
del drop
print(ast.unparse(pickle.loads(sent)(ast.Expr(ast.Constant(1))).root))
"""
    pytest.importorskip("cloudpickle")
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "return 1\n"


@pytest.mark.parametrize(
    "rule, tree, reason",
    [
        (factor, Add(Mul(X, Y), Y), "Mul(x, z) does not match Var('y') at .rhs"),
        (
            factor,
            Add(Mul(X, Y), Mul(Y, Y)),
            "is Var('x'), so it does not match Var('y') at .rhs.lhs",
        ),
        (add_zero, Add(X, Num(0.0)), "0 does not match 0.0 at .rhs.value"),
        (add_zero, Add(X, Num(False)), "0 does not match False at .rhs.value"),
        (divide, Div(Num(1), Num(0)), "its guard is false for m = 1, n = 0"),
        (cancel, Sum((X, Neg(Y))), "Sum((x, Neg(x), *rest)) does not match Sum([Var('x'), Neg("),
        (equation(lambda x: (Neg(x), x), when=lambda: Failure("never")), Neg(X), "never"),
        (equation(lambda x: (Sum((x, X)), x)), Sum((X, Y)), "'y' at .terms[1].name"),
    ],
)
def test_a_failure_says_which_part_did_not_match(rule, tree, reason):
    assert reason in rule(tree).reason


def test_a_repeated_variable_uses_neither_eq_nor_recursion():
    same = equation(lambda x: (Add(x, x), x))
    assert same(Add(tower(3000, X), tower(3000, Var("x"))))
    assert not same(Add(Num(1), Num(1.0)))


@frozen
class Checked:
    value: int = field(validator=validators.instance_of(int))


@frozen
class Wrapping:
    operand: object = field(converter=lambda v: v if isinstance(v, Num | Var) else Num(v))


@frozen
class Doubling:
    operand: object
    size: int = field(converter=lambda n: 2 * n)


class Opaque:
    def __init__(self, held):
        self.held = held


@pytest.mark.parametrize(
    "function, options, complaint",
    [
        (lambda x, y: (Neg(x), y), {}, "y is only on the right side"),
        (lambda x, y: (Neg(x), x), {}, "y is not on the left side"),
        (lambda x: (Num(x), Num(x + 1)), {}, "x has no value .* be an operand"),
        (lambda x: (Num(x), Num(2 * x)), {}, "be an operand"),
        (lambda x: (Num(x), X if x else Y), {}, "be a condition"),
        (lambda x: (Num(x), X if x == 0 else Y), {}, "be compared"),
        (lambda x: (Num(x), Var(f"v{x}")), {}, "be converted"),
        (lambda x: (Neg(x), x.operand), {}, r"asked for \.operand"),
        (lambda x: (Checked(x), X), {}, r"(?s)class tested.*write pattern\("),
        (lambda x: (Wrapping(x), X), {}, "class tested"),
        (lambda x: (Neg(x), Doubling(x, 1)), {}, r"Write pattern\(Doubling"),
        (lambda x: (Neg(x), Neg(Opaque(x))), {}, "how Opaque holds x"),
        (lambda x: (Sum((*x,)), Sum([Neg(t) for t in x])), {}, r"\*x must be among the items"),
        (lambda x: (Sum((x, *x)), X), {}, r"both x and \*x"),
        (lambda x: (Num(computed(abs, x)), X), {}, "cannot be on the left"),
        (lambda x: Neg(x), {}, "returns a pair"),
        (lambda x: (Neg(x), None), {}, "must be a node"),
        (lambda x: (pattern(Neg, operant=x), x), {}, "no field operant, only operand"),
        (lambda x: (Neg(x), pattern(Add, x)), {}, "cannot be built: missing .* 'rhs'"),
        (lambda x: (Neg(x), x), {"when": lambda y: y}, "the guard takes y"),
        (lambda x: (Neg(x), x), {"commutative": True}, "takes classes"),
        (lambda x, y, z: (ast.IfExp(x, y, z), x), {"commutative": ast.IfExp}, "tell the operands"),
    ],
)
def test_mistakes_are_errors_at_once(function, options, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        equation(function, **options)


def test_pattern_keeps_variables_from_a_constructor_which_runs_when_the_rule_applies():
    half = equation(lambda n: (pattern(Checked, n), pattern(Checked, computed(lambda n: n / 2, n))))
    with pytest.raises(TypeError, match="must be <class 'int'>"):
        half(Checked(4))
    assert equation(lambda x: (Neg(x), pattern(Doubling, x, 1)))(Neg(X)).root.size == 2


@dataclasses.dataclass
class Call:
    callee: object
    is_tail: bool = False
    line: int = dataclasses.field(default=0, compare=False)
    serial: int = dataclasses.field(default_factory=itertools.count().__next__, compare=False)
    name: str = dataclasses.field(init=False)

    def __post_init__(self):
        self.name = type(self.callee).__name__


def test_defaults_and_fields_that_are_left_out():
    wrap = equation(lambda f: (Call(f), Call(Neg(f), line=7)))
    first, second = (wrap(Call(X, line=3)).root for _ in "12")
    assert (first, first.line, first.name) == (Call(Neg(X)), 7, "Neg")
    assert first.serial != second.serial
    assert not wrap(Call(X, is_tail=True))
    assert equation(lambda f: (pattern(Call, f), f))(Call(X, is_tail=True)).root is X


def test_subclasses_containers_and_data():
    class Plus(Add):
        pass

    class Pair(NamedTuple):
        first: object
        second: object

    @frozen
    class Cast:
        _operand: object
        type: object = field(metadata=DATA)

    assert add_zero(Plus(X, Num(0))).root is X
    swap = equation(lambda x, *ys: (Sum((x, *ys)), Sum([*ys, x])))
    assert swap(Sum(pvector([X, Y]))).root == swap(Sum([X, Y])).root == Sum([Y, X])
    assert not swap(Sum(Pair(X, Y))) and not swap(Sum("xy")) and not swap(Sum(()))
    retype = equation(lambda x, t: (Cast(x, Pair(t, t)), Cast(x, t)))
    assert retype(Cast(X, Pair(1, 1))).root == Cast(X, 1)
    json = equation(lambda x: ({"not": {"not": x}}, x))
    document = Cursor([{"not": {"not": 1}}, {"not": {"not": 1, "b": 2}}], nodes=(dict, list))
    assert normalize(json)(document).root == [1, {"not": {"not": 1, "b": 2}}]
    flatten = equation(lambda xs: (Neg(Sum((*xs,))), Splice(*xs)))
    assert innermost(flatten)(Sum((Neg(Sum((X, Y))), X))).root == Sum((X, Y, X))


def test_ast():
    @equation(commutative=[ast.BinOp])
    def double(x):
        call = ast.Call(ast.Name("twice"), [x])
        return ast.BinOp(x, ast.Mult(), ast.Constant(2)), call

    rename = equation(lambda: (ast.Name("a"), ast.Name("b")))
    source = "a = 2 * a\nc = a + 2, a * 2.0, a * 2"
    tree = innermost(double | rename)(ast.parse(source)).root
    assert ast.unparse(tree) == "a = twice(b)\nc = (b + 2, b * 2.0, twice(b))"
    assert [node.lineno for node in ast.walk(tree) if isinstance(node, ast.Call)] == [1, 2]
    compile(tree, "<test>", "exec")


def test_a_registered_class():
    class Op:
        def __init__(self, name, *operands):
            self.name, self.operands = name, operands

    register_tree(Op, lambda e: e.operands, lambda e, operands: Op(e.name, *operands))
    drop = equation(lambda x, r: (Op("+", Op("-", x), x, *r), Op("sum", *r)), commutative=[Op])
    assert equivalent(drop(Op("+", X, Y, Op("-", X))).root, Op("sum", Y))
    assert not drop(Op("*", X, Y, Op("-", X)))
    with pytest.raises(TypeError, match="how Op holds name"):
        equation(lambda name, x: (Op(name, x), x))


def test_pydantic():
    pydantic = pytest.importorskip("pydantic")

    class Size(pydantic.BaseModel):
        count: int
        unit: str = pydantic.Field("B", alias="Unit")

    @equation
    def to_bytes(n):
        return pattern(Size, n, unit="kB"), pattern(Size, computed(operator.mul, n, 1000), "B")

    assert to_bytes(Size(count=2, Unit="kB")).root == Size(count=2000)


def test_libcst():
    cst = pytest.importorskip("libcst")

    @equation(commutative=[cst.BinaryOperation])
    def zero(x):
        return pattern(cst.BinaryOperation, x, pattern(cst.Add), cst.Integer("0")), x

    assert innermost(zero)(cst.parse_module("f(a+0, 0 + b, c-0)")).root.code == "f(a, b, c-0)"


def test_sympy():
    sympy = pytest.importorskip("sympy")

    @equation(commutative=[sympy.Mul])
    def split(x, rest):
        log, exp, times = sympy.log, sympy.exp, sympy.Mul
        left = pattern(log, pattern(times, pattern(exp, x), *rest))
        return left, pattern(sympy.Add, x, pattern(log, pattern(times, *rest)))

    a, b = sympy.symbols("a b")
    assert split(sympy.log(2 * a * sympy.exp(b))).root == b + sympy.log(2 * a)


def test_sqlglot():
    sqlglot = pytest.importorskip("sqlglot")
    exp = sqlglot.exp
    one = equation(lambda x: (pattern(exp.Mul, x, exp.Literal.number(1)), pattern(exp.Abs, x)))
    query = sqlglot.parse_one("SELECT a * 1, b * 2")
    assert innermost(one)(query).root.sql() == "SELECT ABS(a), b * 2"
