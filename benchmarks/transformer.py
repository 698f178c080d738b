"""A transformer in JAX, and its StableHLO in generic syntax: `transformer.py LAYERS`."""

import sys

import jax
import jax.numpy as jnp

TOKENS, WIDTH, HEADS, VOCABULARY = 8, 16, 2, 32
"""They are small, so that results can be checked by running them. The ops do not depend on them."""

LAYER = {
    **dict.fromkeys(["query", "key", "value", "output"], (WIDTH, WIDTH)),
    **dict.fromkeys(["gain1", "bias1", "gain2", "bias2"], (WIDTH,)),
    "up": (WIDTH, 4 * WIDTH),
    "down": (4 * WIDTH, WIDTH),
}


def normalized(x, gain, bias):
    return (x - x.mean(-1, keepdims=True)) / jnp.sqrt(x.var(-1, keepdims=True) + 1e-5) * gain + bias


def attention(x, w):
    q, k, v = ((x @ w[name]).reshape(TOKENS, HEADS, -1) for name in ("query", "key", "value"))
    scores = jnp.einsum("qhd,khd->hqk", q, k) / (WIDTH // HEADS) ** 0.5
    scores = jnp.where(jnp.tril(jnp.ones((TOKENS, TOKENS), bool)), scores, -1e9)
    return jnp.einsum("hqk,khd->qhd", jax.nn.softmax(scores), v).reshape(x.shape) @ w["output"]


def logits(layers, embedding, tokens):
    x = embedding[tokens]
    for w in layers:
        x += attention(normalized(x, w["gain1"], w["bias1"]), w)
        x += jax.nn.gelu(normalized(x, w["gain2"], w["bias2"]) @ w["up"]) @ w["down"]
    return x @ embedding.T


def stablehlo(layers: int) -> str:
    weights = {name: jax.ShapeDtypeStruct(shape, "float32") for name, shape in LAYER.items()}
    embedding = jax.ShapeDtypeStruct((VOCABULARY, WIDTH), "float32")
    tokens = jax.ShapeDtypeStruct((TOKENS,), "int32")
    lowered = jax.jit(logits).lower([weights] * layers, embedding, tokens)
    return lowered.compiler_ir("stablehlo").operation.get_asm(print_generic_op_form=True)


if __name__ == "__main__":
    print(stablehlo(int(sys.argv[1])))
