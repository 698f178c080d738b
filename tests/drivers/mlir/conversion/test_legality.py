"""What `convert` aims at, how it searches, and what it says when it fails."""

import pickle
from collections import Counter

import pytest
from attrs import frozen
from stratagem.dialects import arith
from stratagem.drivers import convert, greedy
from stratagem.ir import Draft, Failure, Listener, parse, to_text
from stratagem.listeners import Trace
from stratagem.strategies import Diverged, identity, rule


def program(*names):
    return parse("\n".join(f'"{name}"() : () -> ()' for name in names))


def names(result):
    return [op.name for op in result.unwrap().root.walk()][1:]


def to(old, *new, name=None):
    @rule(old, name=name or f"{old}_to_{'_'.join(new)}".replace("t.", ""))
    def rewrite(op):
        return op.replace(before=[Draft(each) for each in new])

    return rewrite


class Attempts(Listener):
    count = 0

    def on_attempt(self, rule, place):
        self.count += 1


def test_partial_leaves_what_is_not_listed_and_full_does_not():
    module, options = program("t.a", "u.x"), {"legal": ["t.b"], "illegal": ["t.a"]}
    assert names(convert(to("t.a", "t.b"), **options)(module)) == ["t.b", "u.x"]
    failure = convert(to("t.a", "t.b"), full=True, **options)(module)
    assert "'u.x' at <string>:2:1 is not listed as legal" in failure.explain()


def test_a_legal_op_is_left_alone_and_an_unlisted_one_is_offered():
    rules = [to("t.a", "t.b"), to("u.x", "t.b")]
    assert names(convert(rules, legal=["t"])(program("t.a", "u.x"))) == ["t.a", "t.b"]


def test_without_a_legal_list_rules_may_make_whatever_is_not_illegal():
    assert names(convert(to("t.a", "u.x"), illegal=["t"])(program("t.a"))) == ["u.x"]
    assert not convert(to("t.a", "u.x"), illegal=["t"], legal=["v"])(program("t.a"))


def test_an_op_beats_its_dialect_which_beats_the_star():
    module = program("t.a", "t.b", "u.x")
    failure = convert(legal=["t.a", "*"], illegal=["t"])(module)
    assert [cause.place.name for cause in failure.causes] == ["t.b"]
    failure = convert(legal=["t"], illegal=["t.a", "*"])(module)
    assert [cause.place.name for cause in failure.causes] == ["t.a", "u.x"]


def test_dynamic_legality_and_op_classes():
    module = parse("%a = arith.constant 1 : i32\n%b = arith.constant 1 : i64")
    for options in (
        {"legal": {arith.constant: lambda op: str(op.type) == "i32"}},
        {"illegal": ["t", {"arith": lambda op: str(op.type) == "i64"}]},
    ):
        assert [c.place.result.name for c in convert(**options)(module).causes] == ["b"]


def test_recursive_legality():
    module = parse('"k.kernel"() ({ "t.a"() : () -> () }) : () -> ()\n"t.a"() : () -> ()')
    options = {"legal": ["t.b"], "illegal": ["t.a"], "full": True}
    result = convert(to("t.a", "t.b"), recursive=["k.kernel"], **options)(module)
    assert names(result) == ["k.kernel", "t.a", "t.b"]
    assert not convert(to("t.a", "t.b"), recursive={"k.kernel": lambda _: False}, **options)(module)


def test_a_dead_end_is_backed_out_of_and_never_heard():
    rules = [to("t.a", "t.c", "t.d"), to("t.d", "t.e"), to("t.a", "t.b"), to("t.b", "t.c")]
    trace = Trace()
    result = convert(rules, legal=["t.c"], illegal=["t.a"], listeners=[trace])(program("t.a"))
    assert names(result) == ["t.c"]
    assert {event.rule for event in trace.events} == {"a_to_b", "b_to_c"}


def test_an_op_changed_in_place_is_converted_at_once():
    count = rule("t.a")(
        lambda op: op.set_attributes(n=len(op.attributes), **{f"k{len(op.attributes)}": 0})
    )
    result = convert(count, legal={"t.a": lambda op: "k3" in op.attributes})(program("t.a"))
    assert sorted(next(result.children()).attributes) == ["k0", "k2", "k3", "n"]


def test_a_rule_for_an_unlisted_op_may_edit_only_its_neighbour():
    mark = rule("u.x")(lambda op: op.next.set_attributes(seen=True))
    assert "seen" in to_text(convert(mark)(program("u.x", "u.y")))


def test_a_rule_that_spoils_a_legal_op_is_a_dead_end():
    module = parse('%x = "t.a"() : () -> i32\n"t.use"(%x) : (i32) -> ()')
    wide = rule("t.a")(lambda op: op.replace(Draft("t.b", types=["i64"]), retype=True))
    same = rule("t.a")(lambda op: op.replace(Draft("t.c", types=["i32"])))
    legal = ["t", {"t.use": lambda op: str(op.operands[0].type) == "i32"}]
    assert names(convert([wide, same], legal=legal, illegal="t.a")(module)) == ["t.c", "t.use"]


def test_a_cycle_is_cut_and_does_not_spoil_a_later_way():
    rules = [to("t.r", "t.y", "t.x"), to("t.y", "t.x"), to("t.x", "t.y"), to("t.y", "u.ok")]
    assert names(convert(rules, legal=["u"], illegal=["t"])(program("t.r"))) == ["u.ok", "u.ok"]


def test_a_rule_may_recur_on_a_smaller_op():
    @rule("t.loop")
    def peel(op):
        inner = [child.clone() for child in op.children()]
        return op.replace(before=inner)

    text = '"t.loop"() ({' * 4 + '"u.x"() : () -> ()' + "}) : () -> ()" * 4
    assert names(convert(peel, legal=["u"], illegal=["t"])(parse(text))) == ["u.x"]


@pytest.mark.parametrize("succeeds", [False, True])
def test_many_ways_to_one_place_are_not_all_explored(succeeds):
    rules = []
    for n in range(30):
        rules += [to(f"t.a{n}", f"t.a{n + 1}", f"t.dead{n}"), to(f"t.a{n}", f"t.a{n + 1}")]
    attempts = Attempts()
    strategy = convert(rules, legal=["t.a30"] * succeeds, illegal=["t"], listeners=[attempts])
    assert bool(strategy(program("t.a0"))) == succeeds
    assert 30 < attempts.count < 30 * 30


def test_a_long_chain_needs_no_stack_and_an_endless_one_is_stopped():
    step = rule("t.a")(lambda op: op.set_attributes(n=op.attributes["n"].value + 1))
    module = parse('"t.a"() {n = 0} : () -> ()')
    result = convert(step, legal={"t.a": lambda op: op.attributes["n"].value == 3000})(module)
    assert "n = 3000" in to_text(result)
    with pytest.raises(Diverged, match="max_steps=50"):
        convert(step, illegal=["t"], max_steps=50)(module)


def test_work_is_linear():
    def work(size):
        calls = Counter()
        legal = {"t": lambda op: calls.update(["test"]) or op.name == "t.c"}
        convert([to("t.a", "t.b"), to("t.b", "t.c")], legal=legal)(program(*["t.a"] * size))
        return calls["test"]

    assert work(400) == 4 * work(100)


def test_a_failure_names_each_op_and_what_was_tried():
    shy = rule("t.a", name="shy")(lambda op: Failure("not today"))
    rules = [shy, to("t.a", "t.b"), to("t.b", "t.a"), to("t.ok", "u.x")]
    module, trace = program("t.ok", "t.a", "t.z"), Trace()
    strategy = convert(rules, legal=["u"], illegal=["t"])
    first, *rest = strategy(module, listeners=[trace]).explain().splitlines()
    assert first.endswith("2 ops could not be converted")
    assert rest == [
        "|- 't.a' at <string>:2:1 is illegal",
        "|  |- shy failed: not today",
        "|  `- a_to_b failed: it makes 't.b', which is illegal",
        "|     `- b_to_a failed at 't.b' at <string>:2:1: it leads back to 't.a', in a cycle",
        "`- 't.z' at <string>:3:1 is illegal, and no rule is for it",
    ]
    assert not trace.events
    assert (strategy | identity)(module) == module


@pytest.mark.parametrize(
    "edit",
    [
        lambda op: op.erase(),
        lambda op: op.replace(Draft("u.new")),
        lambda op: op.replace(Draft("u.new", regions=op.regions)),
    ],
)
def test_b2_listeners_hear_what_they_hear_under_greedy(edit):
    module = parse('"t.a"() ({ "u.x"() ({ "u.y"() : () -> () }) : () -> () }) : () -> ()')
    remove, mine, theirs = rule("t.a", name="remove")(edit), Trace(), Trace()
    assert convert(remove, legal=["u"], illegal=["t"], listeners=[mine])(module)
    greedy(remove, listeners=[theirs])(module)
    assert mine.events
    assert list(map(str, mine.events)) == list(map(str, theirs.events))


def test_it_stays_in_its_place_and_takes_any_strategy():
    first, _ = program("t.a", "t.a").children()
    result = convert(to("t.a", "t.b") >> to("t.b", "u.x"), illegal=["t"])(first)
    assert (result.name, names(result)) == ("u.x", ["u.x", "t.a"])


def test_it_is_a_value():
    strategy = convert(arith.simplify, legal=["arith"], full=True)
    assert pickle.loads(pickle.dumps(strategy)) == strategy


@pytest.mark.parametrize(
    "options, message",
    [
        ({"legal": ["t"], "illegal": ["t"]}, "both legal and illegal"),
        ({"illegal": ["arith.addii"]}, "did you mean 'arith.addi'"),
        ({"legal": [3]}, "expected the name of an op"),
        ({"legal": {"t": True}}, "must be a function"),
        ({"types": {"i64": "i32"}}, "takes a TypeConverter"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        convert(**options)


class Core:
    pass


@frozen
class Num(Core):
    value: int


@frozen
class Mul(Core):
    lhs: object
    rhs: object


@frozen
class Pow:
    base: object
    power: object


@frozen
class Square:
    base: object


@frozen
class Quote:
    body: object


square = rule(Square, name="square")(lambda e: Pow(e.base, Num(2)))
unsquare = rule(Pow, name="unsquare")(lambda e: Square(e.base) if e.power == Num(2) else None)


@rule(Pow)
def multiply(e):
    return Mul(e.base, Pow(e.base, Num(e.power.value - 1))) if e.power.value > 1 else e.base


def test_trees():
    strategy = convert([square, unsquare, multiply], legal=[Core], recursive=[Quote], full=True)
    two, quoted = Num(2), Quote(Square(Num(1)))
    result = strategy(Mul(Square(two), Pow(quoted, Num(3))))
    assert result.root == Mul(Mul(two, two), Mul(quoted, Mul(quoted, quoted)))
    assert strategy(two).root is two


def test_a_tree_s_failure_says_where():
    failure = convert([square, unsquare], legal=[Core], illegal=Square | Pow)(
        Mul(Num(1), Square(Num(2)))
    )
    assert [cause.place.path for cause in failure.causes] == [".rhs"]
    assert "it leads back to Square, in a cycle" in failure.explain()


def test_a_deep_tree():
    tree = Num(1)
    for _ in range(3000):
        tree = Pow(tree, Num(1))
    assert convert(multiply, illegal=[Pow])(tree).root == Num(1)
