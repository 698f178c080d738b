"""The bufferization, complex and ub dialects, judged by mlir-opt."""

from stratagem.dialects import bufferization, complex, ub
from stratagem.ir import parse, parse_attribute

from dialect_texts import built, check_round_trip


def test_syntax():
    check_round_trip("""
    func.func @f(%n: index, %t: tensor<?xf32>, %m: memref<2xf32>, %c: i1)
        attributes {a.z = #complex.number<:f32 1.5, -2.0>} {
      %0 = bufferization.alloc_tensor(%n) size_hint=%n {memory_space = 1} : tensor<?xf32>
      %1 = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
      %2:2 = bufferization.dealloc (%m : memref<2xf32>) if (%c)
          retain (%m, %m : memref<2xf32>, memref<2xf32>)
      bufferization.dealloc
      %3 = ub.poison : vector<2xi8>
      %4 = complex.constant [1.0, 0.0] : complex<f64>
      return
    }""")


def test_builders():
    def body(m, c, x):
        number = complex.create(x, x)
        kept = bufferization.dealloc([m], [c], [m])
        return [kept, ub.poison("i8"), complex.abs(complex.mul(number, number))]

    assert "-> (i1, i8, f32)" in built(["memref<2xf32>", "i1", "f32"], body)


def test_materializing_returns_a_tensor_only_for_a_tensor():
    def body(t, m):
        put = bufferization.materialize_in_destination
        return [put(t, m, writable=True), put(t, t)]

    assert ") -> tensor<2xf32> {" in built(["tensor<2xf32>", "memref<2xf32>"], body)


def test_a_complex_number_has_fields():
    number = parse_attribute("#complex.number<:f64 1.0, 2.0> : complex<f64>")
    assert number is complex.NumberAttr(1, 2, "complex<f64>") and number.imag == 2


def test_a_poison_constant_is_known_to_be_poison():
    _, op = parse("%0 = ub.poison : i1").walk()
    assert ub.poison.can_poison(op)
