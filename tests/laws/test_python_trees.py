"""The checks on `ast` and on other mutable trees, and their options `key=` and `show=`."""

import ast
import pickle
from dataclasses import InitVar, dataclass, field
from itertools import count

import pytest
import sqlglot
from attrs import frozen
from sqlglot import exp
from stratagem.ir import DATA, register_tree
from stratagem.laws import (
    Counterexample,
    Undefined,
    check_confluent,
    check_ends,
    check_equation,
    check_idempotent,
    check_laws,
    check_meaning,
    check_valid,
    trees,
)
from stratagem.laws.generator import examples
from stratagem.strategies import rule


def evaluate(tree, env):
    try:
        return eval(compile(tree, "", "eval"), {}, env)
    except ZeroDivisionError:
        raise Undefined from None


def test_ast_expressions_are_what_the_parser_makes():
    more = ast.Call, ast.Attribute, ast.Subscript, ast.Tuple, ast.List, ast.Pow, ast.operator
    sample, copy = [], rule(ast.Expression)(lambda e: ast.Expression(e.body))
    check_valid(copy, trees(ast.Expression, ast.expr, *more), sample.append, cases=300)
    for tree in sample:
        assert ast.dump(ast.parse(ast.unparse(tree), mode="eval")) == ast.dump(tree)
    classes = {type(node) for tree in sample for node in ast.walk(tree)}
    assert {ast.BoolOp, ast.IfExp, ast.LtE, ast.Mod, *more[:-1]} <= classes


def test_the_classes_given_are_the_only_ones_of_their_kind():
    sample = examples(trees(ast.BinOp, ast.Sub, overrides={"Name.id": ["a"]}), 30)
    assert set("".join(map(ast.unparse, sample))) <= set("a0123456789-() ")
    with pytest.raises(TypeError, match=r"cannot make an ast\.While"):
        trees(ast.expr, ast.While)


def test_a_counterexample_is_source_text():
    @rule(ast.BinOp)
    def halve(e):
        match e:
            case ast.BinOp(ast.BinOp(x, ast.FloorDiv(), y), ast.Mult(), z):
                return x if ast.dump(y) == ast.dump(z) else None

    with pytest.raises(Counterexample, match=r"input: (\w) // (\w) \* \2\n.*\n  output: \1\n"):
        check_meaning(halve, trees(ast.Expression), evaluate)


CHECKS = [
    lambda r, inputs, **options: check_meaning(r, inputs, lambda _: 0, **options),
    lambda r, inputs, **options: check_valid(r, inputs, lambda _: True, **options),
    lambda r, inputs, **options: check_equation(lambda: (r, r), r, inputs, **options),
    check_idempotent,
    check_ends,
    check_confluent,
    check_laws,
]


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("result", [lambda e: ast.BinOp(**vars(e)), lambda e: e, lambda e: None])
def test_a_rule_that_assigns_to_its_input(check, result):
    @rule(ast.BinOp)
    def swap(e):
        if e.left.value == 1:
            e.left, e.right = e.right, e.left
        return result(e)

    tree = ast.parse("1 - 2", mode="eval")
    with pytest.raises(Counterexample) as caught:
        check(swap, [tree], show=lambda it: f"<{ast.unparse(it)}>")
    assert "input: <1 - 2>" in str(caught.value) and "swap" in str(caught.value)
    assert "assigns to its input, at BinOp.left and BinOp.right" in str(caught.value)
    assert ast.unparse(tree) == "1 - 2"


@dataclass
class Box:
    items: list
    notes: dict = field(default_factory=dict, metadata=DATA)
    memo: object = field(default=None, compare=False)


class Custom:
    def __init__(self, op, children):
        self.op, self._children, self._hash = op, list(children), None


register_tree(Custom, lambda n: n._children, lambda n, children: Custom(n.op, children))


@pytest.mark.parametrize(
    "assign, where",
    [
        (lambda e: e.items.pop(), "Box.items"),
        (lambda e: e.notes.update(new=1), "Box.notes"),
        (lambda e: e.notes["seen"][0].add(1), "Box.notes"),
        (lambda e: delattr(e, "items"), "Box.items"),
        (lambda e: setattr(e.items[0], "op", "times"), "Custom.op"),
        (lambda e: e.items[0]._children.append(1), "Custom._children"),
        (lambda e: setattr(e, "memo", 1), None),
        (lambda e: setattr(e.items[0], "_hash", 1), None),
    ],
)
def test_any_assignment_but_to_a_cache_is_noticed(assign, where):
    box = Box([Custom("plus", [])], {"seen": (set(),)})
    meddle = rule(Box)(lambda e: [assign(e), Custom("done", [])][1])
    if where is None:
        assert check_idempotent(meddle, [box], cases=1).cases == 1
        return
    with pytest.raises(Counterexample, match=f"at {where}\\."):
        check_idempotent(meddle, [box])
    assert box.notes == {"seen": (set(),)}
    assert [vars(it) for it in box.items] == [vars(Custom("plus", []))]


def test_a_node_without_a_repr_is_shown_without_its_address():
    with pytest.raises(Counterexample, match=r"input: Custom\(op='plus'\)\n"):
        check_valid(rule(lambda _: Box([])), [Custom("plus", [])], lambda e: hasattr(e, "op"))


def test_a_field_that_is_computed_on_each_read_is_no_assignment():
    class Copying(Box):
        items = property(lambda self: [], lambda self, items: None)

    assert check_idempotent(rule(Copying)(lambda _: Box([])), [Copying([])], cases=1)


@frozen
class Var:
    name: str


@frozen
class Identity:
    bound: Var


@pytest.mark.parametrize(
    "check",
    [
        check_idempotent,
        check_confluent,
        lambda r, inputs, **options: check_equation(lambda s: (s | s, s), r, inputs, **options),
        lambda r, inputs, **options: check_laws(r, inputs, **options | {"cases": 10}),
    ],
)
def test_results_with_the_same_key_agree(check):
    numbers = count()
    head = (Var, Identity) if check is check_idempotent else (Var,)

    @rule(*head)
    def fresh(e):
        return None if "_" in getattr(e, "name", "") else renamed(e)

    def renamed(e):
        new = Var(f"v_{next(numbers)}")
        return new if isinstance(e, Var) else Identity(new)

    def up_to_names(e):
        return "".join(c for c in repr(e) if not c.isdigit())

    inputs = [Box([Identity(Var("x")), Identity(Var("y"))])]
    with pytest.raises(Counterexample):
        check(fresh, inputs, cases=30)
    assert check(fresh, inputs, key=up_to_names, cases=30)
    with pytest.raises(TypeError, match="key= takes a function"):
        check(fresh, inputs, key="name")


@frozen
class Num:
    value: int


@frozen
class Sum:
    terms: "tuple[Num | Sum, ...]"


def total(e):
    return e.value if isinstance(e, Num) else sum(map(total, e.terms))


def infix(e):
    return str(e.value) if isinstance(e, Num) else f"({' + '.join(map(infix, e.terms))})"


@pytest.mark.parametrize("kept", [4, 16])
def test_a_fault_that_needs_a_long_list_is_found_and_shrunk(kept):
    cut = rule(Sum)(lambda e: Sum(e.terms[:kept]) if len(e.terms) > kept else None)
    with pytest.raises(Counterexample) as caught:
        check_meaning(cut, trees(Num, Sum), total, show=lambda e: infix(e))
    assert len(caught.value.input.terms) == kept + 1
    assert f"output: {infix(caught.value.details['output'])}\n  value before: " in str(caught.value)
    del caught.value.details["rule"]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@dataclass
class Scaled:
    operand: Num
    factor: InitVar[bool]
    offset: "InitVar[Var]"

    def __post_init__(self, factor, offset):
        self.operand = [self.operand, factor, offset]


@dataclass(init=False)
class ByHand:
    operand: list

    def __init__(self, number: Num, flag: bool, *, name: Var):
        self.operand = [number, flag, name]


@pytest.mark.parametrize("cls", [Scaled, ByHand])
def test_trees_pass_what_the_constructor_takes(cls):
    for made in examples(trees(cls), 5):
        assert list(map(type, made.operand)) == [Num, bool, Var]


def test_sqlglot_may_reuse_a_child_but_not_set_one():
    query = sqlglot.parse_one("SELECT a - b")
    swapped = rule(exp.Sub)(lambda e: exp.Sub(this=e.right, expression=e.left))
    with pytest.raises(Counterexample, match=r"input: SELECT a - b\n.*\n  once: SELECT b - a\n"):
        check_idempotent(swapped, [query])
    with pytest.raises(Counterexample, match=r"assigns to its input, at Sub\.args"):
        check_idempotent(rule(exp.Sub)(lambda e: e.set("this", e.right)), [query])
