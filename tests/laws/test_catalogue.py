"""The true laws hold on both kinds of IR, and the kit's own search refutes the false ones."""

import pytest
from attrs import frozen
from stratagem.dialects import arith
from stratagem.laws import (
    Counterexample,
    Vacuous,
    check_ends,
    check_equation,
    check_laws,
    laws_for,
    programs,
    trees,
)
from stratagem.laws.equations import format_equation
from stratagem.strategies import (
    all_,
    all_topdown,
    apply_once,
    bottomup,
    fail,
    fix,
    identity,
    if_then_else,
    innermost,
    normalize,
    not_,
    one,
    repeat,
    rule,
    some,
    topdown,
    try_,
    try_all,
)

from effort import effort
from languages import mul_two


@frozen
class Leaf:
    name: str


@frozen
class G:
    only: object


@frozen
class F:
    left: object
    right: object


@rule(Leaf)
def to(e, old, new):
    return Leaf(new) if e.name == old else None


@rule(G)
def collapse(e):
    return Leaf("c") if e.only == Leaf("a") else None


@rule(Leaf)
def wrap(e):
    return G(e) if e.name == "a" else None


TREES = trees(Leaf, G, F, overrides={str: list("abcd")})
RULES = [to("a", "b"), to("a", "c"), to("b", "c"), to("c", "d"), collapse]
PROGRAMS = programs(
    ["arith.addi", "arith.muli", "arith.subi", "scf.if", "scf.for"], ["i32"], depth=3
)
SSA_RULES = [arith.simplify, mul_two]


@pytest.mark.parametrize("law", laws_for(TREES))
def test_on_trees(law):
    assert sum(law.check([*RULES, wrap], TREES, cases=40).fired.values()) > 0


@pytest.mark.parametrize("law", laws_for(PROGRAMS))
def test_on_ssa(law):
    assert sum(law.check(SSA_RULES, PROGRAMS, cases=effort(12, 100)).fired.values()) > 0


FALSE = [
    lambda s, t, u: ((s | t) >> u, s >> u | t >> u),
    lambda s, t: (s | t, t | s),
    lambda s, t: (s >> t, t >> s),
    lambda s, t: (try_(s >> t), try_(s) >> try_(t)),
    lambda s: (not_(not_(s)), s),
    lambda p, t, e: (p >> try_(t) | e, if_then_else(p, t, e)),
    lambda: (all_(fail), fail),
    lambda: (one(identity), identity),
    lambda s, t: (one(s) >> one(t), one(s >> t)),
    lambda s, t: (some(s) >> some(t), some(s >> t)),
    lambda s, t: (all_(s | t), all_(s) | all_(t)),
    lambda s, t: (topdown(s | t), topdown(s) | topdown(t)),
    lambda s, t: (one(s | t), one(s) | one(t)),
    lambda s: (topdown(try_(s)), try_(topdown(s))),
    lambda s: (topdown(s), bottomup(s)),
    lambda s: (normalize(s), innermost(s)),
    lambda s: (try_all(s), normalize(s)),
    lambda s, t: (normalize(s | t), normalize(s) >> normalize(t)),
    lambda s: (all_topdown(try_(s)), try_all(s)),
]


@pytest.mark.parametrize("equation", FALSE, ids=format_equation)
def test_false_laws_are_refuted(equation):
    with pytest.raises(Counterexample) as caught:
        check_equation(equation, RULES, TREES, cases=3000)
    assert repr(caught.value.input).count("(") <= 5


def test_two_laws_that_fail_by_divergence_elsewhere_hold_as_repeat_needs_progress():
    assert "repeat(try_(s)) = repeat(s)" in map(str, laws_for(TREES))
    report = check_equation(lambda: (repeat(identity) >> fail, fail), RULES, TREES, cases=50)
    assert report.set_aside == 0


def test_a_side_that_diverges_is_set_aside_and_left_to_check_ends():
    report = check_equation(
        lambda: (all_topdown(try_(wrap)), try_all(wrap)), [*RULES, wrap], TREES, cases=50
    )
    assert report.set_aside > 0
    with pytest.raises(Counterexample, match="wrap"):
        check_ends(wrap, TREES, max_steps=30)


def test_a_law_of_trees_alone_is_false_on_ssa():
    """The second pass meets the ops that the first put beside a child."""
    expand = rule(arith.muli)(lambda op: op.replace(arith.addi(arith.subi(*op.operands), op.lhs)))
    to_sum = rule(arith.subi)(lambda op: op.replace(arith.addi(*op.operands)))
    law = next(law for law in laws_for(TREES) if not law.on_ssa)
    sides = law.equation(try_(expand), try_(to_sum))
    with pytest.raises(Counterexample):
        check_equation(lambda: sides, [expand, to_sum], PROGRAMS)


def test_the_place_is_compared():
    with pytest.raises(Counterexample, match="left ends at"):
        check_equation(lambda s: (apply_once(s), topdown(s)), RULES, TREES)


def test_an_equation_that_only_diverges_is_vacuous():
    with pytest.raises(Vacuous, match="diverged"):
        check_equation(lambda: (fix(lambda x: identity >> x), identity), RULES, TREES, cases=3)


def test_an_equation_whose_sides_only_fail_is_vacuous():
    with pytest.raises(Vacuous, match="failed on both sides"):
        check_equation(lambda: (collapse >> collapse, wrap >> wrap), RULES, TREES, cases=20)


def test_check_laws_runs_them_all_and_finds_an_impure_rule():
    reports = check_laws(RULES, TREES, cases=5)
    assert [report.claim for report in reports] == list(map(str, laws_for(TREES)))
    names = iter(range(10**9))
    with pytest.raises(Counterexample):
        check_laws(rule(Leaf)(lambda e: Leaf(str(next(names)))), TREES)
