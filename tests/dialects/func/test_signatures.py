"""Changing a function's arguments and results."""

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import arith, func
from stratagem.drivers import greedy, select
from stratagem.ir import IRError, lookup_symbol, parse, symbol_users, to_text, verify
from stratagem.listeners import Trace
from stratagem.strategies import normalize, rule

from oracle import mlir_opt

TEXT = """
func.func private @sum(%idle: f32 {my.a}, %n: i32 {my.b}) -> (i64 {my.c}, i32 {my.d}) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %zero : i32
  cf.cond_br %done, ^base, ^step
^base:
  %junk = arith.constant 7 : i64
  return %junk, %zero : i64, i32
^step:
  %m = arith.subi %n, %one : i32
  %passed, %rest = call @sum(%idle, %m) : (f32, i32) -> (i64, i32)
  %total = arith.addi %rest, %n : i32
  return %passed, %total : i64, i32
}
func.func private @external(i32, f32 {my.e}) -> i32
func.func @main(%n: i32) -> i32 {
  %x = arith.constant 1.0 : f32
  %a, %b = call @sum(%x, %n) {arg_attrs = [{}, {my.f}], res_attrs = [{}, {my.g}], my.tag}
    : (f32, i32) -> (i64, i32)
  return %b : i32
}"""
MODULE = parse(TEXT)
SUM, EXTERNAL, MAIN = MODULE.children()


def checked(function):
    """Its text, once the program is known to be valid and to mean what it did."""
    verify(module := function.unwrap().root)
    mlir_opt(to_text(module))
    assert compile_module(module)["main"](4) == 10
    return to_text(module)


def test_erasing_what_recursion_only_passes_on():
    text = checked(func.erase_result(func.erase_argument(SUM, 0), -2))
    assert "@sum(%n: i32 {my.b}) -> (i32 {my.d})" in text
    assert "%b = call @sum(%n) {arg_attrs = [{my.f}], my.tag, res_attrs = [{my.g}]}" in text


def test_adding():
    def depth(call):
        inside = call.parent.sym_name == "sum"
        return call.parent.body.entry.arguments[-1] if inside else arith.constant(3, "i8")

    added = func.add_argument(SUM, "i8", depth, name="k", attributes={"my.h": 1})
    added = func.add_result(added, "i8", added.body.entry.arguments[-1])
    text = checked(added)
    assert "%k: i8 {my.h = 1 : i64}) -> (i64 {my.c}, i32 {my.d}, i8)" in text
    assert "@sum(%idle, %m, %k)" in text and "arg_attrs = [{}, {my.f}, {}]" in text
    assert symbol_users(SUM)[1].track(added) == symbol_users(added)[1]
    back = func.erase_argument(func.erase_result(added, 2), 2)
    assert checked(greedy([])(back.root)) == to_text(MODULE)


def test_a_declaration():
    changed = func.add_result(func.erase_result(func.erase_argument(EXTERNAL, 0), 0), "i1")
    assert "@external(f32 {my.e}, i8) -> i1" in checked(func.add_argument(changed, "i8"))


def test_in_a_rule():
    @rule(func.func)
    def drop_first(op):
        return func.erase_argument(op, 0) if op.function_type.inputs else None

    trace = Trace()
    text = checked(
        normalize(select(sym_visibility="private") >> drop_first)(MODULE, listeners=[trace])
    )
    assert "@sum(%n: i32 {my.b})" in text and "@external()" in text
    assert {event.rule for event in trace.events} == {"drop_first"}


def test_failures():
    assert "argument 1 is used by %done" in func.erase_argument(SUM, 0, 1).reason
    assert "result 1 is used by %total" in func.erase_result(SUM, 1).reason
    assert "needs a value of type i8" in func.add_argument(SUM, "i8").reason
    assert "needs a value of type i8" in func.add_result(SUM, "i8").reason
    odd = lookup_symbol(parse('func.func @f() { "my.return"() : () -> () }'), "f")
    assert "not a return" in func.add_result(odd, "i8", arith.constant(1, "i8")).reason
    assert not func.erase_result(func.erase_argument(SUM, 1), 0)


@pytest.mark.parametrize(
    "user",
    [
        "%f = func.constant @external : (i32, f32) -> i32",
        '"my.op"() {x = #my.hook<@external>} : () -> ()',
        "func.func private @g() func.call @g() {then = @external} : () -> ()",
    ],
)
def test_a_function_whose_address_is_taken(user):
    function = lookup_symbol(parse(f"{TEXT} {user}"), "external")
    for result in func.erase_argument(function, 0), func.add_result(function, "i1"):
        assert "refers to @external without calling it" in result.reason


def test_errors():
    junk = next(op for op in SUM.walk() if op.name == "arith.constant" and str(op.type) == "i64")
    for message, edit in {
        "has no argument 2": lambda: func.erase_argument(SUM, 2),
        "has no result -3": lambda: func.erase_result(SUM, -3),
        "type i8, not i32": lambda: func.add_argument(SUM, "i8", arith.constant(1, "i32")),
        "does not dominate": lambda: func.add_result(SUM, "i64", junk),
        "dialect's prefix": lambda: func.add_argument(EXTERNAL, "i8", attributes={"tag": 1}),
    }.items():
        with pytest.raises(IRError, match=message):
            edit()
    with pytest.raises(TypeError, match=r"'func\.func' op"):
        func.erase_argument(MODULE, 0)
