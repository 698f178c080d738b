"""What cf and scf reject, mlir-opt rejects too, and in the same words."""

import re

import pytest
from stratagem.ir import VerifyError, parse, verify

import oracle

YIELD = '"scf.yield"() : () -> ()'
WHILE = "%r = scf.while (%a = %i) : (i32) -> i32 {{ {} }} do {{ ^b(%b: {}): {} }}".format
GO = "scf.condition(%c) %a : i32"
SWITCH = (
    '"cf.switch"(%i)[^b, ^b] <{{case_operand_segments = array<i32: 0>, case_values = {}, '
    "operandSegmentSizes = array<i32: 1, 0, 0>}}> : (i32) -> ()\n^b:"
).format
PARALLEL = "%r = scf.parallel (%k) = (%n) to (%n) step (%n) init (%i) -> i32 {{ {} }}".format
REDUCE = "scf.reduce(%i : i32) {{ ^b(%a: i32, %b: {}): {} }}".format

BAD = [
    "cf.br ^b(%i : i32)\n^b:",
    "cf.cond_br %c, ^b(%x : f32), ^b(%i : i32)\n^b(%a: f32):",
    "cf.cond_br %c weights([1]), ^b, ^b\n^b:",
    "cf.cond_br %c weights([0, 0]), ^b, ^b\n^b:",
    "cf.switch %i : i32, [default: ^b, 1: ^b(%i : i32)]\n^b:",
    SWITCH("dense<1> : vector<1xi8>"),
    SWITCH("dense<1> : vector<2xi32>"),
    "%r = scf.if %c -> i32 { scf.yield %i : i32 }",
    "%r = scf.if %c -> i32 { scf.yield %i : i32 } else { scf.yield }",
    "%r = scf.if %c -> i32 { scf.yield %x : f32 } else { scf.yield %i : i32 }",
    f'"scf.if"(%c) ({{^b(%a: i32): {YIELD}}}, {{}}) : (i1) -> ()',
    "scf.for %k = %n to %n step %n { scf.yield %i : i32 }",
    "%r = scf.for %k = %n to %n step %n iter_args(%a = %i) -> i32 { scf.yield %x : f32 }",
    f'"scf.for"(%n, %n, %n) ({{^b(%k: i32): {YIELD}}}) : (index, index, index) -> ()',
    WHILE("scf.yield %a : i32", "i32", "scf.yield %b : i32"),
    WHILE(GO, "i32", '"other.end"() : () -> ()'),
    WHILE(GO, "f32", "scf.yield %i : i32"),
    WHILE(GO, "i32", "scf.yield"),
    WHILE("scf.condition(%c)", "i32", "scf.yield %b : i32"),
    "scf.execute_region { scf.condition(%c) }",
    "scf.execute_region { ^b(%a: i32): scf.yield }",
    "%r = scf.execute_region -> i32 { scf.yield }",
    "scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default { }",
    "%r = scf.index_switch %n -> i32 default { scf.yield }",
    "%r = scf.index_switch %n -> i32 default { scf.yield %x : f32 }",
    "%z = arith.constant 0 : index\nscf.parallel (%k) = (%n) to (%n) step (%z) { }",
    PARALLEL("scf.reduce"),
    PARALLEL(REDUCE("f32", "scf.reduce.return %a : i32")),
    PARALLEL(REDUCE("i32", "scf.reduce.return %x : f32")),
    PARALLEL(REDUCE("i32", '"other.end"() : () -> ()')),
    "scf.forall (%k) in (4) { } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}",
    "scf.forall (%k) in (4) { scf.forall.in_parallel { %z = arith.constant 0 : i32 } }",
    "scf.yield\n^b:",
]


def in_function(ops):
    return f"func.func @f(%i: i32, %c: i1, %n: index, %x: f32) {{\n{ops}\nreturn\n}}"


@pytest.mark.parametrize("ops", BAD)
def test_a_bad_op_is_refused_in_the_words_of_mlir(ops):
    with pytest.raises(VerifyError) as caught:
        verify(parse(in_function(ops)))
    ours = str(caught.value).splitlines()[0].partition("error: ")[2]
    theirs = oracle.run_mlir_opt(in_function(ops)).stderr.decode().partition("error: ")[2]
    assert words(ours) == words(theirs.splitlines()[0])


def words(message):
    return " ".join(re.sub(r"^'[\w.]+' op ", "", message).split())
