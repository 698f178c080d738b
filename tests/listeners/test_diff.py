"""Applying each rewrite's hunks to the first listing gives each later one, and hunks are small."""

import ast
from collections import Counter
from dataclasses import dataclass, field
from random import Random

import pytest
from stratagem.dialects import arith, func, linalg, scf
from stratagem.drivers import canonicalize, cse, greedy, loop_invariant_code_motion, one_shot
from stratagem.ir import DATA, Cursor, Draft, IRError, parse, register_tree, verify
from stratagem.ir.kit import OpDef, ParsedOp, region
from stratagem.listeners import Listener
from stratagem.listeners.diff import Lines, op_text, ssa
from stratagem.strategies import normalize, rule, seq, topdown, try_

import workloads
from languages import Add, Mul, Neg, Num, Var, X, add_numbers, add_zero, neg_neg, tower
from oracle import CASES
from random_control import function
from random_edits import EDITS, Edit, NoChoice
from ssa_versions import Versions, agree


class Heard(Listener):
    def __init__(self):
        self.rewrites = []

    def on_rewrite(self, rewrite):
        self.rewrites.append(rewrite)


def rewrites(strategy, program):
    strategy(program, listeners=[heard := Heard()]).unwrap()
    return heard.rewrites


def patch(listing, hunks):
    for after, removed, added in hunks:
        assert removed != added
        for line in removed:
            listing.remove(line)
        keys = [line.key for line in listing]
        at = 0 if after is None else keys.index(after) + 1
        listing[at:at] = added
        assert len({line.key for line in listing}) == len(listing)


def replay(found):
    """Check each version against its listing, and give the last one."""
    lines = Lines()
    listing = lines.listing(found[0].before)
    for rewrite in found:
        patch(listing, lines.diff(rewrite))
        assert listing == lines.listing(rewrite.after), rewrite
        if isinstance(rewrite.after, Cursor):  # a tree's listing is itself kept up by `diff`
            assert text(listing) == text(Lines().listing(rewrite.after))
    return listing


def text(listing):
    return "\n".join("  " * line.depth + line.text for line in listing)


def signed(hunks):
    sides = [side for hunk in hunks for side in (("-", hunk.removed), ("+", hunk.added))]
    return [f"{sign} {line.text}" for sign, lines in sides for line in lines]


def shown(strategy, program):
    found, lines = rewrites(strategy, program), Lines()
    lines.listing(found[0].before)
    return [signed(lines.diff(rewrite)) for rewrite in found]


def assert_says_the_same(listing, root):
    """The parser judges whether names are unambiguous."""
    verify(reread := parse(text(listing)))

    def wiring(module):
        places = {op: n for n, op in enumerate(module.walk())}
        uses = [[(places[v.op or v.block.parent], v.index) for v in op.operands] for op in places]
        return [op.name for op in places], uses

    assert wiring(reread) == wiring(root)


@pytest.mark.parametrize("seed", [0])
@pytest.mark.parametrize(
    "steps", [(cse, canonicalize), (scf.to_cf, canonicalize)], ids=["cse", "cf"]
)
def test_random_control_flow(seed, steps):
    found = rewrites(seq(*steps), parse(function(seed)))[:40]
    assert_says_the_same(replay(found), found[-1].after.root)


@pytest.mark.parametrize(
    "step",
    [one_shot(scf.unroll(2)), one_shot(scf.tile(2)), loop_invariant_code_motion, func.inline],
    ids=["unroll", "tile", "hoist", "inline"],
)
def test_loops_and_calls(step):
    cases = [case for case in CASES if case.name.startswith("licm_")][:2]
    runs = [rewrites(step, parse(case.read_text("utf-8"))) for case in cases]
    assert any(runs)
    for found in filter(None, runs):
        assert_says_the_same(replay(found), found[-1].after.root)


@pytest.mark.parametrize("seed", range(12))
def test_every_kind_of_edit_alone_and_in_bunches(seed):
    random, start = Random(seed), Versions(Counter())
    start.start(seed)
    model, at = start.versions[0]

    @rule("builtin.module", "test.op", "scf.if", "func.func")
    def edits(root):
        nonlocal model
        for _ in range(random.choice([1, 2, 4])):
            here = agree(model, root)
            edit = Edit(random, changed := model.copy(), here, [(model, here)])
            try:
                result = getattr(edit, random.choice(EDITS))()()
            except (NoChoice, IRError):
                continue
            if changed.is_valid():
                model, root = changed, result.root
        return root

    replay(rewrites(seq(*[edits] * 12), at[model.root.id]))


CHAIN = """func.func @f(%x: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.muli %x, %x : i32
  %1 = arith.addi %0, %zero : i32
  %2 = arith.subi %x, %0 : i32
  scf.for %i = %n to %n step %n {
    "test.use"(%2) : (i32) -> ()
  }
  %3 = arith.xori %1, %2 : i32
  return %3 : i32
}"""


def test_a_diff_leaves_out_neighbours():
    assert shown(greedy(arith.simplify), parse(CHAIN))[0] == [
        "- %1 = arith.addi %0, %zero : i32",
        "- %3 = arith.xori %1, %2 : i32",
        "+ %3 = arith.xori %0, %2 : i32",
    ]


def test_only_the_op_that_moved_is_shown_to():
    @rule("arith.xori")
    def lift(op):
        return op.move(before=op.previous) if op.previous.regions else None

    line = "%3 = arith.xori %1, %2 : i32"
    assert shown(normalize(lift), parse(CHAIN)) == [[f"- {line}", f"+ {line}"]]


def test_a_retyped_argument_changes_its_users():
    @rule("builtin.module")
    def retype(module):
        return next(module.children()).regions[0].entry.arguments[0].set_type("f32")

    source = '"t.a"() ({ ^e(%x: i32): "t.b"() : () -> () "t.c"(%x) : (i32) -> () }) : () -> ()'
    assert shown(retype, parse(source)) == [
        [
            "- ^e(%x: i32):",
            "+ ^e(%x: f32):",
            '- "t.c"(%x) : (i32) -> ()',
            '+ "t.c"(%x) : (f32) -> ()',
        ]
    ]


def counted(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(1) or real(*args))
    return calls


@pytest.mark.parametrize("seed", range(3))
def test_a_diff_in_place_is_the_general_one(seed, monkeypatch):
    def diffs():
        lines = Lines()
        return [lines.diff(rewrite) for rewrite in found]

    source = f"{workloads.arith(150, seed)}\n{function(seed)}"
    found = rewrites(seq(cse, canonicalize, scf.to_cf, canonicalize), parse(source))
    general = counted(monkeypatch, ssa, "dirty_slots")
    quick = diffs()
    assert len(general) < len(found) * 0.75
    monkeypatch.setattr(ssa, "diff_in_place", lambda *_: None)
    monkeypatch.setattr(op_text._OpPrinter, "_short_line", lambda *_: None)
    assert diffs() == quick


class summary(OpDef, name="shown.summary"):
    """Its text depends on the parts of its body that most ops' text does not."""

    body = region(single_block=True)

    @classmethod
    def parse(cls, p):
        return ParsedOp(regions=[(yield p.region())])

    @classmethod
    def print(cls, p, op):
        block = op.body.entry
        parts = {
            "first": lambda: block.first.name,
            "last": lambda: f"{block.terminator.name} {list(block.terminator.attributes)}",
            "operands": lambda: ", ".join(map(p.value, block.terminator.operands)),
        }
        p.write(f" {parts[op.attributes['of'].value]()} ")
        yield p.region(op.body)


@pytest.mark.parametrize("part", ["first", "last", "operands"])
def test_an_ops_line_follows_what_its_syntax_reads_of_its_body(part):
    @rule("t.copy")
    def forward(op):
        return op.replace(op.operands[0])

    @rule("t.use")
    def precede(op):
        return None if op.previous else op.block.insert(Draft("t.new"))

    @rule("t.end")
    def mark(op):
        return op.erase() if op.attributes else op.set_attributes(seen=True)

    source = f"""%x = "t.def"() : () -> i1
    "shown.summary"() ({{
      %y = "t.copy"(%x) : (i1) -> i1
      "t.use"(%x) : (i1) -> ()
      "t.end"(%y) : (i1) -> ()
    }}) {{of = "{part}"}} : () -> ()"""
    found = rewrites(normalize(forward | precede | mark), parse(source))
    assert len(found) == 4
    assert any(line.text.startswith("shown.summary") for line in replay(found))


def test_a_diff_prints_only_near_the_change(monkeypatch):
    filler = '"test.use"(%x) : (i32) -> ()\n' * 300
    found = rewrites(greedy(arith.simplify), parse(CHAIN.replace("  %2 =", f"{filler}%2 =")))
    calls = counted(monkeypatch, op_text._OpPrinter, "lay_out")
    assert len(signed(Lines().diff(found[0]))) == 3
    assert len(calls) < 15


class Bag:
    def __init__(self, *items):
        self.items = items


# Like SymPy's, this rebuilding simplifies.
register_tree(Bag, lambda b: b.items, lambda _, items: Bag(*(i for i in items if i != Num(7))))


@dataclass
class Seq:
    name: str
    body: object
    note: object = field(default=None, metadata=DATA)


def a_tree(random, depth):
    if not depth or random.random() < 0.1:
        return random.choice([X, Num(0), Num(1), Var("a_rather_long_name" * 2)])
    parts = [a_tree(random, depth - 1) for _ in range(random.choice([2, 2, 3]))]
    return random.choice(
        [
            Add(*parts[:2]),
            Mul(parts[0], parts[0]),
            Neg(Neg(parts[0])),
            Seq("s", parts),
            Seq("d", dict(zip("abc", parts))),
        ]
    )


@pytest.mark.parametrize("seed", range(10))
def test_random_trees(seed):
    random = Random(seed)

    @rule(Add, Mul, Seq)
    def stir(e):
        match e, random.randrange(5):
            case Seq(name, [*body]), 0 | 1:
                return Seq(name, random.sample([*body, a_tree(random, 2)], len(body)))
            case Seq(name, {**body}), 0 | 1:
                return Seq(f"{name}x", {"new": X, **dict(list(body.items())[seed % 3 :])})
            case Add(a, b) | Mul(a, b), 0:
                return random.choice([Add(b, a), Neg(e.lhs), Seq("t", (a, b))])

    tree = Seq("top", [a_tree(random, 4), Add(X, Num(0))])
    found = rewrites(topdown(try_(stir)) >> normalize(add_zero | add_numbers | neg_neg), tree)
    replay(found)
    for rewrite in found:
        lines = Lines()
        lines.listing(rewrite.before)
        assert signed(Lines().diff(rewrite)) == signed(lines.diff(rewrite))


@pytest.mark.parametrize("seed", range(3))
def test_items_of_long_containers(seed):
    random = Random(seed)
    items = [a_tree(random, 1) if n % 8 == 0 else Num(n) for n in range(64)]
    table = Seq("table", {f"key{n}": Add(X, Num(n % 40)) for n in range(64)})
    tree = Seq("top", [Seq("row", (*items, table, Add(Seq("row", items), Num(0)))), Bag(table)])
    found = rewrites((normalize, greedy, one_shot)[seed](add_zero | add_numbers | neg_neg), tree)
    replay(found)


def test_an_item_that_is_changed_and_then_restored_with_its_container():
    row = Seq("row", tuple(map(Num, range(64))))
    change, restore = rule(Num)(lambda _: X), rule(Neg)(lambda _: Neg(row))
    assert shown(topdown(change) >> restore, Neg(row)) == [
        ["- Num(0)", "+ Var('x')"],
        ["- Var('x')", "+ Num(0)"],
    ]


def test_the_line_of_an_op_with_many_operands():
    sums = "\n".join(f"%v{n} = arith.addi %x, %k{n % 3} : i32" for n in range(40))
    values, types = ", ".join(f"%v{n}" for n in range(40)), ", ".join(["i32"] * 40)
    module = parse(f"""
        func.func @f(%x: i32, %y: i32) -> ({types}) {{
          %k0 = arith.constant 0 : i32  %k1 = arith.constant 1 : i32  %k2 = arith.constant 1 : i32
          {sums}
          %r = "test.use"({values}, %y) {{note = "%v0"}} : ({types}, i32) -> i32
          return {values} : {types}
        }}""")
    retype = rule("test.use")(lambda op: op.operands[-1].set_type("i64"))
    widen = rule("arith.addi")(lambda op: op.replace(arith.constant(1, "i64"), retype=True))
    simplify = greedy(arith.simplify, max_rewrites=5)
    steps = seq(simplify, topdown(retype), simplify, topdown(widen), canonicalize)
    found, lines = rewrites(steps, module), Lines()
    listing = lines.listing(module)
    for rewrite in found:
        patch(listing, lines.diff(rewrite))
        lines_afresh = Lines()
        lines_afresh.listing(module)
        assert text(listing) == text(lines_afresh.listing(rewrite.after))


def test_a_class_that_simplifies_when_it_is_rebuilt():
    tree = Bag(Var("v" * 70), Add(Num(3), Num(4)), Bag(Add(X, Num(0))))
    listing = replay(rewrites(normalize(add_numbers | add_zero), tree))
    assert text(listing) == f"Bag\n  Var(name='{'v' * 70}')\n  Bag(Var('x'))"


def test_an_inserted_statement_is_one_line():
    @rule(ast.FunctionDef)
    def begin(node):
        return ast.FunctionDef(node.name, node.args, [ast.Pass(), *node.body], [])

    tree = ast.parse("def f(x):\n  y = g(x + 1, 'some text', x)\n  return None").body[0]
    assert shown(begin, tree) == [["+ pass"]]
    assert text(Lines().listing(Cursor(Neg(tree)))).splitlines()[1:5] == [
        "  operand: FunctionDef(name='f')",
        "    args: arguments(args=[arg('x')])",
        "    body: list",
        "      Assign",
    ]
    assert shown(topdown(begin), Neg(tree)) == [["+ Pass()"]]


def test_a_deep_tree_is_listed():
    (rewrite,) = rewrites(neg_neg, tower(5000, X))
    assert Lines().listing(rewrite.before)[-1].depth > 4900


def test_a_cycle_is_refused():
    loop = Seq("loop", [])
    loop.body.append(loop)
    with pytest.raises(IRError, match="cycle"):
        Lines().listing(Cursor(loop))


def test_a_body_that_the_syntax_implies_is_shown_only_while_it_is_another():
    module = parse("""
    func.func @f(%m: memref<4xf32>) {
      linalg.add ins(%m, %m : memref<4xf32>, memref<4xf32>) outs(%m : memref<4xf32>)
      linalg.map { arith.addf } ins(%m, %m : memref<4xf32>, memref<4xf32>) outs(%m : memref<4xf32>)
      return
    }""")

    @rule(arith.FloatBinary)
    def change(op, name):
        return op.replace(getattr(arith, name)(*op.operands))

    there_and_back = one_shot(change("subf")) >> one_shot(change("addf"))
    schedule = there_and_back >> one_shot(linalg.tile(2)) >> canonicalize
    assert "^" not in text(replay(rewrites(schedule, module)))
    diffs = ["\n".join(each) for each in shown(one_shot(change("subf")), module)]
    assert any("+ linalg.map { arith.subf }" in each and "yield" not in each for each in diffs)
    assert any('+ "linalg.add"' in each and "arith.subf %" in each for each in diffs)
