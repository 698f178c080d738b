"""Affine expressions, maps and sets, against mlir-opt and against plain integer arithmetic."""

import itertools
import pickle
import random
import re

import pytest
from stratagem.ir import ParseError, parse_attribute, parse_type
from stratagem.ir.attributes import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineMapAttr,
    AffineSymbol,
    IntegerSetAttr,
)

from oracle import mlir_opt

HEADING = "(d0, d1, d2)[s0, s1]"
SMALL = [0, 1, 1, 2, 2, 3, 4, 4, 6, 8, 12]
HUGE = [*SMALL, 2**63 - 1, 2**62, 2**32]
d0, d1, s0 = AffineDim(0), AffineDim(1), AffineSymbol(0)


def generate(rng, depth, numbers=SMALL, dims=True, pure=False):
    """An expression as MLIR text, and as Python text."""
    if depth == 0 or rng.random() < 0.1:
        leaf = str(rng.choice([rng.choice(numbers), "s0", "s1", *["d0", "d1", "d2"] * dims]))
        return leaf, leaf
    kind = rng.choice(
        ["+", "+", "+", "-", "-", "*", "*", "floordiv", "ceildiv", "mod", "neg", "rem"]
    )
    a, x = generate(rng, depth - 1, numbers, dims, pure)
    if kind in ("+", "-"):
        b, y = generate(rng, depth - 1, numbers, dims, pure)
    elif pure or rng.random() < 0.75:
        b = y = str(rng.choice(numbers[1:]) * (1 if pure else rng.choice([1, 1, 1, 1, -1, 0])))
    else:
        b, y = generate(rng, min(depth - 1, 1), numbers, False)
    if kind == "neg":
        return f"-{a}", f"(-{x})"
    if kind == "rem":
        return f"({a} - ({a} floordiv {b}) * {b})", f"({x} - ({x} // {y}) * {y})"
    python = {"floordiv": f"{x} // {y}", "ceildiv": f"-(-{x} // {y})", "mod": f"mod({x}, {y})"}
    return f"({a} {kind} {b})", f"({python.get(kind, f'{x} {kind} {y}')})"


def as_mlir_prints(texts, *flags):
    ops = (f'"x.y"() {{a = affine_map<{HEADING} -> ({text})>}} : () -> ()' for text in texts)
    printed = mlir_opt(
        "func.func @f() {\n" + "\n".join(ops) + "\nreturn }", "--mlir-print-local-scope", *flags
    )
    return re.findall(r"-> \((.*)\)>", printed)


def read(text):
    return AffineMapAttr(f"{HEADING} -> ({text})").results[0]


@pytest.mark.parametrize("numbers", [SMALL, HUGE], ids=["small", "huge"])
def test_expressions_print_as_in_mlir_and_read_back(numbers):
    rng = random.Random(1)
    texts = [generate(rng, rng.randint(1, 4), numbers)[0] for _ in range(1500)]
    texts += [re.sub(r"\((\w+ [-+*] \w+)\)(?= [-+] )", r"\1", text) for text in texts[:300]]
    texts = [text for text in texts if "d" in text or "s" in text]
    ours, theirs = [*map(read, texts)], as_mlir_prints(texts)
    assert [*map(str, ours)] == theirs
    assert as_mlir_prints(each.format() for each in ours) == theirs
    assert all(read(each.format()) is each for each in ours)


def test_simplify_agrees_with_mlir_on_pure_affine_expressions():
    rng = random.Random(2)
    ours = [read(generate(rng, rng.randint(1, 4), pure=True)[0]) for _ in range(800)]
    theirs = as_mlir_prints((each.format() for each in ours), "--affine-simplify-structures")
    assert [str(each.simplify()) for each in ours] == theirs


def test_simplification_keeps_the_value():
    def mod(a, b):
        return a % max(b, 0)

    rng, compared = random.Random(3), 0
    for _ in range(1000):
        text, python = generate(rng, rng.randint(1, 4))
        expr, point = (
            read(text),
            [rng.randint(-20, 20) for _ in range(3)] + rng.sample(range(1, 9), 2),
        )
        try:
            wanted = eval(python, dict(zip(["d0", "d1", "d2", "s0", "s1"], point), mod=mod))
            found = [each.evaluate(point[:3], point[3:]) for each in (expr, expr.simplify())]
        except ArithmeticError:
            continue
        assert found == [wanted, wanted], text
        assert expr.substitute(point[:3], point[3:]) is AffineConstant(wanted)
        compared += 1
    assert compared > 600


def test_operators_and_matching():
    assert str(2 + d0 + d0 - d1 * 0 + 3) == "d0 * 2 + 5"
    assert (
        str((7 - d0).ceildiv(s0) + 9 // s0 + 9 % s0)
        == "(-d0 + 7) ceildiv s0 + 9 floordiv s0 + 9 mod s0"
    )
    match 4 * d1:
        case AffineBinary("*", AffineDim(position), AffineConstant(factor)):
            assert (position, factor) == (1, 4)
        case other:
            pytest.fail(repr(other))
    assert (d0 + s0 // 2).format(lambda v: "%n" if v.is_symbolic else "%i") == "%i + %n floordiv 2"
    assert (d0 % 3).is_pure_affine
    assert not (d0 % s0).is_pure_affine


def test_composition_is_evaluation_in_turn():
    outer = AffineMapAttr.from_callable(lambda i, j, n: (j * n, (i + j) // 3), num_symbols=1)
    inner = AffineMapAttr("(i)[m] -> (i mod 4, m - i)")
    for i, n, m in itertools.product(range(-3, 4), repeat=3):
        wanted = outer.evaluate(inner.evaluate([i], [m]), [n])
        assert outer.compose(inner).evaluate([i], [n, m]) == wanted


def test_permutations():
    for order in itertools.permutations(range(3)):
        forward = AffineMapAttr.permutation(order)
        assert forward.is_permutation
        assert forward.evaluate([0, 1, 2]) == forward.positions == order
        assert forward.inverse_permutation().compose(forward) is AffineMapAttr.identity(3)
    projection = AffineMapAttr("(i, j, k) -> (k, i)")
    assert projection.is_projected_permutation
    assert not projection.is_permutation
    assert projection.inverse_permutation() is None
    assert not AffineMapAttr("(i, j) -> (i, i)").is_projected_permutation
    assert AffineMapAttr.constant(4, -1).constants == (4, -1)


def test_dropping_unused_variables():
    wide = AffineMapAttr("(i, j, k)[m, n] -> (k + n, i)")
    assert (wide.used_dims, wide.used_symbols) == ((0, 2), (1,))
    assert wide.drop_unused().body == "(d0, d1)[s0] -> (d1 + s0, d0)"
    assert wide.drop_unused(dims=False).body == "(d0, d1, d2)[s0] -> (d2 + s0, d0)"


def test_sets():
    found = parse_attribute("affine_set<(i)[n] : (i <= n, i mod 2 == 1)>")
    assert found is IntegerSetAttr.get(1, 1, [s0 - d0, d0 % 2 - 1], [False, True])
    assert [i for i in range(9) if found.contains([i], [5])] == [1, 3, 5]
    assert IntegerSetAttr("() : ()").contains()


def test_a_layout_that_simplifies_to_the_identity_is_dropped():
    assert parse_type("memref<4xf32, affine_map<(i) -> (2 * i - i)>>") is parse_type(
        "memref<4xf32>"
    )


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: d0 * d1, ValueError, "non-affine"),
        (lambda: 4 // d1, ValueError, "non-affine"),
        (lambda: d0 + 2**63, ValueError, "out of range"),
        (lambda: d0 + 0.5, TypeError, "integer"),
        (lambda: d1.evaluate([1]), ValueError, "no value was given for d1"),
        (lambda: (d0 % s0).evaluate([1], [-2]), ArithmeticError, "undefined"),
        (lambda: AffineMapAttr.get(1, 0, [d1]), ValueError, "d1 is not among"),
        (lambda: AffineMapAttr.permutation([0, 0]), ValueError, "not a permutation"),
        (lambda: AffineMapAttr.identity(2).compose(AffineMapAttr.identity(1)), ValueError, "2 res"),
        (lambda: AffineMapAttr("(i) -> (i +)"), ParseError, "expected an affine expression"),
    ],
)
def test_errors(make, error, message):
    with pytest.raises(error, match=message):
        make()


@pytest.mark.parametrize(
    "text",
    [
        "(" + " + ".join(["d0 * 2", "d1 * 4"] * 1500) + ") floordiv 2",
        "(d0 + " * 3000 + "d1" + ")" * 3000,
        "(" * 3000 + "d0" + " floordiv 2 + d1)" * 3000,
    ],
    ids=["long", "right", "left"],
)
def test_large_expressions_do_not_recurse(text):
    expr = read(text)
    assert pickle.loads(pickle.dumps(expr)) is expr
    assert expr.simplify().evaluate([5, 7]) == expr.evaluate([5, 7])
