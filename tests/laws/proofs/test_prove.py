"""What `prove` and its relatives decide. Each query is easy, so none depends on a time-out."""

import sys
from itertools import product
from random import Random

import pytest
from stratagem.backends import (
    AssertionFailed,
    UndefinedBehaviour,
    Unsupported,
    compile_module,
    expands,
)
from stratagem.cli import main
from stratagem.dialects import arith, pdl, scf
from stratagem.drivers import loop_invariant_code_motion, mlir_opt
from stratagem.ir import VerifyError, parse
from stratagem.laws import (
    Counterexample,
    Vacuous,
    check_meaning,
    check_proved,
    programs,
    prove,
    prove_pattern,
)
from stratagem.laws.fuzzer import Fuzzer
from stratagem.laws.inspection import RuleInspector
from stratagem.strategies import rule

from effort import effort
from oracle import tool
from paths import ROOT

# ruff: noqa: E501


def text(body, t="i8", r=None):
    """`%0`, `%1` and `%2` are those numbers, `T` is the type, and `%r` is returned."""
    element = t.rstrip(">").rpartition("x")[2] if "<" in t else t
    numbers = [f"{n}.0" if element[0] == "f" else n for n in range(3)]
    lines = [
        f"%{n} = arith.constant {f'dense<{x}>' if '<' in t else x} : T"
        for n, x in enumerate(numbers)
        if f"%{n}" in body
    ]
    ending = "" if "return" in body else f"return {'%r' if '%r' in body else '%x'} : {r or t}"
    body = "\n".join([*lines, *body.split(";"), ending]).replace("T", t)
    return f"func.func @f(%x: {t}, %y: {t}, %c: i1) -> {r or t} {{\n{body}\n}}"


def proof_of(before, after, *types, timeout=None):
    pair = (parse(text(each, *types), "in.mlir") for each in (before, after))
    return prove(*pair, timeout=timeout, poison=True)


DIVIDE = "%q = arith.divui %x, %y : T"
ASSERT = 'cf.assert %c, "no"'
SUM = "%r = scf.for %i = {} to {} step {} iter_args(%a = %x) -> T : T {{ %s = arith.addi %a, %i : T; scf.yield %s : T }}"
COUNT = """%r = scf.while (%a = %0) : (T) -> T {{ %t = arith.cmpi ult, %a, {} : T; scf.condition(%t) %a : T }}
    do {{ ^b(%b: T): %n = arith.addi %b, %1 : T; scf.yield %n : T }}"""
CYCLE = """%m = arith.andi %x, %2 : T; cf.br ^h(%0 : T); ^h(%a: T): %d = arith.addi %a, %y : T
    %t = arith.cmpi ult, %a, %m : T; cf.cond_br %t, ^b, ^e; ^e: return %d : T
    ^b: %n = arith.addi %a, %1 : T; cf.br ^h(%n : T)"""
BITS = "; %r = arith.bitcast %v : T to i16"
PLUS_ZERO = "%r = arith.addf %x, %0 {} : T"
V = "tensor<2xi8>"

CASES = {
    "dropping a flag": ("proved", "%r = arith.addi %x, %y overflow<nsw> : T", "%r = arith.addi %y, %x : T"),
    "adding a flag": ("refuted", "%r = arith.addi %x, %y : T", "%r = arith.addi %x, %y overflow<nuw> : T"),
    "dropping a trap": ("proved", DIVIDE, ""),
    "adding a trap": ("refuted", "", DIVIDE),
    "hoisting a trap": ("refuted", f"scf.if %c {{ {DIVIDE} }}", DIVIDE),
    "poison allows anything": ("proved", "%r = ub.poison : T", ""),
    "returning poison": ("refuted", "", "%r = ub.poison : T"),
    "using a poison argument": ("refuted", "", "%z = arith.andi %y, %0 : T; %r = arith.ori %x, %z : T"),
    "branch to select": ("proved", "%r = scf.if %c -> T { scf.yield %x : T } else { scf.yield %y : T }", "%r = arith.select %c, %x, %y : T"),
    "select to branch": ("refuted", "%r = arith.select %c, %x, %y : T", "%r = scf.if %c -> T { scf.yield %x : T } else { scf.yield %y : T }"),
    "dropping an assertion": ("refuted", ASSERT, ""),
    "adding an assertion": ("refuted", "", ASSERT),
    "a trap before an assertion": ("refuted", f"{ASSERT}; {DIVIDE}", f"{DIVIDE}; {ASSERT}"),
    "a trap after an assertion": ("proved", f"{DIVIDE}; {ASSERT}", f"{ASSERT}; {DIVIDE}"),
    "an assertion is known": ("proved", f"{ASSERT}; %r = arith.select %c, %x, %y : T", ASSERT),
    "a switch": ("proved", "cf.switch %y : T, [default: ^a(%x : T), -1: ^a(%y : T)]; ^a(%v: T): return %v : T", "%m = arith.constant -1 : T; %e = arith.cmpi eq, %y, %m : T; %r = arith.select %e, %m, %x : T"),
    "an index switch": ("proved", "%r = scf.index_switch %y -> T case 2 { scf.yield %2 : T } default { scf.yield %y : T }", "return %y : T", "index"),
    "a constant loop": ("proved", "%n = arith.constant 20 : T;" + SUM.format("%0", "%n", "%1"), "%k = arith.constant 190 : T; %r = arith.addi %x, %k : T"),
    "a counter never wraps": ("proved", "%n = arith.constant 127 : T; %k = arith.constant 100 : T;" + SUM.format("%k", "%n", "%k"), "%k = arith.constant 100 : T; %r = arith.addi %x, %k : T"),
    "a step that may be zero": ("refuted", "", SUM.format("%0", "%0", "%y")),
    "an open loop": ("unknown", COUNT.format("%x"), ""),
    "a wrong open loop": ("refuted", COUNT.format("%x"), "%k = arith.constant 9 : T; %r = arith.minui %x, %k : T"),
    "wrong beyond the bound": ("unknown", COUNT.format("%x"), "%k = arith.constant 99 : T; %r = arith.minui %x, %k : T"),
    "a cycle that ends soon": ("proved", CYCLE, "%m = arith.andi %x, %2 : T; %r = arith.addi %m, %y : T"),
    "a wrong cycle": ("refuted", CYCLE, "%r = arith.addi %2, %y : T"),
    "endless recursion": ("unknown", "", "%r = func.call @f(%x, %y, %c) : (T, T, i1) -> T"),
    "an unused unknown op": ("unknown", "", '%u = "my.op"() : () -> T'),
    "memory": ("unknown", "%m = memref.alloca() : memref<T>", ""),
    "the sign of zero": ("refuted", PLUS_ZERO.format(""), "", "f16"),
    "nsz before": ("proved", PLUS_ZERO.format("fastmath<nsz>"), "", "f16"),
    "nsz after": ("unknown", "%r = arith.negf %x : T", "%r = arith.negf %x fastmath<nsz> : T", "f16"),
    "nsz is no excuse": ("refuted", PLUS_ZERO.format("fastmath<nsz>"), "%r = arith.negf %x : T", "f16"),
    "nnan after": ("refuted", "%r = arith.negf %x : T", "%r = arith.negf %x fastmath<nnan> : T", "f16"),
    "fast on both sides": ("proved", "%r = arith.mulf %x, %y fastmath<fast> : T", "%r = arith.mulf %y, %x fastmath<fast> : T", "f64"),
    "afn after": ("unknown", "%r = math.exp %x : T", "%r = math.exp %x fastmath<afn> : T", "f16"),
    "nsz under an identity": ("unknown", "", "%w = arith.extf %x fastmath<nsz> : T to f32; %r = arith.truncf %w : f32 to T", "f16"),
    "a dead approximation": ("proved", "%n = arith.negf %x fastmath<afn> : T; %r = arith.negf %n : T", "%n = arith.negf %x fastmath<afn> : T", "f16"),
    "NaNs are equal": ("proved", "%n = arith.constant 0x7E01 : T; %r = arith.maximumf %n, %x : T", "%r = arith.constant 0xFE00 : T", "f16"),
    "but not their bits": ("refuted", "%v = arith.constant 0x7E01 : T" + BITS, "%v = arith.constant 0x7E00 : T" + BITS, "f16", "i16"),
    "a NaN's sign": ("refuted", "%v = math.absf %x : T" + BITS, "%n = arith.negf %x : T; %v = arith.maximumf %x, %n : T" + BITS, "f16", "i16"),
    "another library function": ("refuted", "%r = math.exp %x : T", "%r = math.exp2 %x : T", "f32"),
    "a true library identity": ("unknown", "%r = math.cos %x : T", "%n = arith.negf %x : T; %r = math.cos %n : T", "f16"),
    "vectors": ("proved", "%r = arith.muli %x, %2 : T", "%r = arith.shli %x, %1 : T", "vector<4xi8>"),
    "vector.fma": ("proved", "%r = vector.fma %x, %y, %x : T", "%r = math.fma %x, %y, %x : T", "vector<4xf32>"),
    "one wrong lane": ("refuted", "%k = arith.constant dense<[1, 2]> : T; %r = arith.muli %x, %k : T", "", V),
    "another lane traps": ("unknown", "%k = arith.constant dense<[1, 0]> : T; %r = arith.divui %x, %k : T", "return %y : T", V),
    "dynamic shapes": ("unknown", "", "%d = arith.subi %x, %y : T", "tensor<?xi8>"),
    "empty tensors": ("unknown", "", "", "tensor<0xi8>"),
    "moving elements": ("unknown", "%r = stablehlo.reverse %x, dims = [0] : T", "", V),
    "StableHLO does not trap": ("refuted", "%r = stablehlo.divide %x, %x : T", "return %1 : T", V),
    "nor says what it gives": ("unknown", "%r = stablehlo.remainder %x, %0 : T", "", V),
    "booleans": ("proved", "%r = stablehlo.add %x, %y : T", "%r = stablehlo.or %x, %y : T", "tensor<2xi1>"),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_status(case):
    status, *arguments = CASES[case]
    proof = proof_of(*arguments)
    assert proof.status == status, proof
    assert bool(proof) == (status == "proved")


def test_a_refutation_can_be_run_and_is_the_same_each_time():
    bodies = "%r = arith.divsi %x, %2 : T", "%r = arith.shrsi %x, %1 : T"
    proof = proof_of(*bodies)
    results = [compile_module(parse(text(each))).f(*proof.arguments) for each in bodies]
    assert results == [proof.before, proof.after] and proof.before != proof.after
    assert proof.function == "f" and proof_of(*bodies) == proof


def test_an_argument_is_poison_only_on_request():
    before, after = (text(each) for each in CASES["select to branch"][1:])
    assert prove(parse(before), parse(after))
    assert "poison" in prove(parse(before), parse(after), poison=True).arguments
    assert prove(
        parse(before.replace("%c: i1", "%c: i1 {llvm.noundef}")), parse(after), poison=True
    )


def test_hoisting_a_branch_on_an_argument_is_proved():
    branch = "%s = scf.if %c -> T { scf.yield %x : T } else { scf.yield %y : T }"
    loop = SUM.format("%0", "%k", "%1").replace("%s = arith.addi %a, %i : T", branch)
    before = parse(text(f"%k = arith.andi %y, %1 : T; {loop}"))
    after = loop_invariant_code_motion(before).root
    assert prove(before, after, timeout=None)
    assert prove(before, after, timeout=None, poison=True).status == "refuted"


def test_blame_sees_the_poison_that_a_caller_passes(tmp_path, capfd):
    callee = text("%r = arith.select %c, %x, %0 : T", "i1")
    (tmp_path / "in.mlir").write_text(f"""{callee}
    func.func @g(%c: i1) -> i1 {{
      %p = ub.poison : i1
      %r = func.call @f(%p, %p, %c) : (i1, i1, i1) -> i1
      return %r : i1
    }}""")
    (tmp_path / "both.py").write_text(
        "from stratagem.dialects import arith\n"
        "from stratagem.strategies import rule\n"
        "@rule('arith.select')\n"
        "def both(op): return op.replace(arith.andi(*op.operands[:2]))\n"
    )
    start = ["opt", str(tmp_path / "in.mlir"), f"--load={tmp_path}/both.py", "--blame=prove"]
    assert main([*start, "--one-shot=both"]) == 1
    assert "@g(false) gives false before, and poison after" in capfd.readouterr().err


@pytest.mark.parametrize(
    "name", ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
)
def test_trivial_wide_divisions(name):
    by_itself = "return %0 : T" if "rem" in name else "return %1 : T"
    assert proof_of(f"%r = arith.{name} %x, %x : T", by_itself, "i64")
    assert proof_of(f"%r = arith.{name} %0, %x : T", "return %0 : T", "i64")
    assert proof_of(by_itself, f"%r = arith.{name} %x, %x : T", "i64").status == "refuted"


def test_a_constant_cycle_under_a_branch_is_unrolled_in_full():
    loop = SUM.format("%0", "%n", "%1").replace("%r", "%l")
    body = f"%r = scf.if %c -> T {{ {loop}; scf.yield %l : T }} else {{ scf.yield %y : T }}"
    before, longer = (parse(text(f"%n = arith.constant {n} : T; {body}")) for n in (20, 21))
    assert prove(before, scf.to_cf(before).root, timeout=None)
    assert prove(before, scf.to_cf(longer).root, timeout=None).status == "refuted"


def test_a_huge_unrolling_runs_out_of_time():
    loop = "%n = arith.constant 1000000000000 : T;" + SUM.format("%0", "%n", "%1")
    assert "time-out of 0.05 s" in proof_of(loop, "", "i64", timeout=0.05).reason


@pytest.mark.parametrize(
    "before, after, reason",
    [
        ("", "", "no function with a body"),
        (text("") + text("").replace("@f", "@g"), text(""), "second program has no function @g"),
        (text(""), text("") + text("").replace("@f", "@g"), "first program has no function @g"),
        (text(""), text("", "i16"), "has changed the type"),
        (
            text("") + '"my.f"() : () -> ()',
            text("") + '"my.g"() : () -> ()',
            "is not a 'func.func'",
        ),
        (*[text("func.call @g() : () -> ()") + "func.func private @g()"] * 2, "external callee"),
    ],
)
def test_programs_that_do_not_pair_up(before, after, reason):
    proof = prove(parse(before), parse(after))
    assert proof.status == "unknown" and reason in proof.reason


def test_bad_input(monkeypatch):
    good = parse(text(""))
    with pytest.raises(VerifyError, match=r"bad\.mlir:1"):
        prove(good, parse("func.func @f() -> i8 { return }", "bad.mlir"))
    with pytest.raises(TypeError, match="expected an Op"):
        prove(good, "text")
    with pytest.raises(ValueError, match="timeout"):
        prove(good, good, timeout=0)
    monkeypatch.setitem(sys.modules, "z3", None)
    with pytest.raises(ImportError, match=r"stratagem\[proofs\]"):
        prove(good, good)


def outcome(function, arguments):
    try:
        return function(*arguments)
    except UndefinedBehaviour:
        return None
    except AssertionFailed:
        return "fails"


def generated(inputs, count):
    fuzzer = Fuzzer(inputs, RuleInspector(()), Random(0))
    return (inputs.build(fuzzer.generate(inputs.root, inputs.depth)) for _ in range(count))


def test_mutants_are_proved_only_if_every_argument_agrees():
    ops = "addi subi muli divsi remui shli shrsi maxsi andi"
    names = [f"arith.{name}" for name in ops.split()]
    inputs = programs([*names, "arith.cmpi", "arith.select", "scf.if", "scf.for"], ["i3"], depth=3)
    random, seen = Random(0), set()
    for before in generated(inputs, effort(25, 400)):
        places = [op for op in before.walk() if op.name in names]
        types = next(before.children()).function_type.inputs
        if not places or len(types) > 3:
            continue
        op, other = random.choice(places), getattr(arith, random.choice(ops.split()))
        after = op.replace(other(*random.sample(op.operands, 2))).root
        after = scf.to_cf(after).root if random.randrange(2) else after
        proof = prove(before, after, timeout=None)
        seen.add(proof.status)
        old, new = compile_module(before).main, compile_module(after).main
        for arguments in product(*(range(1 << t.width) for t in types)) if proof else ():
            assert outcome(old, arguments) in (None, outcome(new, arguments)), f"{before}\n{after}"
    assert seen == {"proved", "refuted"}


def test_upstreams_miscompile_is_refuted():
    tool("mlir-opt")
    before = parse((ROOT / "tests/cases/fold_cast_through_narrow.mlir").read_text("utf-8"))
    proof = prove(before, mlir_opt("canonicalize")(before).root, timeout=None)
    assert (proof.status, proof.function) == ("refuted", "squeeze")


@expands("proved.twice")
def twice(op):
    return arith.addi(*op.operands * 2)


@expands("proved.again")
def again(op):
    return op.clone()


def test_an_expansion_is_run_checked_and_proved():
    before = parse(text('%r = "proved.twice"(%x) : (T) -> T'))
    assert compile_module(before).f(5, 0, False) == 10
    right, wrong = (
        rule("proved.twice")(
            lambda op, n=n: op.replace(arith.muli(op.operands[0], arith.constant(n, op.type)))
        )
        for n in (2, 3)
    )
    assert check_meaning(right, [before], cases=1)
    report = check_proved(right, [before], cases=1, timeout=None)
    assert (report.proved, report.unknown) == (1, 0)
    with pytest.raises(Counterexample, match="value before"):
        check_proved(wrong, [before], cases=1, timeout=None)
    with pytest.raises(Unsupported, match=r"(?s)in\.mlir:2.*does not end"):
        proof_of('%r = "proved.again"(%x) : (T) -> T', "")


def test_an_expansion_runs_natively(native):
    assert native(text('%r = "proved.twice"(%x) : (T) -> T')).f(5, 0, False) == 10


def test_a_rule_with_no_proved_firing_is_vacuous():
    drop = rule("my.op")(lambda op: op.erase())
    with pytest.raises(Vacuous, match="has no meaning"):
        check_proved(drop, [parse(text('"my.op"() : () -> ()'))], cases=1)


def pattern(inner, outer, extra=""):
    """outer(inner(x, k), k) => x"""
    return f"""pdl.pattern @undo : benefit(1) {{
      %t = type
      %x = operand
      %a = attribute
      %constant = operation "arith.constant" {{"value" = %a}} -> (%t : !pdl.type)
      %k = result 0 of %constant
      %inner = operation "arith.{inner}"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      %y = result 0 of %inner
      %outer = operation "arith.{outer}"(%y, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      {extra}
      rewrite %outer {{ replace %outer with (%x : !pdl.value) }}
    }}"""


def test_patterns():
    assert prove_pattern(pattern("addi", "subi"), widths=[1, 7, 64], timeout=None)
    proof = prove_pattern(pattern("muli", "divui"), timeout=None)
    assert proof.status == "refuted" and "i2" in proof.reason  # it is right for one bit
    assert prove_pattern(pattern("muli", "divui"), widths=[8], timeout=None).status == "refuted"
    guarded = pattern("addi", "xori", 'apply_native_constraint "zero"(%a : !pdl.attribute)')
    rules = pdl.load(guarded, constraints={"zero": lambda a: a.value == 0})
    assert "native constraint" in prove_pattern(rules, widths=[2], timeout=None).reason
    with pytest.raises(TypeError, match="check_proved"):
        prove_pattern(arith.simplify)


@pytest.mark.parametrize(
    "case, status", [("dropping a trap", 0), ("adding a trap", 1), ("memory", 3)]
)
def test_the_command(case, status, tmp_path, capfd):
    word, *bodies = CASES[case]
    for name, body in zip("ab", bodies):
        (tmp_path / name).write_text(text(body))
    assert main(["prove", str(tmp_path / "a"), str(tmp_path / "b")]) == status
    assert capfd.readouterr().out.startswith(f"{word}: ")
    assert main(["prove", "-", "-"]) == 2


def test_blame_finds_a_fault_that_is_later_repaired(tmp_path, capfd):
    (tmp_path / "in.mlir").write_text(
        text("%d = arith.addi %x, %0 : T; %r = arith.subi %d, %y : T")
    )
    (tmp_path / "swap.py").write_text(
        "from stratagem.strategies import rule\n"
        "@rule('arith.subi')\n"
        "def swap(op): return op.set_operands(op.operands[::-1])\n"
    )
    start = ["opt", str(tmp_path / "in.mlir"), f"--load={tmp_path}/swap.py", "--blame=prove"]
    assert main([*start, "--one-shot=arith"]) == 0
    assert "1 rewrite proved, 0 unknown" in capfd.readouterr().err
    assert main([*start, "--one-shot=arith", "--one-shot=swap", "--one-shot=swap"]) == 1
    assert "step 2, swap, is refuted" in capfd.readouterr().err
