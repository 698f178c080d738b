"""Builders, patterns and traits."""

import pytest
from stratagem.dialects import arith, builtin, func, memref, tensor
from stratagem.ir import IRError, build, parse, to_text, verify
from stratagem.ir.mlir.ssa.drafts import Argument
from stratagem.ir.mlir.store.registry import definition

import oracle
from paths import ROOT

T, M, N = Argument("tensor<4x?xf32>"), Argument("memref<4x6xf32>"), Argument("index")
X = Argument("f32")


@pytest.mark.parametrize(
    ("draft", "type_"),
    [
        (tensor.empty([4, N], "f32"), "tensor<4x?xf32>"),
        (tensor.empty("tensor<?xf32>", [N]), "tensor<?xf32>"),
        (tensor.pad(T, [1, 0], [2, 0], X), "tensor<7x?xf32>"),
        (tensor.extract_slice(T, [N, 0], [1, 3], drop=[0]), "tensor<3xf32>"),
        (memref.subview(M, [1, 2], [2, N], [2, 1]), "memref<2x?xf32, strided<[12, 1], offset: 8>>"),
    ],
)
def test_result_types_are_inferred(draft, type_):
    assert str(draft.type) == type_


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tensor.empty([-1], "f32"), "-1 is not a size"),
        (lambda: tensor.cast(T, "tensor<5x?xf32>"), "cast incompatible"),
        (lambda: tensor.extract_slice(T, [3, 0], [2, 1]), "out-of-bounds"),
        (lambda: tensor.extract_slice(T, [0, 0], [2, 1], drop=[0]), "only a size of 1"),
        (lambda: tensor.pad(T, [1], [1], X), "needs 2 low"),
        (lambda: tensor.pad(T, [1, 1], [1, 1], N), "needs .f32."),
        (lambda: memref.load(M, [0]), "incorrect number of indices"),
        (lambda: memref.subview(X, [0], [1]), "expected a ranked"),
        (lambda: memref.collapse_shape(M, [[1, 0]]), "in order"),
    ],
)
def test_bad_arguments_raise_at_once(make, message):
    with pytest.raises(IRError, match=message):
        make()


def test_the_rarer_builders_make_valid_ops():
    def body(t, m, raw, at, n, x):
        line, tag = memref.alloc([4], "f32"), memref.alloca([1], "i32")
        drafts = [
            memref.realloc(line, n),
            memref.view(raw, 8, [n, 2], "f32"),
            memref.reinterpret_cast(m, n, [2], [3]),
            memref.reshape(m, tag, "memref<?xf32>"),
            memref.extract_strided_metadata(m),
            memref.distinct_objects([m, memref.assume_alignment(line, 16)]),
            memref.atomic_rmw("addf", x, m, [0, n]),
            memref.generic_atomic_rmw(m, [0, n], arith.negf),
            memref.alloca_scope(lambda: memref.rank(m)),
            memref.prefetch(m, [0, n]),
            memref.dma_start(m, [0, 0], line, [0], 4, tag, [0]),
            memref.dma_wait(tag, [0], 4),
            memref.get_global("g", "memref<2xi32>"),
            tensor.generate([4, n], "index", body=arith.addi),
            tensor.scatter(tensor.gather(t, at, [0]), t, at, [0]),
            tensor.reshape(t, tensor.from_elements([n]), "tensor<?xf32>"),
        ]
        return [*drafts, func.return_([])]

    types = [T.type, M.type, "memref<64xi8>", "tensor<3x1xindex>", "index", "f32"]
    table = memref.global_("g", "memref<2xi32>", [1, 2], constant=True)
    module = build(builtin.module([table, func.func("f", types, body=body)]))
    verify(module)
    assert "memref.dma_start" in oracle.mlir_opt(to_text(module))


def ops(dialect):
    path = ROOT / "tests" / "dialects" / "inputs" / f"{dialect}.mlir"
    return list(parse(path.read_text()).walk())


def test_lists_match_as_numbers_and_values():
    found = []
    for op in ops("memref"):
        match op:
            case memref.subview(_, [1, offset], [2, size], [1, stride]):
                found.append((offset.name, size.name, stride, op.static_sizes))
    assert found == [("i", "i", -1, (2, None))]


def test_only_what_is_static_and_checked_cannot_trap():
    safe = {
        op.name
        for op in ops("tensor")
        if op.name.startswith("tensor.") and not definition(op.name).can_trap(op)
    }
    names = "bitcast cast collapse_shape from_elements generate rank splat yield"
    assert safe == {f"tensor.{name}" for name in names.split()}
