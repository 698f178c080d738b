"""Float formats, against the machine's own and against mlir-opt's."""

import math
import random
import struct
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st
from stratagem.ir.attributes import FloatAttr, FloatType, f16, f32, f64
from stratagem.ir.mlir.attributes.floats import FORMATS
from stratagem.ir.mlir.text import parse_attribute

from oracle import judged


@pytest.mark.parametrize(("type", "code"), [(f16, "e"), (f32, "f"), (f64, "d")])
@given(value=st.floats(allow_nan=False) | st.floats(-7e4, 7e4) | st.floats(-1e-38, 1e-38))
def test_rounding_is_the_machines(type, code, value):
    try:
        data = struct.pack(f"<{code}", value)
    except OverflowError:
        data = struct.pack(f"<{code}", math.copysign(math.inf, value))
    assert type.to_bits(value) == int.from_bytes(data, "little")
    assert type.round(value) == struct.unpack(f"<{code}", data)[0]


@pytest.mark.parametrize("name", FORMATS)
def test_rounding_and_printing_are_mlirs(name):
    type, rng = FloatType(name), random.Random(name)
    numbers = [rng.uniform(1, 2) * 2.0 ** rng.randint(-20, 18) for _ in range(150)]
    numbers += [0.0, 1e300, 1e-300, *(n / 16 for n in range(1, 120))]
    if type.format.signed:
        numbers += [-number for number in numbers]
    written = [f"{number:.17e} : {name}" for number in numbers]
    written += [f"0x{rng.getrandbits(type.width):X} : {name}" for _ in range(100 * (name != "f80"))]
    ours = [parse_attribute(text) for text in written]
    assert [parse_attribute(str(each)) for each in ours] == ours

    def program(attributes):
        return "".join(f'"x.op"() {{a = {each}}} : () -> ()\n' for each in attributes)

    assert judged(program(ours)) == judged(program(written))


def test_decimal_text_is_rounded_once():
    just_past_a_tie = "1.00000005960464477539062500001"
    assert f32.to_bits(just_past_a_tie) == f32.to_bits(float(just_past_a_tie)) + 1
    assert f32.to_bits("-0.0") == 1 << 31
    assert FloatType("f128").to_bits(Fraction(1, 3)) == 0x3FFD5555555555555555555555555555


def test_floats_compare_by_bits():
    assert FloatAttr(0.0) != FloatAttr(-0.0)
    assert FloatAttr(math.nan, f32) == FloatAttr.from_bits(0x7FC00000, f32)
    assert str(FloatAttr.from_bits(0x7F800001, f32)) == "0x7F800001 : f32"
