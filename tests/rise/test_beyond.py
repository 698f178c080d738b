"""Beyond the paper: the eighth schedule, and the same rules on two other programs."""

import re

import numpy as np
import pytest
from stratagem.ir import Cursor
from stratagem.rise import (
    App,
    Primitive,
    add,
    applied,
    at_outermost,
    compile_c,
    evaluate,
    fst,
    join,
    map_,
    map_nest,
    pad_clamp,
    program,
    reduce,
    reorder,
    slide,
    snd,
    steps,
    tile,
    transpose,
    zip_,
)
from stratagem.rise.matmul import (
    baseline,
    matmul,
    parallel_outermost,
    register_tiles,
    unroll_innermost,
    vectorize_innermost,
)

from rise_programs import array, data, lowered

KINDS = {"mapSeq": "", "mapPar": " parallel", "reduceSeq": " sum", "reduceSeqUnroll": " unrolled"}
ROW_OF_SUMS = map_nest(1, applied("reduceSeq", 3))


def dot(xs, ys):
    return reduce(add, 0, map_(lambda p: fst(p) * snd(p), zip_(xs, ys)))


def uses_of(name, term):
    places = Cursor(term).walk()
    return [p for p in places if isinstance(p.node, Primitive) and p.node.name == name]


def nest(term):
    """The loops round the one multiplication, outermost first, and then what it multiplies."""
    (place,) = uses_of("mul", term)
    found = [str(place.node.type.parameter)]
    while above := place.parent:
        match above.node:
            case App(Primitive(name), f) if name in KINDS and f is place.node:
                rest = above.node.type.result if "reduce" in name else above.node.type
                found.append(f"{rest.parameter.size}{KINDS[name]}")
        place = above
    return ", ".join(reversed(found))


def assert_computes(term, expected, *arguments):
    np.testing.assert_array_equal(compile_c(term)(*arguments), expected)


@pytest.mark.parametrize(
    "m, n, k, rows, lanes, loops",
    [
        (24, 160, 7, 8, 32, "3 parallel, 5, 7 sum, 8, 1, <32>f32"),
        (20, 48, 33, 4, 16, "5 parallel, 3, 33 sum, 4, 1, <16>f32"),
        (3, 4, 1, 3, 4, "1 parallel, 1, 1 sum, 3, 1, <4>f32"),
    ],
)
@pytest.mark.usefixtures("cc")
def test_the_eighth_sums_a_small_tile_over_packed_panels(m, n, k, rows, lanes, loops):
    term = lowered(register_tiles(rows, lanes), matmul(m, n, k))
    assert nest(term) == loops
    (memory,) = uses_of("toMem", term)
    assert memory.node.type.result == array(n // lanes, k, lanes)
    a, b = data(m, k), data(k, n)
    assert_computes(term, a @ b, a, b)


@pytest.mark.usefixtures("cc")
def test_the_eighth_has_one_accumulator_and_no_division_in_its_c():
    source = compile_c(lowered(register_tiles(), matmul(24, 160, 7))).source
    code = re.sub(r"/\*.*?\*/", "", source)
    assert re.findall(r"float (?:acc|next|tmp)\w*\[(.*)\];", code) == ["8 * 32"]
    assert code.count("omp parallel for") == 2
    assert not set("/%") & set(code)


def test_the_eighth_means_the_same_to_the_evaluator():
    a, b = data(6, 5), data(5, 8)
    term = lowered(register_tiles(2, 4), matmul(6, 8, 5))
    np.testing.assert_array_equal(evaluate(term, a, b), a @ b)


@pytest.mark.parametrize(
    "m, n, why",
    [(20, 64, "8 does not divide the length 20"), (16, 40, "32 does not divide the length 40")],
)
def test_the_eighth_says_which_size_its_tile_does_not_divide(m, n, why):
    result = register_tiles()(matmul(m, n, 4))
    assert not result
    assert why in result.explain()


@pytest.mark.usefixtures("cc")
def test_a_matrix_vector_product_sums_eight_rows_at_once():
    matvec = program(lambda a, x: map_(lambda row: dot(row, x), a), array(24, 13), array(13))
    schedule = steps(
        baseline, at_outermost(ROW_OF_SUMS, tile(8)), reorder([1, 3, 2]), parallel_outermost
    )
    term = lowered(schedule, matvec)
    assert nest(term) == "3 parallel, 13 sum, 8, f32"
    a, x = data(24, 13), data(13)
    assert_computes(term, a @ x, a, x)


@pytest.mark.parametrize("clamped", [False, True])
@pytest.mark.usefixtures("cc")
def test_a_stencil_becomes_unrolled_vector_code(clamped):
    def convolve(image, weights):
        if clamped:
            image = pad_clamp(1, 1)(map_(pad_clamp(1, 1), image))
        windows = map_(transpose, slide(3)(map_(slide(3), image)))
        return map_(map_(lambda window: dot(join(window), join(weights))), windows)

    image, weights = data(5, 24) if clamped else data(7, 26), data(3, 3)
    schedule = steps(
        baseline,
        at_outermost(ROW_OF_SUMS, tile(8)),
        reorder([1, 2, 4, 3]),
        vectorize_innermost(8),
        parallel_outermost,
        unroll_innermost,
    )
    term = lowered(schedule, program(convolve, array(*image.shape), array(3, 3)))
    assert nest(term) == "5 parallel, 3, 9 unrolled, 1, <8>f32"
    padded = np.pad(image, int(clamped), mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
    assert_computes(term, (windows * weights).sum(axis=(2, 3)), image, weights)
