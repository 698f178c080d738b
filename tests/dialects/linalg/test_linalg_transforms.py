"""The linalg rules: the IR and the labels that they make, and what they refuse."""

import pickle

import pytest
from stratagem.dialects import linalg
from stratagem.drivers import canonicalize, cse, greedy
from stratagem.ir import parse, to_text, verify
from stratagem.strategies import at

from oracle import judged, mlir_opt


def matmul(m=64, n=96, k=16, kind="tensor"):
    a, b, c = (f"{kind}<{rows}x{columns}xf32>" for rows, columns in ((m, k), (k, n), (m, n)))
    if kind == "memref":
        return parse(f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) {{
          linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c})
          return
        }}""")
    return parse(f"""func.func @f(%a: {a}, %b: {b}, %c: {c}, %x: f32) -> {c} {{
      %filled = linalg.fill ins(%x : f32) outs(%c : {c}) -> {c}
      %r = linalg.matmul ins(%a, %b : {a}, {b}) outs(%filled : {c}) -> {c}
      return %r : {c}
    }}""")


def generic(maps, body, operands="%m, %s", before="", types=None):
    """A function with an op on memrefs, whose body's arguments are `%x` and `%y`."""
    source, target = operands.split(", ")
    types = types or ("memref<8x8xi32>", "memref<i32>")
    return parse(f"""func.func @f(%m: memref<8x8xi32>, %s: memref<i32>) {{
      {before}
      linalg.generic {{
        indexing_maps = [{", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)}],
        iterator_types = ["parallel", "parallel"]}}
        ins({source} : {types[0]}) outs({target} : {types[1]}) {{
      ^bb0(%x: i32, %y: i32):
        {body}
        linalg.yield %z : i32
      }}
      return
    }}""")


def last(module):
    return [op for op in module.walk() if isinstance(op, linalg.Structured)][-1]


def names(op):
    return [each.name for each in op.walk() if each.name.startswith(("linalg", "scf.for"))]


def shapes(op):
    return [value.type.shape for value in op.operands]


@pytest.mark.parametrize("kind", ["tensor", "memref"])
def test_tiles_are_static_where_the_size_divides_or_exceeds_the_range(kind):
    result = linalg.tile(32, 40, 100)(last(matmul(kind=kind)))
    verify(result.root)
    tiled = result.labelled("tiled")
    assert tiled.name == "linalg.matmul"
    assert shapes(tiled) == [(32, 16), (16, None), (32, None)]
    assert result == result.labelled("outer") == tiled.parent.parent.parent
    assert result.labelled("inner") == tiled.parent


@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize("sizes", [(64, 96, 16), (50, 96, 16)])
def test_the_ir_is_that_of_upstream(kind, sizes):
    script = """module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) {
        %op = transform.structured.match ops{["linalg.matmul"]} in %root
          : (!transform.any_op) -> !transform.any_op
        %r:3 = transform.structured.tile_using_for %op tile_sizes [8, 0, 4]
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        transform.yield
      }
    }"""
    module = matmul(*sizes, kind)
    theirs = parse(mlir_opt(f"{next(module.children())}\n{script}", "--transform-interpreter"))
    ours = linalg.tile(8, 0, 4)(last(module)).root

    def outline(root):
        function = next(parse(mlir_opt(to_text(root), "--canonicalize", "--cse")).children())
        ops = (op for op in function.walk() if op.name != "arith.constant")
        return [(op.head, len(op.operands)) for op in ops]

    assert outline(ours) == outline(theirs)


@pytest.mark.parametrize("sizes", [(64, 96, 16), (50, 70, 19), ("?", "?", "?")])
def test_labels_survive_clean_up_and_fusion_goes_as_deep_as_is_safe(sizes):
    tidy = canonicalize >> cse
    module = linalg.tile(32, 32)(last(matmul(*sizes))).root
    schedule = at("tiled", linalg.tile(4, 0)) >> tidy >> at("tiled", linalg.tile(0, 0, 8)) >> tidy
    result = (schedule >> at("tiled", linalg.fuse_producer(2)) >> tidy)(module).unwrap()
    tiled, fused, loop = (result.labelled(each) for each in ("tiled", "fused", "outer"))
    assert (tiled.name, fused.name) == ("linalg.matmul", "linalg.fill")
    assert tiled.parent == loop == result.labelled("inner") and loop.inits == fused.results
    assert names(result).count("linalg.fill") == 1 and names(result)[:3] == ["scf.for"] * 3
    judged(to_text(result))


def test_sizes_of_zero_make_no_loops():
    op = last(matmul())
    result = (linalg.tile(8) >> at("tiled", linalg.tile(0, 0)))(op)
    assert names(result).count("scf.for") == 1 and result.labelled("tiled").parent == result
    assert "every size is 0" in result.labelled("outer").reason


def test_a_body_is_moved_so_that_its_handles_stay_good():
    op = last(matmul())
    inner = next(op.children())
    result = (linalg.generalize >> linalg.interchange(2, 0, 1) >> linalg.tile(4))(op)
    assert inner.track(result).parent == result.labelled("tiled")
    assert result.labelled("tiled").iterator_types == ("reduction", "parallel", "parallel")


def test_rules_are_values():
    for make in linalg.tile, linalg.interchange:
        rule = make(1, 0)
        assert pickle.loads(pickle.dumps(rule)) == rule != make(0, 1)
        assert str(rule) == f"{make.__name__}(1, 0)"
    for rule in linalg.fuse_producer(0), linalg.to_loops, linalg.fuse_elementwise:
        assert pickle.loads(pickle.dumps(rule)) == rule


@pytest.mark.parametrize(
    "make, arguments, error",
    [
        (linalg.tile, (4, -1), ValueError),
        (linalg.tile, ([4, 4],), TypeError),
        (linalg.tile, (True,), TypeError),
        (linalg.interchange, (0, 2), ValueError),
        (linalg.interchange, ("i", "j"), TypeError),
        (linalg.fuse_producer, (-1,), ValueError),
        (linalg.fuse_producer, (1.0,), TypeError),
    ],
)
def test_bad_arguments_raise_at_once(make, arguments, error):
    with pytest.raises(error, match=make.__name__):
        make(*arguments)


def then_fuse(operand, *sizes):
    return linalg.tile(*sizes) >> at("tiled", linalg.fuse_producer(operand))


@pytest.mark.parametrize(
    "kind, strategy, reason",
    [
        ("tensor", linalg.tile(1, 1, 1, 1), "4 sizes, but the op has 3 loops"),
        ("tensor", linalg.interchange(1, 0), "the order has 2 loops, but the op has 3"),
        ("tensor", linalg.generalize >> linalg.generalize, "already"),
        ("tensor", linalg.fuse_elementwise, "no input is the result"),
        ("tensor", linalg.fuse_producer(2), "is not a slice: tile"),
        ("tensor", then_fuse(3, 8), "there is no operand #3"),
        ("tensor", then_fuse(0, 8), "not a slice of a structured op's result"),
        ("tensor", then_fuse(2, 8, 8, 8), "as a tiled reduction loop does"),
        ("memref", then_fuse(2, 8), "not a subview of what a structured op"),
    ],
)
def test_failures_say_why(kind, strategy, reason):
    assert reason in strategy(last(matmul(kind=kind))).explain()


SUM = "%z = arith.addi %y, %x : i32"
SQUARE = ("memref<8x8xi32>",) * 2
VIEW = "memref<4x8xi32, strided<[8, 1], offset: {}>>"


def halves(second):
    """A sum of rows 0 to 3 into the four from `second`."""
    types = VIEW.format(0), VIEW.format(8 * second)
    views = "\n".join(
        f"%v{n} = memref.subview %m[{start}, 0] [4, 8] [1, 1] : memref<8x8xi32> to {types[n]}"
        for n, start in enumerate((0, second))
    )
    return generic(["i, j", "i, j"], SUM, "%v0, %v1", views, types)


@pytest.mark.parametrize(
    "module, reason",
    [
        (generic(["i, j", ""], SUM), None),
        (generic(["i, j", ""], "%z = arith.subi %y, %x : i32"), None),
        (generic(["i, j", ""], "%z = arith.subi %x, %y : i32"), "not a reduction by one"),
        (generic(["i, j", ""], "%z = arith.addi %y, %y : i32"), "not a reduction by one"),
        (generic(["i, j", ""], "%z = arith.addi %y, %x overflow<nsw> : i32"), "not a reduction"),
        (
            generic(["i, j", ""], "%p = arith.muli %y, %x : i32\n%z = arith.addi %p, %x : i32"),
            "not a reduction by one",
        ),
        (generic(["i, j", ""], f'"io.print"(%x) : (i32) -> ()\n{SUM}'), "side effects"),
        (generic(["i, j", ""], f"%w = memref.load %s[] : memref<i32>\n{SUM}"), "may read"),
        (generic(["i, j", "i, j"], SUM, "%m, %m", types=SQUARE), None),
        (generic(["j, i", "i, j"], SUM, "%m, %m", types=SQUARE), "#0 and #1 may overlap"),
        (halves(4), None),
        (halves(3), "may overlap"),
    ],
)
def test_iterations_are_reordered_only_where_that_is_safe(module, reason):
    twice = linalg.tile(2) >> at("tiled", linalg.tile(0, 2))
    for strategy in linalg.tile(2, 2), linalg.interchange(1, 0), twice:
        result = strategy(last(module))
        assert reason in result.explain() if reason else result
    for in_order in linalg.tile(3), linalg.tile(1, 3), linalg.to_loops:
        verify(in_order(last(module)).unwrap().root)


@pytest.mark.parametrize("index", ["7 - j", "j floordiv 2", "j mod 4"])
def test_an_index_that_no_slice_can_follow_is_refused(index):
    op = last(generic([f"i, {index}", "i, j"], SUM, "%m, %n", ALLOCATE, SQUARE))
    assert "operand #0 is indexed by" in linalg.tile(0, 3)(op).reason
    assert linalg.tile(3, 0)(op) and linalg.tile(3, 8)(op)


ALLOCATE = "%n = memref.alloc() : memref<8x8xi32>"


def chain(results="%c", effect=""):
    return parse(f"""!t = tensor<8x8xf32>
    func.func @f(%t: !t) -> ({", ".join("!t" for _ in results.split())}) {{
      %a = linalg.map ins(%t : !t) outs(%t : !t) (%x: f32, %unused: f32) {{
        {effect}
        %y = math.exp %x : f32
        linalg.yield %y : f32
      }}
      %b = linalg.mul ins(%a, %a : !t, !t) outs(%t : !t) -> !t
      %c = linalg.add ins(%b, %t : !t, !t) outs(%t : !t) -> !t
      return {results} : {", ".join("!t" for _ in results.split())}
    }}""")


def test_a_chain_of_elementwise_ops_becomes_one_that_computes_each_element_once():
    result = greedy(linalg.fuse_elementwise)(chain())
    assert names(result) == ["linalg.generic", "linalg.yield"] and len(last(result).inputs) == 1
    body = [op.name for op in last(result).children()]
    assert body[:-1] == [
        "math.exp",
        "arith.mulf",
        "arith.addf",
    ]


def test_a_producer_with_other_users_stays():
    module = chain("%c, %b")
    assert "has other users" in linalg.fuse_elementwise(last(module)).reason
    assert names(then_fuse(0, 4)(last(module)).root).count("linalg.mul") == 2
    assert names(then_fuse(0, 4)(last(chain())).root).count("linalg.mul") == 1


def test_a_producer_with_side_effects_is_not_moved():
    product = last(chain(effect='"io.print"(%x) : (f32) -> ()')).previous
    for strategy in linalg.fuse_elementwise, then_fuse(0, 4):
        assert "side effects" in strategy(product).explain()


@pytest.mark.parametrize(
    "old, new, reason",
    [
        ("to %c8", "to %c4", "may not cover dimension 0"),
        ("= %c0", "= %c4", "may not cover dimension 0"),
        ("step %c4", "step %c2", "may not cover dimension 0"),
        ("ins(%s : !s)", "ins(%other : !s)", "do more with it"),
        ("into %out[%i]", "into %out[%c0]", "do more with it"),
    ],
)
def test_an_output_is_fused_only_if_the_loop_updates_each_element_once(old, new, reason):
    text = """!t = tensor<8xf32>
    !s = tensor<4xf32>
    func.func @f(%t: !t, %s: !s, %x: f32) -> !t {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %filled = linalg.fill ins(%x : f32) outs(%t : !t) -> !t
      %r = scf.for %i = %c0 to %c8 step %c4 iter_args(%out = %filled) -> !t {
        %other = tensor.extract_slice %out[0] [4] [1] : !t to !s
        %part = tensor.extract_slice %out[%i] [4] [1] : !t to !s
        %done = linalg.exp ins(%s : !s) outs(%part : !s) -> !s
        %new = tensor.insert_slice %done into %out[%i] [4] [1] : !s into !t
        scf.yield %new : !t
      }
      return %r : !t
    }"""

    def fused(text):
        return linalg.fuse_producer(1)(last(greedy([])(parse(text))))

    assert fused(text) and reason in fused(text.replace(old, new)).reason
