"""Each fold gives the bits that the backend computes, and none is made where it is undefined."""

import itertools
import math
import random
from functools import partial

import pytest
from stratagem.backends import UndefinedBehaviour, compile_module
from stratagem.dialects import arith, builtin, func, math as math_
from stratagem.dialects.arith.folds import ieee
from stratagem.dialects.arith.ops.elements import elements, from_bits
from stratagem.dialects.arith.ops.elementwise import EVALUATORS
from stratagem.dialects.arith.ops.properties import FLOAT_PREDICATE, INTEGER_PREDICATE, ROUNDING
from stratagem.drivers import canonicalize
from stratagem.ir import Draft, parse, to_text
from stratagem.ir.mlir.attributes import FloatType, IntegerType, as_type
from stratagem.ir.mlir.attributes.floats import FORMATS
from stratagem.ir.mlir.ssa.op import build
from stratagem.ir.mlir.store.registry import definition

import oracle
from exports import exported


def members(*families):
    ops = [op for dialect in (arith, math_) for op in exported(dialect)]
    return [op for op in ops if isinstance(op, type) and issubclass(op, families) and op.op_name]


def patterns_of(type_, few=False):
    """All the bit patterns of a narrow type, and the edges of a wide one."""
    width = type_.width
    if width <= 4:
        return range(1 << width)
    top, draw = 1 << (width - 1), random.Random(width)
    if not isinstance(type_, FloatType):
        edges = [0, 1, 2, width - 1, width, top - 1, top, top + 1, 2 * top - 1, 2 * top - 3]
        return [*edges, draw.getrandbits(width), top // 2 + (top >> 25) + 1]
    format = type_.format
    numbers = [0.0, 1, 3, 0.1] if few else [0.0, 1, 2.5, 0.1, 0.5, 127.5, 1e30]
    found = [format.encode(number) for number in numbers]
    if format.specials == "ieee":
        found += [format.encode(math.inf), format.encode(math.nan) | 1]
        found += [] if few else [format.encode(ieee.largest(format)), format.encode(math.inf) | 1]
    found += [] if few else [1, format.encode(draw.uniform(0, 4))]
    return sorted({*found, *(bits | top for bits in found[:: 2 if few else 1] if format.signed)})


def as_bits(value):
    is_float = isinstance(value.type, FloatType)
    return arith.bitcast(value, IntegerType(value.type.width)) if is_float else value


def compare(make, *types, few=False):
    """Check every fold of one op. Gives what did not fold, with the backend's result."""
    types = [as_type(each) for each in types]

    def body(*values):
        taken = [v if v.type is t else arith.bitcast(v, t) for v, t in zip(values, types)]
        return [as_bits(result) for result in make(*taken).results]

    carriers = [IntegerType(t.width) if isinstance(t, FloatType) else t for t in types]
    run = compile_module(build(builtin.module([func.func("f", carriers, body=body)]))).f
    rows = list(itertools.product(*(patterns_of(each, few) for each in types)))
    constants = [{bits: from_bits([bits], t) for bits in patterns_of(t, few)} for t in types]
    drafts = [make(*(known[bits] for known, bits in zip(constants, row))) for row in rows]
    ops = [op for op in build(builtin.module(drafts)).children() if op.name != "arith.constant"]
    left = []
    for row, op in zip(rows, ops, strict=True):
        known = definition(op.name)
        folded = known.fold(op)
        try:
            ran = run(*row)
        except UndefinedBehaviour:
            assert folded is None, f"{row}: {op}"
            assert known.can_trap(op) or not known.traits.may_trap, f"{row}: {op}"
            continue
        assert not known.can_trap(op), f"{row}: {op}"
        ran = ran if isinstance(ran, tuple) else (ran,)
        expected = [int(bits) % (1 << t.width) for bits, t in zip(ran, op.head.types)]
        if folded is None:
            left.append((op, row, expected))
        else:
            folded = folded if isinstance(folded, list) else [folded]
            assert list(map(bits_of, folded)) == expected, f"{[hex(n) for n in row]}: {op}"
    return left


def bits_of(folded):
    if not isinstance(folded, Draft):
        return elements(folded).bits[0]
    value = folded.head.properties["value"]
    return value.bits if isinstance(value.type, FloatType) else value.unsigned


INTEGER_BINARY = members(arith.IntegerBinary, arith.ops.integers.WideProduct)
INTEGER_BINARY += [arith.addui_extended, math_.ipowi]
INTEGER_UNARY = members(math_.ops.IntegerUnary)
FLOAT_BINARY = [*members(arith.FloatBinary), math_.copysign]
FLOAT_UNARY = [arith.negf, math_.absf, math_.sqrt, *members(math_.ops.Classification)]
FLOAT_UNARY += [math_.ceil, math_.floor, math_.trunc, math_.round, math_.roundeven]


def test_every_fold_is_checked_here():
    assert len(members(Draft)) == 51 + 46
    named = [arith.cmpi, arith.cmpf, arith.select, math_.fma, math_.clampf, *members(arith.Cast)]
    listed = INTEGER_BINARY + INTEGER_UNARY + FLOAT_BINARY + FLOAT_UNARY + named
    assert {op.op_name for op in listed} == set(EVALUATORS)
    unfolded = {op.op_name for op in members(Draft)} - set(EVALUATORS)
    assert [name for name in unfolded if name.startswith("arith.")] == ["arith.constant"]


@pytest.mark.parametrize("type_", ["i1", "i4", "index", "i65"])
def test_integers(type_):
    for make in [*INTEGER_BINARY, *(partial(arith.cmpi, p) for p in INTEGER_PREDICATE.cases)]:
        assert not compare(make, type_, type_)
    for make in INTEGER_UNARY:
        assert not compare(make, type_)
    assert not compare(arith.select, "i1", type_, type_)


def test_integer_casts():
    for narrow, wide in itertools.combinations(["i1", "i3", "i4", "i64", "i65"], 2):
        assert not compare(partial(arith.extsi, result=wide), narrow)
        assert not compare(partial(arith.extui, result=wide), narrow)
        assert not compare(partial(arith.trunci, result=narrow), wide)
    for cast, type_ in itertools.product(
        [arith.index_cast, arith.index_castui], ["i1", "i4", "i65"]
    ):
        assert not compare(partial(cast, result="index"), type_)
        assert not compare(partial(cast, result=type_), "index")


def assert_only_uncertain(left):
    """What does not fold has a NaN, two zeros to choose from, or a format with no infinity."""
    for op, row, (result,) in left:
        types = [value.type for value in (*op.operands, op.result)]
        floats = [(t, bits) for t, bits in zip(types, (*row, result)) if isinstance(t, FloatType)]
        values = [t.format.decode(bits) for t, bits in floats]
        chooses = op.name in ("arith.maxnumf", "arith.minnumf", "math.clampf") and values[-1] == 0
        limited = any(t.format.specials != "ieee" for t, _ in floats)
        assert chooses or limited or any(value != value for value in values), f"{row}: {op}"


@pytest.mark.parametrize("type_", ["f4E2M1FN", "f8E5M2FNUZ", "bf16", "f16", "f32", "f64"])
def test_floats(type_):
    for make in FLOAT_BINARY:
        assert_only_uncertain(compare(make, type_, type_, few=type_ in ("bf16", "f16")))
    for make in FLOAT_UNARY:
        assert_only_uncertain(compare(make, type_))


def test_float_comparisons_and_ops_of_three():
    for predicate in FLOAT_PREDICATE.cases:
        assert not compare(partial(arith.cmpf, predicate), "f32", "f32", few=True)
    for make in (math_.fma, math_.clampf):
        assert_only_uncertain(compare(make, "f32", "f32", "f32", few=True))


REALS = ["f4E2M1FN", "f8E4M3FN", "f8E5M2", "bf16", "f16", "f32", "f64"]


def test_float_casts():
    for narrow, wide in itertools.combinations(map(as_type, REALS), 2):
        if narrow.width < wide.width:
            assert_only_uncertain(compare(partial(arith.extf, result=wide), narrow))
            for mode in (None, *ROUNDING.cases):
                make = partial(arith.truncf, result=narrow, rounding=mode)
                assert_only_uncertain(compare(make, wide))
    for real, integer in itertools.product(REALS, ["i1", "i4", "i8", "i64"]):
        for cast in (arith.sitofp, arith.uitofp):
            assert_only_uncertain(compare(partial(cast, result=real), integer))
        for cast in (arith.fptosi, arith.fptoui):
            assert not compare(partial(cast, result=integer), real)


def returning(lines):
    """A function for each (constants, op), where the constants are %0, %1 and so on."""
    return "\n".join(
        f"func.func @f{n}() -> {op.split()[-1]} {{\n"
        + "".join(f"%{k} = arith.constant {value}\n" for k, value in enumerate(values))
        + f"%r = {op}\nreturn %r : {op.split()[-1]}\n}}"
        for n, (values, op) in enumerate(lines)
    )


def test_every_format_and_dense_constants_fold_as_in_mlir():
    lines = []
    for name, format in FORMATS.items():
        if format.signed:
            numbers = [f"0x{format.encode(x):X}" for x in (0.7, -1.3, 1.5, 1.1)]
            type_ = f"vector<2x{name}>"
            pair = [f"dense<[{', '.join(half)}]> : {type_}" for half in (numbers[:2], numbers[2:])]
            ops = ["addf", "subf", "mulf", "divf", "remf", "maximumf"]
            lines += [(pair, f"arith.{op} %0, %1 : {type_}") for op in ops]
    four, wide, two = "tensor<2x2xi8>", "vector<[4]xi32>", "vector<2xf32>"
    square = f"dense<[[1, 2], [3, 127]]> : {four}"
    lines += [
        ([square, f"dense<2> : {four}"], f"arith.muli %0, %1 : {four}"),
        ([f'dense<"0x01FF0380"> : {four}'], f"math.ctpop %0 : {four}"),
        ([f"dense<7> : {wide}"], f"arith.addi %0, %0 : {wide}"),
        ([f"dense<[0x7FC00001, 0xFF800002]> : {two}"], f"arith.negf %0 : {two}"),
        ([f'dense<"0x0100C07F0200C07F"> : {two}'], f"arith.bitcast %0 : {two} to vector<2xi32>"),
    ]
    text = returning(lines)
    theirs = oracle.mlir_opt(text, "--canonicalize", "--mlir-print-op-generic")
    assert oracle.judged(to_text(canonicalize(parse(text)).root)) == theirs


WIDEN = "arith.scaling_extf %0, %1 : f4E2M1FN, f8E8M0FNU to f32"
NARROW = "arith.scaling_truncf %0, %1 {} : f32, f32 to f4E2M1FN"


@pytest.mark.parametrize(
    ("values", "op", "expected"),
    [
        (["1.5 : f4E2M1FN", "8.0 : f8E8M0FNU"], WIDEN, 12),
        (["11.0 : f32", "4.0 : f32"], NARROW.format(""), 3),
        (["11.0 : f32", "4.0 : f32"], NARROW.format("downward"), 2),
        (["11.0 : f32", "3.0 : f32"], NARROW.format(""), None),
        (["0.0 : f32"], "arith.divf %0, %0 : f32", None),
        (["1.0 : f32"], "math.exp %0 : f32", None),
        (["dense<[4, 8]> : vector<2xi8>"], "arith.shli %0, %0 : vector<2xi8>", None),
    ],
)
def test_scaling_and_what_is_left(values, op, expected):
    module = canonicalize(parse(returning([(values, op)]))).root
    returned = list(module.walk())[-1].operands[0]
    assert arith.constant_value(returned) == expected
    assert returned.op.name == (op.split()[0] if expected is None else "arith.constant")


def test_one_format_includes_another_only_if_it_has_all_its_values():
    for name, narrow in FORMATS.items():
        if narrow.width <= 8:
            values = [x for x in map(narrow.decode, range(1 << narrow.width)) if x == x]
            for wide in FORMATS.values():
                if ieee.includes(wide, narrow):
                    assert None not in [ieee.encode_exact(x, wide) for x in values], (name, wide)


@pytest.mark.parametrize(("width", "folds"), [(4096, True), (16777215, False)])
@pytest.mark.parametrize("name", ["arith.muli", "arith.divui", "arith.shli", "math.ipowi"])
@pytest.mark.parametrize(("type_", "number"), [("{}", "{}"), ("vector<2x{}>", "dense<{}>")])
def test_a_fold_on_an_absurd_width_is_skipped(width, folds, name, type_, number):
    type_ = type_.format(f"i{width}")
    module = parse(f"""func.func @f() -> {type_} {{
      %a = arith.constant {number.format(-3)} : {type_}
      %b = arith.constant {number.format(77)} : {type_}
      %r = {name} %a, %b : {type_}
      return %r : {type_}
    }}""")
    assert any(op.name == name for op in canonicalize(module).walk()) != folds
