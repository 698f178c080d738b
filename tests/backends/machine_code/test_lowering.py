"""The dialects that compile to machine code, against NumPy, and the errors of those that do not."""

import math
import resource

import numpy as np
import pytest
from numpy.testing import assert_allclose
from stratagem.backends import Unsupported, compile_module
from stratagem.cli import main
from stratagem.ir import ToolError, parse
from stratagem.ir.core.isolation import isolated

from oracle import CASES, expected, mlir_opt

A = np.random.default_rng(0).standard_normal((5, 6), np.float32)
PADDED = np.pad(A, [(0, 1), (0, 2)])
BODIES = {
    """%e = tensor.empty() : !t
    %r = linalg.softmax dimension(1) ins(%a : !t) outs(%e : !t) -> !t""": (
        np.exp(A) / np.exp(A).sum(1, keepdims=True)
    ),
    """%e = tensor.empty() : tensor<3x2x2x4xf32>
    %r = linalg.pack %a padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 4]
      into %e : !t -> tensor<3x2x2x4xf32>""": PADDED.reshape(3, 2, 2, 4).transpose(0, 2, 1, 3),
    """%e = tensor.empty() : tensor<28xf32>
    %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [6]
      into %e : !t -> tensor<28xf32>""": (A.ravel()[:28]),
    """%p = tensor.pad %a low[0, 0] high[1, 2] { ^bb0(%i: index, %j: index):
      tensor.yield %zero : f32
    } : !t to tensor<6x8xf32>
    %r = tensor.concat dim(0) %p, %p : (tensor<6x8xf32>, tensor<6x8xf32>) -> tensor<12x8xf32>""": (
        np.vstack([PADDED, PADDED])
    ),
    """%s = tensor.extract_slice %a[1, 0] [2, 3] [2, 2] : !t to tensor<2x3xf32>
    %r = tensor.collapse_shape %s [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>""": (
        A[1::2, ::2].ravel()
    ),
    """%r = scf.forall (%i) in (5) shared_outs(%o = %a) -> !t {
      %j = affine.apply affine_map<(i) -> (4 - i)>(%i)
      %row = tensor.extract_slice %a[%j, 0] [1, 6] [1, 1] : !t to tensor<6xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %row into %o[%i, 0] [1, 6] [1, 1] : tensor<6xf32> into !t
      }
    }""": A[::-1],
    """%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> !t {
      %e = tensor.empty() : !t
      %y = linalg.add ins(%x, %x : !t, !t) outs(%e : !t) -> !t
      scf.yield %y : !t
    }""": 8 * A,
    """%r = tensor.generate { ^bb0(%n: index):
      %ij:2 = affine.delinearize_index %n into (6, 5) : index, index
      %i = index.sub %ij#1, %c0
      %x = tensor.extract %a[%i, %ij#0] : !t
      tensor.yield %x : f32
    } : tensor<30xf32>""": A.T.ravel(),
    """%m = bufferization.to_buffer %a read_only : !t to memref<5x6xf32>
    %sum = affine.for %i = 0 to 5 iter_args(%s = %zero) -> f32 {
      %x = affine.load %m[%i, 5 - %i] : memref<5x6xf32>
      %t = arith.addf %s, %x : f32
      affine.yield %t : f32
    }
    %r = tensor.from_elements %sum : tensor<f32>""": A[:, ::-1].trace(),
    """%e = math.erf %a : !t
    %x = math.absf %e : !t
    %y = math.rsqrt %x : !t
    %z = math.tanh %y : !t
    %r = math.cbrt %z : !t""": np.cbrt(np.tanh(abs(np.vectorize(math.erf)(A)) ** -0.5)),
    """%x = tensor.extract %a[%c0, %c1] : !t
    %z = complex.create %x, %x : complex<f32>
    %e = complex.exp %z : complex<f32>
    %q = complex.div %e, %z : complex<f32>
    %y = complex.abs %q : complex<f32>
    %n = arith.constant 3 : i32
    %p = math.fpowi %y, %n : f32, i32
    %r = tensor.from_elements %p : tensor<f32>""": (math.exp(A[0, 1]) / abs(A[0, 1]) / 2**0.5) ** 3,
    """%v = vector.transfer_read %a[%c0, %c0], %zero
      {permutation_map = affine_map<(i, j) -> (j, i)>} : !t, vector<8x6xf32>
    %e = tensor.empty() : tensor<8x6xf32>
    %r = vector.transfer_write %v, %e[%c0, %c0] : vector<8x6xf32>, tensor<8x6xf32>""": PADDED.T,
    """%mask = vector.create_mask %c3, %c3 : vector<4x8xi1>
    %poison = ub.poison : f32
    %v = vector.mask %mask {
      vector.transfer_read %a[%c1, %c1], %poison : !t, vector<4x8xf32>
    } : vector<4x8xi1> -> vector<4x8xf32>
    %start = vector.broadcast %zero : f32 to vector<4xf32>
    %sums = vector.mask %mask {
      vector.multi_reduction <add>, %v, %start [1] : vector<4x8xf32> to vector<4xf32>
    } : vector<4x8xi1> -> vector<4xf32>
    %e = tensor.empty() : tensor<3xf32>
    %r = vector.transfer_write %sums, %e[%c0] : vector<4xf32>, tensor<3xf32>""": A[1:4, 1:4].sum(1),
    """%v = vector.transfer_read %a[%c0, %c0], %zero : !t, vector<5x6xf32>
    %start = vector.broadcast %zero : f32 to vector<5xf32>
    %sums:2 = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 1}
      : vector<5x6xf32>, vector<5xf32>
    %r = vector.transfer_write %sums#0, %a[%c0, %c0] : vector<5x6xf32>, !t""": A.cumsum(1),
    """%v = vector.transfer_read %a[%c0, %c0], %zero : !t, vector<5x6xf32>
    %start = vector.broadcast %zero : f32 to vector<5x5xf32>
    %p = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
      affine_map<(i, j, k) -> (i, j)>]} %v, %v, %start
      : vector<5x6xf32>, vector<5x6xf32> into vector<5x5xf32>
    %e = tensor.empty() : tensor<5x5xf32>
    %r = vector.transfer_write %p, %e[%c0, %c0] : vector<5x5xf32>, tensor<5x5xf32>""": A @ A.T,
}
FUNCTION = """
func.func @f{n}(%a: !t) -> tensor<{shape}f32> {{
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  {body}
  return %r : tensor<{shape}f32>
}}"""
SCHEDULED = """
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>)
      -> tensor<?x?xf32> {
    %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
    return %r : tensor<?x?xf32>
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:3 = transform.structured.tile_using_for %mm tile_sizes [2, 4, 2]
      : (!op) -> (!op, !op, !op, !op)
    transform.structured.vectorize %tile vector_sizes [2, 4, 2] {create_named_contraction} : !op
    transform.yield
  }
}"""


@pytest.fixture(scope="module")
def program(native):
    shapes = ("".join(f"{size}x" for size in np.shape(each)) for each in BODIES.values())
    cases = enumerate(zip(BODIES, shapes))
    texts = (FUNCTION.format(n=n, body=body, shape=shape) for n, (body, shape) in cases)
    return native("!t = tensor<5x6xf32>" + "".join(texts))


@pytest.mark.parametrize(("n", "wanted"), [*enumerate(BODIES.values())])
def test_ops(program, n, wanted):
    assert_allclose(program[f"f{n}"](A), wanted, rtol=1e-5, atol=1e-6)


def test_a_product_before_and_after_its_script_has_masked_it(native):
    scheduled = mlir_opt(SCHEDULED, "--transform-interpreter")
    assert "vector.contract" in scheduled
    a, b, c = A[:, :3], A[:3, :5], A[:, 1:]
    for text in SCHEDULED, scheduled:
        assert_allclose(native(text).main(a, b, c), a @ b + c, atol=1e-5)


@pytest.mark.parametrize("name", ["cast_through_narrow", "float_rounding", "overflow_flag_regroup"])
def test_programs_that_mlir_s_own_patterns_would_change(native, name):
    [case] = [each for each in CASES if each.stem == f"fold_{name}"]
    assert native(case.read_text("utf-8"), only=["main"]).main() == expected(case)


def test_temporaries_are_freed_while_a_call_runs(native):
    program = native("""
    func.func @main(%low: index, %high: index, %x: i8) -> i8 {
      %one = arith.constant 1 : index
      %r = scf.for %n = %low to %high step %one iter_args(%last = %x) -> i8 {
        %t = tensor.splat %last[%n] : tensor<?xi8>
        %i = arith.index_cast %last : i8 to index
        %u = tensor.insert %x into %t[%one] : tensor<?xi8>
        %again = tensor.extract %u[%i] : tensor<?xi8>
        scf.yield %again : i8
      }
      return %r : i8
    }""")

    def peak(turns):
        assert program.main(2**22, 2**22 + turns, 3) == 3
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in kB

    assert isolated(lambda: peak(100), None) < isolated(lambda: peak(1), None) + 100_000


def test_the_python_backend_points_here():
    with pytest.raises(Unsupported, match="the backend 'native' runs tensors"):
        compile_module(parse(SCHEDULED))


def test_tensors_beside_loops_of_branches_and_deallocs(native):
    program = native("""
    func.func @main(%a: tensor<2xi32>, %n: i32) -> (tensor<2xi32>, i32) {
      %one = arith.constant 1 : i32
      %m = memref.alloc() : memref<i32>
      cf.br ^loop(%one : i32)
    ^loop(%i: i32):
      %next = arith.addi %i, %i : i32
      memref.store %next, %m[] : memref<i32>
      %more = arith.cmpi slt, %next, %n : i32
      cf.cond_br %more, ^loop(%next : i32), ^end
    ^end:
      %power = memref.load %m[] : memref<i32>
      memref.dealloc %m : memref<i32>
      %b = arith.muli %a, %a : tensor<2xi32>
      return %b, %power : tensor<2xi32>, i32
    }""")
    squares, power = program.main(np.int32([2, 3]), 100)
    assert (squares.tolist(), power) == ([4, 9], 128)


def test_symbols_of_the_c_library_nested_modules_and_resources(native):
    program = native("""
    module @inner { func.func @exp(%x: f64) -> f64 { return %x : f64 } }
    func.func private @hypot(f64, f64) -> f64
    func.func @exp(%x: f64) -> f64 {
      %i = arith.constant 0 : index
      %t = arith.constant dense_resource<two> : tensor<1xf64>
      %two = tensor.extract %t[%i] : tensor<1xf64>
      %e = math.exp %x : f64
      %r = call @hypot(%e, %two) : (f64, f64) -> f64
      return %r : f64
    }
    {-# dialect_resources: { builtin: { two: "0x080000000000000000000040" } } #-}""")
    assert program.exp(1.0) == pytest.approx(math.hypot(math.e, 2))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('"my.op"() : () -> ()', "'my.op' op cannot be compiled: MLIR does not lower 'my.op'"),
        ('"my.op"(%a) : (tensor<f32>) -> ()', "'my.op' op cannot be compiled: .* not bufferized"),
        ('"gpu.typo"() : () -> ()', "'gpu.typo' op cannot be compiled: .*unregistered"),
        ("%b = stablehlo.negate %a : tensor<f32>", "'stablehlo.negate' op .* use backend=\"jax\""),
    ],
)
def test_errors_are_located(native, line, message):
    text = f"func.func @good() {{ return }}\nfunc.func @bad(%a: tensor<f32>) {{\n{line}\nreturn }}"
    with pytest.raises(Unsupported, match=rf"in.mlir:3:\d+: error: {message}"):
        native(text)


def test_only_what_is_reached_must_compile(native):
    text = """func.func private @nowhere()
    func.func @bad() { call @nowhere() : () -> () return }
    func.func @good() { return }"""
    assert native(text, only=["good"]).good() is None
    with pytest.raises(
        Unsupported, match=r"in.mlir:1:1: .* is external, and no library defines it"
    ):
        native(text)


@pytest.mark.parametrize("variable", ["MLIR_OPT", "MLIR_RUNNER", "CC"])
def test_a_missing_tool_is_named(native, monkeypatch, variable):
    monkeypatch.setenv(variable, "no-such-tool")
    module = parse("func.func @main() { return }")
    with pytest.raises(ToolError, match=f"no-such-tool'? was not found: install .* set {variable}"):
        native(module)
    assert compile_module(module).main() is None


def test_the_command(native, tmp_path, capfd):
    (file := tmp_path / "in.mlir").write_text("""
    func.func @main(%a: tensor<?xf32>, %m: memref<1xbf16>, %x: i32, %y: i32)
        -> (tensor<?xf32>, memref<1xbf16>, i32) {
      %b = arith.mulf %a, %a : tensor<?xf32>
      %q = arith.divsi %x, %y : i32
      vector.print %x : i32
      return %b, %m, %q : tensor<?xf32>, memref<1xbf16>, i32
    }""")
    command = ["run", str(file), "--backend=native", "[1.5, -2]", "[0.5]", "7"]
    assert main([*command, "2"]) == 0
    assert capfd.readouterr().out == "7\n[2.25, 4.0]\n[0.5]\n3\n"
    assert main([*command, "0"]) == 1
    assert "in.mlir:2:5: error: @main crashed (Floating point exception)" in capfd.readouterr().err
