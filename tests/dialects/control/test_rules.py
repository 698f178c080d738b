"""What the simplifications of cf and scf make, what they leave alone, and what they cost."""

from itertools import product
from pathlib import Path

import pytest
from stratagem.dialects import arith
from stratagem.dialects.scf.rules.trip_count import trips
from stratagem.drivers import canonicalize, cse, loop_invariant_code_motion
from stratagem.ir import parse, to_text, verify
from stratagem.ir.mlir.attributes import as_type
from stratagem.listeners import Trace

import oracle


def functions(text):
    """By name, each function's body as mlir-opt prints it."""
    pieces = oracle.mlir_opt(text).strip().removesuffix("}").split("func.func @")[1:]
    return {name: rest.strip() for name, _, rest in (each.partition("(") for each in pieces)}


def test_each_function_simplifies_to_its_partner():
    text = Path(__file__).with_name("simplified.mlir").read_text()
    verify(result := canonicalize(parse(text)).root)
    given, made = functions(text), functions(to_text(result))
    wanted = {name: given[f"{name}_is"] for name in given if not name.endswith("_is")}
    assert len(wanted) * 2 == len(given) > 0
    for name, body in wanted.items():
        assert made[name] == body, name


def in_function(ops):
    return parse(f"func.func @f(%c: i1, %n: index, %x: i32) {{\n{ops}\nreturn\n}}")


ENDLESS = [
    "%r = scf.while : () -> i1 { %d = arith.cmpi eq, %x, %y : i32 \n scf.condition(%d) %d : i1 }"
    " do { ^b(%e: i1): scf.yield }",
    "%r = scf.execute_region -> i32 no_inline { cf.br ^a \n ^a: cf.cond_br %c, ^a, ^b \n"
    " ^b: %s = arith.muli %x, %y : i32 \n scf.yield %s : i32 }",
]


@pytest.mark.parametrize("loop", ENDLESS)
def test_a_loop_that_may_not_end_is_neither_erased_nor_hoisted_nor_merged(loop):
    module = in_function(
        f'%y = "other.get"() : () -> i32\n%one = arith.constant 1 : index\n'
        f"scf.for %i = %one to %n step %one {{\n{loop}\n{loop.replace('%r', '%again')}\n}}"
    )
    result = (loop_invariant_code_motion >> cse >> canonicalize)(module).root
    found = [op for op in result.walk() if op.name == loop.split()[2]]
    assert [op.parent.name for op in found] == ["scf.for"] * 2


@pytest.mark.parametrize(
    "ops",
    [
        "scf.forall (%i) in (1) { cf.assert %c, \"\" } {mapping = [#gpu.thread<x>]}",
        'scf.execute_region no_inline { cf.assert %c, "" \n scf.yield }',
        '%one = arith.constant 1 : i32 \n %end = arith.addi %x, %one : i32 \n'
        'scf.for %i = %x to %end step %one : i32 { cf.assert %c, "the sum may wrap" }',
        '"other.jump"(%x)[^a] : (i32) -> () \n ^a(%unused: i32):',
        '%false = arith.constant false \n cf.assert %false, ""',
    ],
)  # fmt: skip
def test_what_must_stay_stays(ops):
    module = in_function(ops)
    assert to_text(canonicalize(module).root) == to_text(module)


@pytest.mark.parametrize(("width", "unsigned"), list(product([1, 3], [False, True])))
def test_trips_agree_with_a_counter_that_wraps_and_with_one_that_does_not(width, unsigned):
    type_, size = as_type(f"i{width}"), 2**width
    numbers = range(size) if unsigned else range(-size // 2, size // 2)
    for lower, upper, step in product(numbers, numbers, [n for n in numbers if n > 0] or [0]):
        bounds = (arith.constant(number, type_) for number in (lower, upper, step))
        wanted = "none" if lower >= upper else "some"
        if step and len(range(lower, upper, step)) == 1 and lower + step in numbers:
            wanted = "one"
        assert trips(*bounds, type_, unsigned) == wanted


def chain(size):
    return "".join(
        f'cf.br ^b{n}(%x : i32)\n^b{n}(%a{n}: i32): "a.b"()  : () -> ()\n' for n in range(size)
    )


def regions(size):
    arms = 'cf.cond_br %d, ^a, ^b\n^a: "a.b"() : () -> ()\nscf.yield\n^b: scf.yield'
    return f'scf.execute_region {{ %d = "a.c"() : () -> i1\n{arms} }}\n' * size


def ifs(size):
    return 'scf.if %c { "a.b"() : () -> () }\n' * size


@pytest.mark.parametrize("program", [chain, regions, ifs])
def test_the_edits_grow_with_the_program_and_no_faster(program):
    def events(size):
        canonicalize(in_function(program(size)), listeners=[trace := Trace()])
        return len(trace.events)

    assert 0 < events(160) <= 4.5 * events(40)
