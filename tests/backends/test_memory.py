"""Memrefs, with NumPy as the judge of views."""

import numpy as np
import pytest
from stratagem.backends import ArgumentError, UndefinedBehaviour

from .snippets import compiled, op

CONSTANTS = " ".join(f"%{n} = arith.constant {n} : index" for n in range(5))
GRID = "memref<4x6xi32>"
ANY = "memref<?x?xi32, strided<[?, ?], offset: ?>>"


def grid():
    return np.arange(24, dtype=np.int32).reshape(4, 6)


@pytest.mark.parametrize(
    "text, result, expected",
    [
        (
            "subview %a[1, 1] [2, 3] [2, 2] : {} to {}",
            "2x3xi32, strided<[12, 2], offset: 7>",
            lambda a: a[1::2, 1::2],
        ),
        (
            "subview %a[0, %b] [4, 1] [1, 1] : {} to {}",
            "4xi32, strided<[6], offset: ?>",
            lambda a: a[:, 2],
        ),
        (
            "subview %a[%b, 5] [1, %b] [1, -2] : {} to {}",
            "?xi32, strided<[-2], offset: ?>",
            lambda a: a[2, 5:1:-2],
        ),
        ("transpose %a (i, j) -> (j, i) : {} to {}", "6x4xi32, strided<[1, 6]>", lambda a: a.T),
        ("collapse_shape %a [[0, 1]] : {} into {}", "24xi32", lambda a: a.ravel()),
        (
            "expand_shape %a [[0], [1, 2]] output_shape [4, 2, 3] : {} into {}",
            "4x2x3xi32",
            lambda a: a.reshape(4, 2, 3),
        ),
        (
            "reinterpret_cast %a to offset: [%b], sizes: [3], strides: [5] : {} to {}",
            "3xi32, strided<[5], offset: ?>",
            lambda a: a.ravel()[2:13:5],
        ),
        ("cast %a : {} to {}", "*xi32", lambda a: a),
        ("assume_alignment %a, 4 : {}", "4x6xi32", lambda a: a),
    ],
)
def test_a_view_is_numpys_view(text, result, expected):
    result, a = f"memref<{result}>", grid()
    view = op(f"memref.{text.format(GRID, result)}", f"{GRID} index", result)(a, 2)
    np.testing.assert_array_equal(view, expected(a), strict=True)
    assert np.shares_memory(view, a)


def test_reshape_and_metadata():
    f = compiled(f"""
      memref.global constant @shape : memref<2xindex> = dense<[3, 8]>
      func.func @reshape(%a: {GRID}) -> memref<?x?xi32> {{
        %s = memref.get_global @shape : memref<2xindex>
        %r = memref.reshape %a(%s) : ({GRID}, memref<2xindex>) -> memref<?x?xi32>
        return %r : memref<?x?xi32> }}
      func.func @describe(%a: {ANY}) -> (index, index, index, index) {{ {CONSTANTS}
        %m:6 = memref.extract_strided_metadata %a : {ANY} -> memref<i32>{", index" * 5}
        %rank = memref.rank %a : {ANY}
        %dim = memref.dim %a, %1 : {ANY}
        return %rank, %dim, %m#4, %m#5 : index, index, index, index }}""")
    np.testing.assert_array_equal(f.reshape(grid()), grid().reshape(3, 8))
    assert f.describe(grid()[::-1, ::2]) == (2, 3, -6, 2)


def test_a_view_of_bytes_shares_them():
    f = compiled(f"""func.func @f(%bytes: memref<16xi8>, %x: f32) -> f32 {{ {CONSTANTS}
      %v = memref.view %bytes[%4][] : memref<16xi8> to memref<3xf32>
      memref.store %x, %v[%0] : memref<3xf32>
      %r = memref.load %v[%1] : memref<3xf32>
      return %r : f32 }}""").f
    floats = np.array([1, 2, -3.5, 4], "<f4")
    assert f(floats.view(np.int8), -0.75) == -3.5
    assert floats.tolist() == [1, -0.75, -3.5, 4]


def test_arguments_are_changed_in_place_and_may_overlap():
    f = compiled(f"""func.func @f(%a: {ANY}, %b: {ANY}, %x: i32) -> i32 {{ {CONSTANTS}
      memref.store %x, %a[%0, %1] : {ANY}
      %r = memref.load %b[%1, %0] : {ANY}
      return %r : i32 }}""").f
    a = grid()
    assert f(a[::-1], a[::-1].T, -9) == a[3, 1] == -9


def test_a_copy_moves_the_rows_that_are_live():
    live = "memref<?x6xi32, strided<[6, 1]>>"
    f = compiled(f"""func.func @f(%a: {GRID}, %b: {GRID}, %n: index) {{
      %x = memref.subview %a[0, 0] [%n, 6] [1, 1] : {GRID} to {live}
      %y = memref.subview %b[0, 0] [%n, 6] [1, 1] : {GRID} to {live}
      memref.copy %x, %y : {live} to {live}
      return }}""").f
    f(grid(), target := np.zeros((4, 6), np.int32), 3)
    assert target.tolist() == [*grid()[:3].tolist(), [0] * 6]
    with pytest.raises(UndefinedBehaviour, match=r"'memref\.subview' op is out of bounds"):
        f(grid(), target, 5)


def test_a_bad_view_does_no_harm_until_it_is_used():
    view = "memref<?xi32, strided<[1]>>"
    f = compiled(f"""func.func @f(%a: memref<?xi32>, %n: index, %use: i1) {{ {CONSTANTS}
      %v = memref.subview %a[0] [%n] [1] : memref<?xi32> to {view}
      %w = memref.cast %v : {view} to memref<4xi32>
      %size = memref.dim %w, %0 : memref<4xi32>
      %again = memref.subview %a[0] [%size] [1] : memref<?xi32> to {view}
      scf.if %use {{ %x = memref.load %again[%0] : {view} }}
      return }}""").f
    for size, culprit in (99, "subview"), (3, "cast"):
        assert f(grid().ravel(), size, False) is None
        with pytest.raises(
            UndefinedBehaviour, match=rf"(?s)memref\.load.*note: 'memref\.{culprit}"
        ):
            f(grid().ravel(), size, True)


def test_a_branch_merges_a_scalar_and_a_fresh_or_given_buffer():
    f = compiled(f"""func.func @f(%c: i1, %given: {GRID}, %x: i32) -> (i32, {GRID}) {{ {CONSTANTS}
      %y, %m = scf.if %c -> (i32, {GRID}) {{
        %fresh = memref.alloc() : {GRID}
        %twice = arith.addi %x, %x : i32
        scf.yield %twice, %fresh : i32, {GRID}
      }} else {{ scf.yield %x, %given : i32, {GRID} }}
      memref.store %y, %m[%0, %0] : {GRID}
      return %y, %m : i32, {GRID} }}""").f
    a = grid()
    y, m = f(True, a, 7)
    assert (y, m[0, 0], m.sum(), a[0, 0]) == (14, 14, 14, 0)
    y, m = f(False, a, 7)
    assert (y, m[0, 0], m[3, 5], a[0, 0]) == (7, 7, 23, 7)


@pytest.mark.parametrize(
    "t, values",
    [
        ("i1", np.array([True, False])),
        ("i5", np.array([-16, 15], np.int8)),
        ("index", np.array([-(2**63), 1])),
        ("f16", np.array([0x7C01, 0x8000], np.uint16).view(np.float16)),
        ("bf16", np.array([0x7F810000, 0x3FC00000], np.uint32).view(np.float32)),
        ("f32", np.array([0xFF800001, 1], np.uint32).view(np.float32)),
        ("f64", np.array([0x7FF0000000000001, 1]).view(np.float64)),
        ("f64", np.zeros(0)),
    ],
)
def test_elements_cross_bit_for_bit(t, values):
    m = f"memref<?x{t}>"
    f = compiled(f"""func.func @f(%a: {m}) -> {m} {{ {CONSTANTS}
      %n = memref.dim %a, %0 : {m}
      %b = memref.alloc(%n) : {m}
      memref.copy %a, %b : {m} to {m}
      return %b : {m} }}""").f
    assert (f(values).dtype, f(values).tobytes()) == (values.dtype, values.tobytes())


@pytest.mark.parametrize(
    "kind, t, after",
    [
        *[("addi", "i8", 2), ("muli", "i8", -15), ("andi", "i8", 5), ("ori", "i8", -3)],
        *[("xori", "i8", -8), ("assign", "i8", -3), ("maxs", "i8", 5), ("maxu", "i8", -3)],
        *[("mins", "i8", -3), ("minu", "i8", 5), ("addf", "f32", 2), ("mulf", "f64", -15)],
        *[("maximumf", "f32", 5), ("minimumf", "f32", -3)],
        *[("maxnumf", "f32", 5), ("minnumf", "f32", -3)],
    ],
)
def test_an_atomic_gives_the_old_value(kind, t, after):
    text = f"memref.atomic_rmw {kind} %b, %a[] : ({t}, memref<{t}>) -> {t}"
    cell = np.array(5, f"{t[0]}{int(t[1:]) // 8}")
    assert (op(text, f"memref<{t}> {t}", t)(cell, -3), cell) == (5, after)


def test_globals_last_from_call_to_call():
    text = """memref.global @count : memref<i32> = dense<3>
      func.func @f() -> i32 {
        %m = memref.get_global @count : memref<i32>
        %old = memref.generic_atomic_rmw %m[] : memref<i32> { ^bb0(%x: i32):
          %y = arith.muli %x, %x : i32
          memref.atomic_yield %y : i32 }
        return %old : i32 }"""
    f = compiled(text).f
    assert [f(), f(), f(), compiled(text).f()] == [3, 9, 81, 3]


def with_memory(body):
    return compiled(f"""memref.global constant @g : memref<4xi8> = dense<1>
      func.func @local() -> memref<4xi8> {{ %s = memref.alloca() : memref<4xi8>
        return %s : memref<4xi8> }}
      func.func @f(%x: i8, %minus: index) -> i8 {{ {CONSTANTS}
        %m = memref.alloc() : memref<4xi8>  %g = memref.get_global @g : memref<4xi8>
        {body}
        return %r : i8 }}""").f


LOAD = "%r = memref.load %n[%3] : memref<4xi8>"
FREE = "memref.dealloc %m : memref<4xi8>"


@pytest.mark.parametrize(
    "body, problem",
    [
        ("%r = memref.load %m[%4] : memref<4xi8>", r"out of bounds: \[4\] in the shape \[4\]"),
        ("%r = memref.load %m[%minus] : memref<4xi8>", "out of bounds"),
        ("%r = memref.load %m[%0] : memref<4xi8>", "never written"),
        (f"%n = memref.cast %m : memref<4xi8> to memref<4xi8> {FREE} {LOAD}", "was freed"),
        (f"{FREE} {FREE} %r = arith.ori %x, %x : i8", "was freed"),
        (f"%n = call @local() : () -> memref<4xi8> {LOAD}", "went out of scope"),
        (
            "%n = memref.alloca_scope -> memref<4xi8> { %s = memref.alloca() : memref<4xi8>"
            f" memref.alloca_scope.return %s : memref<4xi8> }} {LOAD}",
            "went out of scope",
        ),
        ("memref.dealloc %g : memref<4xi8>  %r = arith.ori %x, %x : i8", "frees global memory"),
        ("memref.store %x, %g[%0] : memref<4xi8>  %r = arith.ori %x, %x : i8", "read-only"),
        ("%n = memref.alloc(%minus) : memref<?xi8>  %r = arith.ori %x, %x : i8", "negative size"),
        ("%d = memref.dim %m, %minus : memref<4xi8>  %r = arith.ori %x, %x : i8", "dimension -1"),
        (
            "%d = memref.alloc(%2) : memref<?xi8>"
            f" %n = memref.cast %d : memref<?xi8> to memref<4xi8> {LOAD}",
            r"casts a memref with the shape \[2\]",
        ),
        (
            "%d = memref.alloc(%2) : memref<?xi8>  %n = memref.reinterpret_cast %d to offset: [0],"
            f" sizes: [4], strides: [1] : memref<?xi8> to memref<4xi8> {LOAD}",
            "outside its buffer",
        ),
    ],
)
def test_a_bad_access_is_undefined(body, problem):
    with pytest.raises(UndefinedBehaviour, match=f"(?s)in.mlir:6:.*{problem}"):
        with_memory(body)(1, -1)


def test_realloc_keeps_the_elements_and_a_huge_buffer_costs_nothing():
    huge = "memref<1000000000000000xi8>"
    body = f"""memref.store %x, %m[%3] : memref<4xi8>
      %n = memref.realloc %m : memref<4xi8> to {huge}
      %r = memref.load %n[%3] : {huge}"""
    assert with_memory(body)(42, -1) == 42


def test_poison_may_not_be_left_in_an_argument():
    f = compiled("""func.func @f(%m: memref<i8>, %x: i8) {
      %p = arith.shli %x, %x : i8
      memref.store %p, %m[] : memref<i8>
      return }""").f
    with pytest.raises(UndefinedBehaviour, match=r"in.mlir:2:.*is left in an array by @f"):
        f(np.array(0, np.int8), 8)


@pytest.mark.parametrize(
    "given, problem",
    [
        (grid().tolist(), "the list given is not a NumPy array"),
        (grid().astype(np.int64), "dtype is int64, not int32"),
        (grid().astype(">i4"), "dtype is >i4"),
        (grid().ravel(), r"the shape \[24\]"),
        (grid()[::-1], r"the strides \[-6, 1\]: see numpy.ascontiguousarray"),
    ],
)
def test_an_array_must_fit_its_type(given, problem):
    with pytest.raises(ArgumentError, match=f"argument 1 of @f has the type '{GRID}'.*{problem}"):
        op(f"memref.rank %a : {GRID}", GRID, "index")(given)
