"""Nothing recurses on a program's depth or length."""

import os
import pickle
import sys

import pytest
from stratagem.drivers import cone, greedy, one_shot
from stratagem.ir import Cursor, equivalent, parse, to_text
from stratagem.listeners import Trace
from stratagem.strategies import (
    all_bottomup,
    all_topdown,
    alltd,
    apply_once,
    at,
    bottomup,
    child,
    collect,
    congruence,
    count,
    downup,
    fix,
    identity,
    innermost,
    label,
    normalize,
    nth,
    one,
    repeat,
    somebu,
    sometd,
    stay,
    topdown,
    try_,
    try_all,
)

import workloads
from effort import effort
from languages import Neg, Var, X, Y, neg_neg, rename, tower

# Ten times the recursion limit shows up any recursion, and a few cases go the whole way.
DEPTH = 100_000 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 10_000
DEEP, xy = tower(DEPTH, X), rename("x", "y")


@pytest.mark.parametrize(
    "s",
    [
        *(each(xy) for each in (topdown, bottomup, apply_once, try_all, alltd, sometd, somebu)),
        *(each(xy) for each in (normalize, innermost, greedy, one_shot)),
        *(each(try_(xy)) for each in (all_topdown, all_bottomup, downup)),
        nth(0, xy),
        fix(lambda x: xy | one(x)),
        fix(lambda x: xy | child(0, x)),
        fix(lambda x: xy | congruence(Neg, x)),
        stay(nth(DEPTH, label("bottom"))) >> at("bottom", xy),
    ],
    ids=str,
)
def test_every_traversal_reaches_the_bottom(s):
    limit, trace = sys.getrecursionlimit(), Trace()
    node, depth = s(DEEP, listeners=[trace]).root, 0
    while isinstance(node, Neg):
        node, depth = node.operand, depth + 1
    assert (node, depth, sys.getrecursionlimit()) == (Y, DEPTH, limit)
    assert len(str(*trace.events)) < 300


@pytest.mark.parametrize(
    "s", [repeat(neg_neg), fix(lambda x: try_(neg_neg >> x)), normalize(neg_neg), greedy(neg_neg)]
)
def test_a_tower_collapses(s):
    assert s(DEEP).root == X


@pytest.mark.parametrize("s", [normalize(xy), greedy(xy), fix(lambda x: xy | one(x))], ids=str)
def test_very_deep(s):
    depth = effort(35_000, 100_000)  # past the first look for a cycle
    assert equivalent(s(tower(depth, X)).root, tower(depth, Y))


def test_a_failure_from_the_depths_is_explained_briefly():
    assert len(sometd(rename("w", "y"))(DEEP).explain()) < 4000


def test_queries_and_comparison():
    assert count(identity, DEEP) == DEPTH + 1
    assert collect(lambda e: e.name if isinstance(e, Var) else None, DEEP) == ["x"]
    assert equivalent(DEEP, tower(DEPTH, X))
    assert not equivalent(Cursor(DEEP), tower(DEPTH, Y))


def test_a_chain_of_uses():
    module = parse(workloads.chain(DEPTH))
    *_, last = module.walk()
    assert cone(identity)(last) == last
    assert equivalent(module, parse(to_text(module)))
    assert equivalent(module, pickle.loads(pickle.dumps(module)))
