"""Tile a convolution, fuse its bias and its ReLU into the tiles, and check it against NumPy."""

import sys

from stratagem.backends import compile_module
from stratagem.dialects import linalg
from stratagem.drivers import canonicalize, cse, one_shot
from stratagem.ir import parse
from stratagem.strategies import at

try:
    import numpy as np
except ImportError:
    sys.exit('linalg_conv.py: this example needs NumPy: pip install "stratagem[numpy]"')

LAYER = """
!image = tensor<?x61x61x8xf32>
!filters = tensor<3x3x8x32xf32>
!out = tensor<?x30x30x32xf32>

func.func @layer(%image: !image, %filters: !filters, %bias: tensor<32xf32>) -> !out {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %batch = tensor.dim %image, %c0 : !image
  %empty = tensor.empty(%batch) : !out
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !out) -> !out
  %conv = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
    ins(%image, %filters : !image, !filters) outs(%zeros : !out) -> !out
  %biases = linalg.broadcast ins(%bias : tensor<32xf32>) outs(%empty : !out) dimensions = [0, 1, 2]
  %sum = linalg.add ins(%conv, %biases : !out, !out) outs(%empty : !out) -> !out
  %relu = linalg.map ins(%sum : !out) outs(%empty : !out) (%x: f32, %unused: f32) {
    %y = arith.maximumf %x, %zero : f32
    linalg.yield %y : f32
  }
  return %relu : !out
}"""

schedule = (
    one_shot(linalg.fuse_elementwise)  # the bias goes into the sum, and the sum into the ReLU
    >> at("fused", linalg.tile(1, 8, 10, 16))  # 8 does not divide the 30 rows
    >> at("tiled", linalg.fuse_producer(0))  # each tile computes its part of the convolution
    >> at("fused", linalg.fuse_producer(2))  # and the zeros that this starts from
    >> canonicalize
    >> cse
)


def reference(image: np.ndarray, filters: np.ndarray, bias: np.ndarray) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), axis=(1, 2))[:, ::2, ::2]
    return np.maximum(np.einsum("nyxcij,ijcf->nyxf", windows, filters) + bias, 0)


def main() -> None:
    scheduled = schedule(parse(LAYER)).unwrap().root
    print(scheduled)
    random = np.random.default_rng(0)
    shapes = (2, 61, 61, 8), (3, 3, 8, 32), (32,)
    arguments = [random.standard_normal(shape, np.float32) for shape in shapes]
    found = compile_module(scheduled, backend="native").layer(*arguments)
    np.testing.assert_allclose(found, reference(*arguments), atol=1e-4)
    print("the result agrees with NumPy")


if __name__ == "__main__":
    main()
