"""The C output, against the evaluator and NumPy."""

import multiprocessing
import random
import re
import shlex
import sys
from itertools import product

import numpy as np
import pytest
from stratagem.rise import CompileError, building as r, compile_c, lower_to_c, to_c
from stratagem.rise.c.indices import Counter, Offset
from stratagem.rise.evaluation import evaluate
from stratagem.rise.matmul import blocking, matmul, schedules
from stratagem.rise.terms import Lambda, Var
from stratagem.rise.types import Array, Index, Pair, f32

from rise_programs import array, data

T = r.transpose


def inc(xs):
    return r.map_seq(lambda x: x + 1, xs)


def inc2(m):
    return r.map_seq(inc, m)


def total(xs):
    return r.reduce_seq(r.add, 0, xs)


def pairwise(f, xs, ys, loop=r.map_seq):
    return loop(lambda p: f(r.fst(p), r.snd(p)), r.zip_(xs, ys))


def vectors(lanes, f, xs):
    return r.as_scalar(r.map_seq(f, r.as_vector(lanes)(xs)))


def fold(step, m):
    """Six steps of an accumulator that starts as the matrix."""
    return r.reduce_seq(lambda acc, _: step(acc), m, m)


def shifted(xs):
    return r.map_(r.idx(0), r.slide(2)(r.pad_clamp(1, 0)(xs)))


def on_rows(f):
    return lambda m: r.map_seq(f, m)


# Each takes a 6 by 8 matrix.
PROGRAMS = {
    "identity": lambda m: m,
    "read transposed": lambda m: inc2(T(m)),
    "write transposed": lambda m: T(inc2(m)),
    "read joined": lambda m: inc(r.join(T(m))),
    "write joined": lambda m: r.join(T(inc2(m))),
    "write split": lambda m: T(r.split(4)(inc(r.join(m)))),
    "regroup": lambda m: inc2(r.split(16)(r.join(T(m)))),
    "write through maps": lambda m: r.map_(T, r.map_(r.split(2), inc2(m))),
    "write through a map that drops": lambda m: r.map_(r.idx(3), inc2(m)),
    "write through a map that repeats": lambda m: r.map_(
        lambda row: r.map_(lambda _: row, row), inc2(m)
    ),
    "unzip": lambda m: r.snd(r.unzip(r.map_seq(lambda row: r.make_pair(total(row), inc(row)), m))),
    "loop over a loop": lambda m: inc2(T(inc2(m))),
    "to memory": lambda m: r.let(r.to_mem(T(inc2(m))), lambda v: pairwise(r.mul, *[r.join(v)] * 2)),
    "slide": on_rows(lambda row: r.map_seq(total, r.slide(4, 2)(row))),
    "write slide": on_rows(lambda row: r.slide(3)(inc(row))),
    "pad clamp": lambda m: inc2(r.map_(r.pad_clamp(2, 1), r.pad_clamp(1, 3)(m))),
    "pad constant": on_rows(lambda row: r.map_seq(total, r.slide(3)(r.pad_cst(2, 1)(7, inc(row))))),
    "pad with rows": lambda m: r.join(r.pad_cst(1, 2)(r.generate(lambda _: 9), m)),
    "pad joined": lambda m: inc2(r.split(5)(r.pad_cst(1, 1)(9, r.join(T(m))))),
    "generate": lambda m: r.generate(lambda i: r.idx(i, T(m))),
    "stored indices": lambda m: r.map_seq(lambda i: r.idx(i, m), r.to_mem(_positions(m))),
    "unrolled": lambda m: r.map_seq_unroll(r.reduce_seq_unroll(lambda a, x: a * 2 - x, 1), m),
    "brackets": on_rows(r.map_seq(lambda x: (x - (1 - x)) / (4 / (x * 0 + 2)) - -0.5)),
    "parallel": lambda m: r.map_par(lambda row: r.map_par(lambda x: x * total(row), row), m),
    "vectors": on_rows(lambda row: vectors(4, lambda v: v * v + r.vector_from_scalar(2), row)),
    "wide vectors": lambda m: vectors(24, lambda v: (lambda w: w * w)(v + v), r.join(m)),
    "odd vectors": lambda m: vectors(3, lambda v: v * v, r.join(m)),
    "gathered": lambda m: r.map_seq(lambda col: vectors(2, lambda v: v * v, col), T(m)),
    "scattered": lambda m: T(r.map_seq(lambda row: vectors(8, lambda v: v * v, row), m)),
    "gathered from memory": lambda m: r.map_seq(
        lambda col: vectors(2, lambda v: v * v, col), T(r.to_mem(inc2(m)))
    ),
    "vectors over seams": lambda m: vectors(16, lambda v: v * v, r.join(T(m))),
    "padded vectors": on_rows(lambda row: vectors(4, lambda v: v + v, r.pad_cst(1, 3)(5, row))),
    "broadcast": lambda m: r.map_seq(
        lambda row: r.idx(
            0, r.pad_cst(1, 0)(r.vector_from_scalar(total(row)), r.as_vector(4)(row))
        ),
        m,
    ),
    "scalar result": lambda m: total(r.join(m)),
    "fold in place": lambda m: fold(inc2, m),
    "fold shifting rows": lambda m: fold(lambda acc: inc2(shifted(acc)), m),
    "fold shifting columns": lambda m: fold(on_rows(lambda row: inc(shifted(row))), m),
    "fold shifting unrolled": lambda m: fold(lambda acc: r.map_seq_unroll(inc, shifted(acc)), m),
    "fold shuffling": lambda m: fold(lambda acc: inc2(r.split(8)(r.join(T(acc)))), m),
    "fold reading its row": lambda m: fold(
        on_rows(lambda row: r.map_seq(lambda x: x - total(row), row)), m
    ),
    "fold reading its first": lambda m: fold(
        on_rows(lambda row: r.map_seq(lambda x: x + r.idx(0, row), row)), m
    ),
    "fold swapping": lambda m: r.fst(
        r.reduce_seq(
            lambda p, x: r.make_pair(r.snd(p) + x, r.fst(p) - x), r.make_pair(1, 2), r.join(m)
        )
    ),
}


def _positions(m):
    return r.map_(r.fst, r.zip_(r.generate(lambda i: i), m))


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.usefixtures("cc")
def test_c_computes_what_the_evaluator_does(name):
    term, m = r.program(PROGRAMS[name], array(6, 8)), data(6, 8)
    assert compile_c(term)(m).tolist() == evaluate(term, m)


@pytest.mark.parametrize("name", schedules())
@pytest.mark.usefixtures("cc")
def test_schedules_multiply_without_divisions_or_spare_accumulators(name):
    kernel = compile_c((schedules(8, 2, 8)[name] >> lower_to_c)(matmul(24, 40, 12)))
    a, b = data(24, 12), data(12, 40)
    assert np.array_equal(kernel(a, b), a @ b)
    assert not re.search(r" [/%] |next|gather", kernel.source)
    assert ("omp parallel" in kernel.source) == (name in list(schedules())[4:])


@pytest.mark.parametrize("name", ["read joined", "write split", "write joined"])
def test_loops_are_split_to_avoid_divisions(name):
    assert not re.search(" [/%] ", to_c(r.program(PROGRAMS[name], array(6, 8))))


def test_index_simplification_agrees_with_integers():
    rng = random.Random(0)
    for _ in range(400):
        counters = [Counter(n, rng.choice([2, 3, 4, 8])) for n in range(3)]
        points = np.array(list(product(*(range(c.extent) for c in counters)))).T
        offset, values = Offset(), 0
        for counter, column in zip(counters * 2, [*points] * 2):
            k, shift, d = rng.choice([1, 2, 3, 4, 8]), rng.randrange(4), rng.choice([2, 4, 6, 8])
            offset, values = offset * k + Offset.of(counter) + shift, values * k + column + shift
            offset, values = rng.choice(
                [
                    (offset, values),
                    (offset // d, values // d),
                    (offset % d, values % d),
                    (offset // d * d + offset % d, values),
                    ((offset - d).clamp(9), np.clip(values - d, 0, 9)),
                ]
            )
        low, high = offset.bounds()
        assert low <= values.min() and values.max() <= high
        for sample in rng.sample(range(len(values)), 3):
            fixed = offset
            for counter, value in zip(counters, points[:, sample]):
                fixed = fixed.substitute(counter, Offset(int(value)))
            assert fixed == Offset(int(values[sample]))


@pytest.mark.usefixtures("cc")
def test_large_buffers_are_on_the_heap_and_private_to_a_thread():
    def twice(m):
        return T(inc2(T(r.to_mem(inc2(m)))))

    kernel = compile_c(r.program(lambda ms: r.map_par(twice, ms), array(4, 40, 256)))
    assert kernel.source.index("omp parallel") < kernel.source.index("aligned_alloc")
    ms = data(4, 40, 256)
    assert np.array_equal(kernel(ms), ms + 2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.usefixtures("cc")
def test_a_parallel_kernel_still_runs_after_a_fork():
    kernel, m = compile_c(r.program(lambda m: r.map_par(inc, m), array(6, 8))), data(6, 8)
    kernel(m)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_array_equal(kernel(m), m + 1)
    )
    child.start()
    child.join(20)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.usefixtures("cc")
def test_a_map_that_lowering_leaves_as_a_view_may_hold_loops():
    term = r.program(
        lambda m: r.map_(lambda row: r.zip_(r.map_(lambda x: x * 2, row), row), m), array(6, 8)
    )
    m = data(6, 8)
    assert np.array_equal(compile_c(lower_to_c(term))(m), (m * 2, m))


def test_a_value_that_is_used_twice_is_computed_once():
    def square_often(x):
        for _ in range(30):
            x = r.let(x, lambda y: y * y)
        return x

    assert to_c(r.program(square_often, f32)).count(" * ") == 30


@pytest.mark.parametrize("value", [0.1, 1e-30, 16777217, 1e39, -np.inf, 3.4028234e38])
@pytest.mark.usefixtures("cc")
def test_literals_are_rounded_once(value):
    kernel = compile_c(r.program(lambda x: x * value, f32))
    with np.errstate(over="ignore"):
        assert kernel(1) == np.float32(value)


@pytest.mark.usefixtures("cc")
def test_pairs_and_indices_cross_the_boundary():
    kernel = compile_c(r.program(lambda i, ps: r.idx(i, ps), Index(3), Array(3, Pair(f32, f32))))
    xs = np.arange(3, dtype=np.float32)
    assert kernel(2, (xs, -xs)) == (2, -2)
    with pytest.raises(ValueError, match="argument 1 has an index outside 0 to 2"):
        kernel(3, (xs, xs))
    with pytest.raises(TypeError, match="tuple of 2 arrays"):
        kernel(0, xs)


def test_names_stay_out_of_the_text():
    odd, plain = Var("*/ int; é", array(4)), Var("xs", array(4))
    assert to_c(Lambda(odd, inc(odd))) == to_c(Lambda(plain, inc(plain)))


@pytest.mark.usefixtures("cc")
def test_arrays_are_checked():
    kernel, m = compile_c(r.program(inc2, array(4, 4))), data(4, 4)
    out, frozen = np.empty_like(m), np.empty_like(m)
    frozen.flags.writeable = False
    assert kernel(m, out=out) is out and np.array_equal(out, m + 1)
    for arguments, target, error, message in [
        ((m, m), None, TypeError, "takes 1 argument, not 2"),
        ((m.tolist(),), None, TypeError, "argument 1 must be a NumPy array"),
        ((m.astype(float),), None, TypeError, "dtype float32, not float64"),
        ((m.astype(m.dtype.newbyteorder()),), None, TypeError, "dtype float32"),
        ((m[:3],), None, ValueError, r"shape \(4, 4\), not \(3, 4\)"),
        ((m.T,), None, ValueError, "contiguous"),
        ((m,), out[:3], ValueError, "out must have shape"),
        ((m,), m[:], ValueError, "out overlaps argument 1"),
        ((m,), frozen, ValueError, "read-only"),
    ]:
        with pytest.raises(error, match=message):
            kernel(*arguments, out=target)


def test_only_lowered_programs_are_taken():
    for term, message in [
        (matmul(2, 2, 2), "not lowered.*lower_to_c"),
        (r.program(lambda xs: r.map_(lambda x: x * 2, xs), array(4)), "not lowered"),
        (r.program(lambda xs: r.reduce(r.add, 0, xs), array(4)), "not lowered"),
        (Var("x", f32), "`x` is not bound"),
        ("text", "expected a RISE program, not str"),
    ]:
        with pytest.raises(CompileError, match=message):
            to_c(term)
    with pytest.raises(Exception, match="does not divide"):
        to_c(blocking(32)(matmul(40, 40, 8)))


def test_a_missing_or_failing_compiler_is_reported(monkeypatch, tmp_path):
    term = r.program(inc, array(4))
    monkeypatch.setenv("CC", str(tmp_path / "absent"))
    with pytest.raises(CompileError, match=r"was not found.*set CC"):
        compile_c(term)
    monkeypatch.setenv("CC", shlex.join([sys.executable, "-Sc", "raise SystemExit('no' * 2)"]))
    with pytest.raises(CompileError, match=r"(?s)failed with status 1.*nono"):
        compile_c(term)


@pytest.mark.usefixtures("cc")
def test_a_compiler_without_openmp_will_do(monkeypatch, tmp_path):
    script = tmp_path / "plain.sh"
    script.write_text('case "$*" in *-fopenmp*) exit 1;; esac\nexec cc "$@"\n')
    monkeypatch.setenv("CC", shlex.join(["sh", str(script)]))
    term, m = r.program(PROGRAMS["parallel"], array(6, 8)), data(6, 8)
    assert np.array_equal(compile_c(term)(m), m * m.sum(axis=1, keepdims=True))
