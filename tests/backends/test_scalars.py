"""Undefined behaviour, poison, rounding and NaNs: what mlir-runner cannot judge."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from stratagem.backends import UndefinedBehaviour
from stratagem.ir.attributes import FloatType
from stratagem.ir.mlir.attributes.floats import FORMATS

from .snippets import compiled, op

I4 = range(-8, 8)


def no_overflow(a, b):
    return b and (a, b) != (-8, -1)


DEFINED = {
    **{f"{name} %a, %b": no_overflow for name in ("divsi", "remsi", "ceildivsi", "floordivsi")},
    **{f"{name} %a, %b": lambda a, b: b for name in ("divui", "remui", "ceildivui")},
    **{f"{name} %a, %b": lambda a, b: 0 <= b < 4 for name in ("shli", "shrsi", "shrui")},
    "addi %a, %b": lambda a, b: True,
    "addi %a, %b overflow<nsw>": lambda a, b: a + b in I4,
    "addi %a, %b overflow<nuw>": lambda a, b: a % 16 + b % 16 < 16,
    "subi %a, %b overflow<nsw, nuw>": lambda a, b: a - b in I4 and a % 16 >= b % 16,
    "muli %a, %b overflow<nsw>": lambda a, b: a * b in I4,
    "muli %a, %b overflow<nuw>": lambda a, b: (a % 16) * (b % 16) < 16,
    "shli %a, %b overflow<nsw>": lambda a, b: 0 <= b < 4 and a << b in I4,
    "shli %a, %b overflow<nuw>": lambda a, b: 0 <= b < 4 and a % 16 << b < 16,
    "divsi %a, %b exact": lambda a, b: no_overflow(a, b) and a % b == 0,
    "divui %a, %b exact": lambda a, b: b and a % 16 % (b % 16) == 0,
    "shrsi %a, %b exact": lambda a, b: 0 <= b < 4 and a % 2**b == 0,
    "shrui %a, %b exact": lambda a, b: 0 <= b < 4 and a % 2**b == 0,
}


def is_defined(function, *arguments):
    try:
        function(*arguments)
    except UndefinedBehaviour as error:
        assert error.location.line == 2
        return False
    return True


@pytest.mark.parametrize("text", DEFINED)
def test_exactly_these_operands_are_defined(text):
    function = op(f"arith.{text} : i4", "i4 i4", "i4")
    for a, b in product(I4, I4):
        assert is_defined(function, a, b) == bool(DEFINED[text](a, b)), (a, b)


@pytest.mark.parametrize(
    "text, types, good, bad",
    [
        ("trunci %a overflow<nsw>", "i8 i4", [-8, 7], [-9, 8]),
        ("trunci %a overflow<nuw>", "i8 i4", [0, 15], [-1, 16]),
        ("fptosi %a", "f32 i8", [-128.9, 127.9], [-129, 128, math.nan, math.inf]),
        ("fptoui %a", "f32 i8", [-0.9, 255.9], [-1, 256, math.nan]),
        ("truncf %a fastmath<nnan>", "f64 f32", [math.inf], [math.nan]),
        ("truncf %a fastmath<fast>", "f64 f32", [1e38], [1e39, math.nan]),
    ],
)
def test_a_cast_out_of_range_is_poison(text, types, good, bad):
    a, b = types.split()
    function = op(f"arith.{text} : {a} to {b}", a, b)
    assert [x for x in good + bad if is_defined(function, x)] == good


def with_poison(body):
    return compiled(f"""func.func @f(%x: i8, %yes: i1, %far: i8) -> i8 {{
      %p = arith.shli %x, %far : i8
      %bit = arith.cmpi slt, %p, %x : i8
      %i = arith.index_cast %p : i8 to index
      %m = memref.alloca() : memref<4xi8>
      {body}
      return %r : i8
    }}
    func.func @same(%x: i8) -> i8 {{ return %x : i8 }}""").f


@pytest.mark.parametrize(
    "body",
    [
        "%r = arith.select %yes, %x, %p : i8",
        "%dead = arith.select %bit, %x, %x : i8  %r = arith.ori %x, %x : i8",
        "%dead = arith.divsi %p, %x : i8  %r = arith.ori %x, %x : i8",
        "%q = call @same(%p) : (i8) -> i8  %r = arith.select %yes, %x, %q : i8",
        "%0 = arith.constant 0 : index  memref.store %p, %m[%0] : memref<4xi8>"
        " memref.store %x, %m[%0] : memref<4xi8>  %r = memref.load %m[%0] : memref<4xi8>",
    ],
)
def test_poison_that_is_not_observed_does_no_harm(body):
    assert with_poison(body)(5, True, 9) == 5


@pytest.mark.parametrize(
    "body",
    [
        "%r = arith.divsi %x, %p : i8",
        "%r = scf.if %bit -> i8 { scf.yield %x : i8 } else { scf.yield %x : i8 }",
        "%r = memref.load %m[%i] : memref<4xi8>",
        "%r = scf.for %k = %x to %p step %x iter_args(%a = %x) -> i8 : i8 { scf.yield %a : i8 }",
        "%r = scf.index_switch %i -> i8 default { scf.yield %x : i8 }",
        'cf.assert %bit, "no"  %r = arith.ori %x, %x : i8',
        "%n = arith.select %bit, %m, %m : memref<4xi8>  %0 = arith.constant 0 : index"
        " %r = memref.load %n[%0] : memref<4xi8>",
    ],
)
def test_observed_poison_names_the_observer_and_the_source(body):
    with pytest.raises(UndefinedBehaviour, match=r"in.mlir:6:.* depends on a poison") as caught:
        with_poison(body)(5, True, 9)
    assert caught.value.__notes__[0].startswith("in.mlir:2:")


@pytest.mark.parametrize(
    "body",
    [
        *(f"%r = arith.{name} %x, %p : i8" for name in ("addi", "andi", "maxui", "shrui", "minsi")),
        "%r = arith.select %bit, %x, %x : i8",
        "%l, %r = arith.mului_extended %p, %x : i8",
        "%r = math.ctpop %p : i8",
        *(
            f"%f = arith.sitofp %p : i8 to {t}  %g = {text} : {t}"
            f" %c = arith.cmpf {predicate}, %g, %g : {t}  %r = arith.extui %c : i1 to i8"
            for t in ("f32", "f64")
            for text, predicate in [
                ("arith.negf %f", "une"),
                ("arith.mulf %f, %f", "ord"),
                ("arith.divf %f, %f", "one"),
                ("math.absf %f", "olt"),
                ("math.exp %f", "uno"),
            ]
        ),
    ],
)
def test_poison_spreads_to_the_result(body):
    with pytest.raises(UndefinedBehaviour, match=r"in.mlir:2:.*'arith.shli'.* returned by @f"):
        with_poison(body)(5, True, 9)


@pytest.mark.parametrize(
    "t, i, bits",
    [
        ("f16", "i16", 0x7C01),
        ("bf16", "i16", 0x7F83),
        ("f32", "i32", 0x7F800123),
        ("f32", "i32", 0x7FC00123),
        ("f64", "i64", 0x7FF0000000000123),
    ],
)
def test_a_nan_keeps_its_bits_until_it_is_computed_with(t, i, bits):
    function = compiled(f"""
      memref.global @g : memref<{t}> = dense<{bits:#x}>
      func.func @f(%yes: i1, %given: {i}) -> ({i}, {i}, {i}) {{
        %nan = arith.constant {bits:#x} : {t}
        %other = arith.bitcast %given : {i} to {t}
        %g = memref.get_global @g : memref<{t}>
        %initial = memref.load %g[] : memref<{t}>
        %chosen = arith.select %yes, %nan, %other : {t}
        %negated = arith.negf %chosen : {t}
        memref.store %negated, %g[] : memref<{t}>
        %loaded = memref.load %g[] : memref<{t}>
        %0 = arith.bitcast %initial : {t} to {i}
        %1 = arith.bitcast %loaded : {t} to {i}
        %2 = arith.bitcast %other : {t} to {i}
        return %0, %1, %2 : {i}, {i}, {i}
      }}""").f
    assert function(True, bits) == (bits, bits - 2 ** (int(i[1:]) - 1), bits)


@pytest.mark.parametrize("name", [name for name, each in FORMATS.items() if each.width < 64])
def test_truncf_gives_the_nearest_value_of_any_format(name):
    type_, dice = FloatType(name), random.Random(0)
    function = op(f"arith.truncf %a : f64 to {name}", "f64", name)
    for _ in range(150):
        bits = dice.randrange(2**type_.width - 1)
        middle = (type_.from_bits(bits) + type_.from_bits(bits + 1)) / 2
        for x in middle, math.nextafter(middle, 0), math.nextafter(middle, math.inf), middle * 3:
            assert repr(function(x)) == repr(type_.round(x)), x


@pytest.mark.parametrize(
    "mode, expected",
    [
        ("to_nearest_even", [2048, -2048, math.inf, 0]),
        ("to_nearest_away", [2050, -2050, math.inf, 0]),
        ("downward", [2048, -2050, 65504, 0]),
        ("upward", [2050, -2048, math.inf, 2**-24]),
        ("toward_zero", [2048, -2048, 65504, 0]),
    ],
)
def test_truncf_follows_its_rounding_mode(mode, expected):
    function = op(f"arith.truncf %a {mode} : f64 to f16", "f64", "f16")
    assert list(map(function, [2049, -2049, 1e9, 1e-30])) == expected


def test_nothing_is_rounded_twice():
    assert op("arith.sitofp %a : i64 to bf16", "i64", "bf16")(2**60 + 2**52 + 1) == 2**60 + 2**53
    assert op("arith.uitofp %a : i2000 to f64", "i2000", "f64")(-1) == math.inf
    # The product is halfway between two values, and the addend is below a double's last digit.
    fma = op("math.fma %a, %b, %c : f32", "f32 f32 f32", "f32")
    assert fma(1 + 2**-12, 1 + 2**-12, 2**-80) == 1 + 2**-11 + 2**-23
    same = op("arith.negf %a : f32", "f32", "f32")
    assert same(1 + Fraction(1, 2**24) + Fraction(1, 2**80)) == -1 - 2**-23


def test_half_precision_agrees_with_numpy():
    values = np.random.default_rng(0).integers(0, 2**16, (500, 2), np.uint16).view(np.float16)
    for name, oracle in ("addf", np.add), ("mulf", np.multiply), ("divf", np.divide):
        function = op(f"arith.{name} %a, %b : f16", "f16 f16", "f16")
        with np.errstate(all="ignore"):
            expected = oracle(*values.T)
        np.testing.assert_array_equal([function(a, b) for a, b in values], expected)


def test_the_classes_of_floats():
    values = [0, -(2.0**-15), 2.0**-14, 65504, -math.inf, math.nan]
    for name, members in ("isinf", [-math.inf]), ("isnormal", [2.0**-14, 65504]):
        assert list(filter(op(f"math.{name} %a : f16", "f16", "i1"), values)) == members


def test_clampf_is_numpys_clip():
    """MLIR's own expansion swaps the bounds, so it cannot judge."""
    clamp = op("math.clampf %a to [%b, %c] : f32", "f32 f32 f32", "f32")
    values = [-math.inf, -2, 0.5, 3, 4, math.nan]
    np.testing.assert_array_equal([clamp(x, -2, 3) for x in values], np.clip(values, -2, 3))


def test_the_scaling_casts_use_a_power_of_two():
    widen = op("arith.scaling_extf %a, %b : f4E2M1FN, f32 to f32", "f4E2M1FN f32", "f32")
    narrow = op("arith.scaling_truncf %a, %b : f32, f32 to f4E2M1FN", "f32 f32", "f4E2M1FN")
    assert (widen(1.5, 8.5), narrow(13, 8)) == (12, 1.5)
