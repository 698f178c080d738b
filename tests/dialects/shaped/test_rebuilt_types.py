"""A rule that rebuilds an op keeps what the old result type said."""

import pytest
from stratagem.dialects import tensor
from stratagem.drivers import canonicalize, specialize
from stratagem.ir import Argument, parse, parse_type, to_text

from oracle import judged, mlir_opt

PASSES = {"canonicalize": canonicalize, "specialize": specialize("f", None)}
SPARSE = """
#two = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#one = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
"""


@pytest.mark.parametrize("name", PASSES)
@pytest.mark.parametrize(
    ("exact", "erased", "op", "result"),
    [
        ("2x3xf32, #two", "?x?xf32, #two", "collapse_shape %t [[0, 1]] : {} into", "?xf32, #one"),
        ("2x3xf32, #two", "?x?xf32, #two", "collapse_shape %t [[0, 1]] : {} into", "?xf32"),
        (
            "6xf32, #one",
            "?xf32, #one",
            "expand_shape %t [[0, 1]] output_shape [%two, 3] : {} into",
            "?x3xf32, #two",
        ),
        (
            "2x3xf32, #two",
            "?x?xf32, #two",
            "extract_slice %t[0, 0] [1, %two] [1, 1] : {} to",
            "?xf32, #one",
        ),
    ],
)
def test_a_result_keeps_its_own_encoding(name, exact, erased, op, result):
    text = f"""{SPARSE} func.func @f(%x: tensor<{exact}>) -> tensor<{result}> {{
      %two = arith.constant 2 : index
      %t = tensor.cast %x : tensor<{exact}> to tensor<{erased}>
      %r = tensor.{op.format(f"tensor<{erased}>")} tensor<{result}>
      return %r : tensor<{result}>
    }}"""
    module = parse(text)
    after = PASSES[name](module).unwrap()
    mlir_opt(to_text(after))
    old, new = (next(o for o in m.walk() if o.name[7:] in op.split()) for m in (module, after))
    assert new.type.size and new.type.encoding is old.type.encoding


def test_a_builder_drops_an_encoding_of_another_rank():
    source = Argument(parse_type('tensor<2x3xf32, "rows">'))
    assert str(tensor.collapse_shape(source, [[0, 1]]).type) == "tensor<6xf32>"
    assert str(tensor.extract_slice(source, [0, 0], [1, 2]).type) == 'tensor<1x2xf32, "rows">'


def expanded(text):
    return mlir_opt(text, "--expand-strided-metadata", "--canonicalize", "--cse")


@pytest.mark.parametrize("name", PASSES)
@pytest.mark.parametrize(
    ("exact", "erased", "sizes", "result"),
    [
        ("[20, 5, 1]", "[20, ?, 1]", "1, 1", "1x2xi32, strided<[?, 1]>"),
        ("[20, 5, 1]", "[20, ?, 1]", "1, 1", "1x2xi32, strided<[20, 1]>"),
        ("[20, 5, 1]", "[?, 5, 1]", "1, 1", "1x2xi32, strided<[5, 1]>"),
        ("[20, 5, 1]", "[?, ?, 1]", "1, 1", "1x2xi32, strided<[?, 1]>"),
        ("[20, 5, 1]", "[?, ?, 1]", "%one, 1", "?x2xi32, strided<[?, 1]>"),
        ("[?, ?, 1]", "[?, ?, 1]", "%one, 1", "?x2xi32, strided<[?, 1]>"),
    ],
)
def test_a_subview_keeps_the_same_unit_dimension(name, exact, erased, sizes, result):
    exact, erased = (f"memref<3x4x5xi32, strided<{each}>>" for each in (exact, erased))
    text = f"""func.func @f(%m: {exact}) -> index {{
      %one = arith.constant 1 : index
      %u = memref.cast %m : {exact} to {erased}
      %v = memref.subview %u[0, 0, 0] [{sizes}, 2] [1, 1, 1] : {erased} to memref<{result}>
      %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %v
          : memref<{result}> -> memref<i32>, index, index, index, index, index
      return %strides#0 : index
    }}"""
    assert expanded(to_text(PASSES[name](parse(text)).unwrap())) == expanded(text)


def test_casts_between_layouts_that_are_not_strides_are_not_joined():
    tiled = "memref<8xf32, affine_map<(i) -> (i floordiv 2 + (i mod 2) * 4)>>"
    text = f"""func.func @f(%m: {tiled}) -> memref<?xf32> {{
      %u = memref.cast %m : {tiled} to memref<*xf32>
      %r = memref.cast %u : memref<*xf32> to memref<?xf32>
      return %r : memref<?xf32>
    }}"""
    assert judged(to_text(canonicalize(parse(text)))) == judged(text)
