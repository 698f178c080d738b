"""`backwards=True` is the same search in the tree's mirror image."""

import pytest
from attrs import frozen
from stratagem.strategies import bottomup, rule, topdown


@frozen
class Node:
    name: str
    parts: tuple = ()


@pytest.mark.parametrize("search, order", [(topdown, "aebdc"), (bottomup, "edcba")])
def test_the_last_child_is_tried_first(search, order):
    seen = []
    tree = Node("a", (Node("b", (Node("c"), Node("d"))), Node("e")))
    assert not search(rule(Node)(lambda node: seen.append(node.name)), backwards=True)(tree)
    assert "".join(seen) == order
