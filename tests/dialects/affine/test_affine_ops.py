"""Affine's syntax, builders, effects and rules, judged by mlir-opt."""

from pathlib import Path

import pytest
from stratagem.dialects import affine, arith
from stratagem.drivers import canonicalize, cse, loop_invariant_code_motion
from stratagem.ir import ParseError, VerifyError, parse, to_text, verify

from dialect_texts import built, check_round_trip
from oracle import judged, mlir_opt

FORMS = Path(__file__).with_name("forms.mlir").read_text()


def test_syntax():
    check_round_trip(FORMS)


@pytest.mark.parametrize("strategy", [canonicalize, cse, loop_invariant_code_motion])
def test_every_form_stays_valid_and_keeps_its_effects(strategy):
    text = mlir_opt(to_text(strategy(parse(FORMS)).root))
    for name in "store", "vector_store", "prefetch", "dma_start", "dma_wait":
        assert text.count(f"affine.{name} ") == FORMS.count(f"affine.{name} ")


@pytest.mark.parametrize(
    ("names", "a", "b", "is_generic"),
    [("%d:2", "%d#0", "%d#1", True), ("%x, %y", "%x", "%y", False)],
)
def test_subscripts_that_mlir_could_not_parse_are_printed_generically(names, a, b, is_generic):
    body = f"{names} = affine.delinearize_index %n into (4) : index, index"
    body += apply("%k", "(a, b) -> (a + b)", f"({a}, {b})")
    module = parse(function(f"{body} affine.store %n, %m[%k] : memref<?xindex>"))
    text = to_text(canonicalize(module).root)
    assert "affine.apply" not in mlir_opt(text)
    assert ('"affine.store"' in text) == is_generic


def stepping(step):
    return function(f"affine.parallel (%i) = (0) to (8) step ({step}) {{}}")


@pytest.mark.parametrize("step", ["2 * 2", "(3 + 4) floordiv 2", "7 mod 4", "2 - 5", "0x10"])
def test_a_parallel_step_is_any_constant_expression(step):
    text = to_text(parse(stepping(step)))
    assert '"affine.parallel"' not in text
    assert mlir_opt(text) == mlir_opt(stepping(step))


@pytest.mark.parametrize("step", ["%n", "1 floordiv 0", "9223372036854775807 + 1", "", "2, 3"])
def test_other_parallel_steps_are_errors(step):
    with pytest.raises((ParseError, VerifyError)):
        verify(parse(stepping(step)))


def test_builders():
    def body(m, n):
        def tile(i):
            end = [affine.apply(lambda i: i + 4, [i]), n]
            return affine.for_(i, end, body=lambda j: affine.store(zero, m, [j]))

        zero = arith.constant(0, "i8")
        total = affine.parallel([0], [n], reductions=["addi"], body=lambda i: affine.load(m, [i]))
        return [affine.for_(0, n, 4, body=tile), total]

    assert "to min " in built(["memref<?xi8>", "index"], body)


def test_a_folded_op_is_a_number_or_a_value_if_it_can_be():
    x, y = next(
        parse("func.func @f(%x: index, %y: index) { return }").children()
    ).body.entry.arguments
    assert affine.folded(affine.min, lambda i, n: (4, n - i), [8, 10]) == 2
    total = affine.folded(affine.apply, lambda a, b: a + b, [x, y])
    assert affine.folded(affine.apply, lambda a, b: a - b, [total, y]) == x


def function(body):
    return f"""func.func @f(%n: index, %m: memref<?xindex>) {{
      %c2 = arith.constant 2 : index  %c7 = index.constant 7  {body}  return }}"""


def use(name):
    return f' "a.use"({name}) : (index) -> () '


def apply(name, text, operands):
    return f" {name} = affine.apply affine_map<{text}>{operands} "


def in_loop(body):
    return f"affine.for %i = 0 to %n {{ {body} }}"


NEXT = apply("%k", "(d) -> (d + 1)", "(%i)")
RULES = {
    "constants": (
        apply("%k", "(a, b) -> ((a - b) mod 3)", "(%c2, %c7)") + use("%k"),
        "%k = arith.constant 1 : index" + use("%k"),
    ),
    "needless results": (
        "%k = affine.min affine_map<(a, b) -> (a + 3, b + 1)>(%n, %n) {a.b}" + use("%k"),
        apply("%k", "(a) -> (a + 1)", "(%n) {a.b}") + use("%k"),
    ),
    "subscript": (
        in_loop(NEXT + "affine.store %i, %m[%k * 2 + %c2] : memref<?xindex>"),
        in_loop("affine.store %i, %m[%i * 2 + 4] : memref<?xindex>"),
    ),
    "bound": (
        in_loop(NEXT + f"affine.for %j = %c2 to affine_map<(a, b) -> (a)>(%k, %n) {{{use('%j')}}}"),
        in_loop(f"affine.for %j = 2 to affine_map<(a) -> (a + 1)>(%i) {{{use('%j')}}}"),
    ),
    "one trip": (
        in_loop(
            f"{NEXT} affine.for %j = affine_map<(a) -> (a)>(%i) to affine_map<(a) -> (a)>(%k)"
            f"{{{use('%j')}}}"
        ),
        in_loop(use("%i")),
    ),
    "no trip": (f"affine.for %j = %c7 to %c2 {{{use('%j')}}}", ""),
    "false condition": (
        f"affine.if affine_set<(a, b) : (a >= 0, b == 0)>(%n, %c2) {{}} else {{{use('%n')}}}",
        use("%n"),
    ),
    "digits": (
        "%d:2 = affine.delinearize_index %c7 into (%c2) : index, index "
        "%k = affine.linearize_index [%d#1, %d#0] by (%n, 10) : index" + use("%k"),
        "%k = arith.constant 13 : index" + use("%k"),
    ),
    "a symbol that becomes a dimension": (
        in_loop(
            "%z = arith.constant 0 : index %j = arith.addi %i, %z : index"
            + apply("%k", "()[s] -> (s + 1)", "()[%j]")
            + use("%k")
        ),
        in_loop(NEXT + use("%k")),
    ),
    "unused reads": (in_loop("%x = affine.load %m[%i] : memref<?xindex>"), ""),
}


@pytest.mark.parametrize("name", RULES)
def test_canonicalize(name):
    before, after = RULES[name]
    expected = f"func.func @f(%n: index, %m: memref<?xindex>) {{ {after} return }}"
    assert judged(to_text(canonicalize(parse(function(before))).root)) == judged(expected)


@pytest.mark.parametrize(
    ("op", "moves"),
    [
        ("affine.apply affine_map<(a) -> (a floordiv 2)>(%n)", True),
        ("affine.min affine_map<(a) -> (a, 2)>(%n)", True),
        ("affine.for %j = 0 to %n iter_args(%a = %n) -> index { affine.yield %j : index }", True),
        ("affine.apply affine_map<(a) -> (a floordiv 2)>(%i)", False),
        ("affine.apply affine_map<()[s] -> (2 floordiv s)>()[%n]", False),
        ("affine.load %m[0] : memref<?xindex>", False),
    ],
)
@pytest.mark.parametrize("loop", ["affine.for %i = 0 to %n", "affine.parallel (%i) = (0) to (%n)"])
def test_only_what_is_safe_is_hoisted(loop, op, moves):
    module = loop_invariant_code_motion(parse(function(f"{loop} {{ %k = {op} {use('%k')} }}"))).root
    (user,) = (each for each in module.walk() if each.name == "a.use")
    assert (user.operands[0].block != user.block) == moves


def test_what_an_unknown_op_computes_is_not_known_to_be_a_dimension():
    body = '%x = "a.make"() : () -> index' + apply("%y", "(a, b) -> (a + b)", "(%i, %x)")
    verify(parse(judged(function(in_loop(body + apply("%z", "()[s] -> (s)", "()[%y]"))))))


def test_composing_does_not_double_a_map_at_every_step():
    steps = (apply(f"%k{n + 1}", "(d) -> (d floordiv 2 + d mod 3)", f"(%k{n})") for n in range(12))
    body = apply("%k0", "(d) -> (d)", "(%n)") + "".join(steps) + use("%k12")
    text = to_text(canonicalize(parse(function(body))).root)
    assert 1 < text.count("affine.apply") < 12
    assert len(text) < 2000
