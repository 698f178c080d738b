"""Expressions that fire each rule of arith, on integers of a few bits and on edge floats.

A pattern is a function that builds an expression. The names of its parameters say what they range
over, and every combination is tried.
"""

import inspect
import itertools
import math

from stratagem.dialects.arith import *  # noqa: F403
from stratagem.dialects.arith.ops.properties import FLOAT_PREDICATE, INTEGER_PREDICATE
from stratagem.ir.mlir.attributes import FloatAttr, as_type

# ruff: noqa: F405

EDGES = [0.0, -0.0, 1.0, -1.0, 1.5, 2.0**-24, 1 + 2.0**-10, 65504.0, math.inf, -math.inf, math.nan]
LATTICE = [andi, ori, minsi, maxsi, minui, maxui]
QUOTIENTS = [divsi, divui, ceildivsi, ceildivui, floordivsi]


def ranges(width):
    """By a parameter's name: the type of an argument, and the choices of anything else."""
    word = f"i{width}"
    arguments = {"x": word, "y": word, "z": word, "a": "i2", "b": "i2", "c": "i1", "d": "i1"}
    arguments |= {
        "i": "index",
        "wide": "i8",
        "u": "f16",
        "v": "f16",
        "double": "f64",
        "tiny": "f8E5M2",
    }

    small = [constant(n, word) for n in range(1 << width)]
    choices = {
        "m": small,
        "n": small,
        "bit": [constant(False), constant(True)],
        "k": [constant(n, "f16") for n in [*EDGES, -4.5, -4.0, 3.0, 7.0, 7.5]]
        + [constant(FloatAttr.from_bits(0x7C01, "f16"))],
        "op": [addi, subi, muli, shli, shrsi, shrui, xori, remsi, remui, *LATTICE, *QUOTIENTS],
        "f": [*LATTICE, xori],
        "g": LATTICE,
        "plus": [addi, subi],
        "offset": [addi, subi, lambda x, n, flags: subi(n, x, flags)],
        "inner": [addi, subi, lambda x, n, flags: subi(n, x, flags)],
        "flags": [("", ""), ("nsw", "nsw"), ("nuw", "nuw"), ("nsw", "nuw")],
        "flag": [(), "nsw", "nuw"],
        "ext": [extsi, extui],
        "ext2": [extsi, extui],
        "shift": [shrsi, shrui],
        "product": [mulsi_extended, mului_extended],
        "itofp": [sitofp, uitofp],
        "p": INTEGER_PREDICATE.cases,
        "q": FLOAT_PREDICATE.cases,
        "fop": [addf, subf, mulf, divf, maximumf, minimumf, maxnumf, minnumf],
        "mode": [None, "upward", "toward_zero"],
        "real": ["f8E4M3FN", "f8E5M2", "f16", "bf16", "f32", "f64"],
        "middle": ["i1", "i2", "i4", "i6", "index", "i64", "i70"],
        "end": ["i2", word, "i5", "index", "i64", "i66"],
        "by_sign": [False, True],
        "then_by_sign": [False, True],
        "count": range(5),
    }
    return arguments, choices


def resize(x, type_, by_sign):
    source, target = x.type, as_type(type_)
    if source is target:
        return x
    if "index" in (str(source), str(target)):
        return (index_cast if by_sign else index_castui)(x, target)
    return (trunci if target.width < source.width else extsi if by_sign else extui)(x, target)


def convert(x, type_, mode=None):
    source, target = x.type.width, as_type(type_).width
    return truncf(x, type_, mode) if target < source else extf(x, type_) if target > source else x


def twice(outer, inner, x, m, n, flags):
    return outer(inner(x, m, flags[0] or ()), n, flags[1] or ())


def not_(c):
    return xori(c, constant(True))


WITH_CONSTANT = [lambda op, x, n: op(x, n), lambda op, c, bit: op(c, bit)]
WITH_SELF = [lambda op, x: op(x, x), lambda op, c: op(c, c)]
NESTED = [lambda f, g, x, y: f(x, g(y, x)), lambda f, g, x, y: f(g(x, y), x)]
WIDE = [
    lambda product, x, n: list(product(x, n).results),
    lambda product, c, bit: list(product(c, bit).results),
]
FLOAT_CONSTANT = [lambda fop, u, k: fop(u, k)]


def patterns_by_rule(width):
    word = f"i{width}"
    return {
        "fold_constants": [lambda plus, m, n: plus(m, n), lambda bit, x, y: select(bit, x, y)],
        "constant_to_right": [
            lambda op, x, n: op(n, x),
            lambda fop, u: fop(constant(1.5, "f16"), u),
        ],
        "right_zero": WITH_CONSTANT,
        "right_one": WITH_CONSTANT,
        "times_zero": WITH_CONSTANT,
        "left_zero": [lambda op, x, n: op(n, x), lambda op, c, bit: op(bit, c)],
        "remainder_by_one": WITH_CONSTANT,
        "extreme_operand": WITH_CONSTANT,
        "idempotent": WITH_SELF + NESTED,
        "absorb": NESTED,
        "complement": [lambda g, x, n: g(x, xori(x, n)), lambda g, x, y, n: g(xori(y, n), x)],
        "cancel": WITH_SELF,
        "self_quotient": WITH_SELF,
        "add_back": [
            lambda x, y: addi(subi(x, y), y),
            lambda x, y: addi(y, subi(x, y)),
            lambda x, y: addi(subi(y, x), y),
        ],
        "take_back": [
            lambda plus, x, y: subi(plus(x, y), y),
            lambda plus, x, y: subi(plus(x, y), x),
            lambda plus, x, y: subi(x, plus(x, y)),
            lambda plus, x, y: subi(y, plus(x, y)),
        ],
        "flip_back": [lambda f, x, y: xori(f(x, y), y), lambda f, x, y: xori(x, f(x, y))],
        "divide_back": [
            lambda op, flag, x, y: op(muli(x, y, flag), y),
            lambda op, flag, x, y: op(muli(x, y, flag), x),
        ],
        "add_negation": [
            lambda plus, flag, x, y, n: plus(x, subi(n, y), flag),
            lambda plus, flag, x, y, n: plus(x, muli(y, n), flag),
            lambda plus, x, y, n: plus(muli(y, n), x),
        ],
        "gather_offsets": [
            lambda offset, inner, x, m, n, flags: twice(offset, inner, x, m, n, flags)
        ],
        "gather_factors": [lambda x, m, n, flags: twice(muli, muli, x, m, n, flags)],
        "gather_constants": [lambda f, x, m, n: f(f(x, m), n)],
        "no_carry": [
            lambda x, n: list(addui_extended(x, n).results),
            lambda x, y: addui_extended(x, y).results[0],
        ],
        "low_half_only": [*WIDE, lambda product, x, y: product(x, y).results[0]],
        "trivial_wide_product": WIDE,
        "high_half": [
            lambda ext, ext2, shift, a, b, count: trunci(
                shift(muli(ext(a, "i4"), ext2(b, "i4")), constant(count, "i4")), "i2"
            ),
            lambda ext, shift, a, b, n: trunci(shift(muli(ext(a, word), ext(b, word)), n), "i2"),
            lambda ext, shift, x, y, count: trunci(
                shift(
                    muli(ext(x, f"i{2 * width + 1}"), ext(y, f"i{2 * width + 1}")),
                    constant(count, f"i{2 * width + 1}"),
                ),
                word,
            ),
        ],
        "resize_once": [
            lambda x, middle, end, by_sign, then_by_sign: resize(
                resize(x, middle, by_sign), end, then_by_sign
            ),
            lambda i, middle, end, by_sign, then_by_sign: resize(
                resize(i, middle, by_sign), end, then_by_sign
            ),
        ],
        "extend_last": [
            lambda f, ext, ext2, a, b: f(ext(a, word), ext2(b, word)),
            lambda f, ext, a, c: f(ext(a, word), ext(c, word)),
        ],
        "bitcast_once": [lambda x: bitcast(x, word), lambda u: bitcast(bitcast(u, "i16"), "bf16")],
        "convert_unextended": [lambda itofp, ext, x, real: itofp(ext(x, "i5"), real)],
        "skip_exact_extension": [
            lambda u, real, mode: convert(extf(u, "f32"), real, mode),
            lambda u, real: convert(extf(u, "tf32"), real),
            lambda tiny, real: convert(extf(tiny, "bf16"), real),
        ],
        "round_integer_once": [
            lambda itofp, wide, real, mode: convert(itofp(wide, real), "f8E5M2", mode)
        ],
        # The flag lets the result change, so the values are those that the rounding keeps.
        "contract_round_trip": [
            lambda u: extf(truncf(extf(u, "f64"), "f32", None, "contract"), "f64", "contract"),
            lambda double: extf(truncf(double, "f16"), "f64", "contract"),
            lambda double: extf(truncf(double, "f16", None, "contract"), "f64"),
        ],
        "compare_constant_last": [lambda p, x, n: cmpi(p, n, x), lambda q, u, k: cmpf(q, k, u)],
        "compare_to_self": [lambda p, x: cmpi(p, x, x)],
        "compare_to_limit": [lambda p, x, n: cmpi(p, x, n), lambda p, c, bit: cmpi(p, c, bit)],
        "compare_bit": [lambda p, x, n: cmpi(p, x, n), lambda p, c, bit: cmpi(p, c, bit)],
        "compare_unextended": [
            lambda p, ext, ext2, a, b: cmpi(p, ext(a, word), ext2(b, word)),
            lambda p, ext, a, n: cmpi(p, ext(a, word), n),
            lambda p, ext, c, n: cmpi(p, ext(c, word), n),
        ],
        "negate_comparison": [
            lambda p, x, y, bit: xori(cmpi(p, x, y), bit),
            lambda q, u, v, bit: xori(cmpf(q, u, v), bit),
        ],
        "compare_regardless": [lambda q, u, k: cmpf(q, u, k)],
        "compare_as_integers": [
            lambda q, itofp, x, k: cmpf(q, itofp(x, "f16"), k),
            lambda itofp, wide: cmpf("oeq", itofp(wide, "f8E5M2"), constant(16, "f8E5M2")),
        ],
        "select_same": [lambda c, x: select(c, x, x), lambda c, x, y: select(c, x, y)],
        "select_by_negation": [lambda c, bit, x, y: select(xori(c, bit), x, y)],
        "select_again": [
            lambda c, x, y, z: select(c, select(c, x, y), z),
            lambda c, x, y, z: select(c, x, select(c, y, z)),
            lambda c, d, x, y: select(c, select(d, x, y), y),
        ],
        "select_compared": [
            lambda p, x, y: select(cmpi(p, x, y), x, y),
            lambda p, x, y: select(cmpi(p, x, y), y, x),
            lambda q, u, v: select(cmpf(q, u, v), u, v),
        ],
        "select_bit": [
            lambda c, m, n: select(c, m, n),
            lambda c, bit: select(c, bit, constant(True)),
        ],
        "add_float_zero": FLOAT_CONSTANT,
        "times_float_one": FLOAT_CONSTANT,
        # The flag lets the sign of a zero change, so it is taken off.
        "times_float_zero": [
            *FLOAT_CONSTANT,
            lambda u, k: mulf(u, k, "nnan"),
            lambda u, k: cmpf("oeq", mulf(u, k, "nsz"), k),
            lambda u, k: cmpf("oeq", mulf(u, k, "nnan, nsz"), k),
        ],
        "negate_twice": [lambda u: negf(negf(u))],
        "cancel_signs": [
            lambda fop, u, v: fop(negf(u), negf(v)),
            lambda u, v: mulf(negf(u), negf(v), "nnan"),
            lambda u, v: mulf(negf(u), v, "nnan"),
        ],
        "extreme_of_self": [lambda fop, u: fop(u, u)],
        "extreme_with_infinity": FLOAT_CONSTANT,
        "pass_over_nan": FLOAT_CONSTANT,
    }


def instances(patterns, width):
    """A function for each choice of each pattern's constants, ops and flags."""
    arguments, choices = ranges(width)
    for pattern in patterns:
        names = list(inspect.signature(pattern).parameters)
        free = [name for name in names if name in arguments]
        fixed = [name for name in names if name not in arguments]
        for chosen in itertools.product(*(choices[name] for name in fixed)):
            given = dict(zip(fixed, chosen))
            yield (
                [arguments[name] for name in free],
                lambda *values, p=pattern, f=free, g=given: p(**dict(zip(f, values)), **g),
            )
