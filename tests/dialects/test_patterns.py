"""An op's class as a pattern, and the fields and traits that it gives to ops."""

import pytest
from stratagem.dialects import arith, func, scf
from stratagem.ir.kit import OpDef
from stratagem.ir.mlir.store.registry import traits
from stratagem.ir.mlir.text import parse
from stratagem.strategies import rule, topdown

from exports import exported

TEXT = """
func.func @f(%a: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %a, %zero overflow<nsw> : i32
  %less = arith.cmpi slt, %sum, %a : i32
  %low, %high = arith.mulsi_extended %a, %sum : i32
  %mixed = arith.xori %high, %a : i32
  %two = arith.constant 2 : index
  %loop = scf.for %i = %n to %n step %two iter_args(%acc = %a) -> i32 {
    scf.yield %acc : i32
  }
  %short = "arith.addi"(%a) : (i32) -> i32
  return %loop : i32
}
"""


@pytest.fixture(scope="module")
def ops():
    return {op.results[0].name if op.results else op.name: op for op in parse(TEXT).walk()}


def describe(op):
    match op:
        case arith.addi(_, arith.constant(1)):
            return "increment"
        case arith.addi(x, arith.constant(0), flags):
            return f"{x.name} + 0 {sorted(flags)}"
        case arith.cmpi("ult", _, _):
            return "below"
        case arith.cmpi("slt", arith.addi(lhs=x), y):
            return f"{x.name} + ... < {y.name}"
        case arith.xori(arith.mulsi_extended(_, y), _):
            return f"half of a product with {y.name}"
        case scf.for_(step=arith.constant(step), inits=[init]):
            return f"from {init.name} by {step}"
        case func.func(name):
            return f"function {name}"
    return None


def test_patterns(ops):
    assert {name: describe(op) for name, op in ops.items() if describe(op)} == {
        "func.func": "function f",
        "sum": "a + 0 ['nsw']",
        "less": "a + ... < a",
        "mixed": "half of a product with sum",
        "loop": "from a by 2",
    }


def test_drafts_match_too(ops):
    assert describe(arith.addi(ops["sum"].result, arith.constant(1, "i32"))) == "increment"


def test_a_family_matches_its_members(ops):
    members = [name for name, op in ops.items() if isinstance(op, arith.IntegerBinary)]
    assert members == ["sum", "mixed", "short"]
    assert not isinstance(ops["sum"], OpDef)


def test_a_block_argument_matches_no_op(ops):
    assert not isinstance(ops["loop"].body.blocks[0].arguments[0], scf.for_)


def test_fields(ops):
    assert ops["less"].predicate == "slt"
    assert ops["low"].high == ops["mixed"].lhs
    assert ops["loop"].unsigned is False
    assert str(ops["func.func"].function_type) == "(i32, index) -> i32"
    with pytest.raises(AttributeError):
        ops["sum"].predicate  # noqa: B018


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("255 : i8", -1),
        ("true", -1),
        ("7 : index", 7),
        ("-0.0 : f32", -0.0),
        ("1.0 : f128", 1.0),
        ("0x3FFF0000000000000000000000000001 : f128", None),
        ("dense<2> : vector<4xi8>", 2),
        ("dense<[1, 2]> : tensor<2xi8>", None),
        ("dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>", None),
    ],
)
def test_constant_value(text, number):
    _, op = parse(f"%c = arith.constant {text}").walk()
    assert repr(arith.constant_value(op)) == repr(arith.constant_value(op.result)) == repr(number)


def test_other_values_have_no_constant_value(ops):
    assert {arith.constant_value(value) for value in (ops["sum"], *ops["mixed"].operands)} == {None}


def test_only_integer_divisions_may_trap():
    members = [each for each in exported(arith) if getattr(each, "op_name", "")]
    assert {each.__name__ for each in members if each.traits.may_trap} == {
        "divui", "divsi", "ceildivui", "ceildivsi", "floordivsi", "remui", "remsi",
    }  # fmt: skip
    assert {each.traits.effects for each in members} == {frozenset()}
    assert traits("func.call").effects is None


def test_a_class_is_a_head_for_a_rule():
    @rule(arith.muli)
    def double(op):
        match op:
            case arith.muli(x, arith.constant(2)):
                return op.replace(arith.addi(x, x))

    module = parse(
        """func.func @f(%a: i8) -> i8 {
          %two = arith.constant 2 : i8
          %r = arith.muli %a, %two : i8
          return %r : i8
        }"""
    )
    assert "arith.addi %a, %a : i8" in str(topdown(double)(module).root)
