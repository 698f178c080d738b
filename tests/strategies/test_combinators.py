"""What each combinator does, by example."""

import pytest
from stratagem.ir import Cursor, IRError, StrategyFailed, to_text
from stratagem.strategies import (
    Failure,
    all_,
    apply_once,
    bottomup,
    choice,
    fail,
    identity,
    normalize,
    one,
    progress,
    repeat,
    rule,
    seq,
    stay,
    topdown,
    try_,
)

from languages import (
    PROGRAM,
    Add,
    Neg,
    Num,
    Var,
    X,
    Y,
    add_numbers,
    add_zero,
    find,
    function,
    mul_two,
    names,
    plus_zero,
    rename,
)

xy, yz = rename("x", "y"), rename("y", "z")
Z = Var("z")


@pytest.mark.parametrize(
    "strategy, tree, expected",
    [
        (identity, X, X),
        (fail, X, None),
        (xy >> yz, X, Z),
        (yz >> xy, X, None),
        (seq(), X, X),
        (choice(), X, None),
        (yz | xy, X, Y),
        (xy | rename("x", "z"), X, Y),
        ((xy >> fail) | identity, X, X),
        (try_(yz), X, X),
        (progress(identity), X, None),
        (progress(rule(lambda e: e)), X, None),
        (repeat(xy | yz), X, Z),
        (repeat(try_(xy)), X, Y),
        (one(xy), Add(X, X), Add(Y, X)),
        (one(identity), X, None),
        (all_(xy), Add(X, X), Add(Y, Y)),
        (all_(xy), Add(X, Z), None),
        (all_(fail), X, X),
        (topdown(add_zero | xy), Add(X, Num(0)), X),
        (bottomup(add_zero | xy), Add(X, Num(0)), Add(Y, Num(0))),
        (topdown(yz), Neg(X), None),
        (normalize(add_numbers), Add(Add(Num(1), Num(2)), Num(3)), Num(6)),
        (normalize(try_(xy)), Add(X, Neg(X)), Add(Y, Neg(Y))),
        (apply_once(xy) >> yz, Add(Y, X), Add(Y, Z)),
        (stay(apply_once(xy)) >> yz, Add(Y, X), None),
        (repeat(apply_once(xy)), Add(X, X), Add(Y, X)),
    ],
    ids=str,
)
def test_on_trees(strategy, tree, expected):
    result = strategy(tree)
    assert (result.root if result else None) == expected


def test_heads_match_subclasses_and_spare_other_nodes_a_call():
    class Special(Add):
        pass

    seen = []
    topdown(rule(Add | Neg)(seen.append))(Special(Neg(X), Y))
    assert [type(node) for node in seen] == [Special, Neg]


def test_a_failure_passes_through_and_unwraps_to_an_error():
    failure = fail(X)
    assert identity(failure) is failure
    with pytest.raises(StrategyFailed, match="fail"):
        failure.unwrap()


def test_a_rule_can_run_a_strategy_on_its_node():
    @rule(Neg)
    def inside(e):
        return normalize(xy)(e)

    assert topdown(inside)(Add(X, Neg(X))).root == Add(X, Neg(Y))


def test_a_strategy_stays_in_the_subtree_where_it_starts():
    _, right = Cursor(Add(X, Neg(X))).children()
    result = normalize(xy)(right)
    assert (result.path, result.root) == (".rhs", Add(X, Neg(Y)))


def test_the_same_combinators_work_on_ssa():
    module = function(PROGRAM)
    before = to_text(module)
    result = normalize(plus_zero | mul_two)(module)
    assert "%twice = arith.shli %a, %0" in to_text(result.root)
    assert result == result.root
    assert to_text(module) == before


def test_apply_once_hands_back_the_last_draft_or_a_vacant_place():
    module = function(PROGRAM)
    assert apply_once(mul_two)(module).name == "arith.shli"
    vacant = apply_once(plus_zero)(module)
    assert vacant.is_vacant
    assert (vacant.next.name, list(vacant.children())) == ("arith.muli", [])
    assert not rule(lambda op: op)(vacant)


def test_a_traversal_goes_on_past_a_vacant_place():
    result = one(all_(try_(plus_zero)))(function(PROGRAM))
    assert "arith.addi" not in names(result)


def test_a_rule_that_edits_elsewhere_comes_back():
    @rule("arith.muli")
    def mark_producer(op):
        return op.operands[0].op.set_attributes(seen=True)

    result = apply_once(mark_producer)(function(PROGRAM))
    assert result.name == "arith.muli"
    assert "seen" in find(result, "sum").attributes


def test_a_rule_must_return_a_later_version():
    other = function(PROGRAM)
    with pytest.raises(IRError, match="in rule 'swap'"):
        rule(name="swap")(lambda op: other)(function(PROGRAM))


def test_no_combinator_swallows_an_exception():
    @rule(Var)
    def broken(e):
        raise KeyError(e.name)

    with pytest.raises(KeyError) as caught:
        try_(topdown(broken))(Neg(X))
    assert caught.value.__notes__ == ["in rule 'broken' at root.operand (Var('x'))"]


def test_a_rule_can_give_its_reason():
    assert rule(lambda e: Failure("too shy"))(X).reason == "too shy"
