"""Every scalar op gives mlir-runner's bits on edge values."""

import math
from itertools import permutations, product

from stratagem.ir.mlir.attributes import as_type

from .native import Batch, as_double, is_float

INTEGERS = ["i1", "i5", "i8", "i32", "i64", "index", "i128"]
FLOATS = ["f16", "bf16", "f32", "f64"]


def width(type_):
    return as_type(type_).width


def signed(numbers, type_):
    half = 1 << width(type_) - 1
    return list(dict.fromkeys((each + half) % (2 * half) - half for each in numbers))


def edges(type_):
    bits = width(type_)
    half = 1 << bits - 1
    if not is_float(type_):
        return signed(
            [0, 1, -1, 2, 3, -7, bits - 1, bits, half - 1, half, half + 1, half // 3], type_
        )
    encode = as_type(type_).to_bits
    one, infinity = encode(1), encode(math.inf)
    usual = map(encode, [0.1, 0.5, -0.5, -1, 2.5, -3.5, 3, 127.9, -128.5, 1e4, -math.inf, math.nan])
    return signed([0, half, 1, one, one + 1, one - 1, infinity - 1, infinity, *usual], type_)


def add(batch, text, inputs, outputs):
    batch.add(text, inputs, outputs, product(*map(edges, inputs)))


def differences(batch, slack=0):
    """Any NaN will do for another, and some processors flush a subnormal bf16 to zero."""
    compared = batch.compare()
    assert len(compared) > 100
    return [
        (op, row, ours, theirs)
        for op, row, type_, ours, theirs in compared
        if abs(ours - theirs) > slack
        and not (type_ == "bf16" and ours & ~0x7F == theirs and not theirs & 0x7FFF)
        and not (is_float(type_) and all(math.isnan(as_double(x, type_)) for x in (ours, theirs)))
    ][:20]


def test_integer_ops():
    binary = """addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori
        shli shrsi shrui maxsi maxui minsi minui"""
    batch = Batch()
    for t in INTEGERS:
        for name in binary.split():
            if (name, t) != ("floordivsi", "i128"):  # MLIR expands that with 2**64 - 1 for -1
                add(batch, f"arith.{name} %x0, %x1 : {t}", [t, t], [t])
        for name in "mulsi_extended", "mului_extended":
            add(batch, f"arith.{name} %x0, %x1 : {t}", [t, t], [t, t])
        for name in "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge":
            add(batch, f"arith.cmpi {name}, %x0, %x1 : {t}", [t, t], ["i1"])
        add(batch, f"arith.select %x0, %x1, %x2 : {t}", ["i1", t, t], [t])
        if t != "index":
            add(batch, f"arith.addui_extended %x0, %x1 : {t}, i1", [t, t], [t, "i1"])
            for name in "absi", "ctlz", "cttz", "ctpop":
                add(batch, f"math.{name} %x0 : {t}", [t], [t])
    for t in "i8", "i32":
        add(batch, f"math.ipowi %x0, %x1 : {t}", [t, t], [t])
    assert not differences(batch)


def test_casts():
    batch = Batch()
    for a, b in permutations(INTEGERS, 2):
        narrowing = ["trunci"] if width(a) > width(b) else ["extsi", "extui"]
        for name in ["index_cast", "index_castui"] if "index" in (a, b) else narrowing:
            add(batch, f"arith.{name} %x0 : {a} to {b}", [a], [b])
    for a, b in permutations(FLOATS, 2):
        if width(a) != width(b):
            name = "extf" if width(a) < width(b) else "truncf"
            add(batch, f"arith.{name} %x0 : {a} to {b}", [a], [b])
    # The last two round differently if they go through a double first.
    ties = [2**24 + 1, 2**53 + 1, 2**60 + 2**36 + 1, 2**63 + 2**39 + 1]
    for i, f in product(["i1", "i8", "i32", "i64"], FLOATS):
        for sign in "su":
            add(batch, f"arith.fpto{sign}i %x0 : {f} to {i}", [f], [i])
            if f != "bf16" or i in ("i1", "i8"):  # LLVM itself rounds twice, by way of f32
                rows = [[each] for each in signed([*edges(i), *ties], i)]
                batch.add(f"arith.{sign}itofp %x0 : {i} to {f}", [i], [f], rows)
    assert not differences(batch)


def test_exact_float_ops():
    predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
    batch = Batch()
    for t in FLOATS:
        for name in "addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf":
            add(batch, f"arith.{name} %x0, %x1 : {t}", [t, t], [t])
        for name in "maxnumf", "minnumf":  # of two zeros, these may give either
            rows = [row for row in product(edges(t), repeat=2) if any(as_double(x, t) for x in row)]
            batch.add(f"arith.{name} %x0, %x1 : {t}", [t, t], [t], rows)
        for name in predicates.split() if t in ("f16", "f64") else ():
            add(batch, f"arith.cmpf {name}, %x0, %x1 : {t}", [t, t], ["i1"])
        add(batch, f"arith.negf %x0 : {t}", [t], [t])
        add(batch, f"math.copysign %x0, %x1 : {t}", [t, t], [t])
        for name in "absf", "ceil", "floor", "trunc", "round", "roundeven", "sqrt":
            add(batch, f"math.{name} %x0 : {t}", [t], [t])
        for name in "isnan", "isfinite":  # MLIR cannot lower isinf and isnormal
            add(batch, f"math.{name} %x0 : {t}", [t], ["i1"])
    for t in "f32", "f64":
        batch.add(f"math.fma %x0, %x1, %x2 : {t}", [t] * 3, [t], product(edges(t)[:12], repeat=3))
        add(batch, f"math.rsqrt %x0 : {t}", [t], [t])
    assert not differences(batch)


def test_transcendental_ops_are_within_the_error_of_the_c_library():
    unary = """acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10
        log1p log2 sin sinh tan tanh"""
    batch = Batch("--convert-math-to-libm")
    for t in "f32", "f64":
        for name in unary.split():
            add(batch, f"math.{name} %x0 : {t}", [t], [t])
        for name in "atan2", "powf":
            add(batch, f"math.{name} %x0, %x1 : {t}", [t, t], [t])
    assert not differences(batch, slack=2)


def test_ops_that_the_c_library_lacks():
    batch = Batch()
    for t in "f32", "f64":
        add(batch, f"math.sincos %x0 : {t}", [t], [t, t])
        rows = product(edges(t), [0, 1, 2, 3, -1, -2])
        batch.add(f"math.fpowi %x0, %x1 : {t}, i32", [t, "i32"], [t], rows)
    assert not differences(batch, slack=2)
