"""Types, attributes and locations as Python values."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from stratagem.ir.mlir import attributes as ir
from stratagem.ir.mlir.text import parse_attribute, parse_location, parse_type


@pytest.mark.parametrize(
    ("made", "text"),
    [
        (ir.TensorType([4, None], "f32"), "tensor<4 x ? x f32>"),
        (ir.MemRefType([4], ir.f32), "memref<4xf32, affine_map<(i) -> (i)>, 0 : i32>"),
        (ir.MemRefType(None, ir.i8, None, ir.IntegerAttr(2)), "memref<*xi8, 2 : i64>"),
        (ir.VectorType([2, 4], ir.i1, [False, True]), "vector<2x[4]xi1>"),
        (ir.FunctionType([], [ir.FunctionType([], [])]), "()->(()->())"),
        (ir.OpaqueType("x", "t<1>"), "!x<t<1>>"),
        (ir.IntegerAttr(-1, ir.i8), "255 : i8"),
        (ir.IntegerAttr(-1, "ui8"), "0xFF : ui8"),
        (ir.IntegerAttr(3, ir.i1), "true"),
        (ir.StringAttr(b"\xff\xc3\xa9\n"), r'"\FFé\n"'),
        (ir.as_attribute({"b": [1, 2.0, "s"], "a": ir.i1}), '{a = i1, "b" = [1, 2., "s"]}'),
        (ir.SymbolRefAttr("a b", ["c"]), '@"a b"::@"c"'),
        (ir.DenseArrayAttr(ir.i8, [1, 255]), "array<i8: 1,-1>"),
        (ir.DenseElementsAttr("tensor<2xf32>", [1]), "dense<[1.0, 0x3F800000]> : tensor<2xf32>"),
    ],
    ids=str,
)
def test_one_value_has_one_object(made, text):
    parse = parse_type if isinstance(made, ir.Type) else parse_attribute
    assert parse(text) is parse(str(made)) is pickle.loads(pickle.dumps(made)) is made


def test_unused_values_are_freed_and_unpickled_afresh():
    value = ir.ArrayAttr([ir.TupleType(["i77"]), "held only here"])
    data, text, watch = pickle.dumps(value), str(value), weakref.ref(value)
    del value
    gc.collect()
    assert watch() is None
    assert str(pickle.loads(data)) == text


def test_threads_get_the_same_objects():
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: [ir.IntegerAttr(n, "i41") for n in range(3000)], range(4)))
    assert all(run == runs[0] for run in runs)


def test_values_are_immutable():
    with pytest.raises(AttributeError):
        ir.i32.width = 8


def test_class_patterns():
    match parse_attribute("[7 : si8, tensor<?xf16>]"):
        case [ir.IntegerAttr(n, ir.IntegerType(8, sign)), ir.TypeAttr(ir.TensorType(shape))]:
            assert (n, sign, shape) == (7, "signed", (None,))
        case other:
            pytest.fail(f"{other} did not match")


@pytest.mark.parametrize(
    ("text", "values", "splat"),
    [
        ("dense<[[1, 2], [3, 255]]> : tensor<2x2xi8>", (1, 2, 3, -1), None),
        ("dense<1.5> : vector<2xf32>", (1.5, 1.5), 1.5),
        ('dense<"0x0100FFFF"> : tensor<2xi16>', (1, -1), None),
        ('dense<"0x0000803F"> : tensor<2xf32>', (1.0, 1.0), 1.0),
        ('dense<"0x05"> : tensor<3xi1>', (-1, 0, -1), None),
        ("dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>", ((1, 2), (3, 4)), None),
        (r'dense<["a, \"", "]"]> : tensor<2x!x.s>', ('a, "', "]"), None),
        ("dense<> : tensor<0xi8>", (), None),
    ],
)
def test_dense_values(text, values, splat):
    attribute = parse_attribute(text)
    assert (attribute.values, attribute.splat) == (values, splat)


def test_fused_locations_are_flat_and_without_duplicates():
    a, b = ir.FileLocation("a", 1, 2), ir.NameLocation("b")
    fused = ir.fuse(b, ir.UNKNOWN_LOCATION, ir.fuse(a, b), parse_location('loc("a":1:2)'))
    assert str(fused) == 'loc(fused["b", "a":1:2])'
    assert pickle.loads(pickle.dumps(fused)) == fused
    assert (ir.fuse(a, a), ir.fuse()) == (a, ir.UNKNOWN_LOCATION)
    assert fused.diagnostic("odd", "warning") == "a:1:2: warning: odd"
    assert b.diagnostic("odd") == 'error: loc("b"): odd'
