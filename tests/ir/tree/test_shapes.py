"""Which parts of a Python object are children, and how it is rebuilt."""

import ast
import dataclasses
import enum
from collections import OrderedDict, defaultdict
from functools import cached_property
from typing import NamedTuple

import attrs
import pytest
from pyrsistent import pmap, pvector
from stratagem.ir import DATA, Cursor, equivalent, register_data, register_tree
from stratagem.strategies import all_, innermost, normalize, rule, topdown, try_all

from languages import Add, Num, Var, X, Y, rename, tower

x_to_y = rename("x", "y")


def children(tree):
    return [child.node for child in Cursor(tree).children()]


@dataclasses.dataclass
class Box:
    content: object


@dataclasses.dataclass(frozen=True, slots=True)
class SlottedBox:
    content: object


class Pair(NamedTuple):
    first: object
    second: object


@pytest.mark.parametrize(
    "wrap",
    [
        lambda e: e,
        lambda e: (1, e),
        lambda e: [[e], "text"],
        lambda e: pvector([e, None]),
        lambda e: {"k": e, "n": 1},
        lambda e: OrderedDict(k=[e]),
        lambda e: defaultdict(list, k=e),
        lambda e: pmap({"k": e, "j": 2}),
        lambda e: Pair(3, e),
        SlottedBox,
    ],
)
def test_a_node_is_found_and_rebuilt_through_any_holder(wrap):
    before = Box(wrap(X))
    after = topdown(x_to_y)(before).root
    assert after == Box(wrap(Y))
    assert type(after.content) is type(before.content)
    assert before == Box(wrap(X))


def test_children_come_in_field_order():
    assert children(Add([X, (Num(1),)], {"k": Y})) == [X, Num(1), Y]


def test_enums_sets_classes_and_strings_are_data():
    class Colour(Box, enum.Enum):
        RED = X

    assert children(Box([Colour.RED, frozenset([X]), Var, "x"])) == []


def test_a_class_or_a_field_can_opt_out():
    @register_data
    @attrs.frozen
    class Type:
        inner: object

    @attrs.frozen
    class Typed:
        value: object
        type: object
        origin: object = attrs.field(metadata=DATA)

    assert try_all(x_to_y)(Typed(X, Type(X), X)).root == Typed(Y, Type(X), X)


def test_ast_contexts_and_operators_are_data_and_positions_survive():
    @rule(ast.Name)
    def shout(e):
        return ast.Name(e.id.upper(), e.ctx)

    tree = ast.parse("\nprint(a + -b)")
    assert [type(node).__name__ for node in children(tree.body[0].value.args[0])] == [
        "Name",
        "UnaryOp",
    ]
    result = try_all(shout)(tree).root
    assert (ast.unparse(result), result.body[0].lineno) == ("PRINT(A + -B)", 2)
    assert ast.unparse(tree) == "print(a + -b)"


@pytest.mark.parametrize("slots", [True, False])
def test_rebuilding_keeps_state_and_drops_caches(slots):
    @attrs.frozen(cache_hash=True, slots=slots)
    class Node:
        child: object
        scale: int = attrs.field(converter=lambda n: n * 10)
        serial: int = attrs.field(init=False, default=0, eq=False)
        unset: int = attrs.field(init=False, eq=False, repr=False)

        @cached_property
        def text(self):
            return self.child.name

    before = Node(X, 1)
    object.__setattr__(before, "serial", 7)
    assert (before.text, hash(before)) == ("x", hash(Node(X, 1)))
    after = topdown(x_to_y)(before).root
    assert (after.scale, after.serial, after.text) == (10, 7, "y")
    assert hash(after) == hash(Node(Y, 1))
    assert not hasattr(after, "unset")


def test_post_init_does_not_run_again_and_its_attributes_stay():
    @dataclasses.dataclass
    class Node:
        child: object
        count: int

        def __post_init__(self):
            self.count += 1
            self.note = "kept"

    after = topdown(x_to_y)(Node(X, 0)).root
    assert (after.child, after.count, after.note) == (Y, 1, "kept")


def test_unchanged_subtrees_keep_their_identity():
    tree = Add(Add(Num(1), Num(2)), X)
    assert topdown(x_to_y)(tree).root.lhs is tree.lhs
    assert try_all(rename("z", "y"))(tree).root is tree


def test_a_shared_node_is_one_place_for_each_occurrence():
    assert topdown(x_to_y)(Add(X, X)).root == Add(Y, X)
    assert normalize(x_to_y)(Add(X, X)).root == Add(Y, Y)


def test_the_engine_never_compares_or_hashes_nodes():
    @attrs.frozen(eq=False)
    class Touchy:
        child: object

        def __eq__(self, other):
            raise AssertionError

        __hash__ = __bool__ = __eq__

    assert normalize(x_to_y)(Touchy(Touchy(X))).root.child.child == Y


def test_a_registered_class_is_rebuilt_once_for_all_its_children():
    built = []

    class Call:
        def __init__(self, name, *arguments):
            self.name, self.arguments = name, arguments
            built.append(name)

    register_tree(Call, lambda e: e.arguments, lambda e, arguments: Call(e.name, *arguments))
    result = all_(x_to_y)(Call("f", X, X, X)).root
    assert (result.arguments, built) == ((Y, Y, Y), ["f", "f"])
    assert equivalent(result, Call("f", Y, Y, Y))
    assert not equivalent(result, Call("g", Y, Y, Y))


@pytest.mark.parametrize("falsy", [0, "", (), 0.0])
def test_a_falsy_replacement_is_a_match(falsy):
    assert topdown(rule(Var)(lambda e: falsy))(Box(X)).root.content is falsy


@pytest.mark.parametrize("answer", [True, False])
@pytest.mark.parametrize("traversal", [topdown, normalize])
def test_a_rule_that_returns_a_bool_is_a_mistake(traversal, answer):
    with pytest.raises(TypeError, match=f"not {answer}"):
        traversal(rule(lambda e: answer))(X)


@pytest.mark.parametrize("a, b", [(1, 1.0), (1, True), (-1, -2), (0.0, -0.0), ((1,), [1])])
def test_equivalent_tells_look_alikes_apart(a, b):
    assert equivalent(Num(a), Num(a))
    assert not equivalent(Num(a), Num(b))


def test_equivalent_takes_nan_as_itself_and_does_not_recurse():
    assert equivalent(tower(100_000, Num(float("nan"))), tower(100_000, Num(float("nan"))))
    assert not equivalent(tower(100_000, X), tower(100_000, Y))


@pytest.mark.parametrize("name", ["lambda", "a b", "x); raise SystemExit #", "\ufb01", "node", "'"])
@pytest.mark.parametrize("traversal", [try_all, normalize])
def test_any_string_can_name_a_field(traversal, name):
    tree = type("Odd", (ast.AST,), {"_fields": (name, "absent")})()
    setattr(tree, name, X)
    assert vars(traversal(x_to_y)(tree).root) == {name: Y}


def test_a_class_that_was_data_can_be_registered_later():
    class Late:
        def __init__(self, child):
            self.child = child

    tree = Box(SlottedBox(Late(X)))
    assert normalize(x_to_y)(tree).root is tree
    register_tree(Late, lambda e: [e.child], lambda e, children: Late(*children))
    assert normalize(x_to_y)(tree).root.content.content.child == Y


@pytest.mark.parametrize("traversal", [normalize, innermost])
def test_a_sole_field_may_be_unset(traversal):
    tree = Add(SlottedBox.__new__(SlottedBox), X)
    assert traversal(x_to_y)(tree).root.rhs == Y
