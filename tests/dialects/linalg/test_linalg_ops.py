"""linalg's syntax, builders, verifier, effects and simplifications."""

from contextlib import suppress

import pytest
from stratagem.dialects import arith, builtin, func, linalg, tensor
from stratagem.dialects.linalg.generated_table import TABLE
from stratagem.dialects.linalg.named import _listed_maps, _window_rank
from stratagem.drivers import canonicalize, cse, dce, one_shot
from stratagem.ir import IRError, ParseError, VerifyError, build, parse, to_text, verify
from stratagem.strategies import rule

from dialect_texts import built, check_round_trip
from oracle import judged, mlir_opt, run_mlir_opt


def function(ops, results=""):
    return f"""
    !t = tensor<4x4xf32>
    !m = memref<4x4xf32>
    func.func @f(%t: !t, %u: !t, %m: !m, %row: tensor<4xf32>, %x: f32, %i: index) -> ({results}) {{
      {ops}
      {"" if results else "return"}
    }}"""


def structured(module):
    return [op for op in module.walk() if isinstance(op, linalg.Structured)]


def named_op(name, element, accumulator):
    """A function with this op, whose loops all run twice, and whose strides are 2."""
    rank = _window_rank(name)
    maps = _listed_maps(name, (2,) * rank + (1,) * rank)
    shapes = [[e.evaluate([1] * each.num_dims) + 1 for e in each.results] for each in maps]
    *inputs, output = shapes or [[2]] * TABLE[name][0]
    types = [f"tensor<{''.join(f'{n}x' for n in s)}{element}>" if s else element for s in inputs]
    types.append(f"tensor<{''.join(f'{n}x' for n in output)}{accumulator}>")
    options = {"strides": 2} if rank else {}
    make = getattr(linalg, name)
    return func.func(f"{name}_{element}", types, body=lambda *v: make(v[:-1], v[-1], **options))


def test_each_named_op_has_the_maps_and_the_body_that_mlir_gives_it():
    functions = []
    for name in sorted(TABLE.keys() - {"select", "fill", "fill_rng_2d"}):
        for types in ("f32", "f32"), ("i32", "i32"), ("i8", "i32"):
            with suppress(IRError):  # not every op takes every type
                functions.append(named_op(name, *types))
    assert len(functions) > 180
    module = build(builtin.module(functions))
    text = to_text(module)
    assert '"linalg.' not in text and judged(text) == judged(to_text(module, generic=True))
    generalized = structured(parse(mlir_opt(text, "--linalg-generalize-named-ops")))
    for ours, theirs in zip(structured(module), generalized, strict=True):
        assert ours.indexing_maps == theirs.indexing_maps, ours.name
        assert ours.iterator_types == theirs.iterator_types, ours.name


def test_the_ops_with_syntax_of_their_own_come_back_the_same():
    check_round_trip(
        function("""
      %0 = linalg.matmul ins(%t, %u : !t, !t) outs(%t : !t) -> !t
      linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>,
        affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
        ins(%m, %m : !m, !m) outs(%m : !m)
      %1 = linalg.fill ins(%x : f32) outs(%t : !t) -> !t
      %2 = linalg.map { arith.addf } ins(%t, %u : !t, !t) outs(%t : !t)
      %3 = linalg.reduce ins(%t : !t) outs(%row : tensor<4xf32>) dimensions = [1]
        (%a: f32, %b: f32) {
          %c = arith.mulf %a, %a : f32
          %d = arith.addf %c, %b : f32
          linalg.yield %d : f32
        }
      %4 = linalg.transpose ins(%t : !t) outs(%u : !t) permutation = [1, 0]
      %5 = linalg.broadcast ins(%row : tensor<4xf32>) outs(%u : !t) dimensions = [0]
      %6 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%t : !t) outs(%u : !t) -> !t
      %7 = linalg.softmax dimension(1) ins(%t : !t) outs(%u : !t) -> !t
      linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>], doc = "rows",
          iterator_types = ["parallel", "parallel"]} outs(%m : !m) attrs = {note} {
        ^bb0(%a: f32):
          %n = linalg.index 0 : index
          linalg.yield %x : f32
      }""")
    )


def test_builders_infer_results_and_iterators():
    def body(t, row, x):
        sums = ["(i, j) -> (i, j)", lambda i, j: (i,)]
        return [
            linalg.matmul([t, t], linalg.fill(x, tensor.empty([4, 4], "f32"))),
            linalg.generic([t], [row], sums, body=lambda a, s: arith.addf(s, a)),
            linalg.reduce([t], [row], [0], body=lambda a, s: arith.maximumf(s, a)),
            linalg.transpose(t, linalg.broadcast(row, t, [1]), [1, 0]),
        ]

    text = built(["tensor<4x4xf32>", "tensor<4xf32>", "f32"], body)
    assert 'iterator_types = ["parallel", "reduction"]' in text
    match structured(parse(text))[1]:
        case linalg.matmul(inputs=(a, b), outputs=(linalg.fill(),)) as op:
            assert a == b and op.loop_ranges == (4, 4, 4)
        case other:
            pytest.fail(str(other))


def test_a_named_op_whose_body_was_edited_is_printed_with_that_body():
    @rule(arith.addf)
    def subtract(op):
        return op.replace(arith.subf(*op.operands))

    module = parse(function("linalg.add ins(%m, %m : !m, !m) outs(%m : !m)"))
    assert "arith.subf" in judged(to_text(one_shot(subtract)(module).root))


def test_edited_strides_are_not_hidden_by_memoized_maps():
    text = to_text(build(builtin.module([named_op("conv_2d_nhwc_hwcf", "f32", "f32")])))
    assert "memoized" in judged(text) and "memoized" not in to_text(parse(judged(text)))


@pytest.mark.parametrize(
    "op",
    [
        "linalg.matmul ins(%t, %row : !t, tensor<4xf32>) outs(%t : !t) -> !t",
        "linalg.matmul ins(%t : !t) outs(%t : !t) -> !t",
        "linalg.matmul ins(%t, %t : !t, !t) outs(%m : !m)",
        "linalg.matmul ins(%t, %t : !t, !t) outs(%t : !t)",
        "linalg.transpose ins(%t : !t) outs(%u : !t) permutation = [0, 0]",
        "linalg.broadcast ins(%t : !t) outs(%u : !t) dimensions = [0]",
        "linalg.conv_1d ins(%row, %row : tensor<4xf32>, tensor<4xf32>) outs(%row : tensor<4xf32>)"
        " -> tensor<4xf32>",
        "linalg.generic {iterator_types = [1]} outs(%m : !m) {}",
        "linalg.index 0 : index",
    ],
)
def test_what_mlir_opt_rejects_is_a_located_error(op):
    with pytest.raises((ParseError, VerifyError), match=r"^<string>:5:"):
        verify(parse(function(op)))
    assert run_mlir_opt(function(op)).returncode


def test_only_an_op_on_memrefs_has_effects():
    on_tensors = "linalg.matmul ins(%t, %t : !t, !t) outs(%t : !t) -> !t\n"
    on_memrefs = "linalg.matmul ins(%m, %m : !m, !m) outs(%m : !m)\n"
    result = (dce >> cse >> canonicalize)(parse(function(on_tensors + on_memrefs * 2)))
    assert [op.results for op in structured(result.root)] == [(), ()]


@pytest.mark.parametrize(
    ("ops", "result"),
    [
        ("%r = linalg.transpose ins(%t : !t) outs(%u : !t) permutation = [0, 1]", "!t"),
        (
            """%0 = linalg.transpose ins(%t : !t) outs(%u : !t) permutation = [1, 0]
            %r = linalg.transpose ins(%0 : !t) outs(%u : !t) permutation = [1, 0]""",
            "!t",
        ),
        (
            """%0 = linalg.fill ins(%x : f32) outs(%t : !t) -> !t
            %r = tensor.extract %0[%i, %i] : !t""",
            "f32",
        ),
    ],
)
def test_canonicalize_agrees_with_mlir_opt(ops, result):
    text = function(f"{ops}\nreturn %r : {result}", result)
    ours = canonicalize(parse(text)).root
    assert structured(ours) == []
    assert judged(to_text(ours)) == judged(mlir_opt(text, "--canonicalize"))


def test_builders_of_the_ops_that_are_not_structured():
    def body(t, tiles, m, n, x):
        packed = linalg.pack(linalg.softmax(t, t, 0), tiles, [0, 1], [n, 2], x, [1, 0])
        return [linalg.softmax(m, m, 0), linalg.unpack(packed, t, [0, 1], [n, 2])]

    types = ["tensor<?x?xf32>", "tensor<?x?x?x2xf32>", "memref<4xf32>", "index", "f32"]
    text = built(types, body)
    assert text.count("inner_tiles = [%arg3, 2]") == 2 and text.count("outer_dims_perm") == 1
    check_round_trip(text)
