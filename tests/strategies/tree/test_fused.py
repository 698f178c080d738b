"""With no listener, plain rules on a tree run in fused loops. They must not be told apart."""

import linecache
from collections import Counter
from random import Random
from unittest.mock import patch

import pytest
from attrs import frozen
from hypothesis import assume, given, strategies as st
from stratagem.drivers import greedy, one_shot
from stratagem.ir import Cursor, Failure, Splice, register_tree
from stratagem.listeners import Trace
from stratagem.strategies import (
    Diverged,
    Group,
    choice,
    innermost,
    normal_forms,
    normalize,
    progress,
    rule,
    stay,
    try_,
    try_all,
)
from stratagem.strategies.budget import Budget
from stratagem.strategies.tree import plans
from stratagem.strategies.tree.sources import patterns_of

import definitions
from histories import each_edit
from languages import Add, Mul, Neg, Num, Var, X, Y, add_numbers, add_zero, neg_neg, rename, tower

pytestmark = pytest.mark.filterwarnings("ignore:rule '(first|from_data)' is never offered")


@frozen
class Call:
    arguments: object


class Sum:
    """Its constructor flattens and simplifies, as SymPy's do."""

    def __new__(cls, *terms):
        terms = [t for each in terms for t in (each.terms if isinstance(each, Sum) else [each])]
        terms = [Neg(X) if each == Num(2) else each for each in terms if each != Num(0)]
        if len(terms) == 1:
            return terms[0]
        made = super().__new__(cls)
        made.terms = terms
        return made

    def __repr__(self):
        return f"Sum{self.terms}"


register_tree(Sum, lambda e: e.terms, lambda e, terms: Sum(*terms))


@rule(Mul)
def distribute(e):
    match e:
        case Mul(a, Add(b, c)):
            return Add(Mul(a, b), Mul(a, c))


@rule
def far_below(e):
    """It has no head, and may match only once something three levels down has changed."""
    return Num(0) if isinstance(e, Mul | Sum) and repr(e).count("'y'") > 1 else Failure("no")


@rule(Neg)
def same(e):
    return e


@rule(Call)
def unwrap(e):
    """It leaves a container, which is a place only at the start."""
    return e.arguments if isinstance(e.arguments, tuple) else None


@rule(tuple)
def first(e):
    return e[0] if e else None


@rule(Num)
def to_data(e):
    return "one" if e.value == 1 else None


@rule(str)
def from_data(e):
    return Y


@rule(Neg)
def by_a_run_of_its_own(e):
    return innermost(rename("x", "z"))(e)


@frozen
class Item:
    """It is only ever in a sequence."""

    content: object


@rule(Item)
def splice(e):
    match e.content:
        case Num(0):
            return Splice()
        case Var("y"):
            return Splice(Item(Num(1)), Neg(X), Item(Num(0)))
        case Add(a, b):
            return Splice(Item(a), Item(b))


@rule(Call)
def empty(e):
    return Num(0) if e.arguments == [] else None


RULES = [add_zero, add_numbers, neg_neg, rename("x", "y"), distribute, far_below, same]
RULES += [unwrap, first, to_data, from_data, by_a_run_of_its_own]
rule_lists = st.permutations(RULES).map(lambda rules: [*rules[:8], splice, empty])


def trees(*more):
    def grow(part):
        several = st.lists(part, max_size=3)
        return st.one_of(
            st.builds(Neg, part),
            st.builds(Add, part, part),
            st.builds(Mul, part, part),
            st.builds(
                Call, several | several.map(tuple) | st.dictionaries(st.integers(0, 2), part)
            ),
            part.map(lambda shared: Add(shared, shared)),
            st.builds(Call, st.lists(part.map(Item), max_size=4)),
            part.map(lambda shared: Call([Item(shared)] * 2)),
            *(several.map(lambda parts, cls=cls: cls(*parts)) for cls in more),
        )

    leaves = st.sampled_from([X, Y, Num(0), Num(1)])
    return st.builds(Add, *[st.recursive(leaves, grow, max_leaves=8)] * 2)


def starts(*more):
    def places(tree):
        return st.just(Cursor(tree)) | st.sampled_from(list(Cursor(tree).walk()))

    return trees(*more).flatmap(places)


def story(s, start, max_steps=100, **options):
    """The result, each rule that fired and where, and what became of every old place."""
    try:
        end, has_ended = s(start, max_steps=max_steps, **options), True
    except Diverged as error:
        end, has_ended = error.handle, False
    steps = each_edit(start.ir_version.step, end.ir_version.step)
    tracked = [repr(place.track(end)) for place in start.walk()]
    return has_ended, repr(end.root), end.path, steps, tracked


def stories(s, start, max_steps=100):
    """With prefilters from the start, from the middle of the run, and not at all."""
    told = []
    for warm_up in (0, 3, 10**9):
        with patch.object(plans, "WARM_UP", warm_up):
            told.append(story(s, start, max_steps))
    return told


def has_shared_nodes(start):
    nodes = [id(place.node) for place in start.walk()]
    return len(set(nodes)) < len(nodes) or any(type(place.node) is Mul for place in start.walk())


def first_edit(rules):
    return definitions.choice(*map(progress, rules))


SPELLINGS = {
    "normalize": (lambda r: normalize(choice(*r)), lambda r: definitions.normalize(choice(*r))),
    "innermost": (lambda r: innermost(choice(*r)), lambda r: definitions.innermost(choice(*r))),
    "greedy": (greedy, lambda r: definitions.innermost(first_edit(r))),
    "try_all": (lambda r: try_all(choice(*r)), lambda r: definitions.try_all(choice(*r))),
    "one_shot": (one_shot, lambda r: definitions.try_all(first_edit(r))),
    "top_down": (
        lambda r: greedy(r, order="top_down"),
        lambda r: definitions.normalize(first_edit(r)),
    ),
}


@pytest.mark.parametrize("fast, slow", SPELLINGS.values(), ids=SPELLINGS)
@given(rules=rule_lists, start=starts(), limit=st.sampled_from([100, 100, 1, 3]))
def test_each_loop_is_its_definition_even_when_cut_short(fast, slow, rules, start, limit):
    assume(not isinstance(start.node, Item))  # the definitions follow only one node of a splice
    expected = story(slow(rules), start, limit)
    if expected[0] or not has_shared_nodes(start):  # reusing a result counts as one rewrite
        assert stories(fast(rules), start, limit) == [expected] * 3
    assert story(fast(rules), start, limit, listeners=[Trace()]) == expected


@given(rules=rule_lists, start=starts(Sum))
def test_normalize_with_a_constructor_that_simplifies(rules, start):
    assume(not isinstance(start.node, Item))
    expected = story(definitions.normalize(choice(*rules)), start)
    assert stories(normalize(choice(*rules)), start) == [expected] * 3


@given(rules=rule_lists, start=starts(Sum))
def test_innermost_calls_such_a_constructor_as_late_as_it_does_when_heard(rules, start):
    s = innermost(choice(*rules))
    expected = story(s, start, listeners=[Trace()])
    assume(expected[0])
    assert stories(s, start) == [expected] * 3


@frozen
class Minus(Call):
    pass


def random_pattern(rng, depth, names):
    """The text of a class pattern. Its captures are taken from `names`."""

    def part():
        match rng.choice(["_", "_", "name", "class", "class", "class", "class", "or", "odd"]):
            case "name" if names:
                return names.pop()
            case "class" if depth:
                inner = random_pattern(rng, depth - 1, names)
                return f"{inner} as {names.pop()}" if names and rng.random() < 0.2 else inner
            case "or" if depth:
                return " | ".join(random_pattern(rng, depth - 1, []) for _ in range(2))
            case "odd":
                return rng.choice(["'one'", "None", "str()", "[Var(), *_]", "Sum()", "object()"])
        return "_"

    return rng.choice(
        [
            lambda: f"{rng.choice(['Add', 'Mul'])}({part()}, {part()})",
            lambda: f"{rng.choice(['Add', 'Mul'])}(rhs={part()})",
            lambda: f"{rng.choice(['Neg', 'Neg', 'Minus', 'Call'])}({part()})",
            lambda: rng.choice(["Var()", "Var('y')", "Num(0 | 2)", "Num(int())", "Num(int(_))"]),
        ]
    )()


def random_rules(rng):
    """Rules that are one `match` each, with a source that can be found."""
    lines = ["@rule(Var)", "def r(e):", " match e:", "  case Var('x'): return Y", "made = [r]"]
    for number in range(rng.randint(1, 5)):
        head = rng.choice(["", "", "Add, Mul", "Neg"])
        lines += [f"@rule({head})", f"def r{number}(e):", " match e:"]
        for _ in range(rng.randint(1, 2)):
            names = ["a", "b"]
            while (pattern := random_pattern(rng, 3, names)).count("(") < 2:
                names = ["a", "b"]
            guard = rng.choice(["", "", "", " if 'x' not in repr(e)"])
            bound = sorted({"a", "b"} - {*names})
            answers = ["None", "e", "Num(0)", "Minus(X)", "'one'", *bound * 4]
            lines += [f"  case {pattern}{guard}: return {rng.choice(answers)}"]
        lines += [f"made.append(r{number})"]
    scope, name = dict(globals()), f"rules {rng.random()}"
    linecache.cache[name] = 0, None, [f"{line}\n" for line in lines], name
    exec(compile("\n".join(lines), name, "exec"), scope)
    assert all(patterns_of(each.function) for each in scope["made"])
    return rng.sample(scope["made"], len(scope["made"]))


def random_tree(rng, depth, custom):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([X, X, Y, Num(0), Num(1)])
    a, b = (random_tree(rng, depth - 1, custom) for _ in range(2))
    common = [Add(a, b), Mul(a, b), Neg(a)] * 3
    return rng.choice([*common, Minus(a), Num(a), Call([a, b]), Sum(a, b) if custom else Call(a)])


@pytest.mark.parametrize("spelling", SPELLINGS)
@patch.dict(linecache.cache)
def test_prefilters_pass_over_no_rule_that_would_apply(spelling):
    fast, slow = SPELLINGS[spelling]
    for seed in range(100):
        rng = Random(f"{spelling} {seed}")
        rules = random_rules(rng)
        start = Cursor(random_tree(rng, 5, custom=spelling == "normalize"))
        told, expected = stories(fast(rules), start, 30), story(slow(rules), start, 30)
        assert told == [expected if expected[0] else told[2]] * 3, seed


@pytest.mark.parametrize("order", ["bottom_up", "top_down"])
def test_greedy_calls_a_constructor_once_for_all_the_children(order):
    class Pair:
        def __init__(self, *parts):
            self.parts = parts

    def rebuild(_, parts):
        built.append(list(parts))
        return Pair(*parts)

    built = []
    register_tree(Pair, lambda e: e.parts, rebuild)
    assert greedy(neg_neg, order=order)(Pair(tower(4, X), tower(2, Y))).root.parts == (X, Y)
    assert built == [[X, Y]]


def test_what_a_constructor_makes_is_an_edit_to_the_prefilters_above_it():
    s = normalize(neg_neg | rule(Num)(lambda e: Num(0) if e.value == 1 else None))
    assert [told[1] for told in stories(s, Cursor(Neg(Sum(Neg(X), Num(1)))))] == [repr(X)] * 3


@pytest.mark.parametrize("loop", [normalize, innermost])
@pytest.mark.parametrize("wrap", [choice, try_, progress, stay, lambda s: Group("all", s)])
def test_each_way_to_write_plain_rules_is_fused(monkeypatch, loop, wrap):
    monkeypatch.delattr(Cursor, "ir_sweep")
    monkeypatch.delattr(normal_forms, "CycleDetector")  # which only the general loop uses
    assert loop(wrap(add_zero | neg_neg))(Neg(Add(Neg(X), Num(0)))).root is X


@pytest.mark.parametrize("loop", [normalize, innermost])
@pytest.mark.parametrize("mistake, error", [(lambda: 1 / 0, ZeroDivisionError), (bool, TypeError)])
def test_a_mistake_is_blamed_on_the_ancestor_as_it_has_become(loop, mistake, error):
    @rule(Add)
    def broken(e):
        return mistake() if e.rhs == Neg(Y) else None

    with pytest.raises(error) as caught:
        loop(broken | rename("x", "y"))(Call([X, Add(X, Neg(X))]))
    where = "root.arguments[1] (Add(Var('y'), Neg(Var('y'))))"
    assert caught.value.__notes__ == [f"in rule 'broken' at {where}"]


def attempts(loop, tree):
    seen = Counter()
    loop(rule(Add, Neg)(lambda e: seen.update([type(e)])) | add_zero)(tree)
    return seen.total()


@pytest.mark.parametrize("loop", [normalize, innermost])
def test_what_is_normal_is_not_looked_at_again(loop):
    shared = X
    for _ in range(50):
        shared = Add(shared, shared)
    assert attempts(loop, shared) == 50
    tree = tower(200, X)
    for _ in range(200):
        tree = Add(tree, Num(0))
    assert attempts(loop, tree) in (400, 401)  # what lands at the start is tried afresh


def test_normalize_rebuilds_nothing_for_ancestors_that_no_rule_is_for():
    class Counted(list):
        copies = 0

        def __copy__(self):
            Counted.copies += 1
            return Counted(self)

    normalize(add_zero)(Call(Counted([Add(Add(X, Y), Add(X, Num(0)))] * 100)))
    assert Counted.copies == 1


def test_retrying_ancestors_counts_as_work():
    """Or else a rule that nests for ever would take the square of the allowance of rewrites."""
    budget = Budget(start := Cursor(X), 100)
    with pytest.raises(Diverged):
        normalize(rule(lambda e: Neg(e) if e is X else None))._apply(start, budget)
    assert budget.work == sum(range(100))


@pytest.mark.parametrize("loop", [normalize, innermost])
@pytest.mark.parametrize("listeners", [[], [Trace()]])
def test_a_container_that_was_passed_over_is_a_place_once_it_is_the_root(loop, listeners):
    late = rule(Call)(lambda e: e.arguments[0] if e.arguments[1] is not X else None)
    to_y = rule(Var)(lambda e: Y if e is X else None)
    assert loop(late | first | to_y)(Call([(Num(1),), X]), listeners=listeners).root == Num(1)


def test_innermost_notices_that_it_is_going_round():
    with pytest.raises(Diverged, match="keeps coming back"):
        innermost(rename("x", "y") | rename("y", "x"))(Add(Num(1), X))
