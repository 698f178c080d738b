"""The solver's meaning of each op is the Python backend's, and for StableHLO it is JAX's."""

import itertools
from random import Random

import numpy as np
import pytest
import z3
from stratagem.backends import UndefinedBehaviour, compile_module
from stratagem.backends.boundary import element_of
from stratagem.backends.runtime import Poison
from stratagem.dialects import builtin, func
from stratagem.ir import Draft, build, parse
from stratagem.ir.mlir.attributes import FloatType, as_type
from stratagem.ir.mlir.store.registry import all_op_names
from stratagem.laws.literals import numbers
from stratagem.laws.mlir_generator import _forms
from stratagem.laws.proofs.elements import scalar_function
from stratagem.laws.proofs.results import Deadline
from stratagem.laws.proofs.smt import terms
from stratagem.laws.proofs.smt.encoder import Run
from stratagem.laws.proofs.smt.fastmath import Choices, Mirrored

from effort import effort

TYPES = tuple(map(as_type, ["i1", "i5", "i64", "i70", "index", "f16", "bf16", "f32", "f64"]))
LIBRARY = """acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fpowi
    ipowi log log10 log1p log2 powf sin sincos sinh tan tanh"""
WITHOUT_MEANING = {"arith.scaling_extf", "arith.scaling_truncf"}
OPS = [
    name
    for name in all_op_names()
    if name.startswith(("arith.", "math.", "index.")) and not name.endswith("constant")
    if name not in WITHOUT_MEANING and name.removeprefix("math.") not in LIBRARY.split()
]
VARIANTS = {"isExact": "divsi divui shrsi shrui", "roundingmode": "truncf"}


def signatures(name):
    found = {(f.payload[0], f.parts): None for _, f in _forms(name, TYPES, True)}
    for head, parts in found:
        yield head, parts
        for key, names in VARIANTS.items():
            values = ["unit"] if key == "isExact" else [f"{n} : i32" for n in range(5)]
            for value in values if name.removeprefix("arith.") in names.split() else ():
                extra = parse(f'"x.y"() {{a = {value}}} : () -> ()').walk()
                properties = {**(head.properties or {}), key: [*extra][-1].attributes["a"]}
                yield Draft(name, (), head.types, properties=properties).head, parts


def draw(random, type_):
    """Bits, or None for poison."""
    value = numbers(type_).draw(random.randrange)
    bits = type_.to_bits(value) if isinstance(type_, FloatType) else value % (1 << type_.width)
    return bits if random.randrange(12) else None


def by_backend(compiled, types, bits):
    values = [Poison("") if b is None else element_of(t).from_bits(b) for b, t in zip(bits, types)]
    try:
        results = compiled.call_raw(values)
    except UndefinedBehaviour:
        return "undefined"
    results = results if isinstance(results, tuple) else [results]
    return [
        None if type(x) is Poison else "nan" if x != x else element_of(t).bits(x)
        for x, t in zip(results, compiled.signature.results)
    ]


def by_solver(function, types, bits):
    sorts = [terms.sort_of(each, function) for each in types]
    given = [terms.constant(b or 0, sort, b is None) for b, sort in zip(bits, sorts)]
    run = Run(function, given, Mirrored(Choices()), 4, (), Deadline.after(None))
    if terms.decided(run.undefined) is True:
        return "undefined"
    assert terms.decided(run.undefined) is False

    def value(x):
        if terms.decided(x.poison) is True:
            return None
        assert terms.decided(x.poison) is False
        is_nan = z3.is_fp(x.term) and terms.decided(z3.fpIsNaN(x.term)) is True
        return "nan" if is_nan else z3.simplify(terms.bits_of(x)).as_long()

    return [value(x) for x in run.results]


@pytest.mark.parametrize("name", OPS)
def test_the_solver_agrees_with_the_backend(name):
    random, found = Random(name), list(signatures(name))
    assert found
    for head, types in random.sample(found, min(len(found), effort(6, 60))):

        def body(*operands, head=head):
            return list(Draft.__new__(Draft).ir_fill(head, operands).results)

        module = build(builtin.module([func.func("f", types, body=body)]))
        compiled, (function,) = compile_module(module).f, module.children()
        for _ in range(effort(4, 25)):
            bits = [draw(random, each) for each in types]
            expected = by_backend(compiled, types, bits)
            assert by_solver(function, types, bits) == expected, f"{bits}\n{module}"


INTEGER = "add multiply maximum minimum and or xor"
SHIFTS = "shift_left shift_right_logical shift_right_arithmetic"
BINARY = {
    "i1": INTEGER,
    **dict.fromkeys(
        ["i8", "ui8"],
        f"{INTEGER} subtract divide remainder {SHIFTS}",
    ),
    "f32": "add subtract multiply divide remainder maximum minimum",
}
UNARY = {
    "i1": "not",
    "i8": "not negate abs sign popcnt count_leading_zeros",
    "ui8": "not negate popcnt count_leading_zeros",
    "f32": "negate abs sign sqrt floor ceil round_nearest_afz round_nearest_even",
}
SAMPLES = {
    "i1": np.array([False, True]),
    "i8": np.int8([0, 1, -1, 7, 8, -100, 127, -128]),
    "ui8": np.uint8([0, 1, 7, 8, 128, 255]),
    "f32": np.float32([0, -0.0, 1, -2.5, 0.5, 255.5, -128.9, 300, np.inf, -np.inf, np.nan]),
}


@pytest.mark.parametrize("element", BINARY)
def test_stablehlo_agrees_with_jax(jax, element):
    pairs = list(itertools.product(SAMPLES[element], repeat=2))
    t, mask = (f"tensor<{len(pairs)}x{each}>" for each in (element, "i1"))
    ops = [(f"{name} %x, %y : {t}", t) for name in BINARY[element].split()]
    ops += [(f"{name} %x : {t}", t) for name in UNARY[element].split()]
    ops += [(f"compare {d}, %x, %y : ({t}, {t}) -> {mask}", mask) for d in ("NE", "LT", "GE")]
    ops += [(f"clamp %y, %x, %r0 : {t}", t)]
    for other in (f"tensor<{len(pairs)}x{each}>" for each in (*BINARY, "i32", "f16")):
        ops += [(f"convert %x : ({t}) -> {other}", other)]
    lines = "\n".join(f"%r{n} = stablehlo.{op}" for n, (op, _) in enumerate(ops))
    names, types = ", ".join(f"%r{n}" for n in range(len(ops))), ", ".join(t for _, t in ops)
    module = parse(
        f"func.func @main(%x: {t}, %y: {t}) -> ({types}) {{\n{lines}\nreturn {names} : {types}\n}}"
    )
    expected = compile_module(module, backend="jax").main(*map(np.array, zip(*pairs)))
    ours = compile_module(scalar_function(next(module.children()), 0, to_run=True)).main
    for lane, pair in enumerate(pairs):
        for (op, _), column, found in zip(ops, expected, ours(*(each.item() for each in pair))):
            found = np.array(found).astype(column.dtype)
            assert repr(found.item()) == repr(column[lane].item()), (op, pair)
