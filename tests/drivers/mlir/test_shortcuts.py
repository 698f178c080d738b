"""The drivers' shortcuts change nothing: each is held equal to doing without it."""

import random

import pytest
from stratagem.dialects import arith
from stratagem.drivers import canonicalize, cse, greedy
from stratagem.drivers.mlir.worklist import Worklist
from stratagem.ir import Draft, Failure, Op, equivalent, parse, to_text
from stratagem.ir.mlir.store.miss_cache import MissCache
from stratagem.listeners import Listener, Statistics, Trace
from stratagem.strategies import all_, normalize, observe, progress, rule

import random_control
import workloads
from work import calls_made


def programs(seed):
    yield parse(workloads.arith(400, seed, 100))
    yield parse("".join(random_control.function(4 * seed + n) for n in range(4)))


def history(strategy, module):
    result = strategy(module, listeners=[trace := Trace()])
    return to_text(result.root, locations=True), [str(event) for event in trace.events]


def marking(name, test):
    """A rule that marks each op that passes a test, and so may let others pass theirs."""
    return rule(name=name)(
        lambda op: op.set_attributes(mark=1) if not is_marked(op) and test(op) else None
    )


def is_marked(op):
    return op is not None and "mark" in op.attributes


def source(op):
    return op.operands[0].op if op and op.operands else None


LOOKS = [
    marking("returns", lambda op: op.name == "func.return" and not op.parent.previous),
    marking("back", lambda op: op.name == "arith.xori" and is_marked(source(source(source(op))))),
    marking("forwards", lambda op: op.name != "arith.addi" and any(map(is_marked, op.users))),
    marking("beside", lambda op: op.name == "arith.addi" and is_marked(op.next)),
    marking("below", lambda op: sum(map(is_marked, op.children())) > 1),
    marking("alone", lambda op: op.name == "arith.muli" and op.operands[0].has_one_use),
    marking("argument", lambda op: op.name == "arith.ori" and op.operands[0].index == 1),
]


@pytest.mark.parametrize("seed", range(3))
def test_remembering_failures_changes_nothing(seed, monkeypatch):
    dice = random.Random(seed)
    dice.shuffle(rules := [*LOOKS, *arith.simplify])
    runs = [
        (strategy, module)
        for module in programs(seed)
        for strategy in (canonicalize, greedy(rules, order=dice.choice(["bottom_up", "top_down"])))
    ]
    remembering = [history(*run) for run in runs]
    follow = MissCache.follow
    monkeypatch.setattr(MissCache, "follow", lambda v, new: v.misses.clear() or follow(v, new))
    assert [history(*run) for run in runs] == remembering


@pytest.mark.parametrize("seed", range(3))
def test_watching_attempts_changes_nothing(seed):
    class Watcher(Listener):
        def on_attempt(self, rule, place):
            attempts.append(rule)

    attempts = []
    rules = [rule(lambda op: op), rule(lambda op: Failure("never")), *LOOKS, *arith.simplify]
    for module in programs(seed):
        driver = greedy(rules)
        assert history(observe(driver, Watcher()), module) == history(driver, module)
    assert attempts


@pytest.mark.parametrize("seed", range(3))
def test_erasing_an_op_queues_what_any_edit_would(seed, monkeypatch):
    def generally(work, was, new):
        work.add_neighbours(work.version, new)

    runs = [(s, m) for m in programs(seed) for s in (canonicalize, greedy(LOOKS, order="top_down"))]
    quickly = [history(*run) for run in runs]
    monkeypatch.setattr(Worklist, "note_erased", generally)
    assert [history(*run) for run in runs] == quickly


def test_a_rule_that_failed_is_not_asked_again_for_nothing():
    asked = []
    never = rule("func.func", "func.return")(lambda op: asked.append(op.name))
    module = parse(workloads.arith(200))
    assert greedy([never, arith.simplify])(module) != module
    assert asked.count("func.func") == 1


def test_a_rule_sees_a_new_type_of_an_argument_that_it_has_read():
    module = parse('"x.f"() ({ ^bb(%a: i32): "x.use"(%a) : (i32) -> () }) : () -> ()')

    @rule("x.use")
    def drop_wide(op):
        return op.erase() if str(op.operands[0].type) == "i64" else None

    @rule("x.f")
    def widen(op):
        return op.regions[0].entry.arguments[0].set_type("i64")

    assert "x.use" not in to_text(greedy([drop_wide, widen])(module))


@pytest.mark.parametrize("outer", [greedy, normalize])
def test_what_a_driver_within_a_driver_reads_is_noticed(outer):
    module = parse("""
        %a = "x.a"() : () -> i1
        %b = "x.b"(%a) : (i1) -> i1
        %c = "x.c"(%b) : (i1) -> i1
        "x.d"(%c) : (i1) -> ()
        "x.e"() : () -> ()""")
    only_d = rule("x.d")(lambda op: op)
    far = rule("x.d")(lambda op: op.erase() if is_marked(source(source(source(op)))) else None)

    @rule("x.e")
    def mark_first(op):
        return None if is_marked(first := op.block.first) else first.set_attributes(mark=1)

    assert "x.d" not in to_text(outer(progress(only_d >> greedy(far)) | mark_first)(module))


def test_normalize_notices_what_a_rule_reads_behind_its_lens():
    """`%a` may not be simplified while `%c`, which it does not match, uses a later value."""
    module = parse("""
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        %x = "x.x"() : () -> i32
        %c = arith.muli %d, %x : i32
        %b = arith.shli %c, %x : i32
        %a = arith.addi %b, %zero : i32
        %d = arith.muli %x, %one : i32
        "x.use"(%a) : (i32) -> ()""")
    assert "addi" not in to_text(normalize(arith.simplify)(module))


def test_keeping_to_a_scope_costs_little_however_deep_ops_move():
    def work(strategy):
        nest = 'scf.if %c { "x.use"() : () -> ()\n' * 60 + "}" * 60
        module = parse(f"func.func @f(%c: i1) {{ {nest} return }}")
        return calls_made(lambda: strategy(module))

    work(canonicalize)  # which loads the dialects' rules
    assert work(all_(canonicalize)) < 1.5 * work(canonicalize)


@pytest.mark.parametrize("remade", [False, True])
def test_what_leaves_the_scope_inside_another_op_is_left_alone(remade):
    module = parse("""
        "x.scope"() ({ "x.box"() ({ "x.inner"() : () -> () }) : () -> () }) : () -> ()
        "x.end"() : () -> ()""")
    scope, end = module.children()

    @rule("x.box")
    def leave(op):
        if remade:
            op = op.replace(Draft("x.crate", regions=op.regions))
        return op.move(after=end.track(op))

    result = greedy([leave, rule("x.inner")(Op.erase)], order="top_down")(scope)
    assert [op.name for op in result.root.walk()][2::2] == ["x.end", "x.inner"]


@pytest.mark.parametrize("seed", range(3))
def test_sifting_rules_by_their_operands_changes_nothing(seed, monkeypatch):
    modules = list(programs(seed))
    sifting = [history(canonicalize, module) for module in modules]
    monkeypatch.setattr("stratagem.drivers.mlir.operand_index.admits", lambda *_: True)
    assert [history(canonicalize, module) for module in modules] == sifting


def test_a_fold_of_ones_own_in_a_family_of_arith_needs_no_constant():
    class first(arith.IntegerBinary, name="shortcuts.first"):
        @classmethod
        def fold(cls, op):
            return op.lhs

    module = parse("""
        func.func @f(%a: i32, %b: i32) -> i32 {
          %r = shortcuts.first %a, %b : i32
          return %r : i32
        }""")
    assert first.op_name not in to_text(canonicalize(module))


@pytest.mark.parametrize("seed", range(3))
def test_canonicalizing_function_by_function_reaches_a_fixed_point(seed):
    for module in programs(seed):
        result = canonicalize(module)
        assert equivalent(result, all_(canonicalize)(module))
        assert canonicalize(result) == result
        assert canonicalize(merged := cse(result)) == merged
        assert equivalent(result, canonicalize(module, listeners=[Statistics()]))


def test_the_quick_replacements_are_those_of_the_general_edit():
    """A list of values, and a draft that is listed, take the general way."""
    module = parse(workloads.arith(60))
    for op in module.walk():
        if isinstance(op, arith.IntegerBinary):
            one, twice = arith.constant(1, op.type), arith.addi(*op.operands)
            for value, before in (op.rhs, []), (one, [one]), (twice, [twice]):
                quick = rule(name="r")(lambda op, v=value: op.replace(v))
                general = rule(name="r")(lambda op, v=value, b=before: op.replace([v], before=b))
                assert history(quick, op) == history(general, op)
            in_steps = op.track(op.result.replace_uses(op.rhs)).erase()
            assert to_text(in_steps.root) == to_text(op.replace(op.rhs).root)
