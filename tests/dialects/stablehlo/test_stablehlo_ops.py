"""Building, matching and verifying StableHLO's ops, and their effects."""

import numpy as np
import pytest
from stratagem.backends import compile_module
from stratagem.dialects import func, stablehlo as hlo
from stratagem.drivers import canonicalize, cse, dce
from stratagem.ir import IRError, build, equivalent, parse, to_text, verify

X = np.arange(12, dtype=np.float32).reshape(3, 4) % 5 - 2
T = "tensor<3x4xf32>"
ROWS = np.int32([[2], [0]])
GATHER = hlo.GatherDimensionNumbersAttr([1], [0], start_index_map=[0], index_vector_dim=1)
SCATTER = hlo.ScatterDimensionNumbersAttr(
    [1], [0], scatter_dims_to_operand_dims=[0], index_vector_dim=1
)


def number(value, element="f32"):
    return hlo.constant(value, f"tensor<{element}>")


def full(value):
    return hlo.constant(value, T)


def convolve(x, features=1, **window):
    kernel = hlo.constant(np.ones((2, features, 1), np.float32))
    layouts = "[b, 0, f]x[0, i, o]->[b, 0, f]"
    return hlo.convolution(hlo.reshape(x, [3, 4, 1]), kernel, layouts, **window)


def count_up(x):
    return hlo.while_(
        [x],
        cond=lambda y: hlo.compare(hlo.reduce([y], [number(0)], [0, 1], hlo.add), number(20), "LT"),
        body=lambda y: hlo.add(y, full(1)),
    )


PADDED = np.pad(X, [(0, 0), (1, 1)])
BUILT = [
    (lambda x: hlo.subtract(hlo.abs(x), hlo.negate(x)), abs(X) + X),
    (lambda x: hlo.select(hlo.compare(x, full(0), "GT"), x, full(7)), np.where(X > 0, X, 7)),
    (lambda x: hlo.clamp(number(0), x, number(1)), X.clip(0, 1)),
    (lambda x: hlo.imag(hlo.complex(full(1), x)), X),
    (lambda x: hlo.is_finite(x), X == X),
    (lambda x: hlo.convert(x, "i8"), X.astype(np.int8)),
    (lambda x: hlo.reverse(hlo.transpose(x, [1, 0]), [0]), X.T[::-1]),
    (lambda x: hlo.broadcast_in_dim(x, [1, 2], [2, 3, 4]), np.stack([X, X])),
    (lambda x: hlo.concatenate([x, hlo.iota(0, T)], 1), np.hstack([X, np.indices((3, 4), "f")[0]])),
    (lambda x: hlo.slice(x, [1, 0], [3, 3], [1, 2]), X[1:, :3:2]),
    (lambda x: hlo.pad(x, number(0), [0, 1], [0, 1]), PADDED),
    (lambda x: hlo.dynamic_slice(x, [number(1, "i32")] * 2, [2, 1]), X[1:, 1:2]),
    (lambda x: hlo.dynamic_update_slice(full(1), x, [number(0, "i32")] * 2), X),
    (lambda x: hlo.get_tuple_element(hlo.tuple_([number(1), x]), 1), X),
    (lambda x: hlo.dot_general(x, x, contracting=([0], [0])), X.T @ X),
    (lambda x: hlo.dot_general(x, x, contracting=([1], [1]), batching=([0], [0])), (X * X).sum(1)),
    (
        lambda x: convolve(x, window_strides=[2], padding=[(1, 1)]),
        PADDED.reshape(3, 3, 2).sum(2, keepdims=True),
    ),
    (lambda x: hlo.gather(x, hlo.constant(ROWS), GATHER, [1, 4]), X[[2, 0]]),
    (
        lambda x: hlo.scatter(
            [x], hlo.constant(ROWS), [hlo.constant(X[[2, 0]])], SCATTER, hlo.subtract
        ),
        X * np.float32([[0], [1], [0]]),
    ),
    (lambda x: hlo.reduce([x], [number(-np.inf)], [1], hlo.maximum), X.max(1)),
    (
        lambda x: hlo.reduce_window(
            [x], [number(0)], [1, 2], hlo.add, window_strides=[1, 2], padding=[(0, 0), (1, 1)]
        ),
        PADDED.reshape(3, 3, 2).sum(2),
    ),
    (lambda x: hlo.sort([x], lambda a, b: hlo.compare(a, b, "LT"), dimension=0), np.sort(X, 0)),
    (count_up, X + 2),
    (lambda x: hlo.if_(number(False, "i1"), lambda: x, lambda: hlo.negate(x)), -X),
    (lambda x: hlo.case(number(1, "i32"), [lambda: x, lambda: hlo.abs(x)]), abs(X)),
]


def test_built_ops_have_the_types_and_numbers_of_numpy(jax):
    function = build(func.func("main", [T], body=lambda x: [make(x) for make, _ in BUILT]))
    module = parse(to_text(function))
    assert equivalent(module, parse(to_text(function, generic=True)))
    results = compile_module(module, backend="jax").main(X)
    for found, (_, wanted) in zip(results, BUILT, strict=True):
        np.testing.assert_array_equal(found, wanted, strict=True)


@pytest.mark.parametrize(
    "make, problem",
    [
        (lambda x: hlo.add(x, number(1)), "'stablehlo.add' op"),
        (lambda x: hlo.transpose(x, [0, 0]), "'permutation' to be distinct"),
        (lambda x: hlo.reshape(x, [5]), "as many elements"),
        (lambda x: hlo.broadcast_in_dim(x, [1, 0], [3, 4]), "to have the size 3"),
        (lambda x: hlo.slice(x, [0, 0], [4, 4]), "a forward range"),
        (lambda x: hlo.dot_general(x, x, contracting=([0], [1])), "contracted sizes"),
        (lambda x: convolve(x, features=2), "groups of 2 input features"),
        (lambda x: convolve(x, window_strides=[0]), "positive strides"),
        (lambda x: hlo.gather(x, hlo.constant(ROWS), GATHER, [1, 5]), "to fit in"),
        (lambda x: hlo.reduce([x], [number(0)], [2], hlo.add), "'dimensions'"),
        (lambda x: hlo.reduce_window([x], [number(0)], [2], hlo.add), "window of 2 dimensions"),
        (lambda x: hlo.sort([x], hlo.add), r"to return \(tensor<i1>\)"),
        (lambda x: hlo.while_([x], cond=lambda y: y, body=lambda y: y), "its region to return"),
        (lambda x: hlo.if_(number(0, "i1"), lambda: x, lambda: number(1)), "its region to return"),
    ],
)
def test_a_wrong_op_is_refused_where_it_is_built(make, problem):
    with pytest.raises(IRError, match=problem):
        make(full(0))


@pytest.mark.parametrize(
    "op",
    [
        "stablehlo.transpose %x, dims = [1, 0] : (!t) -> !t",
        "stablehlo.slice %x [0:2, 0:4] : (!t) -> !t",
        "stablehlo.concatenate %x, %x, dim = 0 : (!t, !t) -> !t",
        "stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (!t, !t) -> !t",
    ],
)
def test_the_verifier_checks_result_types(op):
    module = parse(f"!t = {T}\nfunc.func @f(%x: !t) {{\n%0 = {op}\nreturn }}", "in.mlir")
    with pytest.raises(IRError, match=r"in.mlir:3:6: .* a result of type tensor<\dx\dxf32>"):
        verify(module)


def test_regions_are_verified_unless_the_file_is_all_generic():
    loop = LOOP.replace("return %y : !t", "return %p : tensor<i1>")
    module = parse(f"!t = {T}\nfunc.func @f(%x: !t, %p: tensor<i1>) {{ %0 = {loop} return }}")
    with pytest.raises(IRError, match="requires its region to return"):
        verify(module)
    assert verify(parse(to_text(module, generic=True))) is None


def test_patterns_and_fields():
    flipped = hlo.transpose(full(2), [1, 0])
    match hlo.tanh(hlo.dot_general(full(1), flipped, contracting=([1], [0]))):
        case hlo.Unary(operand=hlo.dot_general(hlo.constant(), hlo.transpose(_, (1, 0)), dims)):
            assert dims.contracting == ((1,), (0,))
        case _:
            pytest.fail("no match")
    assert convolve(full(1)).dims.kernel_output_feature_dimension == 2


CALL = "stablehlo.custom_call @f(%x) {{has_side_effect = {}}} : (!t) -> !t"
BRANCH = '"stablehlo.case"(%i) ({{ %y = {} stablehlo.return %y : !t }}) : (tensor<i32>) -> !t'
CHANNEL = "{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>}"
LOOP = """stablehlo.while(%y = %x) : !t
    cond { stablehlo.return %p : tensor<i1> } do { stablehlo.return %y : !t }"""


@pytest.mark.parametrize(
    "op, is_pure",
    [
        ("stablehlo.tanh %x : !t", True),
        ("chlo.erf %x : !t -> !t", True),
        ("stablehlo.after_all %k : !k", True),
        (CALL.format("false"), True),
        (CALL.format("true"), False),
        (BRANCH.format(CALL.format("false")), True),
        (BRANCH.format(CALL.format("true")), False),
        ("stablehlo.rng %x, %x, %s, distribution = NORMAL : (!t, !t, tensor<0xi64>) -> !t", False),
        ('"stablehlo.infeed"(%k) : (!k) -> !k', False),
        ('"stablehlo.outfeed"(%x, %k) : (!t, !k) -> !k', False),
        (f'"stablehlo.send"(%x, %k) {CHANNEL} : (!t, !k) -> !k', False),
        (f'"stablehlo.recv"(%k) {CHANNEL} : (!k) -> !k', False),
        (
            '"stablehlo.collective_permute"(%x) '
            "{source_target_pairs = dense<0> : tensor<1x2xi64>} : (!t) -> !t",
            False,
        ),
        ('stablehlo.composite "my.op" %x {decomposition = @f} : (!t) -> !t', False),
        (LOOP, False),  # it may never end
    ],
)
def test_only_pure_ops_are_erased_or_merged(op, is_pure):
    module = parse(f"""!t = tensor<f32>
        !k = !stablehlo.token
        func.func private @f(!t) -> !t
        func.func @g(%x: !t, %k: !k, %p: tensor<i1>, %i: tensor<i32>, %s: tensor<0xi64>) {{
          %0 = {op}
          %1 = {op}
          return
        }}""")
    verify(module)
    for strategy in dce, cse, canonicalize:
        assert equivalent(strategy(module), module) != is_pure
