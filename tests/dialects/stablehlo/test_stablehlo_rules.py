"""`stablehlo.simplify`: what it does, what it must leave, and that it keeps meaning."""

import re
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from stratagem.cli import main
from stratagem.dialects import arith, stablehlo
from stratagem.drivers import canonicalize, cse, greedy
from stratagem.ir import equivalent, parse, to_text, verify
from stratagem.listeners import Trace
from stratagem.strategies import normalize, rule

from stablehlo_chains import Chains, interpret


def text_of(type_, body):
    """A function of `%x`, from ops split by `;`. `T` is the type of `%x`, and `[...]` a tensor."""
    lines = [re.sub(r"^(%\w+ = )", r"\1stablehlo.", each.strip()) for each in body.split(";")]
    result = re.split(r"-> | : ", lines[-1])[-1]
    text = "\n".join([f"func.func @main(%x: T) -> {result} {{", *lines, f"return %r : {result} }}"])
    return re.sub(r"\bt<", "tensor<", re.sub(r"\bT\b", type_, text))


def simplified(type_, body, strategy=canonicalize):
    verify(module := parse(text_of(type_, body)))
    verify(result := strategy(module).unwrap())
    return result


def names(module):
    return " ".join(op.name.split(".")[1] for op in list(module.walk())[2:-1])


def with_splat(op, element, number):
    return f"t<4x{element}>", (
        f"%c = constant dense<{number}> : t<{element}>;"
        f"%b = broadcast_in_dim %c, dims = [] : (t<{element}>) -> T; %r = {op} %x, %b : T"
    )


def converts(a, b, c):
    body = f"%0 = convert %x : (T) -> t<4x{b}>; %r = convert %0 : (t<4x{b}>) -> t<4x{c}>"
    return f"t<4x{a}>", body


def folding(op, element, a, b):
    body = f"%a = constant dense<{a}> : T; %b = constant dense<{b}> : T; %r = {op} %a, %b : T"
    return f"t<2x{element}>", body


QUANTIZED = "!quant.uniform<i8:f32, 0.5:3>"
SHARDED = '{mhlo.sharding = "{replicated}"}'
PAD = "%c = constant dense<0> : t<i8>; %r = pad %x, %c, low = [{}], high = [{}], interior = [0]"
KEPT = None

# fmt: off
CASES = [
    (*with_splat("add", "i32", 0), ""),
    (*with_splat("add", "f32", "-0.0"), ""),
    (*with_splat("add", "f32", "0.0"), KEPT),
    (*with_splat("subtract", "f32", "0.0"), ""),
    (*with_splat("subtract", "f32", "-0.0"), KEPT),
    (*with_splat("shift_left", "ui8", 0), ""),
    (*with_splat("multiply", "bf16", "1.0"), ""),
    (*with_splat("multiply", "i1", "true"), ""),
    (*with_splat("multiply", "complex<f32>", "(1.0,0.0)"), KEPT),
    (*with_splat("multiply", "f32", "0.0"), KEPT),
    (*with_splat("multiply", "i32", 0), "constant broadcast_in_dim"),
    (*with_splat("divide", "ui8", 1), ""),
    (*with_splat("and", "ui8", 255), ""),
    (*with_splat("and", "i8", 127), KEPT),
    (*with_splat("maximum", "ui8", 0), ""),
    (*with_splat("maximum", "i8", 0), KEPT),
    (*with_splat("maximum", "f32", "0xFF800000"), ""),
    (*with_splat("maximum", "f32", "0x7F800000"), KEPT),
    (*with_splat("minimum", "i1", "true"), ""),
    (*converts("f16", "f32", "f16"), ""),
    (*converts("f32", "f16", "f32"), KEPT),
    (*converts("f16", "bf16", "f32"), KEPT),
    (*converts("i8", "i32", "f32"), "convert"),
    (*converts("i8", "ui32", "i64"), KEPT),
    (*converts("i16", "f32", "i32"), "convert"),
    (*converts("i16", "f32", "i8"), KEPT),
    (*converts("i32", "f32", "i32"), KEPT),
    (*converts("complex<f32>", "f32", "complex<f32>"), KEPT),
    (*folding("add", "f32", "[1.0, 2.0]", "0.5"), "constant"),
    (*folding("add", "f32", "1.0e-45", "3.0e-45"), KEPT),
    (*folding("divide", "f32", "0.0", "[0.0, 1.0]"), KEPT),
    (*folding("divide", "i8", "4", "[0, 1]"), KEPT),
    (*folding("divide", "i8", "-128", "-1"), KEPT),
    (*folding("power", "f32", "2.0", "0.3"), KEPT),
    ("t<i32>", "%c = constant dense<16842753> : T; %r = convert %c : (T) -> t<bf16>", KEPT),
    ("t<i32>", "%c = constant dense<257> : T; %r = convert %c : (T) -> t<bf16>", "constant"),
    ("t<4xi8>", "%r = compare LE, %x, %x : (T, T) -> t<4xi1>", "constant"),
    ("t<4xf32>", "%r = compare EQ, %x, %x : (T, T) -> t<4xi1>", KEPT),
    ("t<?xi8>", "%r = subtract %x, %x : T", KEPT),
    ("t<?xf32>", "%0 = negate %x : T; %r = negate %0 : T", ""),
    ("t<?xf32>", "%0 = negate %x : T; %r = negate %0 : (T) -> t<4xf32>", KEPT),
    (f"t<4x{QUANTIZED}>", "%0 = negate %x : T; %r = negate %0 : T", KEPT),
    ("t<4xf32>", f"%0 = negate %x {SHARDED} : T; %r = negate %0 : T", KEPT),
    ("t<4xf32>", f"%r = reshape %x {SHARDED} : (T) -> T", KEPT),
    ("t<2x2xf32>", "%r = transpose %x, dims = [1, 0] : (T) -> T", KEPT),
    ("t<2x2xf32>", "%r = broadcast_in_dim %x, dims = [1, 0] : (T) -> T", KEPT),
    ("t<?x2xf32>", "%0 = transpose %x, dims = [1, 0] : (T) -> t<2x?xf32>;"
     "%r = transpose %0, dims = [1, 0] : (t<2x?xf32>) -> T", ""),
    ("t<4xi8>", PAD.format(0, 0) + " : (T, t<i8>) -> T", ""),
    ("t<4xi8>", PAD.format(1, -1) + " : (T, t<i8>) -> T", KEPT),
    ("t<4xi8>", "%r = concatenate %x, dim = 0 : (T) -> T", ""),
    ("t<4xi8>", "%0 = slice %x [0:0] : (T) -> t<0xi8>;"
     "%r = concatenate %0, %x, dim = 0 : (t<0xi8>, T) -> T", ""),
    ("t<4xi8>", "%r = concatenate %x, %x, dim = 0 : (T, T) -> t<8xi8>", KEPT),
    ("t<4xi8>", "%0 = not %x : T; %1 = tuple %0, %x : tuple<T, T>;"
     "%r = get_tuple_element %1[1] : (tuple<T, T>) -> T", ""),
    ("t<4xi8>", "%0 = broadcast %x, sizes = [3] : (T) -> t<3x4xi8>;"
     "%r = transpose %0, dims = [1, 0] : (t<3x4xi8>) -> t<4x3xi8>", "broadcast_in_dim"),
]
# fmt: on


@pytest.mark.parametrize("type_, body, expected", CASES)
def test_what_is_left(type_, body, expected):
    if expected is KEPT:
        expected = names(parse(text_of(type_, body)))
    assert names(simplified(type_, body)) == expected
    assert names(simplified(type_, body, greedy(stablehlo.simplify))) == expected


def test_random_chains_keep_their_bits():
    trace = Trace()
    for seed in range(6):
        chains = Chains(Random(seed), 150)
        verify(result := canonicalize(chains.function, listeners=[trace]).unwrap())
        for found, expected in zip(interpret(result, chains.arguments), chains.expected):
            # The text tells 0.0 from -0.0, and not one NaN from another.
            assert (found.dtype, repr(found.tolist())) == (expected.dtype, repr(expected.tolist()))
    once = cse(result)
    assert equivalent((canonicalize >> cse)(once), once)
    unused = {rule.name for rule in stablehlo.simplify} - {event.rule for event in trace.events}
    assert unused == {"pad_nothing", "concatenate_one", "element_of_tuple"}


def test_a_broadcast_is_not_materialised():
    body = """%a = constant dense<[1.0, 2.0]> : t<2xf32>; %b = constant dense<0.5> : T;
        %0 = broadcast_in_dim %a, dims = [1] : (t<2xf32>) -> T; %r = multiply %0, %b : T"""
    result = simplified("t<1000000000x2xf32>", body)
    *_, constant, broadcast, _ = result.walk()
    assert constant.value.values == (0.5, 1.0)
    assert stablehlo.constant_value(broadcast.result)[999_999_999].tolist() == [0.5, 1.0]


def test_folding_does_not_grow_large_constants():
    weights = f"%w = constant dense<{np.arange(2000).reshape(40, 50).tolist()}> : t<40x50xi16>;"
    flip = "%0 = reverse %w, dims = [0] : T;"
    cases = {
        flip + "%r = add %x, %0 : T": "constant add",
        flip + "%1 = add %x, %0 : T; %r = add %1, %w : T": "constant reverse add add",
        "%r = convert %w : (T) -> t<40x50xi8>": "constant",
        "%r = convert %w : (T) -> t<40x50xf32>": "constant convert",
    }
    for body, expected in cases.items():
        assert names(simplified("t<40x50xi16>", weights + body)) == expected


def test_a_cycle_in_a_graph_region_is_left():
    module = parse("""%a = stablehlo.negate %b : tensor<f32>
        %b = stablehlo.negate %a : tensor<f32>
        %c = stablehlo.maximum %c, %c : tensor<f32>
        "test.use"(%b, %c) : (tensor<f32>, tensor<f32>) -> ()""")
    assert equivalent(canonicalize(module), module)


@pytest.mark.parametrize("driver", [greedy, normalize])
def test_a_use_before_its_definition_is_simplified_once_a_rule_has_moved_that(driver):
    module = parse("""%x = "test.x"() : () -> tensor<f32>
        %b = stablehlo.negate %a : tensor<f32>
        %a = stablehlo.negate %x : tensor<f32>
        "test.use"(%b) : (tensor<f32>) -> ()""")

    @rule("test.use")
    def put_in_order(op):
        b = op.operands[0].op
        a = b.operands[0].op if b.operands else b
        return a.move(after=a.operands[0].op) if b.is_before(a) else None

    assert '"test.use"(%x)' in to_text(driver(stablehlo.simplify | put_in_order)(module))


def test_the_command_has_the_group(tmp_path, capsys):
    (path := tmp_path / "in.mlir").write_text(text_of(*with_splat("add", "i32", 0)))
    for group in "stablehlo.simplify", "arith,stablehlo":
        assert main(["opt", str(path), f"--apply-greedily={group}"]) == 0
        assert "stablehlo" not in capsys.readouterr().out
    assert not {rule.name for rule in arith.simplify} & {rule.name for rule in stablehlo.simplify}


def test_without_numpy_only_the_folds_are_missing():
    body = with_splat("add", "i32", 0)[1].replace("%r =", "%s =") + "; %t = not %b : T"
    code = f"""import sys; sys.modules["numpy"] = None
from stratagem.drivers import canonicalize
from stratagem.ir import parse
print(canonicalize(parse({text_of("t<4xi32>", body + "; %r = multiply %s, %t : T")!r})))"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "stablehlo.not" in printed and "stablehlo.add" not in printed
