"""Listeners on trees whose sequences grow and shrink, and on the trees of other libraries."""

import ast
from random import Random

import pydantic
import pytest
import sqlglot
import sympy
from attrs import frozen
from stratagem.drivers import one_shot
from stratagem.ir import Cursor, Splice
from stratagem.listeners import Report, Statistics, Trace, read_trace
from stratagem.strategies import innermost, rule, topdown

from work import calls_made

from .test_diff import replay, text
from .test_source import diffs, sql_plus_zero, traced


@frozen(eq=False)
class Say:
    word: str


@frozen(eq=False)
class Block:
    body: tuple


def block(*items):
    return Block(tuple(Say(it) if isinstance(it, str) else it for it in items))


@rule(Say)
def edit(e):
    match e.word:
        case "gone":
            return Splice()
        case "two":
            return Splice(Say("a"), Say("b"))
        case "after":
            return Splice(Say("new"), e)


@pytest.mark.parametrize("others", [0, 30])
def test_a_diff_has_the_statement_and_not_its_parent(others, tmp_path):
    tree = block(block("gone"), "two", *"x" * others, "after")
    with (tmp_path / "trace").open("w") as file:
        trace, stats = Trace(jsonl=file), Statistics()
        one_shot(edit)(tree, listeners=[trace, stats, Report()])
    assert [(entry.op, entry.location, entry.diff) for entry in trace.entries()] == [
        ("Say", "root.body[0].body[0]", ("-Say('gone')",)),
        ("Say", "root.body[1]", ("-Say('two')", "+Say('a')", "+Say('b')")),
        ("Say", f"root.body[{3 + others}]", ("+Say('new')",)),
    ]
    assert list(read_trace(tmp_path / "trace")) == list(trace.entries())
    assert stats.rules["edit"].kept == 3
    assert trace.blame(lambda it: len(it.body) == len(tree.body)).step == 2
    replay(trace.rewrites)


def test_a_statement_of_source_code():
    tree = ast.parse("def f():\n    pass\n    return 1")
    trace = traced(innermost(rule(ast.Pass)(lambda _: Splice())), tree)
    assert diffs(trace) == [("-pass",)]
    assert text(replay(trace.rewrites)) == "def f():\n    return 1"


def test_the_diff_of_a_splice_does_not_cost_the_length_of_its_sequence():
    short, long = (traced(topdown(edit), block("two", *"x" * n)) for n in (10, 1000))
    assert calls_made(lambda: str(long)) < 2 * calls_made(lambda: str(short))


@pytest.mark.parametrize("seed", range(15))
def test_each_node_is_traced_to_the_rewrite_that_made_it_or_to_the_input(seed):
    random, makers = Random(seed), {}

    def some(depth):
        items = (some(depth - 1) for _ in range(random.randrange(1, 5)))
        return block(*items) if depth else Say(f"word number {random.random()}")

    @rule(Say, Block, place=True)
    def stir(place):
        e, new = place.node, [Say(f"new {random.random()}") for _ in range(2)]
        if place.parent is None:
            return None
        makers.update({each.word: e for each in new})
        match random.randrange(6):
            case 0:
                return place.erase().insert(*new)
            case 1:
                return place.track(place.insert(new[0])).insert(new[1], after=True)
            case n:
                return Splice(*[[], new, [new[0], e], getattr(e, "body", [e])][n - 2])

    tree = block(some(2), some(2), some(1), some(0))
    trace = traced(one_shot(stir), tree)
    replay(trace.rewrites)
    assert len(diffs(trace)) == trace.count
    for place in trace.rewrites[-1].after.ir_top().walk():
        if isinstance(place.node, Say):
            origin = trace.origin(place)
            if place.node.word not in makers:
                assert origin.source.node is place.node and not origin.links
                continue
            made = origin.links[0]
            assert made.how == "made" and made.rewrite.place.node is makers[place.node.word]


class Model(pydantic.BaseModel):
    name: str
    parts: list["Model"] = []


def test_the_outlines_of_pydantic_sympy_and_json():
    models = Model(name="top", parts=[Model(name=name * 30) for name in "ab"])
    rename = rule(Model)(lambda m: Model(name="c") if "b" in m.name else None)
    trace = traced(innermost(rename), models)
    assert diffs(trace) == [(f"-Model(name='{'b' * 30}', parts=[])", "+Model(name='c', parts=[])")]
    assert text(replay(trace.rewrites)).startswith("Model(name='top')\n  parts: list\n")

    x = sympy.Symbol("x")
    trace = traced(innermost(rule(sympy.sin)(lambda e: sympy.cos(*e.args))), 1 + sympy.sin(x))
    assert diffs(trace) == [("-Add(1, sin(x))", "+Add(1, cos(x))")]

    document = Cursor({"text": "t" * 60, "item": {"old": 1}}, nodes=(dict, list))
    trace = traced(innermost(rule(dict)(lambda d: {"new": 1} if "old" in d else None)), document)
    assert diffs(trace) == [("-'item': {'old': 1}", "+'item': {'new': 1}")]
    replay(trace.rewrites)


def test_the_origin_of_a_node_of_sqlglot():
    trace = traced(innermost(sql_plus_zero), sqlglot.parse_one("select b, f(a + 0)"))
    assert str(trace.origin(trace.at(1).expressions[1])).endswith("[1] (F(a + 0))")
