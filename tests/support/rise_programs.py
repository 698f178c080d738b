"""Seeded, well-typed RISE programs: random ones, and near misses of the rules' side conditions."""

from functools import cache
from itertools import product
from random import Random

import numpy as np
from stratagem import rise as r
from stratagem.rise import Array, Function, Index, Lambda, Pair, Scalar, Var, f32

SIZES = 2, 3, 4
INPUTS = {"c": f32, **{f"v{n}": Array(n, f32) for n in SIZES}}

# The names that rules give to their own binders, so that a careless one would capture.
NAMES = "x", "y", "xs", "ys", "acc", "p", "i", "stored"


def array(*shape, of=f32):
    return Array(shape[0], array(*shape[1:], of=of)) if shape else of


def data(*shape):
    """Small integers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-4, 5, shape).astype(np.float32)


def lowered(schedule, term):
    return (schedule >> r.lower_to_c)(term).unwrap().root


@cache
def sample(type_, seed=0):
    """Small integers, on which sums and products are exact in any order."""
    if isinstance(type_, Scalar):
        return Random(seed).choice([-3, -2, 2, 3, 4, 5])
    if isinstance(type_, Pair):
        return sample(type_.first, 2 * seed + 1), sample(type_.second, 2 * seed + 2)
    return [sample(type_.element, 5 * seed + i + 1) for i in range(type_.size)]


def random_programs(count, seed=0):
    random = Random(seed)
    for _ in range(count):
        maker = _Maker(random)
        term = maker.term(maker.data(), INPUTS, 3)
        for name, type_ in INPUTS.items():
            term = Lambda(Var(name, type_), term) if name in term.free else term
        yield r.infer(term)


class _Maker:
    def __init__(self, random):
        self.choice = random.choice

    def data(self):
        row = Array(self.choice(SIZES), f32)
        return self.choice([f32, row, row, Array(self.choice(SIZES), row), Pair(f32, f32)])

    def term(self, type_, scope, depth):
        def part(type_):
            return self.term(type_, scope, depth - 1)

        if isinstance(type_, Function):
            return self.function(type_, scope, depth)
        if depth <= 0:
            return self.leaf(type_, scope)
        s, n = self.choice([f32, f32, self.data()]), self.choice(SIZES)
        fold = Function(type_, Function(s, type_))
        forms = [
            lambda: r.id_(part(type_)),
            lambda: part(Function(s, type_))(part(s)),
            lambda: r.reduce_seq(part(fold), part(type_), part(Array(n, s))),
        ]
        match type_:
            case Scalar():
                forms += [
                    lambda: self.choice([r.add, r.sub, r.mul])(part(f32), part(f32)),
                    lambda: r.reduce(r.add, self.choice([0, 1]), part(Array(n, f32))),
                ]
            case Pair(first, second):
                forms += [lambda: r.make_pair(part(first), part(second))]
            case Array(size, t):
                forms += [lambda: r.map_(part(Function(s, t)), part(Array(size, s)))] * 5
                if isinstance(t, Array):
                    forms += [
                        lambda: r.transpose(part(Array(t.size, Array(size, t.element)))),
                        lambda: r.split(t.size)(part(Array(size * t.size, t.element))),
                    ] * 2
        return self.choice(forms)()

    def function(self, type_, scope, depth):
        match type_, self.choice([True, False]):
            case Function(Array(n, s), Array(m, t)), True if n == m:
                return r.map_(self.function(Function(s, t), scope, depth))
            case Function(Scalar(), Scalar()), True:
                return r.sub(self.leaf(f32, scope))
        x = Var(self.choice(NAMES), type_.parameter)
        return Lambda(x, self.term(type_.result, {**scope, x.name: x.type}, depth))

    def leaf(self, type_, scope):
        found = []
        for x in (Var(*item) for item in scope.items()):
            if isinstance(x.type, Index) and x.type.size in SIZES:
                x = r.infer(r.idx(x, Var(f"v{x.type.size}", Array(x.type.size, f32))))
            parts = [r.infer(r.fst(x)), r.infer(r.snd(x))] if isinstance(x.type, Pair) else []
            found += [each for each in [x, *parts] if each.type == type_]
        if found:
            return self.choice(found + found[-1:] * 2)
        if isinstance(type_, Pair):
            return r.make_pair(self.leaf(type_.first, scope), self.leaf(type_.second, scope))
        return r.generate(self.function(Function(Index(type_.size), type_.element), scope, 0))


def near_misses():
    """The rules' left sides, with each side condition both met and broken."""
    row, grid = Array(4, f32), Array(2, Array(4, f32))
    operators = r.add, r.mul, r.sub, lambda a, b: (a + b) / 2, lambda a, b: b

    def over(type_, loop):
        return r.program(lambda xs: loop(xs), type_)

    def total(xs):
        return r.reduce(r.add, 0, xs)

    # block_reduce: is the operator associative, is the start neutral, does 2 divide the length?
    for op, z, size in product(operators, [0, 1], [3, 4]):
        yield over(Array(size, f32), r.reduce(op, z))

    # fission_reduce, and the operators of the other reductions
    steps = [
        lambda a, y: a + y * y,
        lambda a, y: a * (y + 1),
        lambda a, y: a - y * y,  # not associative
        lambda a, y: a + y * a,  # what is added uses the accumulator
        lambda a, y: y + y * y,  # the accumulator is dropped
    ]
    x, a, y, s, t = map(Var, "xayst")
    steps += [Lambda(x, Lambda(x, x + x * x))]  # the element hides the accumulator
    # The operator itself uses the accumulator, or the element.
    steps += [Lambda(a, Lambda(y, Lambda(s, Lambda(t, s + t * v))(a, y * y))) for v in (a, y)]
    for step in steps:
        yield over(row, r.reduce_seq(step, 1))

    # fuse_reduce_map: a sum of squares must not come out as a `reduce`
    yield r.program(lambda xs: total(r.map_(lambda x: x * x, xs)), row)

    # lift_reduce over rows: do the operator and the start use the row?
    yield over(grid, r.map_(r.reduce(r.add, 3)))
    yield over(grid, r.map_(lambda v: r.reduce_seq(r.sub, 3, v)))
    yield over(grid, r.map_(lambda v: r.reduce_seq(r.sub, total(v), v)))
    yield over(grid, r.map_(lambda v: r.reduce_seq(lambda a, y: a + y * total(v), 0, v)))

    # lift_reduce with a start for each row
    starts = Array(2, Pair(f32, row))
    for f, z, op in product([r.add, r.mul, r.sub], [0, 1], [r.mul, *steps[:6]]):
        yield over(
            starts, r.map_(lambda p, f=f, z=z, op=op: f(r.fst(p), r.reduce_seq(op, z, r.snd(p))))
        )
    yield over(
        starts,
        r.map_(lambda p: r.fst(p) + r.reduce_seq(lambda a, y: a + y * r.fst(p), 0, r.snd(p))),
    )

    # lift_reduce over blocks
    for extra in lambda block: 1, lambda block: total(r.fst(r.unzip(block))):

        def fold_block(block, extra=extra):
            def op(acc, y):
                return r.map_(lambda p: r.fst(p) * extra(block) - r.snd(p), r.zip_(acc, y))

            return r.reduce_seq(op, r.fst(r.unzip(block)), r.transpose(r.snd(r.unzip(block))))

        yield over(Array(3, starts), r.map_(fold_block))

    # vectorize: lengths, pairs, scalars from outside, and code that is not arithmetic
    for size in 3, 4:
        pairs = Array(size, Pair(f32, Pair(f32, f32)))
        yield r.program(
            lambda c, xs: r.map_(lambda p: r.fst(p) * c - r.snd(r.snd(p)) / 2, xs), f32, pairs
        )
    yield r.program(lambda xs: r.map_(lambda x: x - total(xs), xs), row)
    yield r.program(lambda xs: r.map_(lambda x: r.reduce(r.add, x, xs), xs), row)
    yield r.program(lambda xs: r.map_(lambda v: v * v, r.as_vector(2)(xs)), row)

    # maps that do and do not depend on the loop around them
    for inner in (
        lambda v: r.map_(lambda x: x * x, v),
        lambda v: r.map_(lambda x: x - total(v), v),
        r.map_(r.sub(1)),
    ):
        yield r.program(lambda m, inner=inner: r.transpose(r.map_(inner, m)), grid)
    yield r.program(lambda u, v: r.map_(lambda x: r.map_(r.sub(x), v), u), row, Array(3, f32))
    yield r.program(lambda xs: r.split(2)(r.map_seq(lambda x: x * x, xs)), row)
    yield r.program(lambda xs: r.split(2)(r.map_(lambda x: x * (x + 1), xs)), row)

    yield r.program(lambda m: r.id_(m), grid)

    # store: are the transposes equal, and do they use a variable that is bound inside?
    yield r.program(lambda m: r.zip_(r.transpose(m), r.transpose(m)), grid)
    yield r.program(
        lambda m: r.zip_(r.transpose(m), r.transpose(r.map_(r.map_(r.sub(1)), m))), grid
    )
    yield r.program(lambda ms: r.map_(lambda m: r.transpose(m), ms), Array(2, grid))
