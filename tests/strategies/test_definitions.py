"""Each optimised combinator equals its definition: same result, same place, same events."""

import pytest
from attrs import frozen
from hypothesis import assume, given, settings, strategies as st
from stratagem.dialects import arith, scf
from stratagem.drivers import cone, enclosing, greedy, one_shot, producer, users
from stratagem.ir import Cursor, Op, to_text
from stratagem.listeners import Trace
from stratagem.strategies import (
    Diverged,
    apply_n,
    apply_once,
    at,
    child,
    count,
    fail,
    identity,
    label,
    matches,
    nth,
    progress,
    rule,
    strategy,
)

import definitions
from definitions import BINARY, UNARY, by_definition, expressions, optimised
from languages import (
    Add,
    Mul,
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
    neg_neg,
    plus_constants,
    plus_zero,
    rename,
)


@frozen
class Call:
    arguments: tuple


@rule(Mul)
def distribute(e):
    match e:
        case Mul(a, Add(b, c)):
            return Add(Mul(a, b), Mul(a, c))


@rule(Call)
def drop_first(e):
    return Call(e.arguments[1:]) if e.arguments[:1] == (Y,) else None


@rule
def grandchild_y(e):
    """It has no head, and sees two levels down."""
    match e:
        case Neg(Add(Var("y"), _)):
            return Num(0)


@strategy
def under_neg(here):
    """It sees its context, so its failures cannot be remembered."""
    if isinstance(here.node, Num) and "Var(name='x')" not in repr(here.root):
        return here.replace(Y)


@rule(Neg)
def same(e):
    return e


TREES = st.recursive(
    st.sampled_from([X, Y, Num(0), Num(1)]),
    lambda part: st.one_of(
        st.builds(Neg, part),
        st.builds(Add, part, part),
        st.builds(Mul, part, part),
        st.builds(Call, st.lists(part, max_size=3).map(tuple)),
        part.map(lambda shared: Add(shared, shared)),
    ),
    max_leaves=10,
)
TREE_RULES = [add_zero, add_numbers, neg_neg, rename("x", "y"), distribute, drop_first]
TREE_RULES += [grandchild_y, same]
TREE_LEAVES = [*TREE_RULES, under_neg, child(0, add_zero), at("a", rename("x", "y"))]


@rule(arith.addi, arith.muli, arith.constant)
def erase_unused(op):
    return None if op.users else op.erase()


@rule(arith.muli)
def merge_with_previous(op):
    match op.previous:
        case arith.muli(a, b) as twin if (a, b) == op.operands:
            return op.replace(twin)


@rule(arith.constant)
def hoist(op):
    return op.move(before=op.parent) if op.parent.name == "scf.for" else None


@rule(scf.for_)
def run_once(op):
    body = op.regions[0].entry
    return op.inline(body, [op.operands[0], op.operands[3]]) if len(body.ops) < 3 else None


@rule(arith.addi)
def mark_sole_user(op):
    match op.users:
        case [user] if not user.attributes:
            return user.set_attributes(marked=True)


@rule(arith.addi, arith.muli, arith.constant)
def is_arith(op):
    return op


@st.composite
def programs(draw):
    counter = iter(range(1000))

    def block(values, depth):
        lines, values = [], list(values)
        for _ in range(draw(st.integers(1, 6 - 2 * depth))):
            n, pick = next(counter), st.sampled_from(values[::-1])
            kind = draw(st.sampled_from(["addi", "muli", "0", "2", "for"][: 5 - (depth > 1)]))
            if kind == "for":
                head = f"scf.for %i{n} = %a to %b step %a iter_args(%s{n} = {draw(pick)})"
                body, last = block([*values, f"%s{n}"], depth + 1)
                lines.append(f"%v{n} = {head} -> i32 : i32 {{\n{body}\nscf.yield {last} : i32\n}}")
            elif kind.isdigit():
                lines.append(f"%v{n} = arith.constant {kind} : i32")
            else:
                lines.append(f"%v{n} = arith.{kind} {draw(pick)}, {draw(pick)} : i32")
            values.append(f"%v{n}")
        return "\n".join(lines), values[-1]

    body, last = block(["%a", "%zero"], 0)
    return function(f"%zero = arith.constant 0 : i32\n{body}\nreturn {last} : i32")


SSA_RULES = [plus_zero, plus_constants, mul_two, erase_unused, merge_with_previous, hoist]
SSA_RULES += [run_once, mark_sole_user, is_arith]
SSA_LEAVES = [*SSA_RULES, producer(0, plus_zero), users(mul_two), cone(plus_zero | identity)]
SSA_LEAVES += [enclosing(run_once), at("a", plus_zero), is_arith >> erase_unused]

KINDS = {"tree": (TREES.map(Cursor), TREE_LEAVES), "ssa": (programs(), SSA_LEAVES)}
EXPRESSIONS = {
    kind: expressions([*leaves, identity, fail, label("a")]) for kind, (_, leaves) in KINDS.items()
}


def seen(place):
    """A handle's program and place, or None for a failure."""
    if not place:
        return None
    if not isinstance(place, Op):
        return place.root, place.path
    order = list(place.root.walk())
    if place.is_vacant:
        return to_text(place.root), [
            each and order.index(each) for each in (place.parent, place.previous)
        ]
    return to_text(place.root), order.index(place)


def outcome(s, start, heard=True):
    trace = Trace()
    result = s(start, listeners=[trace] * heard, max_steps=300)
    events = [(e.kind, e.rule, seen(e.before), seen(e.after)) for e in trace.events]
    return seen(result), (result and seen(result.labelled("a"))) or None, events


def assert_same(fast, slow, start):
    try:
        expected = outcome(slow, start)
    except Diverged:
        assume(False)
    assert outcome(fast, start) == expected
    assert outcome(fast, start, heard=False)[:2] == expected[:2]


def a_start(data, kind):
    root = data.draw(KINDS[kind][0])
    places = st.sampled_from(list(root.walk()))
    return data.draw(st.just(root) | places).with_label("a", data.draw(places))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "definition",
    [each for each in UNARY + BINARY if each.__module__ == "definitions"],
    ids=lambda each: each.__name__,
)
@settings(max_examples=settings().max_examples // 3)
@given(data=st.data())
def test_combinators(kind, definition, data):
    parts = [data.draw(EXPRESSIONS[kind]) for _ in range(1 + (definition in BINARY))]
    whole = (definition, *parts)
    assert_same(optimised(whole), by_definition(whole), a_start(data, kind))


@pytest.mark.parametrize("kind, rules", [("tree", TREE_RULES), ("ssa", SSA_RULES)])
@pytest.mark.parametrize("definition", [definitions.normalize, definitions.innermost])
@given(data=st.data())
def test_normal_forms_of_many_rules(kind, rules, definition, data):
    whole = (definition, (definitions.choice, *data.draw(st.permutations(rules))[:6]))
    assert_same(optimised(whole), by_definition(whole), a_start(data, kind))


def test_normalize_sees_what_is_read_after_a_rule_that_makes_no_edit():
    module = function("%x = arith.addi %a, %b : i32\n%y = arith.muli %x, %x : i32\nreturn %a : i32")
    whole = (definitions.normalize, is_arith >> erase_unused)
    assert_same(optimised(whole), by_definition(whole), module)


def test_a_match_that_moves_out_of_the_subtree_is_not_followed():
    module = function(
        "scf.for %i = %a to %b step %a : i32 {\n%c = arith.constant 1 : i32\n}\nreturn %a : i32"
    )
    assert apply_once(hoist)(find(module, "scf.for")).name == "scf.for"


@pytest.mark.parametrize(
    "driver, definition", [(greedy, definitions.innermost), (one_shot, definitions.try_all)]
)
@given(rules=st.lists(st.sampled_from(TREE_LEAVES), min_size=2), data=st.data())
def test_drivers_on_trees(driver, definition, rules, data):
    first_edit = definitions.choice(*map(progress, rules))
    assert_same(driver(rules), definition(first_edit), a_start(data, "tree"))


@given(rules=st.permutations(SSA_RULES), module=programs())
def test_greedy_on_ssa_ends_at_a_fixed_point_whoever_listens(rules, module):
    driver = greedy(rules[:5])
    assert outcome(driver, module, heard=False)[0] == outcome(driver, module)[0]
    edits = map(progress, [erase_unused, *rules[:5]])
    assert not definitions.topdown(definitions.choice(*edits))(driver(module))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data(), n=st.integers(0, 3))
def test_counting(kind, data, n):
    s, start = optimised(data.draw(EXPRESSIONS[kind])), a_start(data, kind)
    assert_same(apply_n(s, n), definitions.seq(*[s] * n), start)
    places = [place for place in start.walk() if s(place)]
    assert (list(matches(s, start)), count(s, start)) == (places, len(places))
    assert seen(nth(n, s)(start)) == (
        seen(strategy(lambda _: s(places[n]))(start)) if n < len(places) else None
    )
