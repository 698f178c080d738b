"""The schedules and the strategies that they are made of: values, loop nests and failures."""

import pickle

import numpy as np
import pytest
from stratagem.ir import Cursor
from stratagem.rise import (
    applied,
    at_outermost,
    benf,
    beta_reduction,
    cnf,
    copy_in_panels,
    dfnf,
    fuse_reduce_map,
    in_lambda,
    interchange,
    lower_to_c,
    map_nest,
    reorder,
    rnf,
    steps,
    store,
    tile,
)
from stratagem.rise.binding import alpha_equal
from stratagem.rise.building import (
    add,
    fst,
    map_,
    program,
    reduce,
    reduce_seq,
    snd,
    transpose,
    zip_,
)
from stratagem.rise.evaluation import evaluate
from stratagem.rise.matmul import cut, matmul, schedules
from stratagem.rise.terms import App, Lambda, Primitive, Var, spine
from stratagem.rise.types import Vector
from stratagem.strategies import count, normalize, seq, topdown

from rise_programs import array, data, lowered

KINDS = {"mapSeq": "", "mapPar": " parallel", "reduceSeq": " sum", "reduceSeqUnroll": " unrolled"}

# With M, N, K = 24, 40, 14, tiles of 8 and blocks of 2: io 3, jo 5, ko 7, ki 2, ii and ji 8.
PACKING = "5 parallel, 14, 1 of 8 lanes"
NESTS = {
    "baseline": ["24, 40, 14 sum"],
    "blocking": ["3, 5, 7 sum, 2 sum, 8, 8"],
    "vectorization": ["3, 5, 7 sum, 2 sum, 8, 1 of 8 lanes"],
    "loop_permutation": ["3, 5, 7 sum, 8, 2 sum, 1 of 8 lanes"],
    "array_packing": [PACKING, "3, 5, 7 sum, 8, 2 sum, 1 of 8 lanes"],
    "cache_blocks": [PACKING, "3, 5, 7 sum, 8, 2 unrolled, 1 of 8 lanes"],
    "parallel": [PACKING, "3 parallel, 5, 7 sum, 8, 2 unrolled, 1 of 8 lanes"],
}


def nests(term):
    """The loops round each piece of arithmetic, and round each copy to memory."""
    found = set()
    for place in Cursor(term).walk():
        node, loops, stored = place.node, [], False
        is_copy = isinstance(node, Lambda) and isinstance(node.body, Var)
        if not (is_copy or (isinstance(node, Primitive) and node.name == "mul")):
            continue
        while above := place.parent:
            match above.node:
                case App(Primitive(name), f) if name in KINDS and f is place.node:
                    signature = above.node.type
                    xs = (signature.result if "reduce" in name else signature).parameter
                    element = getattr(xs.element, "first", xs.element)
                    lanes = f" of {element.lanes} lanes" if isinstance(element, Vector) else ""
                    loops.append(f"{xs.size}{KINDS[name]}{lanes}")
                case App(Primitive("toMem")):
                    stored = True
            place = above
        if stored or not is_copy:
            found.add(", ".join(reversed(loops)))
    return found


@pytest.mark.parametrize("name", NESTS)
def test_a_schedule_gives_its_loop_nest_and_the_product(name):
    term = lowered(schedules(8, 2, 8)[name], matmul(24, 40, 14))
    assert nests(term) == set(NESTS[name])
    a, b = data(24, 14), data(14, 40)
    assert np.array_equal(evaluate(term, a, b), a @ b)


@pytest.mark.parametrize("name", ["vectorization", "parallel"])
@pytest.mark.parametrize("sizes", [(4, 4, 4, 4, 4, 4), (8, 4, 6, 4, 3, 2), (2, 3, 2, 1, 1, 1)])
def test_other_tiles_give_the_product(name, sizes):
    m, n, k, *parameters = sizes
    a, b = data(m, k), data(k, n)
    term = lowered(schedules(*parameters)[name], matmul(m, n, k))
    assert np.array_equal(evaluate(term, a, b), a @ b)


def test_the_best_schedule_at_full_size():
    assert nests(lowered(schedules()["parallel"], matmul(1024, 1024, 1024))) == {
        "32 parallel, 1024, 1 of 32 lanes",
        "32 parallel, 32, 256 sum, 32, 4 unrolled, 1 of 32 lanes",
    }


def test_schedules_pickle():
    assert list(schedules()) == list(NESTS)
    for s in schedules(4, 2, 4).values():
        assert pickle.loads(pickle.dumps(s >> lower_to_c)) == s >> lower_to_c
    s, term = schedules(4, 2, 4)["parallel"], matmul(4, 8, 2)
    assert lowered(pickle.loads(pickle.dumps(s)), term) == lowered(s, term)


@pytest.mark.parametrize("name", ["vectorization", "parallel"])
@pytest.mark.parametrize(
    "sizes, lanes, reason",
    [
        ((30, 64, 8), 32, "32 does not divide the length 30"),
        ((64, 33, 8), 32, "32 does not divide the length 33"),
        ((64, 64, 7), 32, "4 does not divide the length 7"),
        ((64, 64, 8), 5, "5 does not divide the length 32"),
        ((64, 64, 8), 0, "a chunk's length is a positive integer, not 0"),
    ],
)
def test_a_size_that_does_not_fit_is_named(name, sizes, lanes, reason):
    failure = schedules(lanes=lanes)[name](matmul(*sizes))
    assert failure.reason == reason and reason in failure.explain()


def test_fusion_by_the_engines_own_combinators():
    def dot(row, col):
        return reduce_seq(lambda s, p: s + fst(p) * snd(p), 0, zip_(row, col))

    fused = seq(topdown(fuse_reduce_map), normalize(beta_reduction))(matmul(2, 3, 4)).root
    expected = program(
        lambda a, b: map_(lambda row: map_(lambda col: dot(row, col), transpose(b)), a),
        array(2, 4),
        array(4, 3),
    )
    assert alpha_equal(fused, expected)


def test_normal_forms():
    def form(function):
        return program(lambda m: transpose(function(m)), array(2, 3))

    short = form(lambda m: map_(map_(lambda x: 2 * (x + 1)), m))
    long = form(lambda m: map_(lambda r: map_(lambda x: 2 * (x + 1), r), m))
    apart = form(
        lambda m: map_(
            lambda r: map_(lambda x: 2 * x, r), map_(lambda r: map_(lambda x: x + 1, r), m)
        )
    )
    for s, before, after in [
        (benf, long, short),
        (dfnf, short, long),
        (dfnf, long, long),
        (rnf, short, apart),
        (cnf, apart, long),
    ]:
        assert alpha_equal(s(before).root, after), s


@pytest.mark.parametrize(
    "sizes, nest",
    [((2,), "3, 2, 20, 42"), ((2, 4), "3, 5, 2, 4, 42"), ((2, 4, 6), "3, 5, 7, 2, 4, 6")],
)
def test_tiling_in_any_number_of_dimensions(sizes, nest):
    squares = program(lambda xs: map_(map_(map_(lambda x: x * x)), xs), array(6, 20, 42))
    term = lowered(dfnf >> at_outermost(map_nest(len(sizes)), tile(*sizes)), squares)
    xs = data(6, 20, 42)
    assert nests(term) == {nest} and np.array_equal(evaluate(term, xs), xs * xs)


@pytest.mark.parametrize("s, nest", [(interchange(), "20, 6"), (tile(2, 4), "3, 5, 2, 4")])
def test_loops_over_separate_arrays(s, nest):
    outer = program(
        lambda xs, ys: map_(lambda x: map_(lambda y: x * y, ys), xs), array(6), array(20)
    )
    term, xs, ys = lowered(in_lambda(s), outer), data(6), data(20)
    assert nests(term) == {nest} and np.array_equal(evaluate(term, xs, ys), np.outer(xs, ys))


@pytest.mark.parametrize(
    "order, nest",
    [
        ([1, 2, 3, 4, 5, 6], "3, 5, 4, 4, 7 sum, 2 sum"),
        ([1, 2, 3, 5, 4, 6], "3, 5, 4, 7 sum, 4, 2 sum"),
        ([1, 5, 2, 3, 6, 4], "3, 7 sum, 5, 4, 2 sum, 4"),
        ([5, 1, 2, 6, 3, 4], "7 sum, 3, 5, 2 sum, 4, 4"),
        ([5, 6, 1, 2, 3, 4], "7 sum, 2 sum, 3, 5, 4, 4"),
    ],
)
def test_other_orders(order, nest):
    term = lowered(steps(cut(4, 2), reorder(order)), matmul(12, 20, 14))
    a, b = data(12, 14), data(14, 20)
    assert nests(term) == {nest} and np.array_equal(evaluate(term, a, b), a @ b)


def test_reorder_moves_only_reductions():
    failure = steps(cut(4, 2), reorder([2, 1, 3, 4, 5, 6]))(matmul(8, 8, 4))
    assert "only a reduction can move outwards" in failure.reason
    with pytest.raises(ValueError, match="each of 1 to 2 once"):
        reorder([1, 3])


def test_store_shares_equal_subterms():
    term = program(lambda stored: zip_(transpose(stored), transpose(stored)), array(3, 4))
    after = in_lambda(store(applied("transpose", 1), copy_in_panels(2)))(term).unwrap().root
    head, (_, rest) = spine(after.body)
    assert head.name == "let" and count(applied("transpose", 1), rest) == 0
    m = data(3, 4).tolist()
    assert np.array_equal(evaluate(after, m), evaluate(term, m))


@pytest.mark.parametrize(
    "function, reason",
    [
        (lambda a, b: zip_(transpose(a), transpose(b)), "subterms that differ"),
        (lambda a, b: map_(lambda m: transpose(m), a), "uses m, which is bound inside"),
        (lambda a, b: zip_(a, b), "there is no subterm"),
    ],
)
def test_store_refuses(function, reason):
    term = program(function, array(2, 2, 2), array(2, 2, 2))
    assert reason in in_lambda(store(applied("transpose", 1)))(term).reason


def test_lowering_chooses_every_loop_of_a_point_free_program():
    term = lowered(benf, program(lambda m: map_(reduce(add, 0), m), array(2, 3)))
    assert isinstance(term, Lambda)
    assert [count(applied(name, 0), term) for name in ("map", "reduce", "let")] == [0, 0, 1]
    assert np.array_equal(evaluate(term, data(2, 3)), data(2, 3).sum(axis=1))


def test_a_plain_sum_moves_outwards():
    term = program(lambda m: map_(reduce(add, 0), m), array(2, 3))
    after = reorder([2, 1])(term).unwrap().root
    assert spine(after.body)[0].name == "reduceSeq"
    assert np.array_equal(evaluate(after, data(2, 3)), data(2, 3).sum(axis=1))
    assert reorder([1, 3, 2])(term).reason == "it is not a nest of 3 loops"
