"""The front end, the printer, type inference and the evaluator."""

import math
import pickle

import numpy as np
import pytest
from stratagem import rise as r
from stratagem.ir import Cursor
from stratagem.rise import Array, Function, Index, Pair, RiseTypeError, Var, Vector, f32
from stratagem.rise.widening import at_vector_type
from stratagem.strategies import rule

ROW, GRID = Array(6, f32), Array(2, Array(3, f32))
XS = [3, 1, 4, 1, 5, 9]


def product(m, n, k):
    def dot(row, col):
        return r.reduce(r.add, 0, r.map_(lambda p: r.fst(p) * r.snd(p), r.zip_(row, col)))

    return r.program(
        lambda a, b: r.map_(lambda row: r.map_(lambda col: dot(row, col), r.transpose(b)), a),
        Array(m, Array(k, f32)),
        Array(k, Array(n, f32)),
    )


def test_a_matrix_product_agrees_with_numpy():
    random = np.random.default_rng(0)
    a, b = random.integers(-9, 9, (3, 5)), random.integers(-9, 9, (5, 4))
    assert str(product(3, 4, 5).type) == "3.5.f32 -> 5.4.f32 -> 3.4.f32"
    assert r.evaluate(product(3, 4, 5), a, b) == (a @ b).tolist()


MAPS = r.map_, r.map_seq, r.map_seq_unroll, r.map_par
FOLDS = r.reduce_seq, r.reduce_seq_unroll
MEANINGS = [
    *((lambda x, m=m: m(lambda v: 10 - v, x), "6.f32", [7, 9, 6, 9, 5, 1]) for m in MAPS),
    *((lambda x, f=f: f(lambda a, v: a * 10 + v, 2, x), "f32", 2314159) for f in FOLDS),
    (lambda x: r.reduce(r.mul, 1, x), "f32", 540),
    (lambda x: r.zip_(x, x), "6.(f32, f32)", list(zip(XS, XS))),
    (lambda x: r.unzip(r.map_(r.make_pair(0), x)), "(6.f32, 6.f32)", ([0] * 6, XS)),
    (lambda x: r.fst(r.make_pair(1, x)), "f32", 1),
    (lambda x: r.snd(r.make_pair(1, x)), "6.f32", XS),
    (lambda x: r.split(3)(x), "2.3.f32", [[3, 1, 4], [1, 5, 9]]),
    (lambda x: r.join(r.transpose(r.split(3)(x))), "6.f32", [3, 1, 1, 5, 4, 9]),
    (lambda x: r.idx(2, x) / 8, "f32", 0.5),
    (lambda x: -1 / (r.idx(1, x) - 1), "f32", -math.inf),
    (lambda x: r.generate(lambda i: r.idx(i, x) + 1), "6.f32", [4, 2, 5, 2, 6, 10]),
    (lambda x: r.zip_(r.generate(lambda i: 7), x), "6.(f32, f32)", [(7, v) for v in XS]),
    (lambda x: r.let(r.to_mem(x), lambda y: r.id_(y)), "6.f32", XS),
    (lambda x: r.as_vector_aligned(2)(x), "3.<2>f32", [[3, 1], [4, 1], [5, 9]]),
    (lambda x: r.reduce(r.add, r.vector_from_scalar(1), r.as_vector(3)(x)), "<3>f32", [5, 7, 14]),
    (
        lambda x: r.as_scalar(r.map_(lambda v: v * v, r.as_vector(2)(x))),
        "6.f32",
        [9, 1, 16, 1, 25, 81],
    ),
    (lambda x: r.slide(4, 2)(x), "2.4.f32", [[3, 1, 4, 1], [4, 1, 5, 9]]),
    (lambda x: r.slide(1, 5)(x), "2.1.f32", [[3], [9]]),
    (lambda x: r.slide(6)(x), "1.6.f32", [XS]),
    (lambda x: r.pad_clamp(2, 1)(x), "9.f32", [3, 3, *XS, 9]),
    (lambda x: r.pad_cst(0, 2)(7, x), "8.f32", [*XS, 7, 7]),
]


@pytest.mark.parametrize(("function", "type_", "value"), MEANINGS)
def test_each_primitive_has_its_type_and_meaning(function, type_, value):
    term = r.program(function, ROW)
    assert str(term.type.result) == type_
    assert r.evaluate(term, XS) == value
    assert all(place.node.type is not None for place in Cursor(term).walk())


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: r.split(4)(x), "in `split 4 x`, 4 does not divide the length 6"),
        (lambda x: r.as_vector(5)(x), "5 does not divide the length 6"),
        (lambda x: r.slide(3, 2)(x), "the length 6 is not 2 * n + 1"),
        (lambda x: r.slide(7)(x), "the length 6 is not 1 * n + 6"),
        (lambda x: r.split(0)(x), "a size must be an int of at least 1, not 0"),
        (lambda x: r.zip_(x, r.split(2)(x)), "`split 2 x` has type 3.2.f32, but 6.?data is needed"),
        (lambda x: r.map_(lambda y: r.fst(y), x), "`y` has type f32, but (?data, ?data) is needed"),
        (lambda x: x + 1, "`x` has type 6.f32, but ?scalar-or-vector is needed\n  in `x + 1`"),
        (lambda x: r.map_(lambda v: v + 1, r.as_vector(2)(x)), "but <2>f32 is needed"),
        (lambda x: r.map_(r.add, x), "`add` has type"),
        (lambda x: r.make_pair(x, lambda y: y), "`λy. y` has type ? -> ?, but ?data is needed"),
        (lambda x: x(1), "`x` has type 6.f32, so it cannot be applied to `1`"),
        (lambda x: r.id_(r.App(r.id_, lambda y: y)), "expected two terms"),
        (lambda x: lambda f: f(f), "`f` has type"),
        (lambda x: r.generate(lambda i: 1), "cannot infer the type of `generate`"),
        (lambda x: r.idx(6, x), "the index 6 is outside an array of length 6"),
        (lambda x: r.idx(0.5, x), "`0.5` has type ?scalar"),
        (lambda x: r.Primitive("sort")(x), "there is no primitive `sort`"),
        (lambda x: r.map_("text", x), "a function of terms, not 'text'"),
        (lambda x: Var("y", f32), "`y` is not bound"),
        (lambda x, y: x, "needs a type for each of (x, y), but got 1"),
    ],
)
def test_a_mistake_is_explained(function, message):
    with pytest.raises(RiseTypeError) as error:
        r.program(function, ROW)
    assert message in str(error.value)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Array(2, Function(f32, f32)),
        lambda: Pair(f32, Function(f32, f32)),
        lambda: Array(2.0, f32),
        lambda: Array(2, float),
        lambda: Vector(4, ROW),
        lambda: Index(-1),
    ],
)
def test_an_impossible_type_is_refused(make):
    with pytest.raises(RiseTypeError):
        make()


def test_sizes_are_solved_backwards_from_the_expected_type():
    term = r.infer(r.join(r.split(2)(r.pad_clamp(1, 1)(r.generate(lambda i: 1)))), ROW)
    assert term.argument.argument.argument.type == Array(4, f32)
    with pytest.raises(RiseTypeError, match=r"`xs` has type 6\.f32, but 2\.3\.f32 is needed"):
        r.infer(Var("xs", ROW), GRID)


def test_a_variable_has_one_type():
    with pytest.raises(RiseTypeError, match=r"`x` has type 6\.f32, but f32 is needed"):
        r.infer(r.Lambda(Var("x", ROW), Var("x", f32)))
    assert r.infer(r.Lambda(Var("x"), Var("x", f32))).type == Function(f32, f32)


def test_typed_subterms_are_kept():
    typed = product(2, 2, 2).body.body
    assert r.infer(typed) is typed
    assert r.infer(r.transpose(typed)).argument is typed


def test_a_scalar_function_is_retyped_for_vectors():
    pairs = Pair(f32, f32)
    scalar = r.program(lambda c, p: r.fst(p) * r.snd(c) + r.snd(p) / 2, pairs, pairs)
    wide = r.Lambda(scalar.parameter, at_vector_type(scalar.body, 2))
    assert str(wide.type) == "(f32, f32) -> (<2>f32, <2>f32) -> <2>f32"
    assert r.evaluate(wide, (0, 10), ([1, 2], [6, 8])) == [13, 24]
    with pytest.raises(RiseTypeError, match="no vector form"):
        at_vector_type(r.program(lambda xs, z: r.reduce(r.add, z, xs), ROW, f32).body, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "takes 1 argument"),
        ([[[1, 2, 3], [4, 5]]], "argument 1[1] has length 2, but 3.f32 is needed"),
        ([np.zeros((2, 3, 1))], "argument 1[0][0] has length 1, but f32 is needed"),
        (["ab"], "argument 1 is 'ab', but 2.3.f32 is needed"),
    ],
)
def test_the_evaluator_checks_its_arguments(arguments, message):
    with pytest.raises(RiseTypeError) as error:
        r.evaluate(r.program(lambda x: x, GRID), *arguments)
    assert message in str(error.value)


def test_brackets_are_printed_where_they_matter():
    term = r.program(lambda a, b: (a - (b - 1.5)) * -2 - a / (b * b) - b, f32, f32)
    assert str(term) == "λa. λb. (a - (b - 1.5)) * (-2) - a / (b * b) - b"
    assert str(r.map_(r.split(2), r.slide(3)(Var("x")))) == "map (split 2) (slide 3 1 x)"


def test_a_long_program_breaks_over_lines_and_has_a_short_repr():
    assert str(product(2, 2, 2)).splitlines() == [
        "λa. λb.",
        "  map",
        "    (λrow.",
        "      map (λcol. reduce add 0 (map (λp. fst p * snd p) (zip row col))) (transpose b))",
        "    a",
    ]
    total = sum([Var("x")] * 1000, Var("x"))
    assert str(total).split() == " + ".join("x" * 1001).split()
    assert len(repr(total)) == 72


def test_a_failure_shows_the_term_as_it_prints():
    @rule
    def never(term):
        return None

    assert "λx. x + 1" in str(never(r.program(lambda x: x + 1, f32)))


def test_types_and_parameters_are_no_children():
    term = r.program(lambda x: r.split(2)(x), ROW)
    paths = [place.path for place in Cursor(term).walk()][1:]
    assert paths == [".body", ".body.function", ".body.argument"]


def test_a_program_can_be_sent_to_another_process():
    term = product(2, 3, 4)
    assert pickle.loads(pickle.dumps(term)) == term


def chain(x, length):
    return sum([x] * length, x)


def typed_chain(length):
    """A term that no recursive function has seen yet."""
    plus = r.infer(r.add, Function(f32, Function(f32, f32)))
    term = x = Var("x", f32)
    for _ in range(length):
        term = plus(term, x)
    return term


@pytest.mark.parametrize(
    "action",
    [
        lambda: r.program(lambda x: chain(x, 2000), f32),
        lambda: r.infer(chain(r.Literal(1), 2000)),
        lambda: r.evaluate(chain(r.Literal(1), 2000)),
        lambda: r.compile_c(chain(r.Literal(1), 2000)),
        lambda: r.substitute(typed_chain(2000), "x", Var("y", f32)),
        lambda: r.free_variables(typed_chain(2000)),
        lambda: r.Lambda(Var("x", f32), typed_chain(2000)),
    ],
)
def test_a_term_that_is_too_deep_names_the_limit(action):
    with pytest.raises(RecursionError, match=r"nested too deeply .* limit of \d+: write a long"):
        action()
