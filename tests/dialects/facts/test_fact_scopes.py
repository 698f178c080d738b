"""Where a fact holds, what the group makes of it, and what that costs."""

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import cf
from stratagem.dialects.facts import facts, facts_at
from stratagem.dialects.facts.analysis import Analysis
from stratagem.drivers import greedy
from stratagem.ir import IRError, parse, verify
from stratagem.strategies import Group, normalize, rule, topdown, try_

import facts as benchmark
from languages import named


def function(body):
    module = parse(f"""func.func @f(%n: i32, %m: i32, %p: i1, %q: i1, %k: index) {{
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c5 = arith.constant 5 : i32
      %true = arith.constant true
      {body}
      return
    }}""")
    verify(module)
    return module


def kept(body):
    result = greedy(facts)(function(body)).unwrap()
    verify(result)
    return "".join(op.message for op in named(result, "cf.assert"))


BRANCH = """func.func @f(%n: i32) -> (i1, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c5 = arith.constant 5 : i32
  %positive = arith.cmpi sgt, %n, %c0 : i32
  %r = scf.if %positive -> i32 {
    %a = arith.addi %n, %c5 : i32
    scf.yield %a : i32
  } else {
    %zero = arith.cmpi eq, %n, %c0 : i32
    cf.assert %zero, "negative"
    %b = arith.addi %n, %c5 : i32
    scf.yield %b : i32
  }
  %later = arith.cmpi eq, %n, %c0 : i32
  %c = arith.addi %n, %c5 : i32
  return %later, %r, %c : i1, i32, i32
}"""


def test_a_comparison_after_the_branch_is_not_folded_and_4_runs():
    result = greedy(Group.named("facts"))(parse(BRANCH)).unwrap()
    assert named(result, "func.return")[0].operands[0].op.name == "arith.cmpi"
    assert tuple(compile_module(result).f(4)) == (0, 9, 9)


def test_n_plus_5_becomes_5_only_after_the_assertion():
    result = greedy(facts)(parse(BRANCH)).unwrap()
    assert [op.result.name for op in named(result, "arith.addi")] == ["a", "c"]
    assert "constant 5" in str(named(result, "scf.yield")[1].operands[0].op)


def test_an_assertion_in_a_loop_that_may_not_turn_is_unknown_after_it_and_stays():
    loop = 'scf.for %i = %c0 to %n step %c1 : i32 { cf.assert %p, "a" }'
    assert kept(f'{loop} cf.assert %p, "b"') == "ab"


@pytest.mark.parametrize("raises", [False, True])
def test_a_rule_that_fails_or_raises_in_a_branch_leaves_the_facts_as_they_were(raises):
    module = parse(BRANCH)

    def everything():
        return [facts_at(op).range(value) for op in module.walk() for value in op.operands]

    @rule("cf.assert")
    def meddle(op):
        assert facts_at(op.erase().next).constant(op.next.operands[0]) is None
        if raises:
            raise KeyError

    before = everything()
    if raises:
        with pytest.raises(KeyError):
            topdown(meddle)(module)
    else:
        assert not topdown(meddle)(module)
    assert everything() == before


def check(predicate, a, b, message, type_="i32"):
    test = f"%t{message} = arith.cmpi {predicate}, %{a}, %{b} : {type_}"
    return f'{test}\ncf.assert %t{message}, "{message}"\n'


CASES = {
    "twice": ('cf.assert %p, "a" cf.assert %p, "b"', "a"),
    "and": ('%c = arith.andi %p, %q : i1 cf.assert %c, "a" cf.assert %q, "b"', "a"),
    "or": ('%c = arith.ori %p, %q : i1 cf.assert %c, "a" cf.assert %q, "b"', "ab"),
    "not": (
        '%c = arith.xori %p, %true : i1 scf.if %c { cf.assert %p, "a" } else { cf.assert %p, "b" }',
        "a",
    ),
    "chain": (
        "%x = arith.muli %n, %m : i32\n"
        + check("slt", "n", "m", "a")
        + check("eq", "x", "m", "b")
        + check("sgt", "x", "n", "c")
        + check("ugt", "x", "n", "d"),
        "abd",
    ),
    "wraparound": (
        check("sgt", "n", "c0", "a")
        + "%x = arith.addi %n, %c1 : i32\n"
        + check("ugt", "x", "c1", "b")
        + check("sgt", "x", "c1", "c"),
        "ac",
    ),
    "unsigned loop": (
        "scf.for unsigned %i = %m to %n step %c1 : i32 {"
        + check("ult", "i", "n", "a")
        + check("uge", "i", "m", "b")
        + check("slt", "i", "n", "c")
        + "}",
        "c",
    ),
    "while": (
        "%r = scf.while (%a = %c0) : (i32) -> i32 { %c = arith.cmpi slt, %a, %n : i32 "
        "scf.condition(%c) %a : i32 } do { ^bb0(%b: i32):"
        + check("slt", "b", "n", "a")
        + "scf.yield %m : i32 }"
        + check("slt", "r", "n", "b"),
        "b",
    ),
    "index_switch": (
        "%two = arith.constant 2 : index scf.index_switch %k case 2 {"
        + check("eq", "k", "two", "a", "index")
        + "scf.yield } default {"
        + check("ne", "k", "two", "b", "index")
        + "}"
        + check("ne", "k", "two", "c", "index"),
        "c",
    ),
    "edge": ('cf.cond_br %p, ^a, ^b ^a: cf.assert %p, "a" cf.br ^b ^b: cf.assert %p, "b"', "b"),
    "equal targets": ('cf.cond_br %p, ^a, ^a ^a: cf.assert %p, "a"', "a"),
    "other predecessor": ('cf.cond_br %p, ^a, ^b ^b: cf.br ^a ^a: cf.assert %p, "a"', "a"),
    "back edge": ('cf.cond_br %p, ^a, ^b ^a: cf.assert %p, "a" cf.cond_br %q, ^a, ^b ^b:', ""),
    "graph": ('"d.graph"() ({ cf.assert %p, "a" cf.assert %p, "b" }) : () -> ()', "ab"),
}


@pytest.mark.parametrize("name", CASES)
def test_only_implied_assertions_are_dropped(name):
    body, expected = CASES[name]
    assert kept(body) == expected


def test_nothing_enters_an_isolated_op():
    module = function('cf.assert %p, "a" builtin.module { "d.op"() : () -> () }')
    p = named(module, "cf.assert")[0].operands[0]
    assert facts_at(named(module, "func.return")[0]).holds(p)
    assert facts_at(named(module, "d.op")[0]).holds(p) is None


def test_a_constant_that_the_verifier_would_refuse_is_not_used():
    loop = "scf.parallel (%i) = (%z) to (%z) step (%k) { func.call @g() : () -> () }"
    text = f"""func.func private @g()
    func.func @f(%k: index) {{
      %z = arith.constant 0 : index {check("eq", "k", "z", "a", "index")} {loop} return
    }}"""
    assert named(greedy(facts)(parse(text)), "scf.parallel")[0].operands[2].name == "k"


def test_normalize_asks_again_after_a_distant_edit():
    @rule("d.check")
    def lower(op):
        first = op.block.first
        return (
            first.insert(cf.assert_(op.operands[0], "a")).root
            if first.name != "cf.assert"
            else None
        )

    @rule("cf.assert")
    def drop_b(op):
        return facts["drop_implied_assertion"](op) if op.message == "b" else None

    module = function('cf.assert %p, "b" "d.gap"() : () -> () "d.check"(%p) : (i1) -> ()')
    result = normalize(try_(drop_b | lower))(module)
    assert [op.message for op in named(result, "cf.assert")] == ["a"]


def test_a_wrong_question_is_refused():
    op = named(parse(BRANCH), "arith.addi")[0]
    known = facts_at(op)
    with pytest.raises(IRError, match="i1, not i32"):
        known.holds(op.operands[0])
    with pytest.raises(ValueError, match="'lt' is none of"):
        known.compare("lt", *op.operands)


@pytest.mark.parametrize("shape", benchmark.SHAPES)
def test_each_op_is_surveyed_a_few_times_at_most(shape, monkeypatch):
    size = 6300 if shape is benchmark.nests else 1500
    calls, derive = [], Analysis.derive
    monkeypatch.setattr(Analysis, "derive", lambda *given: calls.append(1) or derive(*given))
    result = greedy(facts)(parse(shape(size))).unwrap()
    assert len(named(result, "cf.assert")) == (size // 5 if shape is benchmark.assertions else 0)
    assert len(calls) < 3 * size
