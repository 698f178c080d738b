from __future__ import annotations

import enum
import subprocess
import sys
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pytest
from attrs import frozen
from hypothesis import find, settings, strategies as st
from stratagem.ir import Cursor
from stratagem.laws import programs, strategies, trees
from stratagem.laws.generator import examples

from languages import Add, Neg, Num, X, add_zero, neg_neg
from oracle import mlir_opt

SEARCH = settings(max_examples=500, derandomize=True, database=None)


class Sign(enum.Enum):
    PLUS = 1
    MINUS = 2


class Pair(NamedTuple):
    sign: Sign
    both: tuple[Expr, Expr]


@dataclass(frozen=True)
class Call:
    name: Literal["f", "g"]
    arguments: list[Expr]
    extra: Expr | None


@frozen
class Atom:
    _number: int


Expr = Atom | Pair | Call


def well_typed(e):
    match e:
        case Pair(Sign(), (a, b) as both):
            return type(both) is tuple and well_typed(a) and well_typed(b)
        case Call("f" | "g", list(arguments), extra):
            return all(map(well_typed, arguments)) and (extra is None or well_typed(extra))
    return type(e) is Atom and type(e._number) is int


def test_trees_follow_their_annotations():
    sample = examples(trees(Expr))
    assert all(map(well_typed, sample))
    assert {type(each) for each in sample} == {Atom, Pair, Call}
    assert max(len(list(Cursor(each).walk())) for each in sample) > 8


def test_a_base_class_stands_for_its_subclasses_even_in_a_function():
    class Node:
        pass

    @frozen
    class End(Node):
        pass

    @frozen
    class Link(Node):
        rest: Node

    assert {Link(Link(End())), End()} <= set(examples(trees(Node)))


@pytest.mark.parametrize("key", [int, "Atom._number"])
@pytest.mark.parametrize("values", [[7, 9], st.sampled_from([7, 9]), Literal[7, 9]])
def test_overrides(key, values):
    assert set(examples(trees(Atom, overrides={key: values}))) == {Atom(7), Atom(9)}


@frozen
class Odd:
    z: complex


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: trees(), "needs the classes"),
        (lambda: trees(Neg), "every Neg needs another"),
        (lambda: trees(Odd), "Odd.z: cannot make"),
        (lambda: trees(Atom, overrides={"Atom.typo": [1]}), "Atom.typo"),
        (lambda: programs(["arith.nope"]), "no definition"),
        (lambda: programs(["arith.addf"], ["i32"]), "cannot be made of the types i32"),
        (lambda: programs(["func.call"]), "cannot make up"),
        (lambda: programs(types=["tensor<2xi32>"]), "expected a signless"),
        (lambda: strategies([]), "no rules"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_mlir_opt_accepts_programs():
    sample = examples(programs(), 80) + examples(programs(flags=True, depth=3), 40)
    sample += examples(programs(["arith.cmpi", "arith.cmpf", "arith.select"], ["i8", "f32"]), 20)
    text = mlir_opt("\n// -----\n".join(map(str, sample)), "--split-input-file")
    for expected in ("scf.for", "scf.if", "i8", "f32", "arith.cmp", "fastmath<"):
        assert expected in text


def test_programs_keep_to_the_chosen_ops_and_types():
    ops = [op for each in examples(programs(["arith.xori"], ["i16"]), 30) for op in each.walk()]
    assert {op.name for op in ops if op.results} == {"arith.xori", "arith.constant"}
    assert {str(result.type) for op in ops for result in op.results} == {"i16"}


def test_all_three_shrink_under_hypothesis():
    sums = trees(Num, Neg, Add, overrides={"Num.value": int})
    assert find(sums, lambda e: "Neg" in repr(e), settings=SEARCH) == Neg(Num(0))
    module = find(programs(), lambda m: "arith.muli" in str(m), settings=SEARCH)
    assert len(list(module.walk())) == 4
    found = find(strategies([add_zero, neg_neg]), lambda s: "one(" in str(s), settings=SEARCH)
    assert str(found) == "one(add_zero)"
    assert found(Neg(Add(X, Num(0)))).root == Neg(X)


def test_without_hypothesis_the_import_says_what_to_install():
    code = "import sys; sys.modules['hypothesis'] = None; import stratagem.laws"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "pip install 'stratagem[laws]'" in done.stderr
