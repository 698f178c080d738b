"""The vector dialect, judged by mlir-opt."""

import pytest
from stratagem.dialects import arith, vector
from stratagem.drivers import cse, dce
from stratagem.ir import IRError, ParseError, VerifyError, parse, to_text, verify
from stratagem.ir.attributes import AffineMapAttr

from dialect_texts import built, check_round_trip
from oracle import judged, run_mlir_opt

HEADER = """
#dot = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"], doc = "kept"}
!v = vector<4xf32>
func.func @f(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %i: index, %x: f32, %v: !v,
    %w: vector<2x[4]xf32>, %k: vector<4xi1>, %kk: vector<[4]x2xi1>, %z: vector<f32>,
    %vs: memref<?x!v>, %s: tensor<f32>) {
"""


def function(body):
    return f"{HEADER}{body}\nreturn\n}}"


def test_syntax():
    check_round_trip(
        function("""
    %0 = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, !v
    %1 = vector.transfer_read %t[%i, %i], %x, %kk {in_bounds = [true, false], a.b,
        permutation_map = affine_map<(a, b) -> (b, a)>} : tensor<?x?xf32>, vector<2x[4]xf32>
    %2 = vector.transfer_read %t[%i, %i], %x, %k {in_bounds = [true, true],
        permutation_map = affine_map<(a, b) -> (0, a)>} : tensor<?x?xf32>, vector<3x4xf32>
    %3 = vector.transfer_read %vs[%i], %v : memref<?x!v>, vector<2x4xf32>
    %4 = vector.transfer_read %s[], %x {permutation_map = affine_map<() -> (0)>}
        : tensor<f32>, vector<1xf32>
    vector.transfer_write %v, %m[%i, %i], %k : !v, memref<?x?xf32>
    %5 = vector.transfer_write %z, %t[%i, %i] : vector<f32>, tensor<?x?xf32>
    %6 = vector.contract #dot %v, %v, %x {kind = #vector.kind<maxnumf>} : !v, !v into f32
    %7 = vector.outerproduct %v, %x, %v {kind = #vector.kind<mul>} : !v, f32
    %8 = vector.outerproduct %v, %v : !v, !v
    %9 = vector.shuffle %z, %z [1, 0, -1] : vector<f32>, vector<f32>
    %10:4 = vector.to_elements %v : !v
    %11 = vector.from_elements %x, %10#3 : vector<1x2xf32>
    %12 = vector.mask %k { vector.reduction <add>, %v : !v into f32 } {a.b} : vector<4xi1> -> f32
    %13 = vector.mask %k, %v { vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, !v }
        : vector<4xi1> -> !v
    vector.mask %k { vector.transfer_write %v, %m[%i, %i] : !v, memref<?x?xf32> } : vector<4xi1>
    %14 = vector.mask %k { vector.yield %v : !v } : vector<4xi1> -> !v
    vector.mask %k {} : vector<4xi1>
    """)
    )


def test_builders_infer_result_types():
    def body(m, t, i, x, k):
        row = vector.transfer_read(m, [i, i], x, "vector<4xf32>", mask=k)
        square = vector.transpose(
            vector.outerproduct(row, vector.shuffle(row, row, [0, 5])), [1, 0]
        )
        maps = map(AffineMapAttr, ["(i, j) -> (i, j)", "(i, j) -> (j)", "(i, j) -> (i)"])
        zero = arith.constant(0.0, "vector<2xf32>")
        return [
            vector.transfer_write(square, t, [i, i], in_bounds=[True, False]),
            vector.insert(vector.extract(square, [1, i]), square, [i, 0]),
            vector.contract(square, row, zero, maps, ["parallel", "reduction"]),
            vector.from_elements(vector.to_elements(row).results[:2], "vector<2xf32>"),
        ]

    text = built(["memref<?x?xf32>", "tensor<?x?xf32>", "index", "f32", "vector<4xi1>"], body)
    assert "-> (tensor<?x?xf32>, vector<2x4xf32>, vector<2xf32>, vector<2xf32>)" in text


def test_a_masked_op_is_built_by_a_callback():
    def body(k, v):
        return vector.mask(k, body=lambda: vector.reduction(v, "add"))

    assert "} : vector<4xi1> -> f32" in built(["vector<4xi1>", "vector<4xf32>"], body)


def test_a_wrong_argument_raises_at_once():
    with pytest.raises(IRError, match="requires a permutation"):
        vector.transpose(arith.constant(0.0, "vector<2x3xf32>"), [0, 0])


@pytest.mark.parametrize(
    "op",
    [
        "vector.transfer_read %m[%i], %x : memref<?x?xf32>, !v",
        "vector.transfer_read %m[%i, %i], %x, %kk : memref<?x?xf32>, !v",
        "vector.transfer_read %s[], %x : tensor<f32>, !v",
        "vector.transfer_read %m[%i, %i], %x {permutation_map = 1} : memref<?x?xf32>, !v",
        "vector.transfer_read %m[%i, %i], %x : f32, f32",
        "vector.transfer_write %v, %m[%i, %i] {in_bounds = []} : !v, memref<?x?xf32>",
        "vector.contract {} %v, %v, %x : !v, !v into f32",
        "vector.contract {indexing_maps = [], iterator_types = 1} %v, %v, %x : !v, !v into f32",
        "vector.shuffle %x, %x [0] : f32, f32",
        "vector.shuffle %v, %v [] : !v, !v",
        "vector.from_elements %x : !v",
        "vector.transpose %v, [0] : !v to vector<5xf32>",
        "vector.mask %k, %v {} : vector<4xi1>",
        "vector.mask %k { vector.reduction <add>, %v : !v into f32 } : vector<4xi1> -> !v",
    ],
)
def test_what_mlir_opt_rejects_is_a_located_error(op):
    with pytest.raises((ParseError, VerifyError), match=r"^<string>:8:"):
        verify(parse(function(op)))
    assert run_mlir_opt(function(op)).returncode


def test_only_a_transfer_on_a_memref_has_effects():
    text = function("""
    %0 = vector.transfer_write %v, %t[%i, %i] : !v, tensor<?x?xf32>
    %1 = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, !v
    vector.transfer_write %v, %m[%i, %i] : !v, memref<?x?xf32>
    %2 = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, !v
    %3 = vector.transfer_read %t[%i, %i], %x : tensor<?x?xf32>, !v
    vector.print %1 : !v
    %4 = vector.transfer_read %t[%i, %i], %x : tensor<?x?xf32>, !v
    "test.use"(%2, %3, %4) : (!v, !v, !v) -> ()
    """)
    result = to_text((dce >> cse)(parse(text)).root)
    assert result.count("transfer_write") == 1 and '"test.use"(%2, %3, %3)' in result


def test_a_masked_op_is_not_merged_with_an_unmasked_one():
    text = function("""
    %0 = vector.reduction <add>, %v : !v into f32
    %1 = vector.mask %k { vector.reduction <add>, %v : !v into f32 } : vector<4xi1> -> f32
    "test.use"(%0, %1) : (f32, f32) -> ()
    """)
    assert to_text(cse(parse(text)).root).count("vector.reduction") == 2


def test_an_op_without_its_optional_operand_does_not_take_the_next_ops_result():
    newline = "vector.print punctuation <newline>\n"
    text = function(f'{newline * 2} %0 = vector.vscale vector.print str "a" %1 = vector.vscale')
    printed = to_text(parse(text))
    assert judged(printed) == judged(text) and printed.count('"vector.print"') == 1
