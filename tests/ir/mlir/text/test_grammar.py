"""The corners of the generic syntax: what mlir-opt reads we read alike, and we refuse the rest."""

import pytest
from stratagem.ir.mlir.text import ParseError, parse, to_text

from oracle import judged, run_mlir_opt

GOOD_ATTRIBUTES = r"""
tensor<0x4xf32>
tensor< 4 x ? x !x.t, "encoding">
[tensor<*xi0>, vector<[4]x2xsi3>, vector<f32>, tuple<>, tuple<none, complex<i8>>]
[memref<4xf32, strided<[-1], offset: ?>, 1>, memref<*xf32, "space">]
memref<2x2xf32, affine_map<(i, j)[n] -> (i * (n + 1) floordiv 2, -j mod n)>, 3 : i32>
affine_set<(i)[n] : (i - n >= 0, i > = 2, i <= n, i == 0)>
[affine_map<() -> ()>, affine_set<() : ()>]
(i32) -> ((i32) -> ())
[1, 1.0, 1.e3, - 5, 0x10, 255 : i8, -128 : i8, 1 : i1, 1 : ui1, 0 : i0, 007]
[0x7FF0000000000000 : f64, 0x7FC00001 : f32, 123456789.0 : f32, -0.0, 1.0e999, 0.1 : f128]
[340282366920938463463374607431768211455 : i128, -9223372036854775808 : index]
["a\n\t\"\\\0Dé\FF", "typed" : i32, @"a b"::@c, unit]
{bare, "a b" = 1, z = {}, a.b$ = []}
[!x.t<>, !x.t, !x<t<1>>, !x<"raw">, !x<>, #x.a<"}" -> [(a)] // b> : i32, #x<a b>]
[dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>, dense<[0x7FC00000, 1.0]> : vector<2xf32>]
[dense<> : tensor<0xi1>, dense<[[], []]> : tensor<2x0xi1>, dense<[true, 0]> : tensor<2xi1>]
[dense<(1.0, 2.0)> : tensor<complex<f32>>, dense<["a", "b"]> : tensor<2x!x.s>]
[dense<"0xdeadBEEF"> : tensor<2xi16>, dense<[[[1]], [[2]]]> : tensor<2x1x1xindex>]
sparse<[[0, 1]], [2.5]> : tensor<2x2xf32>
[sparse<1, 7> : tensor<2x2xi8>, sparse<[0, 2], 7> : tensor<3xi8>, sparse<[], []> : tensor<3xi8>]
[sparse<[[0], [1]], "0x0102"> : vector<3xi8>, sparse<> : tensor<2xi8>]
[array<i1: true, false>, array<f32: 1.5, 0x7FC00001>, array<i64>, array<ui8: 255>]
[distinct[7]<>, distinct[3]<"x">, distinct[7]<>]
[loc(unknown), loc("f":1), loc("f":1:2 to :9), loc("f":1:2 to 3:4), loc("n"("f":1:1))]
[loc(callsite("a" at "b")), loc(fused<{m}>["a", "b"]), loc(fused[])]
""".strip().splitlines()

BAD_ATTRIBUTES = r"""
1e3
1 : f32
1.0 : i32
256 : i8
128 : si8
-129 : i8
-1 : ui8
-0
9223372036854775808 : index
0x1FFFF : f16
-0x1 : f32
i16777216
"\r"
{a, a}
{"" = 1}
[1,]
#undefined
#x.a<a >= b>
!x.t<(>
tensor<4>
tensor<4xtensor<f32>>
tensor<*xf32, 1>
tensor<99999999999999999999xf32>
vector<0xf32>
vector<?xf32>
complex<index>
memref<4xnone>
memref<4xf32, affine_map<(i, j) -> (i)>>
memref<4xf32, 1, strided<[1]>>
memref<4xf32, 1.0>
memref<*xf32, strided<[]>>
affine_map<(i) -> (j)>
affine_map<(i, i) -> (i)>
affine_map<(i, j) -> ((i + 1) * j)>
affine_map<(i) -> (2 mod i)>
dense<[1, 2]> : tensor<3xi8>
dense<[[1], 2]> : tensor<2x1xi8>
dense<[[1], [2, 3]]> : tensor<2x1xi8>
dense<1> : tensor<?xi8>
dense<1> : tensor<f32>
dense<true> : tensor<i8>
dense<> : tensor<2xi8>
dense<"0x010203"> : tensor<2xi8>
array<i3: 1>
array<i1: 1>
[distinct[0]<1>, distinct[0]<2>]
sparse<[[3]], [1]> : tensor<3xi32>
sparse<[[0, -1]], [1]> : tensor<3x3xi32>
sparse<2, 1> : tensor<3x2xi32>
sparse<[[0]], [1, 2]> : tensor<3xi32>
sparse<[0, 2], [1]> : tensor<3x3xi32>
sparse<[[0]], [[1]]> : tensor<3xi32>
sparse<[[0]], [1.5]> : tensor<3xi32>
sparse<> : tensor<?xi32>
#arith.fastmath<bogus>
#arith.overflow<>
#arith.overflow
#arith.bogus
#scf.thing
!memref.thing
!pdl.bogus
!pdl.range
!pdl.range<range<value>>
""".strip().splitlines()

GOOD_FILES = [
    "func.func private @f()\n{-# external_resources: {tool: {key: true}} #-}",
    "",
    '%a, %b:2 = "nodot"() : () -> (i1, i2, i3)\n"x.use"(%b, %b#1, %a#0) : (i2, i3, i1) -> ()',
    '"x.unnamed"() : () -> (i1, i2)\n%-a.$1 = "x.op"(%-a.$1) : (i1) -> i1',
    '"x.a"() <{}> {} : () -> ()\n"x.b"() <[1]> : () -> ()',
    '"x.op"() ({}, {^bb0:}, {^e(%x: i1 loc("f":1:1)): "x.br"()[^n, ^n] : () -> () '
    '^n: "x.br"(%x)[^n] : (i1) -> ()}) : () -> ()',
    '"x.op"() ({"x.use"(%later#1) : (i2) -> ()}) : () -> ()\n%later:2 = "x.d"() : () -> (i1, i2)',
    '%x = "x.op"() ({%x = "x.in"() : () -> i1}, {%x = "x.in"() : () -> i2}) : () -> i3',
    '%c = "arith.constant"() {value = 1 : i8} : () -> i8\n'
    '%d = "arith.addi"(%c, %c) {note} : (i8, i8) -> i8',
    '!f = () -> i8\n#a = 1 : i8\n#b = [#a]\n"x.op"() {a = #b, t = #x.raw<#a\n  #gone>} : !f',
    '#early = loc("e")\n"x.op"() : () -> () loc(#late)\n#late = loc(callsite(#early at "c"))',
    '"x.op"() {a = dense_resource<blob> : tensor<1xi32>} : () -> ()\n'
    '{-# dialect_resources: {builtin: {blob: "0x0400000001000000"}} #-}',
    '"x.op"() {a = "é"} : () -> () "x.next"() : () -> () // columns count bytes',
    "module @a {}\nmodule {\n  module attributes {x.y} {}\n}",
]


def holding(attribute):
    return f'"x.op"() {{a = {attribute}}} : () -> ()'


@pytest.mark.parametrize("text", [*map(holding, GOOD_ATTRIBUTES), *GOOD_FILES])
def test_read_as_mlir_reads_it(text):
    module, expected = parse(text, "<stdin>"), judged(text, locations=True)
    for printed in {to_text(module, generic=generic, locations=True) for generic in (True, False)}:
        assert judged(printed, locations=True) == expected


@pytest.mark.parametrize("attribute", BAD_ATTRIBUTES)
def test_refused_as_mlir_refuses_it(attribute):
    assert run_mlir_opt(holding(attribute)).returncode != 0
    with pytest.raises(ParseError):
        parse(holding(attribute))
