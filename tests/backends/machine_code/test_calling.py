"""What crosses between Python and machine code."""

import gc
import resource
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from stratagem.backends import (
    ArgumentError,
    AssertionFailed,
    LimitExceeded,
    UndefinedBehaviour,
    Unsupported,
)

DTYPES = {
    "i1": "?",
    "i8": "i1",
    "i16": "i2",
    "i32": "i4",
    "i64": "i8",
    "index": "i8",
    "f16": "f2",
    "bf16": ml_dtypes.bfloat16,
    "f32": "f4",
    "f64": "f8",
    "complex<f32>": "c8",
    "complex<f64>": "c16",
}
ADD = {"i": "arith.addi", "f": "arith.addf", "b": "arith.addf", "c": "complex.add"}
SHIFT = """
func.func @"{t}"(%a: tensor<?x{t}>, %x: {t}) -> ({t}, tensor<?x{t}>, i8) {{
  %r = linalg.map ins(%a : tensor<?x{t}>) outs(%a : tensor<?x{t}>) (%in: {t}, %out: {t}) {{
    %sum = {add} %in, %x : {t}
    linalg.yield %sum : {t}
  }}
  %c = arith.constant -7 : i8
  return %x, %r, %c : {t}, tensor<?x{t}>, i8
}}"""
TEXT = """
!t = tensor<2x?xf32>
!s = memref<?x?xi32, strided<[?, ?], offset: ?>>
func.func @scalars(%a: i5, %b: ui8, %c: i24) -> (i5, ui8, i24) { return %a, %b, %c : i5, ui8, i24 }
func.func @twice(%a: !t) -> (!t, !t, !t, !t, tensor<2xi32>) {
  %b = arith.addf %a, %a : !t
  %c = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %a, %a, %b, %b, %c : !t, !t, !t, !t, tensor<2xi32>
}
func.func @zero_d(%a: tensor<f64>) -> tensor<f64> {
  %b = arith.negf %a : tensor<f64>
  return %b : tensor<f64>
}
func.func @unranked(%a: tensor<*xf32>) -> (index, tensor<*xf32>) {
  %rank = tensor.rank %a : tensor<*xf32>
  %b = tensor.cast %a : tensor<*xf32> to !t
  %c = arith.negf %b : !t
  %d = tensor.cast %c : !t to tensor<*xf32>
  return %rank, %d : index, tensor<*xf32>
}
func.func @address(%a: !t) -> index {
  %m = bufferization.to_buffer %a read_only : !t to memref<2x?xf32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<2x?xf32> -> index
  return %p : index
}
func.func @overwrite(%a: tensor<2xi32> {bufferization.writable = true}) -> tensor<2xi32> {
  %r = call @free(%a) : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
func.func private @free(%a: tensor<2xi32>) -> tensor<2xi32> {
  %c = arith.constant 9 : i32
  %r = linalg.fill ins(%c : i32) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
func.func @copy(%from: !s, %to: !s) {
  memref.copy %from, %to : !s to !s
  return
}
func.func @ones(%n: index, %ok: i1) -> tensor<?xi8> {
  %c = arith.constant 1 : i8
  %r = tensor.splat %c[%n] : tensor<?xi8>
  cf.assert %ok, "it is not ok"
  return %r : tensor<?xi8>
}
func.func @lanes(%v: vector<4xf32>) { return }
func.func private @absent()
"""
MEMREFS = """
!row = memref<3xi32, strided<[1], offset: 3>>
memref.global @count : memref<i32> = dense<0>
func.func @row(%m: memref<2x3xi32>) -> !row {
  %r = memref.subview %m[1, 0] [1, 3] [1, 1] : memref<2x3xi32> to !row
  return %r : !row
}
func.func @first(%m: !row) -> i32 {
  %i = arith.constant 0 : index
  %x = memref.load %m[%i] : !row
  return %x : i32
}
func.func @next() -> (memref<i32>, memref<i32>, memref<i32>) {
  %g = memref.get_global @count : memref<i32>
  %old = memref.load %g[] : memref<i32>
  %one = arith.constant 1 : i32
  %new = arith.addi %old, %one : i32
  memref.store %new, %g[] : memref<i32>
  %m = memref.alloc() : memref<i32>
  memref.store %old, %m[] : memref<i32>
  return %g, %m, %m : memref<i32>, memref<i32>, memref<i32>
}
"""


@pytest.fixture(scope="module")
def program(native):
    return native(TEXT + "".join(SHIFT.format(t=t, add=ADD[t[0]]) for t in DTYPES))


def unaligned(array):
    copy = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    assert not copy.flags.aligned
    return copy


def read_only(array):
    return np.broadcast_to(array, array.shape)


LAYOUTS = [
    np.copy,
    np.asfortranarray,
    unaligned,
    read_only,
    lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    lambda a: unaligned(a.repeat(2, 1)[::-1])[::-1, ::2],
]


@pytest.mark.parametrize("name", DTYPES)
def test_each_element_type(program, name):
    given = np.array([0, 1, -3, 100]).astype(DTYPES[name])
    x = {"i": 1, "c": 1.5 - 2j}.get(name[0], 1.5)
    before = given.copy()
    same, found, constant = program[name](given, x)
    assert (same, constant, type(same)) == (x, -7, bool if name == "i1" else type(x))
    assert_array_equal(found, ~given if name == "i1" else given + given.dtype.type(x), strict=True)
    assert_array_equal(given, before)


def test_scalars_of_other_widths(program):
    assert program.scalars(31, 200, -(2**23)) == (-1, 200, -(2**23))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tensor_results_share_nothing(program, layout):
    a = layout(np.arange(6, dtype="f4").reshape(2, 3))
    for _ in range(2):
        results = program.twice(a)
        for found, expected in zip(results, [a, a, a + a, a + a, [1, 2]], strict=True):
            assert_array_equal(found, expected)
            found[...] = -1
    assert_array_equal(a.ravel(), range(6))


def test_empty_zero_dimensional_and_unranked_tensors(program):
    assert [each.shape for each in program.twice(np.zeros((2, 0), "f4"))[:4]] == [(2, 0)] * 4
    assert_array_equal(program.zero_d(2.0), np.array(-2.0), strict=True)
    rank, negated = program.unranked(np.float32([[1], [2]]))
    assert (rank, negated.tolist()) == (2, [[-1], [-2]])


def test_a_tensor_is_copied_only_to_be_written(program):
    a = read_only(np.ones((2, 3), "f4"))
    assert program.address(a) == a.ctypes.data
    b = np.int32([1, 2])
    assert (program.overwrite(b).tolist(), b.tolist()) == ([9, 9], [1, 2])


@pytest.mark.parametrize("source", LAYOUTS)
@pytest.mark.parametrize("target", LAYOUTS)
def test_strided_memrefs(program, source, target):
    a, b = source(np.arange(6, dtype="i4").reshape(2, 3)), target(np.zeros((2, 3), "i4"))
    if b.flags.writeable:
        assert program.copy(a, b) is None
        assert_array_equal(b, a)
    else:
        with pytest.raises(UndefinedBehaviour, match="writes to argument 2, which is read-only"):
            program.copy(a, b)
        assert not b.any()


def test_memref_results_are_views_and_globals_persist(native):
    program, a = native(MEMREFS), np.arange(6, dtype="i4").reshape(2, 3)
    program.row(a)[:] = 7
    assert a.tolist() == [[0, 1, 2], [7, 7, 7]]
    assert program.row(read_only(a)).tolist() == [7, 7, 7]
    assert program.first(a[0, 1:].repeat(2)[1:]) == 1
    with pytest.raises(ArgumentError, match=r"strides \[1, 2\]: see numpy.ascontiguousarray"):
        program.row(np.asfortranarray(a))
    calls = [program.next(), program.next()]
    del program
    gc.collect()
    assert np.array(calls).tolist() == [[1, 0, 0], [2, 1, 1]]
    assert np.shares_memory(*calls[0][1:])


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("twice", [np.zeros((3, 2), "f4")], r"'tensor<2x\?xf32>', but .* the shape \[3, 2\]"),
        ("twice", [np.zeros(2, "f4")], r"the shape \[2\]"),
        ("twice", [np.zeros((2, 2))], "dtype is float64, not float32"),
        ("twice", [np.zeros((2, 2), ">f4")], "dtype is >f4"),
        ("twice", [None], "dtype is object"),
        ("twice", [], "takes 1 argument, not 0"),
        ("copy", [[[1]], [[1]]], "the list given is not a NumPy array"),
        ("scalars", [32, 0, 0], "does not fit in 5 bits"),
        ("complex<f32>", [np.zeros(1, "c8"), "1"], "argument 2 .* '1' is not a number"),
    ],
)
def test_arguments_that_do_not_fit(program, name, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        program[name](*arguments)


def test_calls_that_fail(program):
    with pytest.raises(AssertionFailed, match=r"in.mlir:\d+:3: .* op failed: it is not ok"):
        program.ones(1, False)
    with pytest.raises(LimitExceeded, match="@ones ran out of memory"):
        program.ones(2**60, True)
    with pytest.raises(Unsupported, match="'vector<4xf32>' cannot be passed"):
        program.lanes(np.zeros(4, "f4"))
    with pytest.raises(Unsupported, match="has no body"):
        program.absent()


def test_memory_is_freed_however_a_call_ends(program):
    def resident():
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * resource.getpagesize()

    size, before = 2**22, resident()
    for _ in range(40):
        assert program.ones(size, True)[-1] == 1
        with pytest.raises(AssertionFailed):
            program.ones(size, False)
    assert resident() - before < 20 * size


def test_threads_can_call_at_once(program):
    with ThreadPoolExecutor(4) as pool:
        sizes = range(0, 400_000, 2000)
        assert [*pool.map(lambda n: np.count_nonzero(program.ones(n, True)), sizes)] == [*sizes]
