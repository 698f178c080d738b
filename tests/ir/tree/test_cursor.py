"""The zipper: moving, replacing and tracking."""

import pickle

import pytest
from stratagem.ir import Cursor, IRError
from stratagem.strategies import all_, apply_once, innermost, normalize, topdown, try_all

from languages import Add, Neg, Num, X, Y, add_zero, rename, tower

TREE = Add(Add(X, Num(0)), [Neg(Y)])


def test_places_know_their_paths_and_parents():
    top = Cursor(TREE)
    places = list(top.walk())
    assert [place.path for place in places] == [
        "",
        ".lhs",
        ".lhs.lhs",
        ".lhs.rhs",
        ".rhs[0]",
        ".rhs[0].operand",
    ]
    assert [place.parent for place in places] == [None, top, places[1], places[1], top, places[4]]
    assert [place.node for place in top.walk(post_order=True)][:3] == [X, Num(0), TREE.lhs]


def test_replacing_makes_a_new_version():
    place = list(Cursor(TREE).walk())[-1]
    after = place.replace(X)
    assert after.root == Add(TREE.lhs, [Neg(X)])
    assert place.root is TREE
    assert after != place
    assert place.replace(place.node) is place


def test_a_place_survives_edits_at_below_and_beside_it():
    top = Cursor(TREE)
    left, right = top.children()
    for later in (topdown(add_zero)(top), topdown(rename("y", "z"))(top), right.replace(Num(5))):
        assert left.track(later).node is later.root.lhs
        assert right.track(later).node is later.root.rhs[0]


def test_a_place_is_gone_once_a_node_above_is_replaced():
    top = Cursor(TREE)
    x = list(top.walk())[2]
    assert "add_zero" in x.track(topdown(add_zero)(top)).reason


def test_a_place_beside_one_that_became_data_keeps_its_path():
    left, right = Cursor(Add(X, Y)).children()
    assert right.track(left.replace(3)).node is Y


def test_tracking_needs_a_descendant():
    top = Cursor(TREE)
    one, other = top.replace(X), top.replace(Y)
    for old, new in ((one, other), (one, top), (top, Cursor(TREE))):
        assert "does not descend" in old.track(new).reason


def test_a_handle_pickles_with_its_place():
    place = pickle.loads(pickle.dumps(apply_once(rename("y", "z"))(TREE)))
    assert (place.path, place.node.name, place.root.lhs) == (".rhs[0].operand", "z", TREE.lhs)


def test_a_deep_place_prints_briefly():
    assert len(repr(apply_once(rename("x", "y"))(tower(100_000, X)))) < 200
    assert len(repr(Cursor(tower(100_000, X)))) < 200


def test_a_wide_node_is_copied_once_however_many_children_change():
    class Counted(list):
        copies = 0

        def __copy__(self):
            Counted.copies += 1
            return Counted(self)

    assert all_(rename("x", "y"))(Neg(Counted([X] * 1000))).root.operand == [Y] * 1000
    assert Counted.copies == 1


@pytest.mark.parametrize("traversal", [topdown, try_all, normalize, innermost])
def test_a_cycle_is_an_error_not_a_hang(traversal):
    tree = Neg([])
    tree.operand.append(tree)
    with pytest.raises(IRError, match="has a cycle"):
        traversal(add_zero)(tree)
