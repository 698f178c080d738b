"""A trace shows every change, under the op that the rule matched, with the input's names."""

import ast
import io
from dataclasses import dataclass, field

import pytest
from attrs import frozen
from stratagem.dialects import arith
from stratagem.drivers import greedy, loop_invariant_code_motion, one_shot
from stratagem.ir import DATA, Cursor, parse, register_tree, verify
from stratagem.listeners import Report, Trace
from stratagem.listeners.diff import Lines
from stratagem.strategies import innermost, rule, topdown

from work import calls_made

WIDE = "x" * 300


def traced(strategy, program, **options):
    strategy(program, listeners=[trace := Trace(**options)]).unwrap()
    return trace


def printed(trace):
    """The removed text and the added text."""
    lines = str(trace).splitlines()
    return ["".join(line for line in lines if line.startswith(f"  {sign} ")) for sign in "-+"]


def replacing(new):
    return rule(lambda _: new)


@pytest.mark.parametrize("wide", [WIDE, "word " * 60, "x" * 50_000], ids=["word", "words", "huge"])
def test_a_long_line_is_cut_around_each_change(wide):
    attributes = f'a = "{wide}", b = "slow", c = "{wide}", d = "cold", e = "{wide}"'
    module = parse(f'"demo.op"() {{{attributes}}} : () -> ()')
    edit = rule("demo.op")(lambda op: op.set_attributes(b="fast", d="warm"))
    removed, added = printed(trace := traced(topdown(edit), module))
    assert '"slow"' in removed and '"cold"' in removed
    assert '"fast"' in added and '"warm"' in added
    assert added.startswith('  + "demo.op"') and added.endswith("() -> ()")
    assert len(added) < 300
    assert attributes in next(trace.entries()).diff[0]


def test_a_long_line_without_a_counterpart_keeps_its_ends():
    module = parse(f"%c = arith.constant dense<{list(range(99))}> : tensor<99xi32>")
    removed, _ = printed(traced(topdown(rule("arith.constant")(lambda op: op.erase())), module))
    assert removed.startswith("  - %c = arith.constant dense<[0, 1")
    assert removed.endswith("<99xi32>") and len(removed) < 210


@dataclass
class Leaf:
    data: object = field(metadata=DATA)


@pytest.mark.parametrize(
    "around",
    [
        lambda n: f"{WIDE}{n}{WIDE}",
        lambda n: int(f"{'1' * 200}{n}{'1' * 200}"),
        lambda n: (*range(200), n, *range(200)),
        lambda n: frozenset([*range(200), n, *range(10_000, 10_200)]),
        lambda n: {"a": WIDE, "b": [[[[[n]]]]], "c": WIDE},
        lambda n: ast.parse(f"f(first_argument, second_argument, g(h({n})))", mode="eval").body,
    ],
    ids=["str", "int", "tuple", "set", "dict", "node"],
)
def test_a_change_inside_long_data_shows(around):
    removed, added = printed(traced(replacing(Leaf(around(7777))), Leaf(around(8888))))
    assert "8888" in removed and "7777" in added


class Plain:
    def __init__(self, op, *children):
        self.op, self.children, self._cache = op, list(children), object()


class Slotted:
    __slots__ = ("_op", "children")
    op = property(lambda self: self._op)

    def __init__(self, op, *children):
        self._op, self.children = op, children


class Keyed:
    def __init__(self, op, *children):
        self.args = {"op": op, "children": children}

    op = property(lambda self: self.args["op"])
    children = property(lambda self: self.args["children"])


for cls in Plain, Slotted, Keyed:
    register_tree(cls, lambda n: n.children, lambda n, children: type(n)(n.op, *children))


@pytest.mark.parametrize("cls", [Plain, Slotted, Keyed])
@pytest.mark.parametrize("width", [0, 1, 30])
def test_a_registered_node_shows_its_own_data(cls, width):
    children = [cls("leaf")] * width
    trace = traced(replacing(cls("times", *children)), cls("plus", *children))
    removed, added = next(trace.entries()).diff
    assert "plus" in removed and removed.replace("plus", "times")[1:] == added[1:]
    assert "children" not in added and "cache" not in added


@frozen(eq=False, repr=False)
class Pair:
    lhs: object
    rhs: object


def doubled(leaf, times):
    for _ in range(times):
        leaf = Pair(leaf, leaf)
    return leaf


@pytest.mark.parametrize(
    "edit",
    [lambda e: Pair(e.lhs, 1), lambda e: Pair(e, e), lambda _: doubled(1, 40)],
    ids=["drop", "wrap", "rebuild"],
)
def test_a_tree_with_shared_nodes_is_not_expanded_in_full(edit):
    twice = rule(Pair)(edit) >> rule(Pair)(lambda e: Pair(e.rhs, Pair(e.lhs, 2)))
    twice(doubled(0, 40), listeners=[trace := Trace(), report := Report()])
    assert [0 < len(entry.diff) < 10_000 for entry in trace.entries()] == [True, True]
    assert len(report.html()) < 200_000


def test_the_work_on_shared_nodes_grows_with_the_nodes_and_not_the_paths():
    def work(depth):
        lower = doubled(0, depth)
        tree, trace, report = Pair(doubled(1, depth), Pair(lower, None)), Trace(), Report()
        unwrap = innermost(rule(Pair)(lambda e: e.lhs if e.rhs is None else None))

        def run():
            unwrap(tree, listeners=[trace, report])
            assert str(trace) and report.html() and trace.blame(lambda e: e.rhs is not lower)
            assert trace.origin(lower).source.path == ".rhs.lhs"
            with pytest.raises(ValueError, match=r"is at root\.rhs\.lhs and at root\.rhs\.rhs"):
                trace.origin(lower.lhs)

        return calls_made(run)

    assert work(60) < 2 * work(30)


def test_a_few_shared_nodes_are_shown_in_full():
    listing = Lines().listing(Cursor(doubled(7, 8)))
    assert "".join(line.text for line in listing).count("7") == 2**8


def test_an_entry_names_the_op_that_the_rule_matched():
    module = parse('%a = "demo.source"() : () -> i32\n"demo.sink"(%a) : (i32) -> ()', "in.mlir")

    @rule("demo.sink")
    def mark_source(op):
        return op.track(op.operands[0].op.set_attributes(read=True))

    trace = traced(topdown(mark_source), module, ops="demo.sink")
    assert [(entry.op, entry.location) for entry in trace.entries()] == [
        ("demo.sink", "in.mlir:2:1")
    ]
    (rewrite,) = trace.rewrites
    assert (rewrite.place.name, rewrite.before.name) == ("demo.sink", "demo.source")


def test_non_ascii_text_is_shown_unless_it_is_unprintable():
    text = r"caf\C3\A9 \\C3\\A9 \E2\80\AE \FF\E6\97\A5"
    module = parse(f'"demo.op"() {{a = "{text}"}} : () -> ()')
    removed, _ = printed(traced(topdown(rule("demo.op")(lambda op: op.erase())), module))
    assert r'"café \\C3\\A9 \E2\80\AE \FF日"' in removed


LOOP = """  scf.for %i = %n to %n step %n {
    %0 = arith.addi %x, %x : i32
    %1 = arith.subi %0, %0 : i32
    "test.use"(%i, %0, %1) : (index, i32, i32) -> ()
  }
"""
LOOPS = f"func.func @f(%x: i32, %n: index) {{\n{LOOP * 3}  return\n}}"


def test_sibling_regions_keep_the_names_that_they_share():
    removed = [entry.diff[0] for entry in traced(greedy(arith.simplify), parse(LOOPS)).entries()]
    assert removed == ["-%1 = arith.subi %0, %0 : i32"] * 3


def test_values_that_leave_their_regions_get_names_of_their_own():
    rewrites, lines = traced(loop_invariant_code_motion, parse(LOOPS)).rewrites, Lines()
    assert len(rewrites) >= 3
    for rewrite in rewrites:
        lines.diff(rewrite)
        verify(parse("\n".join(line.text for line in lines.listing(rewrite.after))))


def test_a_filter_does_not_change_names():
    @rule("arith.addi", "arith.subi")
    def add_unnamed(op):
        return op.set_operands([op.operands[0], arith.constant(5, op.result.type)])

    module, stream = parse(LOOPS), io.StringIO()
    everything = traced(one_shot(add_unnamed), module).entries()
    filtered = traced(one_shot(add_unnamed), module, ops="arith.subi", file=stream)
    assert list(filtered.entries()) == [entry for entry in everything if entry.op == "arith.subi"]
    assert stream.getvalue() == f"{filtered}\n"
    assert "%v6" in stream.getvalue()
