"""Type conversion that reaches element types and constants."""

import pickle

import numpy as np
import pytest
from stratagem.drivers import TypeConverter, convert
from stratagem.ir import kit, parse, parse_type, to_text, verify
from stratagem.ir.attributes import DenseElementsAttr

from oracle import judged

NARROW = TypeConverter({"f64": "f32", "i64": "i32"}, elements=True)


class Pile(kit.ShapedTypeDef, name="elements.pile"):
    pass


def converted(text, types=NARROW):
    return convert(types.retype(), types=types, legal={"*": types.is_legal})(parse(text))


@pytest.mark.parametrize(
    "text",
    [
        "tensor<4x?xf64, 1.0 : f64>",
        "tensor<*xcomplex<f64>>",
        "memref<2xvector<[4]xf64>, strided<[2], offset: ?>, 3>",
        "tuple<i1, tuple<tensor<f64>>>",
        "(tensor<1xf64>) -> memref<*xf64>",
        "!elements.pile<3xf64>",
    ],
)
def test_types(text):
    assert NARROW.convert(text) == (parse_type(text.replace("f64", "f32", 1 + ("->" in text))),)
    assert TypeConverter({"f64": "f32"}).convert(text) == (parse_type(text),)


def test_an_element_that_becomes_several():
    split = TypeConverter({"i64": ["i32", "i32"], "tensor<i64>": "tensor<2xi32>"}, elements=True)
    wanted = parse_type("tuple<i32, i32, tensor<2xi32>>")
    assert split.convert("tuple<i64, tensor<i64>>") == (wanted,)
    with pytest.raises(ValueError, match="vector<2xi64> cannot have elements of"):
        split.convert("vector<2xi64>")


def test_it_is_a_value():
    assert pickle.loads(pickle.dumps(NARROW)) == NARROW
    assert TypeConverter({"f64": "f32", "i64": "i32"}) != NARROW
    assert repr(NARROW).endswith(", elements=True)")


PROGRAM = """
memref.global "private" constant @g : memref<2xFLOAT> = dense<[0.5, 0.1]> {alignment = 64 : i64}
func.func private @id(%x: tensor<2xFLOAT>) -> tensor<2xFLOAT> { return %x : tensor<2xFLOAT> }
func.func @main(%n: index) -> (tensor<2xFLOAT>, FLOAT, complex<FLOAT>, tensor<3xINT>) {
  %splat = arith.constant dense<0.1> : tensor<2xFLOAT>
  %sum = scf.for %i = %n to %n step %n iter_args(%s = %splat) -> tensor<2xFLOAT> {
    %t = func.call @id(%s) : (tensor<2xFLOAT>) -> tensor<2xFLOAT>
    %u = arith.addf %t, %s : tensor<2xFLOAT>
    scf.yield %u : tensor<2xFLOAT>
  }
  %g = memref.get_global @g : memref<2xFLOAT>
  %x = memref.load %g[%n] : memref<2xFLOAT>
  %z = "complex.constant"() <{value = [0.1 : FLOAT, -0.0 : FLOAT]}> : () -> complex<FLOAT>
  %zs = "my.constant"() {value = dense<(0.1, 2.0)> : tensor<2xcomplex<FLOAT>>}
    : () -> tensor<2xcomplex<FLOAT>>
  %k = arith.constant -5 : INT
  %list = arith.constant dense<[1, -2, 3]> : tensor<3xINT>
  %iota = "my.iota"(%k) {dimension = 0 : i64, epsilon = 0.1 : f64, value = 1.0 : f64}
    : (INT) -> tensor<3xINT>
  return %sum, %x, %z, %list : tensor<2xFLOAT>, FLOAT, complex<FLOAT>, tensor<3xINT>
}"""


def test_a_program_is_as_if_written_in_the_new_types():
    result = converted(PROGRAM.replace("FLOAT", "f64").replace("INT", "i64")).unwrap()
    verify(result)
    assert judged(to_text(result)) == judged(PROGRAM.replace("FLOAT", "f32").replace("INT", "i32"))


@pytest.mark.parametrize("size", [7, 5000])
@pytest.mark.parametrize("is_resource", [False, True])
def test_weights_round_as_numpy_does(size, is_resource):
    weights = np.random.default_rng(0).standard_normal(size, np.float32)
    weights[:3] = -np.inf, 1e9, 1e-7
    value, blob = DenseElementsAttr.from_array(weights), weights.tobytes().hex()
    text = f"%c = arith.constant {value}"
    if is_resource:
        text = f"""%c = arith.constant dense_resource<w> : {value.type}
        {{-# dialect_resources: {{builtin: {{w: "0x04000000{blob}"}}}} #-}}"""
    result = converted(text, TypeConverter({"f32": "f16"}, elements=True)).unwrap()
    found = np.asarray(result.body.entry.first.properties["value"])
    with np.errstate(over="ignore"):
        assert found.tobytes() == weights.astype(np.float16).tobytes()


def test_true_becomes_one():
    text = "%c = arith.constant dense<[true, false]> : tensor<2xi1>"
    result = converted(text, TypeConverter({"i1": "i8"}, elements=True))
    assert "dense<[1, 0]> : tensor<2xi8>" in str(result)


def test_a_needless_extension_is_dropped():
    result = converted("""func.func @f(%x: vector<2xf32>) -> vector<2xf64> {
      %y = arith.extf %x : vector<2xf32> to vector<2xf64>
      return %y : vector<2xf64>
    }""")
    assert "return %x : vector<2xf32>" in str(result) and "extf" not in str(result)


@pytest.mark.parametrize(
    ("op", "reason"),
    [
        ("arith.constant dense<[1, 5000000000]> : tensor<2xi64>", "5000000000 does not fit i32"),
        ("arith.constant sparse<[[0]], [1.0]> : tensor<2xf64>", "'sparse' elements"),
        ("arith.constant dense_resource<lost> : tensor<2xf64>", "lost has no hex blob"),
        ("arith.bitcast %x : f64 to i64", "with the new types, 'arith.bitcast' op"),
    ],
)
def test_what_cannot_be_converted_fails(op, reason):
    types = NARROW if "constant" in op else TypeConverter({"f64": "f32"}, elements=True)
    assert reason in converted(f"func.func @f(%x: f64) {{ %y = {op} return }}", types).explain()
