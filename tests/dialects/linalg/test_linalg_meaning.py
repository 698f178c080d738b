"""Random schedules of linalg's rules keep the results that NumPy gives."""

from collections import Counter
from functools import cache, partial
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
from stratagem.backends import compile_module
from stratagem.dialects import arith, builtin, cf, func, linalg, memref
from stratagem.drivers import canonicalize, cse, one_shot
from stratagem.ir import IRError, build, parse, verify
from stratagem.strategies import apply_once, at, rule

from effort import effort
from manual import run
from paths import ROOT


class Kernel(NamedTuple):
    """An op on i64, whose arithmetic is exact. `reference` takes and gives arrays."""

    inputs: list
    outputs: list
    make: object
    reference: object


def generic(maps, body):
    """`maps` is like `i, j: i, j; j`."""
    loops, results = maps.split(":")
    texts = [f"({loops}) -> ({each})" for each in results.split(";")]
    return lambda ins, outs: linalg.generic(ins, outs, texts, body=body)


def multiply_add(x, y, total):
    return arith.addi(total, arith.muli(x, y))


def position(loop):
    return arith.index_cast(linalg.index(loop), "i64")


def times(x, factor):
    return arith.muli(x, arith.constant(factor, "i64"))


def span(size, taps, stride, dilation):
    return (size - 1) * stride + (taps - 1) * dilation + 1 if size and taps else 0


def windows(x, size, taps, stride, dilation):
    """`x`, with dimension 1 replaced by one for the windows and one within them."""
    return x[:, np.arange(size)[:, None] * stride + np.arange(taps) * dilation]


def matmul(r, m, n, k):
    return Kernel([(m, k), (k, n)], [(m, n)], linalg.matmul, lambda a, b, c: [c + a @ b])


def dot(r, n, *_):
    return Kernel([(n,), (n,)], [()], linalg.dot, lambda a, b, c: [c + a @ b])


def convolution(r, width, taps, channels):
    stride, dilation, filters = r.randint(1, 3), r.randint(1, 3), r.randint(1, 3)
    window = width, taps, stride, dilation
    extent = span(*window) and span(*window) + r.randint(0, 1)
    return Kernel(
        [(2, extent, channels), (taps, channels, filters)],
        [(2, width, filters)],
        lambda *operands: linalg.conv_1d_nwc_wcf(*operands, strides=stride, dilations=dilation),
        lambda x, w, y: [y + np.einsum("nwtc,tcf->nwf", windows(x, *window), w)],
    )


def pooling(r, width, taps, channels):
    window = width, taps, r.randint(1, 3), r.randint(1, 2)
    return Kernel(
        [(1, span(*window), channels), (taps,)],
        [(1, width, channels)],
        lambda *operands: linalg.pooling_nwc_max(*operands, strides=window[2], dilations=window[3]),
        lambda x, _, y: [np.maximum(y, windows(x, *window).max(2, initial=-(1 << 62)))],
    )


def transposition(r, *sizes):
    order = r.sample(range(3), 3)
    return Kernel(
        [tuple(sizes[order.index(dim)] for dim in range(3))],
        [sizes],
        lambda ins, outs: linalg.transpose(*ins, *outs, order),
        lambda x, _: [x.transpose(order)],
    )


def broadcast(r, m, n, k):
    return Kernel(
        [(n,)],
        [(m, n, k)],
        lambda ins, outs: linalg.broadcast(*ins, *outs, [0, 2]),
        lambda x, y: [x[:, None] + 0 * y],
    )


def reduction(r, m, n, k):
    return Kernel(
        [(m, n, k)],
        [(n,)],
        lambda ins, outs: linalg.reduce(ins, outs, [0, 2], body=arith.addi),
        lambda x, y: [y + x.sum((0, 2))],
    )


def fill(r, *sizes):
    return Kernel([None], [sizes[: r.randint(0, 3)]], linalg.fill, lambda x, y: [x + 0 * y])


def positions(r, m, n, _):
    def body(x, scalar, boxed, y):
        place = arith.addi(times(position(0), 100), position(1))
        return arith.addi(multiply_add(x, place, y), arith.subi(scalar, boxed))

    return Kernel(
        [(n, m), None, ()],
        [(m, n)],
        generic("i, j: j, i; ; ; i, j", body),
        lambda x, s, t, y: [y + x.T * (np.arange(m)[:, None] * 100 + np.arange(n)) + s - t],
    )


def scan(r, m, n, _):
    """Two outputs, of which one shows the order of the other's updates."""

    def body(x, total, _):
        return [arith.addi(times(total, 3), x)] * 2

    def reference(x, total, partial):
        for j in range(n):
            partial[:, j] = total = total * 3 + x[:, j]
        return total, partial

    return Kernel([(m, n)], [(m,), (m, n)], generic("i, j: i, j; i; i, j", body), reference)


def polynomial(r, m, n, _):
    """Two reduction loops whose order matters."""

    @np.errstate(over="ignore")
    def reference(x, total):
        for each in x.flat:
            total = total * -2 + each
        return [total]

    make = generic("i, j: i, j; ", lambda x, total: arith.addi(times(total, -2), x))
    return Kernel([(m, n)], [()], make, reference)


def scatter(r, m, n, _):
    """An output whose map is not a projected permutation."""
    return Kernel(
        [(m,), (n,)],
        [(span(m, n, 1, 1),)],
        generic("i, j: i; j; i + j", multiply_add),
        lambda a, b, y: [y + np.convolve(a, b) if m and n else y],
    )


SUBSCRIPTS = ["i + 2", "i * 2 + j + 1", "i - j + 7", "9 - i", "i floordiv 2", "i mod 3", "3", "i"]
SUBSCRIPTS += ["(i + j) floordiv 2", "i + j mod 2", "(i + 1) floordiv 3 + j"]


def gather(r, m, n, _):
    m, n, first, second = m or 8, n or 1, r.choice(SUBSCRIPTS), r.choice(SUBSCRIPTS)
    grid = dict(zip("ij", np.indices((m, n))))
    places = tuple(
        eval(each.replace("floordiv", "//").replace("mod", "%"), grid) + 0 * grid["i"]
        for each in (first, second)
    )
    return Kernel(
        [tuple(int(each.max()) + 1 for each in places)],
        [(m, n)],
        generic(f"i, j: {first}, {second}; i, j", arith.subi),
        lambda x, y: [x[places] - y],
    )


KERNELS = [matmul, dot, convolution, convolution, pooling, transposition, broadcast, reduction]
KERNELS += [fill, positions, scan, polynomial, scatter, gather, gather]


def producer(r, shape):
    """A kernel whose last output has this shape."""
    loops = ", ".join("abc"[: len(shape)])
    options = [
        Kernel([None], [shape], linalg.fill, lambda x, y: [x + 0 * y]),
        Kernel([shape, shape], [shape], linalg.sub, lambda a, b, _: [a - b]),
        Kernel(
            [shape],
            [shape, shape],
            generic(f"{loops}: {loops}; {loops}; {loops}", lambda x, y, z: [z, arith.subi(x, y)]),
            lambda x, y, z: [z, x - y],
        ),
    ]
    if len(shape) == 2:
        m, n = shape
        options += [matmul(r, m, n, r.randint(0, 3)), positions(r, m, n, 0), scan(r, m, n, 0)]
        options += [positions(r, m, n, 0), *([gather(r, m, n, 0)] if m and n else [])]
    if len(shape) == 3:
        options += [transposition(r, *shape), broadcast(r, *shape)]
    if len(shape) == 1:
        options += [reduction(r, 2, *shape, 3)]
    window = shape[-1] if shape else 0, r.randint(0, 3), r.randint(1, 2), r.randint(1, 2)
    if len(shape) == 2:
        maps = f"a, b, t: a, b * {window[2]} + t * {window[3]}; t; a, b"
        options.append(
            Kernel(
                [(shape[0], span(*window)), (window[1],)],
                [shape],
                generic(maps, multiply_add),
                lambda x, w, y: [y + windows(x, *window) @ w],
            )
        )
    return r.choice(options)


class Case:
    """A function of one kernel, some of whose operands come from others if they are tensors."""

    def __init__(self, seed, kind):
        self.name, self.kind, self.random = f"case{seed}", kind, Random(seed)
        r = self.random
        kernel = KERNELS[seed % len(KERNELS)](r, *r.choices([0, 1, 2, 3, 4, 5, 6, 6, 7, 8], k=3))
        share = r.choice([0, 0, 0.5, 1])
        by_size = cache(lambda size: r.random() < share)
        try:
            self.define(kernel, r.choice([by_size, lambda _: r.random() < share]))
        except IRError:  # in some ops, a size that is dynamic in one operand must be so in all
            self.define(kernel, by_size)

    def define(self, kernel, is_dynamic):
        self.types, self.arguments, self.is_dynamic = [], [], is_dynamic
        make, self.expected, self.outputs = self.plan(kernel, depth=2 * (self.kind == "tensor"))

        def body(*values):
            op = make(values)
            return op.results or op

        self.draft = func.func(self.name, self.types, body=body)

    def plan(self, kernel, depth):
        """A function that builds the op from the arguments; its results; its outputs' positions."""
        r, operands = self.random, []
        for shape in kernel.inputs + kernel.outputs:
            if shape is not None and depth and r.random() < 0.3 * depth:
                make, results, _ = self.plan(producer(r, shape), depth - 1)
                operands.append((lambda values, make=make: make(values).results[-1], results[-1]))
            else:
                operands.append(self.argument(shape))

        def make(values):
            found = [each(values) for each, _ in operands]
            return kernel.make(found[: len(kernel.inputs)], found[len(kernel.inputs) :])

        results = kernel.reference(*(np.array(array) for _, array in operands))
        return make, results, slice(-len(kernel.outputs), None)

    def argument(self, shape):
        position, sizes = len(self.types), shape or ()
        array = np.random.default_rng(self.random.getrandbits(32)).integers(-9, 10, sizes)
        text = "".join("?x" if self.is_dynamic(size) else f"{size}x" for size in sizes)
        self.types.append("i64" if shape is None else f"{self.kind}<{text}i64>")
        self.arguments.append(int(array) if shape is None else np.array(array))
        return lambda values: values[position], array

    def schedule(self, applied):
        """The function after some random steps. Those that succeed are counted in `applied`."""
        r, module = self.random, build(builtin.module([self.draft]))
        op = [each for each in module.walk() if isinstance(each, linalg.Structured)][-1]
        result, self.steps = module.with_label("tiled", op), []
        for name in r.choice(PLANS).split():
            label = "fused" if name.endswith("'") else "tiled"
            op, name = result.labelled(label), name.rstrip("'")
            if not op or not isinstance(op, linalg.Structured):
                continue
            for step in self.choices(name, op):
                self.steps.append(step if name == "tidy" else at(label, step))
                if new := self.steps[-1](result):
                    result, applied[name] = new, applied[name] + 1
                elif name == "tile":
                    assert "reordered" in new.explain() or "indexed by" in new.explain()
                    applied["refused"] += 1
        verify(result)
        return next(result.children()).clone()

    def choices(self, name, op):
        r, loops = self.random, len(op.iterator_types)
        match name:
            case "tile":
                return [linalg.tile(*r.choices([0, 0, 0, 1, 2, 2, 3, 4, 9], k=loops))]
            case "interchange":
                return [linalg.interchange(*r.sample(range(loops), loops))]
            case "fuse_producer":
                return map(linalg.fuse_producer, range(len(op.operands)))
            case "fuse_elementwise":
                return [linalg.fuse_elementwise] * 3
        return [canonicalize >> cse if name == "tidy" else getattr(linalg, name)]

    def check(self, compiled):
        found = compiled[self.name](*self.arguments)
        if self.kind == "memref":
            found = self.arguments[self.outputs]
        elif len(self.expected) == 1:
            found = [found]
        for mine, wanted in zip(found, self.expected, strict=True):
            assert np.array_equal(mine, wanted), f"{self.name}: {self.steps}"


PLANS = [
    "tile tile",
    "tile fuse_producer fuse_producer'",
    "tile tile fuse_producer tile' to_loops",
    "tile tidy fuse_producer tidy tile fuse_producer to_loops'",
    "interchange tile fuse_producer interchange' fuse_elementwise",
    "fuse_elementwise tile interchange",
    "generalize fuse_elementwise to_loops",
]
"""The rules to apply to the op labelled "tiled", or with a prime to that labelled "fused"."""


@pytest.mark.parametrize("kind, count", [("tensor", 105), ("memref", 45)])
@pytest.mark.parametrize("batch", range(effort(1, 8)))
def test_schedules_keep_results_natively(native, kind, count, batch):
    cases, applied = [Case(batch * count + n, kind) for n in range(count)], Counter()
    module = build(builtin.module([case.schedule(applied) for case in cases]))
    compiled = native(module)
    for case in cases:
        case.check(compiled)
    more = {"generalize", "fuse_producer", "fuse_elementwise"} if kind == "tensor" else set()
    assert applied.keys() >= {"tile", "interchange", "to_loops", *more}
    assert applied["refused"] < applied["tile"] / 3


@rule("memref.subview")
def assert_bounds(op):
    checks = []
    for dim, pair in enumerate(zip(op.offsets, op.sizes)):
        zero, start, size = (
            arith.constant(n, "index") if type(n) is int else n for n in (0, *pair)
        )
        for low, high in pairwise(
            [zero, start, arith.addi(start, size), memref.dim(op.source, dim)]
        ):
            checks.append(cf.assert_(arith.cmpi("sle", low, high), "out of bounds"))
    return op.insert(*checks)


def checked(module):
    """Compile so that a subview or an access out of bounds raises, unlike in native code."""
    return compile_module(one_shot([linalg.to_loops, assert_bounds])(module))


def test_tiles_stay_in_bounds():
    cases = [Case(seed, "memref") for seed in range(1000, effort(1090, 2000))]
    module = build(builtin.module([case.schedule(Counter()) for case in cases]))
    compiled = checked(module)
    for case in cases:
        case.check(compiled)


@pytest.mark.parametrize("width, taps, channels", [(5, 0, 2), (5, 2, 0), (0, 2, 2), (5, 2, 2)])
def test_the_window_of_an_op_without_iterations_stays_in_bounds(width, taps, channels):
    types = ["memref<?x?x?xi64>"] * 3
    make = partial(linalg.conv_1d_nwc_wcf, strides=2, dilations=3)
    module = build(builtin.module([func.func("f", types, body=lambda x, w, y: make([x, w], y))]))
    tiled = apply_once(linalg.tile(0, 1))(module).root
    window = width, taps, 2, 3
    x = np.ones((1, span(*window) if channels else 0, channels), np.int64)
    y = np.zeros((1, width, 1), np.int64)
    checked(tiled).f(x, np.ones((taps, channels, 1), np.int64), y)
    assert (y == taps * channels).all()


def test_the_convolution_example_fuses_all_into_one_nest(native):
    text, _, verdict = run("examples/linalg_conv.py", cwd=ROOT).rpartition("}")
    assert "agrees with NumPy" in verdict
    ops = [op for op in parse(text + "}").walk() if isinstance(op, linalg.Structured)]
    assert [op.name for op in ops] == ["linalg.fill", "linalg.conv_2d_nhwc_hwcf", "linalg.generic"]
    assert len({op.parent for op in ops}) == 1 and ops[0].parent.name == "scf.for"
