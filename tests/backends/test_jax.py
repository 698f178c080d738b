"""From JAX and back. JAX comes from the fixture, so that collecting tests does not load it."""

import inspect
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from stratagem.backends import ArgumentError, Unsupported, compile_module, from_jax
from stratagem.cli import main
from stratagem.dialects import func
from stratagem.drivers import canonicalize, cse
from stratagem.ir import parse, to_text, verify

from stablehlo_chains import Chains

X = np.random.default_rng(0).standard_normal((4, 4), np.float32)


def run(module, *arguments, entry="main"):
    return compile_module(module, backend="jax", only=[entry])[entry](*arguments)


def test_pytrees_keywords_and_unused_arguments(jax):
    def f(p, unused, *, scale):
        return {"b": p["w"] @ X * scale, "a": p["b"][0]}

    p = {"w": X, "b": [np.int32(3)]}
    shapes = {"w": jax.ShapeDtypeStruct((4, 4), "float32"), "b": p["b"]}
    compiled = compile_module(from_jax(f, shapes, True, scale=0.0), backend="jax")
    for a, b in (
        compiled.main(p, True, scale=2.0),
        compiled["main"](3, jax.numpy.array(X), False, 2),
    ):
        assert type(b) is np.ndarray and a == 3
        np.testing.assert_allclose(b, X @ X * 2, atol=1e-5)


def test_a_jitted_function_keeps_static_and_unused_arguments(jax):
    def power(x, unused, n):
        return x**n if n else x

    jitted = jax.jit(power, static_argnames="n", donate_argnums=0)
    module, x = from_jax(jitted, X, 1, n=2), X.copy()
    assert "module @jit_power" in str(module)
    np.testing.assert_array_equal(run(module, x, 1), X**2)
    np.testing.assert_array_equal(x, X)


def test_it_prints_in_custom_syntax_and_knows_the_python_line(jax):
    module, line = from_jax(lambda x: jax.nn.relu(-x), X), inspect.currentframe().f_lineno
    assert "%0 = stablehlo.negate %arg0 : tensor<4x4xf32>" in str(module)
    assert "arg_attrs" not in str(module)
    place = next(op for op in module.walk() if op.name == "stablehlo.negate").location.place
    assert (place.filename, place.line) == (__file__, line)


def test_wide_and_narrow_types(jax):
    import ml_dtypes

    arrays = [np.array([2**40 + 1]), np.array(1 + 2**-40), np.array([1j]), np.array([True])]
    arrays += [np.array([3], each) for each in (np.uint64, ml_dtypes.bfloat16, ml_dtypes.int4)]
    with jax.enable_x64(True):
        module = from_jax(lambda *xs: [x + x for x in xs], *arrays)
    for found, x in zip(run(module, *arrays), arrays, strict=True):
        assert found.dtype == x.dtype and found == x + x


MODULE = """!t = tensor<2xi8>
func.func @main(%x: !t) -> !t {
  %0 = stablehlo.add %x, %x : !t
  return %0 : !t
}
func.func private @again(%x: !t) -> !t {
  %0 = call @main(%x) : (!t) -> !t
  %1 = call @main(%0) : (!t) -> !t
  return %1 : !t
}
func.func private @bad(%x: !t) -> !t {
  %0 = stablehlo.not %x : !t
  %1 = OP
  return %1 : !t
}"""
UNKNOWN = MODULE.replace("OP", '"my.op"(%0) : (!t) -> !t')


def test_any_function_runs(jax):
    compiled = compile_module(parse(UNKNOWN), backend="jax")
    assert compiled.main(np.int8([1, 2])).tolist() == [2, 4]
    assert compiled.again(np.int8([1, 2])).tolist() == [4, 8]


def test_wrong_arguments_are_refused(jax):
    function = compile_module(parse(UNKNOWN), backend="jax").main
    for arguments, problem in [
        ((), "@main takes 1 argument, not 0"),
        ((np.int8([1]),), r"argument 1 of @main has the type 'tensor<2xi8>', .* shape \(1,\)"),
        ((np.int32([1, 2]),), "the dtype int32"),
        ((1.5,), "the dtype float64"),
        ((300,), "300 out of bounds"),
    ]:
        with pytest.raises(ArgumentError, match=problem):
            function(*arguments)


@pytest.mark.parametrize(
    "op, problem",
    [
        ('"my.op"(%0) : (!t) -> !t', "'my.op' op is unknown"),
        ("arith.addi %0, %0 : !t", "'arith.addi' op unsupported"),
        ("stablehlo.custom_call @absent(%0) : (!t) -> !t", "No registered implementation"),
        ("stablehlo.custom_call @xla_ffi_python_cpu_callback(%0) : (!t) -> !t", "Python function"),
        (
            '"stablehlo.collective_permute"(%0) '
            "{source_target_pairs = dense<-1> : tensor<1x2xi64>} : (!t) -> !t",
            "replica ids",
        ),
    ],
)
def test_a_refusal_is_located(jax, op, problem):
    with pytest.raises(Unsupported, match=f"^in.mlir:13:8: error: JAX cannot .*{problem}"):
        run(parse(MODULE.replace("OP", op), "in.mlir"), np.int8([1, 2]), entry="bad")


def test_a_dynamic_shape_is_refused(jax):
    with pytest.raises(Unsupported, match=r"static shape, not 'tensor<\?xi8>'"):
        compile_module(parse(UNKNOWN.replace("2xi8", "?xi8")), backend="jax")


def test_bad_options_and_a_missing_jax(monkeypatch):
    module = parse(UNKNOWN)
    with pytest.raises(ValueError, match="no backend 'xla': choose from python, "):
        compile_module(module, backend="xla")
    with pytest.raises(ValueError, match="fuel"):
        compile_module(module, backend="jax", fuel=1)
    monkeypatch.setitem(sys.modules, "jax", None)
    for call in lambda: compile_module(module, backend="jax"), lambda: from_jax(abs, 1):
        with pytest.raises(ImportError, match=r"pip install 'stratagem\[jax\]'"):
            call()


def test_the_command(jax, tmp_path, capsys):
    (path := tmp_path / "in.mlir").write_text(UNKNOWN)
    assert main(["run", str(path), "--backend=jax", "--entry=again", "[1, -2]"]) == 0
    assert capsys.readouterr().out == "[4, -8]\n"
    assert main(["run", str(path), "--backend=jax", "[1, 200]"]) == 2
    assert "does not fit in 'i8'" in capsys.readouterr().err


def test_lapack_is_loaded_in_a_process_that_has_lowered_nothing(jax):
    text = str(from_jax(jax.numpy.linalg.cholesky, np.float32([[9]])))
    command = [sys.executable, "-m", "stratagem.cli", "run", "-", "--backend=jax", "[[9]]"]
    assert subprocess.check_output(command, input=text, text=True) == "[[3.0]]\n"


def models(jax):
    jnp, lax = jax.numpy, jax.lax

    def attention(x):
        q = x.reshape(4, 2, 2).astype(jnp.bfloat16).astype(jnp.float32)
        scores = jnp.where(jnp.tri(4, dtype=bool), jnp.einsum("qhd,khd->hqk", q, q), -1e9)
        return jax.nn.gelu(jax.nn.softmax(scores), approximate=False).var()

    def pooling(x):
        image = lax.conv(jnp.pad(x, 1)[None, None], X[None, None, :2, :2], (1, 1), "SAME")
        return lax.reduce_window(
            image, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID"
        ).sum()

    def control(x):
        def step(h, row):
            return lax.cond(row[0] > 0, jnp.tanh, lambda h: h * 1.0 + 0.0, h + row), h.max()

        return lax.scan(step, jnp.zeros(4), x.T[::-1])[1].sum()

    def indexing(x):
        rows = jnp.argsort(x[:, 0])
        noise = jax.random.uniform(jax.random.key(1), (4,))
        return x.at[rows, x.argmax(1)].mul(2).cumsum(0), lax.top_k(x, 2), jnp.fft.fft(x), noise

    gradients = [jax.value_and_grad(f) for f in (attention, pooling, control)]
    return lambda x: [f(x) for f in (*gradients, indexing)]


def test_models_are_read_as_written_and_keep_their_numbers(jax):
    lowered = jax.jit(models(jax)).lower(X)
    module = func.inline(parse(lowered.as_text(debug_info=True)))
    result = (canonicalize >> cse)(module).unwrap()
    assert len([*result.walk()]) < 0.8 * len([*module.walk()])
    found = run(parse(to_text(result, locations=True)), X)
    for ours, theirs in zip(found, jax.tree.leaves(lowered.compile()(X)), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_xla_agrees_on_simplified_chains(jax):
    chains = Chains(Random(0), 60)
    found = run(canonicalize(chains.function).unwrap(), *chains.arguments)
    for ours, expected in zip(found, chains.expected, strict=True):
        np.testing.assert_allclose(ours.astype(float), expected.astype(float), rtol=1e-2)


def as_jax_reads(text):
    from jax.interpreters import mlir
    from jaxlib.mlir import ir

    with mlir.make_ir_context():
        return ir.Module.parse(text).operation.get_asm(print_generic_op_form=True)


def test_sharded_and_symbolic_programs_come_back_the_same(jax):
    from jax.experimental.shard_alike import shard_alike

    mesh, spec = jax.sharding.AbstractMesh((2,), ("x",)), jax.P("x")

    def f(x):
        y = jax.lax.with_sharding_constraint(x * 1, jax.NamedSharding(mesh, spec))
        total = jax.shard_map(
            lambda z: jax.lax.psum(z + 1, "x"), mesh=mesh, in_specs=spec, out_specs=jax.P()
        )
        return shard_alike(x, y), total(y), x.reshape(-1)[1:].cumsum()

    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("2*b, 4"), "float32")
    text = jax.export.export(jax.jit(f))(shape).mlir_module()
    verify(module := parse(text))
    assert '"sdy.' not in str(module) and "sdy.manual_computation(" in str(module)
    for generic in False, True:
        assert as_jax_reads(to_text(module, generic=generic)) == as_jax_reads(text)
    simplified = as_jax_reads(str((func.inline >> canonicalize >> cse)(module)))
    assert simplified.count('"sdy.') == as_jax_reads(text).count('"sdy.')
