"""Erasing and splicing, against `ast.NodeTransformer` and a plain list."""

import ast
import copy
import pickle
import random
import sysconfig
import warnings
from pathlib import Path

import pytest
from stratagem import strategies as s
from stratagem.drivers import convert, greedy, one_shot
from stratagem.ir import Cursor, IRError, Splice
from stratagem.listeners import Trace

from codemods import AstCodemod, ast_rules
from effort import effort
from languages import Add, Neg, Num, Var, X, Y, rename
from work import lines_run


@s.rule(Num)
def spell(e):
    """n => n copies of Neg([x, 0])"""
    return Splice(*(Neg([X, Num(0)]) for _ in range(e.value)))


FIXED = [s.normalize, s.innermost, greedy, lambda r: greedy(r, order="top_down")]
FIXED += [lambda r: s.repeat(s.topdown(r)), lambda r: s.all_(s.innermost(r))]
FIXED += [lambda r: s.all_topdown(s.try_(r)), lambda r: s.downup(s.try_(r))]
FIXED += [lambda r: s.repeat(s.try_all(r)), lambda r: s.repeat(s.somebu(r))]
FIXED += [lambda r: s.repeat(s.alltd(r)), lambda r: s.normalize(s.strategy(lambda here: r(here)))]
FIXED += [lambda r: convert(r, illegal=[Num], legal=[Add, Neg, Var])]


@pytest.mark.parametrize("is_heard", [False, True])
@pytest.mark.parametrize("traversal", FIXED)
def test_every_new_node_and_every_neighbour_is_visited(traversal, is_heard):
    tree = Add([Num(0), Num(0), Y, Num(3), Num(0)], (Num(1), Num(2), Y))
    result = traversal(spell)(tree, listeners=[Trace()] * is_heard)
    assert result.root == Add([Y, *[Neg([X])] * 3], (*[Neg([X])] * 3, Y))


@pytest.mark.parametrize("traversal", [s.try_all, one_shot, s.alltd, s.all_, s.some])
def test_one_pass_does_not_visit_what_it_makes(traversal):
    twice = s.rule(Var)(lambda e: Splice(e, e))
    assert traversal(twice)(Neg([X, Y, X])).root == Neg([X, X, Y, Y, X, X])


@pytest.mark.parametrize("traversal", [s.topdown, s.try_all, s.innermost, s.normalize])
@pytest.mark.parametrize("tree, where", [(Add(X, Num(0)), "Add.rhs"), (Num(2), "the root")])
def test_outside_a_sequence_it_is_an_error(traversal, tree, where):
    with pytest.raises(IRError, match=f"'spell': cannot erase or splice {where}, since"):
        traversal(spell)(tree)


def test_listeners_hear_insertions_and_erasures():
    trace = Trace()
    wrap = s.rule(Var, name="wrap")(lambda e: Splice(Num(7), e))
    s.all_(spell | wrap)(Neg([Num(0), Num(2), Y]), listeners=[trace])
    assert [(e.kind, e.before.path[-2], e.after.path[-2]) for e in trace.events] == [
        ("erase", "0", "0"),
        ("insert", "0", "0"),
        ("insert", "0", "1"),
        ("replace", "0", "1"),
        ("erase", "0", "1"),
        ("insert", "2", "2"),
    ]
    assert trace.events[0].after.is_vacant and trace.events[-1].after.node == Num(7)


@pytest.mark.parametrize("seed", range(30))
def test_places_are_tracked_as_the_items_of_a_list_are(seed):
    rng, fresh = random.Random(seed), (Neg(Num(n)) for n in range(1000))
    model = [next(fresh) for _ in range(6)]
    here = Cursor(Neg(list(model)))
    held = list(here.children())
    while model and len(held) < 20:
        at = rng.randrange(len(model))
        place = next(p for p in held if p.node is model[at]).track(here)
        new = [next(fresh) for _ in range(rng.randrange(3))]
        if new and rng.random() < 0.7:
            after = rng.random() < 0.5
            here, model[at + after : at + after] = place.insert(*new, after=after), new
        else:
            here, model[at : at + 1] = place.erase(), []
            assert pickle.loads(pickle.dumps(here)).is_vacant
            new = []
        assert here.root == Neg(model) and (not new or here.node is new[-1])
        held += [p for p in here.parent.children() if any(p.node is node for node in new)]
        for old in held:
            found, below = old.track(here), next(old.children()).track(here)
            if old.node in model:
                assert (found.node, below.node) == (old.node, old.node.operand)
            else:
                assert "erased" in found.reason and "erased a node above" in below.reason


def test_a_traversal_goes_on_after_a_splice_elsewhere():
    start = Cursor(Neg([Num(2), X, Num(0), X]))
    first, _, third, _ = start.children()
    start = start.with_label("first", first).with_label("third", third)
    far = s.try_(s.at("first", spell)) >> s.try_(s.at("third", spell))
    result = s.all_(s.try_(rename("x", "y") >> far))(start)
    assert result.root == Neg([Neg([X, Num(0)])] * 2 + [Y, Y])


@pytest.mark.parametrize("traversal", [s.try_all, s.innermost, lambda r: s.all_topdown(s.try_(r))])
def test_splices_in_a_wide_list_take_linear_work(traversal):
    def work(size):
        tree = Add([Num(0)], [Num(n % 3) for n in range(size)])
        return lines_run(lambda: traversal(spell)(tree, listeners=[Trace()]))

    assert work(400) < 4.5 * work(100)


def test_new_ast_nodes_get_a_position():
    result = s.try_all(ast_rules)(ast.parse("x = 1\nassert x == 2")).root
    with pytest.raises(AssertionError) as caught:
        exec(compile(result, "<test>", "exec"), {"log": str})
    assert caught.traceback[-1].lineno + 1 == 2


MODULES = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))


@pytest.mark.parametrize("path", MODULES[:: effort(25, 1)], ids=lambda path: path.name)
def test_a_codemod_agrees_with_node_transformer(path):
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(path.read_bytes())
    before, expected = ast.dump(tree, True, True), AstCodemod().visit(copy.deepcopy(tree))
    for listeners in [], [Trace()]:
        assert ast.dump(s.try_all(ast_rules)(tree, listeners=listeners).root) == ast.dump(expected)
    assert ast.dump(tree, True, True) == before
