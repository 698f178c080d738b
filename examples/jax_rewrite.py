"""Fold a batch norm into the weights of its convolution, and check the numbers against JAX.

It needs the extra `jax`.
"""

import jax
import jax.numpy as jnp
import numpy as np
from stratagem.backends import compile_module, from_jax
from stratagem.dialects import stablehlo as hlo
from stratagem.drivers import canonicalize, greedy
from stratagem.ir import Op
from stratagem.listeners import Trace
from stratagem.strategies import rule

random = np.random.default_rng(0)
LAYOUTS = "NHWC", "HWIO", "NHWC"
KERNEL = jnp.asarray(random.standard_normal((3, 3, 2, 4), np.float32))
MEAN, VARIANCE, GAMMA, BETA = random.random((4, 4), np.float32)


def layer(x: jax.Array) -> jax.Array:
    y = jax.lax.conv_general_dilated(x, KERNEL, (1, 1), "SAME", dimension_numbers=LAYOUTS)
    return jnp.tanh((y - MEAN) * (GAMMA / jnp.sqrt(VARIANCE + 1e-5)) + BETA)


@rule(hlo.add)
def fold_batch_norm(op: Op) -> Op | None:
    """(conv(x, w) - m) * s + b => conv(x, w * s) + (b - m * s), up to rounding, for s by feature"""
    match op:
        case hlo.add(hlo.multiply(hlo.subtract(hlo.convolution(_, w) as y, m), s), b) if y.op:
            if (scales := hlo.constant_value(s)) is None or not scales.size or w == y.lhs:
                return None
            rows = np.moveaxis(scales, y.dims.output_feature_dimension, -1)
            scale = rows[(0,) * (rows.ndim - 1)]
            if (rows != scale).any():  # it varies along another dimension
                return None
            where = [y.dims.kernel_output_feature_dimension]
            scaled = hlo.multiply(w, hlo.broadcast_in_dim(hlo.constant(scale), where, w.type))
            return op.replace(hlo.add(y.op.clone({w: scaled}), hlo.subtract(b, hlo.multiply(m, s))))
    return None


def main() -> None:
    x = random.standard_normal((1, 8, 8, 2), np.float32)
    trace = Trace(rules=fold_batch_norm)
    strategy = canonicalize >> greedy(fold_batch_norm) >> canonicalize  # which folds the constants
    result = strategy(from_jax(layer, x), listeners=[trace]).unwrap()
    print(trace)
    print("ops left:", *(op.name.split(".")[1] for op in result.walk() if "hlo" in op.name))
    found = compile_module(result, backend="jax").main(x)
    print("same numbers:", np.allclose(found, jax.jit(layer)(x), atol=1e-5))


if __name__ == "__main__":
    main()
