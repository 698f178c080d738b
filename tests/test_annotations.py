"""Users' annotations may name things that are defined later, or only for a type checker."""

# ruff: noqa: F821

import sys
from collections import namedtuple
from dataclasses import dataclass
from functools import partial, wraps
from typing import Literal, NamedTuple

import pytest
from attrs import frozen
from stratagem import rise
from stratagem.dialects import pdl
from stratagem.drivers import cse, register_pass, search, simplifies
from stratagem.ir import kit, parse
from stratagem.laws import check_equation, check_meaning, trees
from stratagem.laws.generator import examples
from stratagem.strategies import combinator, fix, identity, innermost, one, rule, strategy

from languages import Add, Num, X, add_zero

lazy = pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy since 3.14")


def test_a_pass_needs_only_the_annotations_of_its_options():
    @register_pass
    def annotated_tidy(level: "int" = 1, mode: Literal["a", "b"] = "a") -> "Missing":
        return cse

    assert str(annotated_tidy(level=2, mode="b")) == "annotated-tidy{level=2 mode=b}"


def test_an_option_whose_type_is_missing_is_named():
    def broken(level: "Missing" = 1):
        return cse

    with pytest.raises(NameError, match=r"the option 'level' of broken .*'Missing'"):
        register_pass(broken)


def test_trees_reads_annotations_added_to_a_plain_named_tuple():
    class Leaf(namedtuple("Leaf", "value")):
        value: Literal[7]

    assert set(examples(trees(Leaf))) == {Leaf(7)}


@lazy
def test_a_pass_with_lazy_annotations():
    Mode = Literal["a", "b"]

    @register_pass
    def lazy_tidy(mode: Mode = "a", sizes: list[int] | None = None) -> Missing | None:
        return cse

    assert str(lazy_tidy(mode="b", sizes=[1, 2])) == "lazy-tidy{mode=b sizes=1,2}"


@lazy
def test_the_annotations_of_rules_and_strategies_are_never_evaluated():
    evaluated = []

    def Spy():
        evaluated.append(1)

    @rule(Num)
    def bump(node: Spy()) -> Spy():
        return Num(1) if node.value == 0 else None

    @rule(Num)
    def put(node: Spy(), value: Spy(), *, more: Spy() = 0) -> Spy():
        return Num(value + more)

    @combinator
    def twice(s: Spy()) -> Spy():
        return s >> s

    @strategy
    def chosen(here: Spy()) -> Spy():
        return bump

    @rule("arith.addi", commutative=True)
    def either_way(op: Spy()) -> Spy():
        return None

    def somewhere(again: Spy()) -> Spy():
        return either_way | bump | one(again)

    for each in (innermost(bump), twice(put(1)), chosen, fix(somewhere)):
        assert each(Num(0)).root == Num(1)
    assert not evaluated


@lazy
def test_other_callables_with_missing_names():
    def put(value: Missing, node: Missing) -> Missing:
        return Num(value)

    class Putter:
        def __call__(self, node: Missing) -> Missing:
            return Num(1)

        def method(self, node: Missing[int], value: sys.missing) -> Missing:
            return Num(value)

    wrapped = wraps(put)(lambda *arguments: put(*arguments[::-1]))
    made = [rule(Num)(partial(put, 1)), rule(Num)(Putter()), rule(Num)(Putter().method)(1)]
    assert [each(Num(0)).root for each in [*made, rule(Num)(wrapped)(1)]] == [Num(1)] * 4


@lazy
def test_checks_search_and_rise_with_missing_names():
    def value(tree: Missing, env: Missing) -> Missing:
        return 0

    def equation(s: Missing) -> Missing:
        return identity >> s, s

    def cost(tree: Missing) -> Missing:
        return 1

    def scale(factor: Missing, x: Missing) -> Missing:
        return x * factor

    tree = Add(X, Num(0))
    assert check_meaning(add_zero, [tree], value, cases=3).fired["add_zero"] > 0
    assert check_equation(equation, add_zero, [tree], cases=3).fired["add_zero"] > 0
    assert search(tree, [add_zero], cost=cost).program == X
    assert str(rise.program(partial(scale, 2), rise.f32)) == "λx. x * 2"


@lazy
def test_ops_and_native_constraints_with_missing_names():
    class same(kit.OpDef, name="lazy.same"):
        value: Missing = kit.operand()
        result: Missing = kit.result()

    @simplifies(same)
    def drop(op: Missing) -> Missing:
        return op.replace(op.value)

    def holds(op: Missing, extra: Missing) -> Missing:
        return True

    patterns = """pdl.pattern : benefit(1) {
      %op = pdl.operation "test.op"
      pdl.apply_native_constraint "holds"(%op : !pdl.operation)
      pdl.rewrite %op { pdl.erase %op }
    }"""
    with pytest.raises(pdl.PatternError, match="cannot take 1 arguments"):
        pdl.apply(pdl.load(parse(patterns), constraints={"holds": holds}))(
            parse('"test.op"() : () -> ()')
        )
    assert list(same.fields) == ["value", "result"]


@lazy
@pytest.mark.parametrize("record", [dataclass(frozen=True), dataclass(slots=True), frozen])
def test_trees_of_classes_that_name_themselves_and_each_other(record):
    @record
    class Wrap:
        inner: Leaf | Wrap | tuple[Pair, ...] | None

    class Pair(NamedTuple):
        first: list[Leaf]
        second: Pair | Leaf

    @record
    class Leaf:
        value: Literal[1]
        other: Missing

    grammar = trees(Wrap, Pair, Leaf, overrides={"Leaf.other": [0]}).forms
    fields = {form.name: form.parts for forms in grammar.values() for form in forms}
    inner, second = grammar[fields["Wrap"][0]], grammar[fields["Pair"][1]]
    assert {form.name for form in inner} == {"Leaf", "Wrap", "items", "NoneType"}
    assert {form.name for form in second} == {"Pair", "Leaf"}
    with pytest.raises(TypeError, match=r"Leaf\.other: name 'Missing' is not defined"):
        trees(Leaf)
