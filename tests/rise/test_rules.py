"""Each rule gives the right side of its equation, and says which side condition does not hold."""

import numpy as np
import pytest
from stratagem.rise import building as b, rules
from stratagem.rise.binding import alpha_equal
from stratagem.rise.building import (
    add,
    fst,
    join,
    map_,
    mul,
    reduce,
    reduce_seq,
    snd,
    split,
    transpose as T,
    unzip,
    zip_,
)
from stratagem.rise.evaluation import evaluate
from stratagem.rise.inference import infer
from stratagem.rise.terms import Lambda, Var
from stratagem.rise.types import Array, f32
from stratagem.strategies import normalize, topdown

# The names are those that rules give their own parameters, so that a capture would show.
xs, ys = Var("xs", Array(4, f32)), Var("ys", Array(4, f32))
m, c = Var("y", Array(4, Array(6, f32))), Var("x", f32)
t = Var("acc", Array(2, Array(4, Array(6, f32))))
rng = np.random.default_rng(0)
VALUES = [rng.integers(-5, 6, shape).tolist() for shape in [4, 4, (4, 6), (), (2, 4, 6)]]
vectors = b.as_vector_aligned(2)
tidy = normalize(rules.beta_reduction | rules.eta_reduction)


def square(v):
    return v * v


def shift(v):
    return v + c


def add_square(s, v):
    return s + v * v


def elementwise(op):
    return lambda s, row: map_(lambda p: op(fst(p), snd(p)), zip_(s, row))


def value(term):
    for parameter in (t, c, m, ys, xs):
        term = Lambda(parameter, term)
    return evaluate(infer(term), *VALUES)


rows = zip_(xs, m)
blocks = map_(lambda block: zip_(xs, block), t)
halves = unzip(map_(unzip, blocks))
EQUATIONS = [
    (rules.map_fusion, map_(shift, map_(square, xs)), map_(lambda v: shift(square(v)), xs)),
    (
        rules.map_fission,
        map_(lambda v: c + v * v, xs),
        map_(add(c), map_(square, xs)),
    ),
    (rules.split_join(2), map_(shift, ys), join(map_(map_(shift), split(2)(ys)))),
    (rules.add_split(2), m, join(split(2)(m))),
    (rules.split_first, split(2)(map_(shift, xs)), map_(map_(shift), split(2)(xs))),
    (rules.move_transpose, T(map_(map_(shift), m)), map_(map_(shift), T(m))),
    (rules.move_transpose, T(map_(lambda r: map_(shift, r), m)), map_(map_(shift), T(m))),
    (
        rules.swap_maps,
        map_(lambda y: map_(lambda x: x - y, ys), xs),
        T(map_(lambda v: map_(lambda u: v - u, xs), ys)),
    ),
    (rules.add_id, xs, b.id_(xs)),
    (rules.lift_id, b.id_(m), map_(b.id_, m)),
    (rules.id_to_transposes, b.id_(m), T(T(m))),
    (rules.id_to_copy, b.id_(c), c),
    (rules.fuse_reduce_map, reduce(add, c, map_(square, xs)), reduce_seq(add_square, c, xs)),
    (rules.fission_reduce, reduce_seq(add_square, c, ys), reduce(add, c, map_(square, ys))),
    (
        rules.block_reduce(2),
        reduce(mul, 1, ys),
        reduce_seq(lambda s, chunk: s * reduce(mul, 1, chunk), 1, split(2)(ys)),
    ),
    (
        rules.lift_reduce,
        map_(lambda r: reduce_seq(add_square, c, r), m),
        reduce_seq(elementwise(add_square), b.generate(lambda i: c), T(m)),
    ),
    (
        rules.lift_reduce,
        map_(lambda p: fst(p) + reduce_seq(add_square, 0, snd(p)), rows),
        reduce_seq(elementwise(add_square), fst(unzip(rows)), T(snd(unzip(rows)))),
    ),
    (
        rules.lift_reduce,
        map_(lambda r: reduce_seq(elementwise(b.sub), fst(unzip(r)), T(snd(unzip(r)))), blocks),
        reduce_seq(elementwise(elementwise(b.sub)), fst(halves), T(map_(T, snd(halves)))),
    ),
    (
        rules.lift_reduce,
        map_(lambda r: reduce(add, reduce(mul, 1, r), r), m),
        reduce(elementwise(add), map_(reduce(mul, 1), m), T(map_(lambda r: r, m))),
    ),
    (
        rules.vectorize(2),
        map_(shift, xs),
        b.as_scalar(map_(lambda v: v + b.vector_from_scalar(c), vectors(xs))),
    ),
    (
        rules.vectorize(2),
        map_(lambda p: fst(p) - snd(p), zip_(xs, ys)),
        b.as_scalar(
            map_(
                lambda p: fst(p) - snd(p),
                zip_(vectors(fst(unzip(zip_(xs, ys)))), vectors(snd(unzip(zip_(xs, ys))))),
            )
        ),
    ),
    (rules.parallel, map_(add(c), xs), b.map_par(add(c), xs)),
    (rules.sequential, map_(shift, xs), b.map_seq(shift, xs)),
    (rules.sequential_reduce, reduce(add, 0, xs), reduce_seq(add, 0, xs)),
    (rules.unroll, reduce_seq(add, 0, xs), b.reduce_seq_unroll(add, 0, xs)),
    (rules.unroll, b.map_seq(shift, xs), b.map_seq_unroll(shift, xs)),
]


@pytest.mark.parametrize("rule, left, right", EQUATIONS, ids=[str(e[0]) for e in EQUATIONS])
def test_equation(rule, left, right):
    left = infer(left)
    result = topdown(rule)(left).unwrap().root
    assert alpha_equal(tidy(result).root, tidy(infer(right)).root)
    assert np.array_equal(value(result), value(left))


def test_beta_and_eta():
    f = infer(add(c))
    expanded = rules.eta_abstraction(f).root
    assert isinstance(expanded, Lambda) and rules.eta_reduction(expanded).root == f
    assert rules.beta_reduction(infer(expanded(2))).root == infer(c + 2)


def over_rows(outer, op, z):
    return map_(lambda p: outer(fst(p), reduce_seq(op(p), z, snd(p))), rows)


def with_own_start(r):
    op = elementwise(lambda s, v: s + v * reduce(add, 0, fst(unzip(r))))
    return reduce_seq(op, fst(unzip(r)), T(snd(unzip(r))))


REFUSALS = [
    (rules.eta_reduction, map_(square, xs), "uses the parameter"),
    (rules.eta_abstraction, xs, "not a function"),
    (rules.map_fission, map_(lambda v: v + v * v, xs), "uses the element too"),
    (rules.map_fission, map_(lambda v: c + v, xs), "only one step"),
    (rules.split_join(3), map_(square, xs), "3 does not divide the length 4"),
    (rules.split_join(0), map_(square, xs), "positive integer"),
    (rules.add_split(2), c, "not an array"),
    (rules.id_to_transposes, b.id_(xs), "fewer than two"),
    (rules.move_transpose, T(map_(lambda r: map_(add(reduce(add, 0, r)), r), m)), "same function"),
    (rules.swap_maps, map_(lambda r: map_(shift, r), m), "depends on the outer loop"),
    (rules.fission_reduce, reduce_seq(lambda s, v: s - v * v, 0, xs), "associative"),
    (rules.fission_reduce, reduce_seq(lambda s, v: add(v)(s * v), 0, xs), "not the accumulator"),
    (rules.fission_reduce, reduce_seq(lambda s, v: s + s * v, 1, xs), "on the accumulator"),
    (rules.fission_reduce, reduce_seq(lambda s, v: s + c * c, 1, xs), "on the element"),
    (rules.block_reduce(3), reduce(add, 0, xs), "3 does not divide"),
    (rules.block_reduce(2), reduce(b.sub, 0, xs), "associative"),
    (rules.block_reduce(2), reduce(add_square, 0, xs), "associative"),
    (rules.block_reduce(2), reduce(add, 1, xs), "neutral"),
    (rules.block_reduce(2), reduce(mul, 0, xs), "neutral"),
    (
        rules.lift_reduce,
        map_(lambda r: reduce_seq(lambda s, v: s + reduce(add, v, r), 0, r), m),
        "depends on the row",
    ),
    (rules.lift_reduce, over_rows(add, lambda p: add, 1), "neutral"),
    (rules.lift_reduce, over_rows(b.sub, lambda p: b.sub, 0), "associative"),
    (rules.lift_reduce, over_rows(add, lambda p: mul, 0), "outer operator"),
    (rules.lift_reduce, over_rows(add, lambda p: lambda s, v: s + s * v, 0), "outer operator"),
    (rules.lift_reduce, over_rows(add, lambda p: lambda s, v: s + fst(p), 0), "on the row"),
    (rules.lift_reduce, map_(with_own_start, blocks), "depends on the row"),
    (rules.vectorize(3), map_(square, xs), "3 does not divide the length 4"),
    (rules.vectorize(2), map_(square, vectors(xs)), "not from scalars"),
    (rules.vectorize(2), map_(lambda v: reduce(add, v, ys), xs), "not plain arithmetic"),
    (rules.parallel, map_(T, t), "only rearranges"),
]


@pytest.mark.parametrize("rule, term, reason", REFUSALS, ids=[str(r[0]) for r in REFUSALS])
def test_side_condition(rule, term, reason):
    failure = topdown(rule)(infer(term))
    assert not failure and reason in failure.reason


def test_a_fused_sum_of_squares_cannot_be_blocked():
    fused = rules.fuse_reduce_map(infer(reduce(add, 0, map_(square, xs)))).unwrap()
    assert not topdown(rules.block_reduce(2))(fused)
