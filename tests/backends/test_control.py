"""Branches, loops and calls, and programs that are deep or long."""

import pytest
from stratagem.backends import (
    AssertionFailed,
    LimitExceeded,
    UndefinedBehaviour,
    Unsupported,
    to_python,
)
from stratagem.ir import VerifyError, parse

from .snippets import compiled

CONSTANTS = "%0 = arith.constant 0 : index  %1 = arith.constant 1 : index"
PAIR = "index, index"

SWAPS = {
    "for": f"""%r:2 = scf.for %i = %0 to %n step %1 iter_args(%x = %a, %y = %b) -> ({PAIR}) {{
        scf.yield %y, %x : {PAIR} }}
      return %r#0, %r#1 : {PAIR}""",
    "while": f"""%r:3 = scf.while (%x = %a, %y = %b, %i = %0)
        : ({PAIR}, index) -> ({PAIR}, index) {{
        %go = arith.cmpi slt, %i, %n : index
        scf.condition(%go) %i, %y, %x : {PAIR}, index
      }} do {{ ^bb0(%j: index, %p: index, %q: index):
        %k = arith.addi %j, %1 : index
        scf.yield %p, %q, %k : {PAIR}, index }}
      return %r#2, %r#1 : {PAIR}""",
    "blocks": f"""cf.br ^head(%a, %b, %0 : {PAIR}, index)
      ^exit: return %x, %y : {PAIR}
      ^head(%x: index, %y: index, %i: index):
        %go = arith.cmpi slt, %i, %n : index
        %k = arith.addi %i, %1 : index
        cf.cond_br %go, ^head(%y, %x, %k : {PAIR}, index), ^exit""",
    "switch": f"""%r:2 = scf.execute_region -> ({PAIR}) {{
        %m = arith.index_cast %n : index to i8
        cf.switch %m : i8, [default: ^out(%a, %b : {PAIR}), 1: ^out(%b, %a : {PAIR}), 3: ^odd]
        ^out(%x: index, %y: index): scf.yield %x, %y : {PAIR}
        ^odd: scf.yield %b, %a : {PAIR} }}
      return %r#0, %r#1 : {PAIR}""",
    "index_switch": f"""%r:2 = scf.index_switch %n -> {PAIR}
        case 1 {{ scf.yield %b, %a : {PAIR} }} case 3 {{ scf.yield %b, %a : {PAIR} }}
        default {{ scf.yield %a, %b : {PAIR} }}
      return %r#0, %r#1 : {PAIR}""",
}


@pytest.mark.parametrize("form", SWAPS)
def test_carried_values_are_assigned_together(form):
    f = compiled(
        f"func.func @f(%a: index, %b: index, %n: index) -> ({PAIR}) {{ {CONSTANTS} {SWAPS[form]} }}"
    ).f
    assert [f(7, 9, n) for n in range(4)] == [(7, 9), (9, 7), (7, 9), (9, 7)]


def counting(unsigned=""):
    return compiled(f"""func.func @f(%lower: i8, %upper: i8, %step: i8) -> i8 {{
      %r = scf.for {unsigned} %i = %lower to %upper step %step
          iter_args(%last = %upper) -> i8 : i8 {{
        scf.yield %i : i8 }}
      return %r : i8 }}""").f


def test_a_counter_never_wraps():
    assert counting()(-128, 127, 100) == 72
    assert counting()(5, -5, 1) == -5
    assert counting("unsigned")(5, 251, 100) == 205 - 256


@pytest.mark.parametrize("step", [0, -1])
def test_a_step_must_be_positive(step):
    with pytest.raises(UndefinedBehaviour, match=rf"in.mlir:2:.*'scf.for' op has the step {step}"):
        counting()(0, 5, step)


def test_parallel_loops_visit_every_point():
    f = compiled(f"""func.func @f(%n: index) -> ({PAIR}, index) {{ {CONSTANTS}
      %r:2 = scf.parallel (%i, %j) = (%0, %1) to (%n, %n) step (%1, %1) init (%0, %1) -> ({PAIR}) {{
        scf.reduce(%i, %j : {PAIR}) {{ ^bb0(%a: index, %b: index):
          %s = arith.addi %a, %b : index  scf.reduce.return %s : index
        }}, {{ ^bb0(%a: index, %b: index):
          %s = arith.muli %a, %b : index  scf.reduce.return %s : index }} }}
      %m = memref.alloca() : memref<index>
      memref.store %0, %m[] : memref<index>
      scf.forall (%i, %j) = (1, 0) to (%n, 5) step (1, 2) {{
        %p = arith.muli %i, %j : index
        %sum = memref.load %m[] : memref<index>
        %more = arith.addi %sum, %p : index
        memref.store %more, %m[] : memref<index> }}
      %total = memref.load %m[] : memref<index>
      return %r#0, %r#1, %total : {PAIR}, index }}""").f
    assert (f(4), f(0)) == ((18, 6**4, 36), (0, 1, 0))


@pytest.mark.parametrize(
    "arms", ["{ scf.yield %x : i8 }", "{ scf.yield %x : i8 } else { scf.yield }"]
)
def test_no_value_is_invented_for_an_arm_that_yields_too_few(arms):
    with pytest.raises(VerifyError, match=r"in.mlir:2:"):
        compiled(f"func.func @f(%c: i1, %x: i8) {{\n%r = scf.if %c -> i8 {arms}\nreturn }}")


def test_an_arm_may_yield_a_carried_value_as_it_is():
    f = compiled(f"""func.func @f(%n: index, %limit: index) -> index {{ {CONSTANTS}
      %r = scf.for %i = %0 to %n step %1 iter_args(%best = %0) -> index {{
        %fits = arith.cmpi sle, %i, %limit : index
        %next = scf.if %fits -> index {{ scf.yield %i : index }} else {{ scf.yield %best : index }}
        scf.yield %next : index }}
      return %r : index }}""").f
    assert f(10, 6) == 6


def test_the_source_of_a_branch_grows_with_its_results_plus_its_ops():
    def size(count):
        ops = " ".join(f"%v{i} = arith.addi %x, %x : i8" for i in range(count))
        types, values = ", ".join(["i8"] * count), ", ".join(f"%v{i}" for i in range(count))
        arm = f"{{ {ops} scf.yield {values} : {types} }}"
        text = f"func.func @f(%c: i1, %x: i8) {{ scf.if %c -> ({types}) {arm} else {arm} return }}"
        return len(to_python(parse(text)))

    assert size(400) < 4.5 * size(100)


def test_an_assertion_fails_with_its_message():
    f = compiled('func.func @f(%c: i1) {\ncf.assert %c, "it\'s \\22bad\\22\\0A{0}"\nreturn }').f
    assert f(True) is None
    with pytest.raises(AssertionFailed) as caught:
        f(False)
    assert caught.value.message == "'cf.assert' op failed: it's \"bad\"\n{0}"
    assert caught.value.location.line == 2


RECURSIVE = f"""func.func @down(%n: index) -> index {{ {CONSTANTS}
  %done = arith.cmpi eq, %n, %0 : index
  %r = scf.if %done -> index {{ scf.yield %0 : index }} else {{
    %m = arith.subi %n, %1 : index
    %again = func.constant @through : (index) -> index
    %rest = func.call_indirect %again(%m) : (index) -> index
    %sum = arith.addi %rest, %n : index
    scf.yield %sum : index }}
  return %r : index }}
func.func @through(%n: index) -> index {{
  %r = call @down(%n) : (index) -> index
  return %r : index }}"""


def test_recursion_is_not_limited_by_pythons_stack(monkeypatch):
    assert compiled(RECURSIVE).down(20_000) == sum(range(20_001))
    monkeypatch.setattr("stratagem.backends.runtime.control.MAX_CALL_DEPTH", 1000)
    with pytest.raises(LimitExceeded, match="@down nests too deeply"):
        compiled(RECURSIVE).down(-1)


def test_nor_is_a_long_chain_of_calls():
    chain = "".join(
        f"func.func @f{i}() -> i8 {{ %r = call @f{i + 1}() : () -> i8  return %r : i8 }}"
        for i in range(1200)
    )
    last = "func.func @f1200() -> i8 { %r = arith.constant 3 : i8  return %r : i8 }"
    assert compiled(chain + last).f0() == 3


@pytest.mark.parametrize(
    "body",
    [
        "cf.br ^spin  ^spin: cf.br ^spin",
        "call @f(%yes) : (i1) -> ()  return",
        "scf.while : () -> () { scf.condition(%yes) } do { scf.yield }  return",
        f"{CONSTANTS} %n = arith.constant 99 : index  scf.for %i = %0 to %n step %1 {{}} return",
        "scf.forall (%i, %j) in (100000000000, 100000000000) {}  return",
    ],
)
def test_fuel_stops_a_long_run(body):
    with pytest.raises(LimitExceeded, match="ran out of fuel, after 50 steps"):
        compiled(f"func.func @f(%yes: i1) {{ {body} }}", fuel=50).f(True)


def test_each_call_has_all_the_fuel():
    down = compiled(RECURSIVE, fuel=20).down
    assert [down(10), down(10)] == [55, 55]


@pytest.mark.parametrize("depth", [40, 990])
def test_regions_nest_deeper_than_python_does(depth):
    levels = [
        ("%r{0} = scf.for %i{0} = %0 to %1 step %1 iter_args(%a{0} = %x) -> index {{", "}}"),
        ("%r{0} = scf.if %yes -> index {{", "}} else {{ scf.yield %0 : index }}"),
        ("%r{0} = scf.execute_region -> index {{ cf.br ^next  ^next:", "}}"),
        ("%r{0} = scf.index_switch %x -> index default {{", "}}"),
    ]
    opening = "".join(levels[i % 4][0].format(i) for i in range(depth))
    closing = "".join(
        f" %s{i} = arith.addi %r{i + 1}, %1 : index  scf.yield %s{i} : index "
        + levels[i % 4][1].format()
        for i in reversed(range(depth))
    )
    f = compiled(f"""func.func @f(%x: index, %yes: i1) -> index {{ {CONSTANTS} {opening}
      %m = memref.alloca() : memref<i8>
      %r{depth} = arith.divui %a0, %x : index
      {closing} return %r0 : index }}""").f
    assert f(5, True) == depth + 1
    with pytest.raises(UndefinedBehaviour, match=r"in.mlir:3:"):
        f(0, True)


def test_a_function_may_have_many_blocks():
    blocks = "".join(
        f"^b{i}(%a{i}: i32): %s{i} = arith.addi %a{i}, %x : i32  cf.br ^b{i + 1}(%s{i} : i32)"
        for i in range(3000)
    )
    text = f"cf.br ^b0(%x : i32) {blocks} ^b3000(%r: i32): return %r : i32"
    assert compiled(f"func.func @f(%x: i32) -> i32 {{ {text} }}").f(2) == 6002


def test_a_function_with_no_body_is_an_error_only_when_called():
    f = compiled("""func.func private @outside()
      func.func @f(%c: i1) { scf.if %c { func.call @outside() : () -> () } return }""").f
    assert f(False) is None
    with pytest.raises(Unsupported, match="@outside was called, but it has no body"):
        f(True)
