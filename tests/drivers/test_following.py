"""Handles, labels and listeners follow ops through whatever happens to them."""

import pytest
from stratagem.dialects import arith, func, scf
from stratagem.drivers import canonicalize, cse, greedy, one_shot
from stratagem.ir import Draft, parse, to_text, verify
from stratagem.listeners import Listener, Trace
from stratagem.strategies import at, rule, topdown

from languages import PROGRAM, find, function, names, plus_zero

NEST = """
%r = scf.for %i = %a to %b step %a iter_args(%s = %a) -> i32 : i32 {
  %c = arith.cmpi eq, %i, %s : i32
  %t = scf.if %c -> i32 {
    %deep = arith.muli %s, %i : i32
    scf.yield %deep : i32
  } else { scf.yield %s : i32 }
  scf.yield %t : i32
}
return %r : i32
"""

drop_loop = rule(scf.for_, name="drop_loop")(lambda op: op.replace(arith.constant(0, op.type)))


def test_each_nested_op_and_block_is_erased_once_users_and_children_first():
    gone = []

    class Erasures(Listener):
        def on_erase(self, event):
            op = event.before
            assert all(
                other in gone for other in (*op.users, *op.children()) if op.name != "scf.for"
            )
            gone.append(op)

        def on_erase_block(self, event):
            assert all(op in gone for op in event.block.ops)
            gone.append(event.block)

    topdown(drop_loop)(module := function(NEST), listeners=[Erasures()])
    assert len(gone) == len(set(gone)) == len(list(find(module, "r").walk())) + 3
    assert gone[-1].name == "scf.for"


def test_a_place_inside_what_was_replaced_names_the_rule():
    module = function(NEST)
    result = topdown(drop_loop)(module)
    assert "rule 'drop_loop'" in find(module, "deep").track(result).reason
    assert "rule 'drop_loop'" in find(module, "deep").result.track(result).reason


def test_redirecting_and_then_erasing_is_a_replacement():
    def whole(op):
        return op.replace(arith.addi(*op.operands))

    def in_two_steps(op):
        return op.result.replace_uses(arith.addi(*op.operands)).erase()

    seen = []
    for way in whole, in_two_steps:
        module, trace = function(PROGRAM), Trace()
        result = greedy(rule(arith.muli)(way), dce=False)(module, listeners=[trace])
        (replacement,) = (event for event in trace.events if event.kind == "replace")
        new = find(module, "twice").track(result)
        assert replacement.values == (new.result,)
        seen.append(
            ([e.kind for e in trace.events], new.name, replacement.after.name, names(result))
        )
    assert seen[0] == seen[1]


@pytest.mark.parametrize("driver", [one_shot, greedy])
def test_a_match_that_uses_the_last_one_gets_its_replacement(driver):
    renew = rule("x.old")(lambda op: op.replace(Draft("x.new", op.operands, op.head.types)))
    module = parse('%a = "x.old"() : () -> i1\n%b = "x.old"(%a, %a) : (i1, i1) -> i1')
    verify(result := driver(renew)(module))
    first, second = result.children()
    assert (first.name, second.name, second.operands) == ("x.new", "x.new", (first.result,) * 2)


def test_replacement_by_an_input_makes_nothing_and_touches_nothing_above():
    def written(length):
        chain = "\n".join(f"%v{n + 1} = arith.muli %v{n}, %v{n} : i32" for n in range(length))
        body = f"{chain}\n%z = arith.constant 0 : i32\n%x = arith.addi %v{length}, %z : i32"
        trace = Trace()
        module = function(f"{body}\nreturn %x : i32", "%v0: i32")
        result = plus_zero(find(module, "x"), listeners=[trace])
        assert [event.kind for event in trace.events] == ["modify", "replace", "erase"]
        return len(result.ir_version.step.where[1])

    assert written(3) == written(3000)


CALLER = """
func.func private @square(%x: i32) -> i32 { %y = arith.muli %x, %x : i32  return %y : i32 }
func.func @f(%a: i32, %b: i32) -> i32 {
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %nine = call @square(%three) : (i32) -> i32
  %first = arith.muli %a, %a : i32
  %second = call @square(%a) : (i32) -> i32
  %same = arith.muli %b, %one : i32
  %unused = arith.subi %a, %b : i32
  %r = scf.for %i = %nine to %same step %one iter_args(%s = %first) -> i32 : i32 {
    %in = arith.xori %s, %second : i32
    scf.yield %in : i32
  }
  return %r : i32
}
"""


def test_labels_on_ops_and_values_follow_inlining_folding_cse_and_tiling():
    module = parse(CALLER)
    for name in "nine", "second", "same", "unused", "in", "r":
        op = find(module, name)
        module = module.with_label(name, op).with_label(f"%{name}", op.result)
    result = (func.inline >> canonicalize >> cse >> at("r", scf.tile(4)))(module)
    assert arith.constant_value(result.labelled_value("%nine")) == 9
    assert result.labelled("second") == result.labelled("%second") == find(result, "first")
    assert result.labelled_value("%same").name == "b"
    assert "argument" in result.labelled("%same").reason
    assert "rule 'dce'" in result.labelled_value("unused").reason
    assert result.labelled("in").parent == result.labelled("inner")
    assert result.labelled("%r") == result.labelled("outer")
    assert "inner" not in to_text(result)
