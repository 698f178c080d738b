"""The syntax and simplifications of func and builtin."""

from pathlib import Path

import pytest
from stratagem.drivers import canonicalize
from stratagem.ir import parse, parse_file, to_text, verify

from oracle import judged, mlir_opt

FUNCTIONS = Path(__file__).parent / "inputs" / "functions.mlir"

CASTS = """
func.func private @g(i32) -> i32
func.func @f(%a: i32, %b: f32) -> (i32, i32, f32, f32, i32, i32, i32) {
  %same = builtin.unrealized_conversion_cast %a : i32 to i32
  %there:2 = builtin.unrealized_conversion_cast %a, %b : i32, f32 to i8, i8
  %back:2 = builtin.unrealized_conversion_cast %there#0, %there#1 : i8, i8 to i32, f32
  %swapped:2 = builtin.unrealized_conversion_cast %there#1, %there#0 : i8, i8 to i32, f32
  %half = builtin.unrealized_conversion_cast %there#0 : i8 to i32
  %g = constant @g : (i32) -> i32
  %called = call_indirect %g(%a) : (i32) -> i32
  return %same, %back#0, %back#1, %swapped#1, %half, %called, %a : i32, i32, f32, f32, i32, i32, i32
}
"""


def test_every_op_is_read_and_printed_in_custom_syntax():
    expected = judged(FUNCTIONS.read_text())
    for module in parse_file(FUNCTIONS), parse(expected):
        text = to_text(module)
        assert '"func.' not in text
        assert '"builtin.' not in text
        assert judged(text) == expected


def test_casts_and_indirect_calls_simplify_as_in_mlir():
    result = canonicalize(parse(CASTS)).root
    assert judged(to_text(result)) == mlir_opt(CASTS, "--canonicalize", "--mlir-print-op-generic")


def test_a_direct_call_keeps_attributes():
    text = CASTS.replace("%g(%a)", "%g(%a) {demo.tag, callee = 1, arg_attrs = [{demo.a}]}")
    result = canonicalize(parse(text)).root
    verify(result)
    assert "call @g(%a) {arg_attrs = [{demo.a}], demo.tag}" in to_text(result)


@pytest.mark.parametrize("types", [("i1", "i1"), ("i1", "i8")])
def test_casts_in_a_cycle_stay_valid(types):
    text = """%a = unrealized_conversion_cast %b : {1} to {0}
    %b = unrealized_conversion_cast %a : {0} to {1}
    "demo.use"(%a) : ({0}) -> ()"""
    assert verify(canonicalize(parse(text.format(*types))).root) is None
