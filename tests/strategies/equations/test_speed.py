"""Compiled equations do what their definition does, and `normalize` knows how deep rules look."""

import operator
from random import Random
from unittest.mock import patch

import pytest
from attrs import field, frozen
from stratagem.ir import DATA, Cursor, IRError, Splice, register_data
from stratagem.strategies import Diverged, choice, computed, equation, innermost, normalize, rule
from stratagem.strategies.budget import Budget
from stratagem.strategies.tree import fused, normaliser, plans

import definitions
from histories import each_edit
from languages import Add, Mul, Neg, Num, Var, X, Y, tower


@frozen
class Call:
    arguments: tuple


@frozen
class Cast:
    operand: object
    type: object = field(metadata=DATA)


@frozen
class Minus(Neg):
    pass


@frozen
class Stamped:
    operand: object
    stamp: str = field(init=False)

    def __attrs_post_init__(self):
        object.__setattr__(self, "stamp", type(self.operand).__name__)


def as_function(law):
    """The same rule, by the matcher and the builder that define it."""
    return rule(*law.heads, name=law.name)(lambda e: law.rewrite(e))


LAWS = [
    equation(lambda x: (Add(x, Num(0)), x), commutative=[Add]),
    equation(lambda x: (Neg(Neg(x)), x)),
    equation(lambda: (X, Y)),
    equation(lambda x: (Add(x, x), Mul(Num(2), x))),
    equation(lambda m, n: (Add(Num(m), Num(n)), Num(computed(operator.add, m, n)))),
    equation(lambda x, y, z: (Mul(x, Add(y, z)), Add(Mul(x, y), Mul(x, z)))),
    equation(lambda x, y: (Neg(Add(x, y)), Add(Neg(x), Neg(y)))),
    equation(lambda x, y: (Mul(x, y), Neg(x)), when=lambda y: "'x'" not in repr(y)),
    equation(lambda x, r: (Call((Neg(x), *r)), Call((*r, Add(x, Num(0)), X)))),
    equation(lambda x: (Call((x,)), computed(lambda x: Neg(Minus(x)), x))),
    equation(lambda x, t: (Cast(x, t), Add(x, t)), when=lambda x: type(x) is not Num),
    equation(lambda x: (Mul(Num(1), x), Cast(Num(1), Neg(Neg(x))))),
    equation(lambda x: (Mul(x, Num(0)), Stamped(Neg(Neg(x))))),
]


def random_tree(rng, depth, shares):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([Var("x"), Var("y"), Num(0), Num(1)])
    a, b = (random_tree(rng, depth - 1, shares) for _ in "ab")
    rare = [Minus(a), Call((a,)), Call([Neg(a), b]), Cast(a, b), Add(a, a if shares else b)]
    return rng.choice([Add(a, b), Mul(a, b), Neg(a)] * 2 + rare)


def story(s, tree, max_steps=300):
    start = Cursor(tree)
    try:
        end = s(start, max_steps=max_steps)
    except Diverged as error:
        return str(error), repr(error.handle.root)
    return repr(end.root), each_edit(start.ir_version.step, end.ir_version.step)


@pytest.fixture
def only_the_normaliser(monkeypatch):
    monkeypatch.delattr(fused, "Run")


@pytest.mark.parametrize("room", [0, 2, 100])
def test_the_normaliser_is_the_definition(room, monkeypatch):
    monkeypatch.setattr(normaliser, "ROOM", room)
    for seed in range(40):
        rng = Random(f"{room} {seed}")
        laws = Random(seed // 10 + room).sample(LAWS, 11)
        tree, functions = random_tree(rng, 4, shares=True), choice(*map(as_function, laws))
        expected = story(definitions.innermost(functions), tree, 2000)
        with patch.object(fused, "Run", None):
            assert story(innermost(choice(*laws)), tree, 2000) == expected
        assert story(innermost(choice(*laws)), tree, 3) == story(innermost(functions), tree, 3)


@rule(Call, depth=1)
def unwrap(e):
    return (
        Y if any(type(part) is Neg and type(part.operand) is Num for part in e.arguments) else None
    )


@rule(Num, depth=0)
def to_zero(e):
    return Num(0) if e.value == 1 else None


OTHERS = [
    unwrap,
    to_zero,
    equation(lambda x, r: (Call((x, Neg(x), *r)), Call((*r,))), commutative=[Call]),
    equation(lambda x, r: (Mul(Mul(x, x), r), r), commutative=[Mul], associative=[Mul]),
    equation(lambda x: (Neg(x), computed(lambda x: None if "'x'" in repr(x) else Y, x))),
]


def test_normalize_is_the_definition(monkeypatch):
    monkeypatch.setattr(plans, "WARM_UP", 0)
    for seed in range(120):
        rng = Random(seed)
        rules = choice(*rng.sample([*LAWS[:2], *LAWS[3:5], *LAWS[6:], *OTHERS], 3), LAWS[2])
        tree = random_tree(rng, 4, shares=False)
        assert story(normalize(rules), tree) == story(definitions.normalize(rules), tree), seed


@pytest.mark.parametrize("height", range(9))
def test_a_repeated_variable_and_a_guard_see_an_edit_at_any_depth(height, monkeypatch):
    monkeypatch.setattr(plans, "WARM_UP", 0)
    deep, same = tower(height, X), tower(height, Y)
    assert normalize(LAWS[3] | LAWS[2])(Add(deep, same)).root == Mul(Num(2), same)
    assert normalize(LAWS[7] | LAWS[2])(Mul(Y, deep)).root == Neg(Y)


def test_equations_agree_with_match_statements():
    @rule(Add, Mul)
    def by_hand(e):
        match e:
            case Add(x, Num(0)) | Add(Num(0), x):
                return x
            case Add(x, y) if x == y:
                return Mul(Num(2), x)
            case Mul(x, Add(y, z)):
                return Add(Mul(x, y), Mul(x, z))

    laws = LAWS[0] | LAWS[3] | LAWS[5]
    for seed in range(40):
        for place in Cursor(random_tree(Random(seed), 4, shares=True)).walk():
            ours, theirs = laws(place.node), by_hand(place.node)
            assert (ours.root if ours else None) == (theirs.root if theirs else None)


@rule(Add, depth=1)
def opaque(e):
    return e.lhs if type(e.rhs) is Num and e.rhs.value == 0 else None


@pytest.mark.parametrize(
    "above",
    [
        LAWS[0],
        LAWS[3],
        equation(lambda x, y: (Add(x, y), x), when=lambda y: y == X),
        equation(lambda x, y: (Add(x, y), x), when=lambda x: x is X, depth=0),
        equation(lambda x, y: (Mul(Num(x), y), y)),
        opaque,
    ],
    ids=range(6),
)
def test_normalize_is_linear_on_a_chain(above):
    def work(size):
        tree = tower(2 * size, Num(1))
        for _ in range(size):
            tree = Add(tree, Y)
        budget = Budget(start := Cursor(Mul(X, tree)), None)
        normalize(above | LAWS[1])._apply(start, budget)
        assert budget.rewrites == size
        return budget.work

    assert work(2400) < 2.1 * work(1200) < 30 * 1200


def test_the_normaliser_does_not_recurse_and_keeps_sharing(only_the_normaliser):
    push = equation(lambda x, y: (Add(Neg(x), y), Neg(Add(x, y))))
    result = innermost(push)(Add(tower(20_000, X), Y))
    assert [type(place.node) for place in result.walk()][-4:] == [Neg, Add, Var, Var]
    tree = Var("x")
    for _ in range(60):
        tree = Mul(tree, tree)
    node = innermost(LAWS[2])(tree).root
    for _ in range(60):
        assert node.lhs is node.rhs
        node = node.lhs
    assert node == Y


def test_problems_are_reported_as_they_are_for_functions():
    with pytest.raises(Diverged, match="keeps coming back"):
        innermost(equation(lambda x, y: (Add(x, y), Add(y, x))))(Neg(Add(X, Y)))
    invert = equation(lambda n: (Neg(Num(n)), Num(computed(operator.truediv, 1, n))), name="invert")
    with pytest.raises(ZeroDivisionError) as caught:
        innermost(invert)(Add(X, Neg(Neg(Num(float("inf"))))))
    assert caught.value.__notes__ == ["in rule 'invert' at root.rhs (Neg(Num(0.0)))"]
    (items := []).append(Call(items))
    with pytest.raises(IRError, match="has a cycle"):
        innermost(LAWS[1])(items[0])
    erase = equation(lambda: (X, Splice()))
    assert innermost(erase)(Call((X, Y))).root == Call((Y,))


def test_a_class_that_is_registered_later_is_respected():
    @frozen
    class Box:
        content: object

    assert innermost(LAWS[2])(Neg(Box(X))).root == Neg(Box(Y))
    register_data(Box)
    assert innermost(LAWS[2])(Neg(Box(X))).root == Neg(Box(X))


def test_places_are_tracked_through_the_normaliser(only_the_normaliser):
    start = Cursor(Add(Neg(Neg(Var("x"))), Mul(Var("x"), Y)))
    left, right = start.children()
    end = innermost(LAWS[1] | LAWS[2])(start).replace(Add(Y, Y))
    middle = innermost(LAWS[1] | LAWS[2])(start)
    assert right.track(middle).node == Mul(Y, Y)
    assert LAWS[1].name in next(left.children()).track(middle).reason
    assert middle.track(end).reason and start.track(end) == end


def test_strings_stay_data(only_the_normaliser):
    text = "'\"\n) or 1/0 {call} yield"
    law = equation(lambda: (Var(text), Var(text[1:])), name=text)
    assert innermost(law)(Neg(Var(text))).root == Neg(Var(text[1:])) == Neg(law(Var(text)).root)
