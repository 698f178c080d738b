"""The catalogue and the checks, with rules that erase and splice."""

import pytest
from attrs import frozen
from stratagem.ir import Splice
from stratagem.laws import (
    Counterexample,
    check_confluent,
    check_ends,
    check_equation,
    check_idempotent,
    check_meaning,
    laws_for,
    trees,
)
from stratagem.strategies import rule

from effort import effort


@frozen
class Say:
    word: str


@frozen
class Block:
    body: "tuple[Say | Block, ...]"


@rule(Say)
def becomes(e, old, new):
    return Splice(*map(Say, new)) if e.word == old else None


@rule(Say)
def rename(e):
    return Say("b") if e.word == "d" else None


@rule(Block)
def flatten(e):
    return Splice(*e.body) if len(e.body) < 3 else None


BLOCKS = trees(Say, Block, overrides={str: list("abcd")}, depth=2)
RULES = [becomes("a", "bc"), becomes("b", ""), becomes("c", "d"), rename, flatten]


@pytest.mark.parametrize("law", laws_for(BLOCKS))
def test_a_law_holds_with_splices_just_if_it_says_so(law):
    if law.with_splices:
        assert check_equation(law.equation, RULES, BLOCKS, cases=effort(30, 1000))
        return
    with pytest.raises(Counterexample):
        check_equation(law.equation, RULES, BLOCKS, cases=3000)
    assert law.check(RULES, BLOCKS, cases=100).set_aside


def words(e):
    return e.word if isinstance(e, Say) else "".join(map(words, e.body))


def test_the_other_checks():
    assert check_meaning(flatten, BLOCKS, words, cases=100).fired["flatten"] > 30
    assert check_ends(RULES, BLOCKS, cases=30)
    assert check_confluent(RULES[:4], BLOCKS, cases=30)
    assert check_idempotent(RULES[:3], BLOCKS, cases=30)
    with pytest.raises(Counterexample) as caught:
        check_meaning(becomes("b", ""), BLOCKS, words)
    assert (caught.value.input, caught.value.details["output"]) == (Block((Say("b"),)), Block(()))


@pytest.mark.parametrize("new", ["ab", "ba", "bab"])
def test_a_rule_is_run_again_on_all_that_it_spliced_in(new):
    with pytest.raises(Counterexample, match="twice"):
        check_idempotent(becomes("a", new), BLOCKS)


@frozen
class Twice:
    body: Say


def test_a_splice_outside_a_sequence_is_a_counterexample():
    with pytest.raises(Counterexample, match="sequence"):
        check_ends(becomes("b", ""), [Twice(Say("b"))])
