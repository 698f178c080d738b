"""Converting types: signatures, structure, casts and tracking."""

import pickle
import runpy

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import arith, memref
from stratagem.drivers import TypeConverter, convert, greedy
from stratagem.ir import Draft, IRError, parse, to_text, verify
from stratagem.ir.mlir.attributes import as_type, i32, i64
from stratagem.listeners import Trace
from stratagem.strategies import rule

from languages import find
from oracle import mlir_opt, run_natively
from paths import ROOT

EXAMPLE = runpy.run_path(str(ROOT / "examples/convert_types.py"))
pairs, narrow = EXAMPLE["pairs"], EXAMPLE["narrow"]
CAST = "builtin.unrealized_conversion_cast"

STRUCTURE = """
func.func private @twice(%x: i64 {t.note}, %k: i32) -> (i64 {t.out}) {
  %y = arith.addi %x, %x : i64
  return %y : i64
}
func.func @branches(%x: i64, %k: i32, %c: i1) -> i64 {
  %big = arith.constant -4000000000 : i64
  cf.cond_br %c, ^a(%x, %k : i64, i32), ^b(%big : i64)
^a(%p: i64, %q: i32):
  cf.switch %q : i32, [default: ^b(%p : i64), 1: ^c(%p, %big : i64, i64), 2: ^b(%big : i64)]
^c(%u: i64, %v: i64):
  %w = arith.addi %u, %v : i64
  cf.br ^b(%w : i64)
^b(%r: i64):
  return %r : i64
}
func.func @main() -> i32 {
  %seed = arith.constant 3000000001 : i64
  %by = arith.constant 32 : i64
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %f = func.constant @twice : (i64, i32) -> i64
  %w:2 = scf.while (%x = %seed, %n = %zero) : (i64, i32) -> (i32, i64) {
    %go = arith.cmpi slt, %n, %nine : i32
    scf.condition(%go) %n, %x : i32, i64
  } do {
  ^bb0(%n: i32, %x: i64):
    %c = arith.cmpi ne, %n, %zero : i32
    %y = scf.if %c -> i64 {
      %t = func.call_indirect %f(%x, %n) : (i64, i32) -> i64
      scf.yield %t : i64
    } else {
      scf.yield %x : i64
    }
    %i = arith.index_cast %n : i32 to index
    %z = scf.index_switch %i -> i64
    case 2 { scf.yield %y : i64 }
    default {
      %e = scf.execute_region -> i64 {
        %b = func.call @branches(%y, %n, %c) : (i64, i32, i1) -> i64
        scf.yield %b : i64
      }
      scf.yield %e : i64
    }
    %m = arith.addi %n, %one : i32
    scf.yield %z, %m : i64, i32
  }
  %shifted = arith.shrui %w#1, %by : i64
  %high = arith.trunci %shifted : i64 to i32
  %low = arith.trunci %w#1 : i64 to i32
  %both = arith.xori %high, %low : i32
  return %both : i32
}
"""

USED = """
func.func @f(%x: i64) {
  "t.use"(%x) : (i64) -> ()
  return
}
"""


def join(values, types):
    if types != (i64,):
        return None
    low, high = (arith.extui(value, i64) for value in values)
    return arith.ori(low, arith.shli(high, arith.constant(32, i64)))


def split(values, types):
    if types != (i32, i32):
        return None
    high = arith.shrui(values[0], arith.constant(32, i64))
    return arith.trunci(values[0], i32), arith.trunci(high, i32)


@pytest.mark.parametrize("text", [EXAMPLE["PROGRAM"], STRUCTURE], ids=["example", "structure"])
def test_the_meaning_is_kept(text):
    after = to_text(narrow(parse(text)).unwrap())
    assert "i64" not in after
    assert CAST not in after
    assert run_natively(after) == run_natively(text)


def test_the_example_computes_fibonacci():
    after = compile_module(narrow(parse(EXAMPLE["PROGRAM"])).unwrap())
    assert after.main() == 2880067194370816120 >> 32


def test_attributes_of_arguments_go_to_each_part():
    text = to_text(narrow(parse(STRUCTURE)))
    assert "(%x_0: i32 {t.note}, %x_1: i32 {t.note}, %k: i32) -> (i32 {t.out}, i32 {t.out})" in text


def test_materializing_alone_keeps_the_meaning():
    types = TypeConverter({i64: [i32, i32]}, materialize=[join, split])
    after = to_text(convert(types=types)(parse(STRUCTURE)).unwrap())
    assert "@branches(%x_0: i32, %x_1: i32" in after
    assert run_natively(after) == run_natively(STRUCTURE)


def test_b30_an_unconverted_user_gets_the_old_type_or_is_named():
    module = parse(USED)
    assert (
        "'t.use' at <string>:3:3 needs (i64), and nothing materializes that from (i32, i32)"
        in convert(types=pairs)(module).explain()
    )
    refusing = TypeConverter({i64: [i32, i32]}, materialize=split)
    assert "split returned None" in convert(types=refusing)(module).explain()
    assert not convert(types=pairs, legal=["builtin", "func"])(module)
    joining = TypeConverter({i64: [i32, i32]}, materialize=join)
    for strategy, source in (
        (convert(types=joining), "arith.ori"),
        (convert(types=pairs, legal=CAST), CAST),
    ):
        result = strategy(module).unwrap()
        verify(result)
        [operand] = find(result, "t.use").operands
        assert (operand.type, operand.op.name) == (i64, source)


def test_a_later_conversion_cancels_the_casts_that_were_kept():
    halfway = convert(types=pairs, legal=[CAST])(parse(USED))
    result = convert(pairs.retype("t.use"), types=pairs)(halfway).unwrap()
    assert find(result, "t.use").operands == find(result, "func.func").body.entry.arguments
    assert CAST not in to_text(result)


def test_a_type_may_vanish_or_go_by_stages():
    types = TypeConverter({"!t.token": [], "i128": [i64, i64], i64: [i32, i32]})
    module = parse("""
    func.func @f(%t: !t.token, %x: i128) -> (i128, !t.token) {
      %r:2 = call @f(%t, %x) : (!t.token, i128) -> (i128, !t.token)
      cf.br ^next(%r#0, %r#1 : i128, !t.token)
    ^next(%y: i128, %u: !t.token):
      return %y, %u : i128, !t.token
    }""")
    result = convert(types=types)(module).unwrap()
    mlir_opt(to_text(result))
    four = "(i32, i32, i32, i32)"
    assert find(result, "func.func").function_type is as_type(f"{four} -> {four}")
    assert find(result, "cf.br").operands == find(result, "func.call").results


def test_a_loop_s_counter_converts_only_to_one_integer():
    module = parse("""
    func.func @f(%n: i64) -> i64 {
      %r = scf.for %i = %n to %n step %n iter_args(%x = %n) -> i64 : i64 { scf.yield %i : i64 }
      return %r : i64
    }""")
    assert "i64" not in mlir_opt(to_text(convert(types=TypeConverter({i64: i32}))(module)))
    types = TypeConverter({i64: [i32, i32]}, materialize=[join, split])
    assert "-> (i32, i32)  : i64" in mlir_opt(to_text(convert(types=types)(module)))


def test_a_block_that_an_unknown_op_branches_to_keeps_its_types():
    module = parse("""
    func.func @f(%x: i64) {
      "t.jump"(%x)[^a, ^b] : (i64) -> ()
    ^a:
      cf.br ^b(%x : i64)
    ^b(%y: i64):
      return
    }""")
    assert "'t.jump' at <string>:3:7 branches to the same" in convert(types=pairs)(module).explain()


def test_a_block_that_never_runs_is_converted_too():
    module = parse("func.func @f() { return\n ^dead(%x: i64): return }")
    assert "^dead(%x_0: i32, %x_1: i32)" in to_text(convert(types=pairs)(module))


def test_retype_refuses_what_it_would_break():
    module = parse("func.func @f(%x: i64) { %y = arith.muli %x, %x : i64\n return }")
    strategy = convert(pairs.retype(arith.muli), types=pairs, legal={"*": pairs.is_legal})
    assert "'arith.muli' needs a rule of its own" in strategy(module).explain()


def test_structure_can_be_left_alone():
    module = parse(USED)
    assert convert(types=pairs, structural=False)(module) == module


def test_handles_labels_and_attributes_follow():
    types = TypeConverter({"f16": "f32"})
    module = parse("""
    func.func @f(%x: f16, %n: index) -> f16 {
      %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f16 {
        %b = arith.addf %a, %x : f16
        scf.yield %b : f16
      }
      return %r : f16
    }""")
    add, loop = find(module, "arith.addf"), find(module, "scf.for")
    module = module.with_label("loop", loop).with_label("x", add.operands[1])
    result = convert(types.retype("arith.addf"), types=types)(module).unwrap()
    assert "f16" not in to_text(result)
    assert add.track(result) == find(result, "arith.addf")
    assert result.labelled("loop") == find(result, "scf.for")
    assert result.labelled_value("x") == add.track(result).operands[1]
    assert loop.result.track(result) == find(result, "func.return").operands[0]


def test_what_became_several_is_followed_and_keeps_attributes():
    module = parse(EXAMPLE["PROGRAM"].replace("%a, %b : i64", "%a, %b {t.tag} : i64"))
    rules = [EXAMPLE[n] for n in ("split_constant", "add_with_carry", "take_high", "take_low")]
    trace = Trace()
    strategy = convert(rules, types=pairs, legal={"*": pairs.is_legal}, keep="t.tag")
    result = strategy(module, listeners=[trace]).unwrap()
    tagged = [op.name for op in result.walk() if "t.tag" in op.attributes]
    assert tagged == ["arith.addui_extended", "arith.addi"]
    for name in "scf.for", "func.call":
        assert find(module, name).track(result) == find(result, name)
    assert find(module, "arith.addi").track(result).name == "arith.addi"
    assert "was erased, by rule" in find(module, "func.call").result.track(result).reason
    kinds = [event.kind for event in trace.events]
    growth = len(list(result.walk())) - len(list(module.walk()))
    assert kinds.count("insert") - kinds.count("erase") == growth


def test_a_rule_may_give_another_type_than_the_converter_s():
    def cast(values, types):
        return memref.cast(values[0], types[0])

    types = TypeConverter({"!t.list": "memref<?xf32>"}, materialize=cast)
    make = rule("t.make")(lambda op: types.replace(op, memref.alloc("memref<4xf32>")))
    module = parse(
        'func.func @f() -> !t.list { %x = "t.make"() : () -> !t.list\n return %x : !t.list }'
    )
    result = convert(make, types=types, illegal=["t"])(module).unwrap()
    assert "memref<4xf32> to memref<?xf32>" in mlir_opt(to_text(result))


def test_the_same_rules_work_in_greedy():
    result = greedy([EXAMPLE["add_with_carry"]])(parse(EXAMPLE["PROGRAM"]))
    assert "addui_extended" in mlir_opt(to_text(result))


def test_mistakes():
    short = rule("t.a")(lambda op: pairs.replace(op, Draft("t.b", types=[i32])))
    with pytest.raises(IRError, match="convert to 2 values, and 1 replace them"):
        convert(short, types=pairs)(parse('%x = "t.a"() : () -> i64'))
    with pytest.raises(TypeError, match="a type converts to a type"):
        TypeConverter(lambda _: 3).convert(i32)
    with pytest.raises(TypeError, match="a tree has no types"):
        convert(types=pairs)([1])


def test_it_is_a_value():
    strategy = convert(pairs.retype("t.a"), types=pairs)
    assert pickle.loads(pickle.dumps(strategy)) == strategy
    assert repr(pairs) == "TypeConverter({'i64': ['i32', 'i32']})"
