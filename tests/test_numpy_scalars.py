"""Wherever the API takes an int, a float or a bool, a NumPy scalar has the same effect.

Each case is run with Python's numbers and with NumPy's. The integers are 8 bits wide, so a scalar
that is accepted but not converted overflows, or shows in the result's `repr`.
"""

import io
from fractions import Fraction
from itertools import count

import pytest
from attrs import frozen
from stratagem import drivers, laws, listeners, rise, strategies as s
from stratagem.backends import compile_module, same_results, to_python
from stratagem.dialects import arith, cf, func, memref, pdl, scf, tensor
from stratagem.ir import (
    Argument,
    BlockDraft,
    Draft,
    attributes as a,
    build,
    kit,
    parse,
    to_text,
)
from stratagem.rise import matmul

from languages import Add, Neg, Num, X, add_zero, neg_neg, plus_zero

np = pytest.importorskip("numpy")

TREE = Add(Add(X, Num(0)), Add(Neg(Neg(X)), Num(0)))
PROGRAM = parse("""
func.func @f(%x: i32, %m: memref<?x?xi32>) -> i32 {
  %z = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 300 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      memref.store %x, %m[%i, %j] : memref<?x?xi32>
    }
  }
  %y = arith.addi %x, %z : i32
  return %y : i32
}
func.func @g(%x: i32) -> i32 {
  return %x : i32
}""")
LOOP, SUM = (next(op for op in PROGRAM.walk() if op.name == n) for n in ("scf.for", "arith.addi"))
M, T, BYTES, ROW, TAG, INDICES, N, F = VALUES = [
    Argument(type_)
    for type_ in (
        "memref<100x100xf32>",
        "tensor<100x100xf32>",
        "memref<90000xi8>",
        "memref<?xf32>",
        "memref<1xi32>",
        "tensor<3x1xindex>",
        "index",
        "f32",
    )
]
XS = rise.program(lambda xs: rise.map_(lambda x: x * 2, xs), rise.Array(400, rise.f32))
PRODUCT = matmul.matmul(200, 200, 200)


@frozen
class Leaf:
    value: int


@drivers.register_pass
def numpy_options(size: int = 1, ratio: float = 1.0, on: bool = False, sizes: list[int] = ()):
    return s.identity


def text(result):
    """The printed result, with the fields of a draft or an attribute."""
    match result:
        case Draft():
            block = BlockDraft([result], VALUES)
            return to_text(build(Draft("builtin.module", regions=[block])), generic=True)
        case a.ShapedType():
            return repr((result, result.shape, getattr(result, "scalable", None)))
        case list() | tuple():
            return [text(each) for each in result]
    return str(result.root) if hasattr(result, "root") else repr(result)


def ran(strategy, program):
    return strategy, strategy(program).unwrap()


def traced(step, **options):
    trace = listeners.Trace(**options)
    s.observe(s.innermost(add_zero | neg_neg), trace)(TREE)
    return len(trace.rewrites), trace.at(step)


def profiled(limit):
    profile = listeners.Profile(limit=limit, clock=count().__next__)
    s.observe(s.innermost(add_zero), profile)(TREE)
    return str(profile)


def switched(value):
    return Draft(
        "test.op",
        regions=[
            [
                BlockDraft([cf.switch(arith.constant(1, "i32"), value(1), {value(100): value(1)})]),
                BlockDraft([Draft("test.end")]),
            ]
        ],
    )


def matches(number, other):
    match arith.constant(number):
        case arith.constant(found):
            return found == other


def nothing(*arguments):
    return []


CASES = {
    # Attributes and types
    "attributes": lambda n, f, b: SUM.set_attributes(n=n(3), f=f(0.5), b=b(True), l=[n(1), f(2)]),
    "integer": lambda n, f, b: [a.IntegerAttr(n(100), "i64"), a.IntegerAttr(b(True), "i1")],
    "float": lambda n, f, b: [a.FloatAttr(x, "f16") for x in (f(0.5), f(-0.0), n(3), f("nan"))],
    "bits": lambda n, f, b: [a.f32.from_bits(n(1)), a.f16.to_bits(f(-0.0)), a.f16.round(f(1.5))],
    "pattern": lambda n, f, b: [a.FloatAttr.from_bits(n(100), "f64")],
    "array": lambda n, f, b: [a.DenseArrayAttr("i1", [b(1)]), a.DenseArrayAttr("f32", [f(-0.0)])],
    "dense": lambda n, f, b: a.DenseElementsAttr("tensor<2xf32>", [f(0.5), n(2)]),
    "complex": lambda n, f, b: a.DenseElementsAttr("tensor<1xcomplex<f32>>", [(f(1), f(2))]),
    "width": lambda n, f, b: a.IntegerAttr(2**76, a.IntegerType(n(77))),
    "strides": lambda n, f, b: [(x := a.StridedLayoutAttr([n(91)], n(7))).strides, x.offset],
    "tensor": lambda n, f, b: [t := a.TensorType([n(91), n(93)], "f32"), t.size],
    "memref": lambda n, f, b: a.MemRefType([n(91), None], "f32").with_shape([n(89)]),
    "vector": lambda n, f, b: a.VectorType([n(91), n(93)], "f32", [b(False), b(True)]),
    "resized": lambda n, f, b: kit.resized_type(T.type, [(n(100), n(100)), (n(0), n(1))]),
    # Ops
    "constant": lambda n, f, b: [arith.constant(x) for x in (n(7), f(0.5), f(-0.0), b(True))],
    "typed": lambda n, f, b: [arith.constant(f(0.5), "f32"), arith.constant(n(7), "f32")],
    "elements": lambda n, f, b: arith.constant([b(True), b(False)], "vector<2xi1>"),
    "flag": lambda n, f, b: func.func("f", no_inline=b(True), results=[], visibility="private"),
    "switch": lambda n, f, b: switched(n),
    "index_switch": lambda n, f, b: scf.index_switch(N, {n(100): nothing}, nothing),
    "for": lambda n, f, b: scf.for_(N, N, N, body=nothing, unsigned=b(True)),
    "forall": lambda n, f, b: scf.forall([n(100), N], body=nothing, steps=[n(2), n(3)]),
    "alloc": lambda n, f, b: memref.alloc([n(100), N], "f32", alignment=n(64)),
    "load": lambda n, f, b: memref.load(M, [n(1), N], nontemporal=b(True), alignment=n(4)),
    "prefetch": lambda n, f, b: memref.prefetch(M, [n(1), n(2)], locality=n(2)),
    "aligned": lambda n, f, b: memref.assume_alignment(M, n(64)),
    "global": lambda n, f, b: memref.global_("g", "memref<1xf32>", [f(1)], constant=b(True)),
    "dim": lambda n, f, b: [memref.dim(M, n(1)), tensor.dim(T, n(1))],
    "realloc": lambda n, f, b: memref.realloc(ROW, n(100)),
    "subview": lambda n, f, b: memref.subview(M, [n(9), N], [n(1), n(9)], [n(2)] * 2, drop=[n(0)]),
    "reinterpret": lambda n, f, b: memref.reinterpret_cast(M, n(1), [n(99)], [n(100)]),
    "transpose": lambda n, f, b: memref.transpose(M, [n(1), n(0)]),
    "view": lambda n, f, b: memref.view(BYTES, n(4), [n(100), n(100)], "f32"),
    "dma": lambda n, f, b: memref.dma_wait(TAG, [n(0)], n(100)),
    "collapse": lambda n, f, b: memref.collapse_shape(M, [[n(0), n(1)]]),
    "expand": lambda n, f, b: memref.expand_shape(M, [[n(0)], [n(1), n(2)]], [n(100), n(50), n(2)]),
    "empty": lambda n, f, b: [tensor.empty([n(100), N], "f32"), tensor.splat(F, [n(100)])],
    "extract": lambda n, f, b: tensor.extract_slice(T, [n(1), n(2)], [n(50), n(50)]),
    "insert": lambda n, f, b: tensor.insert_slice(T, T, [n(0), n(0)], [n(100), n(100)]),
    "pad": lambda n, f, b: tensor.pad(T, [n(100), N], [n(100), n(0)], F, nofold=b(True)),
    "concat": lambda n, f, b: tensor.concat([T, T], n(1)),
    "gather": lambda n, f, b: tensor.gather(T, INDICES, [n(0)], unique=b(True)),
    "pdl": lambda n, f, b: pdl.result(Argument("!pdl.operation"), n(1)).head.properties,
    "operand": lambda n, f, b: SUM.set_operand(n(1), SUM.operands[0]),
    "matching": lambda n, f, b: [matches(0, n(0)), matches(0.5, f(0.5)), matches(0.0, f(-0.0))],
    "successor": lambda n, f, b: Draft("test.op", regions=[[
        BlockDraft([Draft("test.br", successors=[n(1)])]), BlockDraft([Draft("test.end")])
    ]]),
    "printing": lambda n, f, b: to_text(PROGRAM, generic=b(True), locations=b(True)),
    # Strategies and drivers
    "child": lambda n, f, b: ran(s.child(n(0), add_zero), TREE),
    "apply_n": lambda n, f, b: ran(s.apply_n(s.alltd(add_zero), n(2)), TREE),
    "nth": lambda n, f, b: ran(s.nth(n(1), add_zero), TREE),
    "max_steps": lambda n, f, b: s.innermost(add_zero)(TREE, max_steps=n(127)),
    "benefit": lambda n, f, b: [s.rule(benefit=n(2))(nothing).benefit, add_zero.with_benefit(n(2))],
    "equality": lambda n, f, b: {s.child(1, add_zero): True}[s.child(n(1), add_zero)],
    "greedy": lambda n, f, b: ran(drivers.greedy(plus_zero, dce=b(1), max_rewrites=n(9)), PROGRAM),
    "canonicalizer": lambda n, f, b: ran(drivers.canonicalizer(top_down=b(False)), PROGRAM),
    "producer": lambda n, f, b: ran(drivers.producer(n(1), s.identity), SUM),
    "at_place": lambda n, f, b: ran(drivers.at_place(n(1), add_zero), TREE),
    "search": lambda n, f, b: drivers.search(
        TREE, [drivers.each_place(add_zero)] * 2, cost=lambda e: f(len(str(e))), beam=n(1)
    ).ranking[0].cost,
    "specialize": lambda n, f, b: ran(drivers.specialize("f", None, (n(100), n(100))), PROGRAM),
    "options": lambda n, f, b: numpy_options(size=n(2), ratio=f(0.5), on=b(True), sizes=[n(1)]),
    "tile": lambda n, f, b: ran(scf.tile(n(100), n(7)), LOOP),
    "unroll": lambda n, f, b: ran(scf.unroll(n(7), limit=n(127)), LOOP),
    # Listeners, backends and laws
    "keep": lambda n, f, b: [traced(n(3), keep=n(2)), traced(n(1), keep=b(True), failures=b(1))],
    "stream": lambda n, f, b: traced(n(0), file=io.StringIO(), dropped=b(True)),
    "profile": lambda n, f, b: profiled(n(1)),
    "fuel": lambda n, f, b: [to_python(PROGRAM, fuel=n(9)), compile_module(PROGRAM).g(n(3))],
    "same_results": lambda n, f, b: same_results(PROGRAM, "g", n(1), fuel=n(127))(PROGRAM),
    "check_ends": lambda n, f, b: laws.check_ends(
        add_zero, [TREE], max_steps=n(100), cases=n(20), seed=n(1)
    ),
    "check_laws": lambda n, f, b: laws.check_laws(add_zero, [TREE], cases=n(1), seed=n(1)),
    "depth": lambda n, f, b: [laws.trees(Leaf, depth=n(2)).depth, laws.programs(flags=b(1))],
    # RISE
    "types": lambda n, f, b: [rise.Array(n(4), rise.Index(n(4))), rise.Vector(n(4), rise.f32)],
    "primitives": lambda n, f, b: [rise.slide(n(3), n(1)).sizes, rise.pad_cst(n(0), n(1)).sizes],
    "literals": lambda n, f, b: [rise.Literal(f(0.5)), f(2) * rise.Var("x") + n(1)],
    "split_join": lambda n, f, b: ran(s.topdown(rise.split_join(n(100))), XS),
    "add_split": lambda n, f, b: ran(rise.body(rise.rules.add_split(n(100))), XS),
    "vectorize": lambda n, f, b: ran(s.topdown(rise.vectorize(n(4))), XS),
    "matmul": lambda n, f, b: matmul.matmul(n(100), n(2), n(3)),
    "schedule": lambda n, f, b: ran(matmul.schedules(n(8), n(4), n(8))["parallel"], PRODUCT),
    "reorder": lambda n, f, b: rise.reorder([n(2), n(1)]),
    "nest": lambda n, f, b: [rise.map_nest(n(2)), rise.interchange(n(1)), rise.applied("id", n(1))],
    "to_c": lambda n, f, b: rise.to_c(
        (s.topdown(rise.vectorize(200)) >> rise.lower_to_c)(XS), vector_width=n(64)
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_numpy_scalar_acts_as_the_python_number(name):
    # NumPy goes first, since an attribute is interned with the fields that it was first given.
    found = text(CASES[name](np.int8, np.float32, np.bool_))
    assert found == text(CASES[name](int, float, bool)) and "np." not in str(found)


@pytest.mark.parametrize(
    "call",
    [
        lambda: s.child(np.float32(1), add_zero),
        lambda: rise.Array(np.bool_(True), rise.f32),
        lambda: numpy_options(size=np.float64(2)),
        lambda: scf.unroll(np.float32(2)),
    ],
)
def test_a_scalar_of_the_wrong_kind_is_still_refused(call):
    with pytest.raises(TypeError):
        call()


def test_a_long_double_keeps_its_precision():
    third = np.longdouble(1) / 3
    assert a.FloatAttr(third, "f128") is a.FloatAttr(Fraction(*third.as_integer_ratio()), "f128")


def test_the_arguments_of_a_users_rule_are_not_converted():
    put = s.rule()(lambda node, value: Leaf(value))
    assert type(put(np.float32(1))(Leaf(0)).root.value) is np.float32
