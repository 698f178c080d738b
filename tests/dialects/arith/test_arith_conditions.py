"""What rules and checks do with shapes, attributes, cycles and ill-formed ops."""

import pickle

import pytest
from stratagem.dialects import arith
from stratagem.drivers import canonicalize, greedy
from stratagem.ir import IRError, ParseError, parse, to_text, verify

import oracle


def function(arguments, body, result):
    return f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def simplified(text):
    return to_text(canonicalize(parse(text)).root)


def test_a_rebuilt_op_keeps_its_attributes_and_the_flags_that_hold():
    body = """%m = arith.constant 100 : i8
              %a = arith.addi %x, %m overflow<nsw, nuw> : i8
              %r = arith.addi %a, %m overflow<nsw, nuw> {mine} : i8"""
    assert "overflow<nuw> {mine}" in simplified(function("%x: i8", body, "i8"))


@pytest.mark.parametrize(("flags", "stays"), [("", True), ("fastmath<nsz>", False)])
def test_adding_a_positive_zero_goes_only_if_signs_of_zeros_do_not_matter(flags, stays):
    body = f"%z = arith.constant 0.0 : f32\n%r = arith.addf %x, %z {flags} : f32"
    assert ("addf" in simplified(function("%x: f32", body, "f32"))) == stays


@pytest.mark.parametrize(
    "type_", ["tensor<?xi8>", "tensor<*xi8>", "vector<[2]xi8>", "tensor<0xi8>"]
)
def test_a_constant_is_made_only_for_a_known_shape(type_):
    body = f"%a = arith.subi %x, %x : {type_}\n%r, %h = arith.mului_extended %a, %x : {type_}"
    printed = simplified(function(f"%x: {type_}", body, type_))
    assert ("subi" in oracle.mlir_opt(printed)) == ("?" in type_ or "*" in type_)


@pytest.mark.parametrize(
    "cycle",
    [
        "%a = arith.addi %a, %zero : i8",
        "%a = arith.addi %b, %one : i8\n%b = arith.addi %a, %one : i8",
        "%a = arith.select %true, %a, %one : i8",
        "%a = arith.xori %b, %one : i8\n%b = arith.xori %c, %one : i8\n"
        "%c = arith.xori %a, %one : i8",
    ],
)
@pytest.mark.parametrize("driver", [canonicalize, greedy(arith.simplify)], ids=str)
def test_rules_end_on_the_cycles_of_a_graph_region(cycle, driver):
    text = f"""%zero = arith.constant 0 : i8
               %one = arith.constant 1 : i8
               %true = arith.constant true
               {cycle}
               %r = arith.addi %a, %one : i8
               "some.use"(%r) : (i8) -> ()"""
    verify(driver(parse(text), max_steps=100).root)


def test_the_group_pickles():
    assert pickle.loads(pickle.dumps(arith.simplify)) == arith.simplify


ARGUMENTS = '%t: tensor<2xi8>, %e: tensor<2xi8, "e">, %h: tensor<2xf16>, %s: f16, %l: tensor<3xf16>'
CHECKED = {
    "arith.constant dense<[1, 2]> : vector<[2]xi32>": False,
    "arith.constant dense<1> : vector<[2]xi32>": True,
    'arith.constant "a" : i32': False,
    "arith.constant sparse<[[0]], [1]> : tensor<2xi32>": True,
    "arith.extsi %t : tensor<2xi8> to tensor<?xi16>": False,
    'arith.extsi %e : tensor<2xi8, "e"> to tensor<2xi16>': False,
    'arith.extsi %e : tensor<2xi8, "e"> to tensor<2xi16, "e">': True,
    'arith.index_cast %e : tensor<2xi8, "e"> to tensor<2xindex>': False,
    'arith.bitcast %e : tensor<2xi8, "e"> to tensor<2xf8E5M2>': False,
    "arith.extsi %t : tensor<2xi8> to tensor<*xi16>": False,
    "arith.scaling_extf %h, %s : tensor<2xf16>, f16 to tensor<2xf32>": True,
    "arith.scaling_extf %h, %l : tensor<2xf16>, tensor<3xf16> to tensor<2xf32>": False,
    "math.fpowi %s, %t : f16, tensor<2xi8>": False,
}


@pytest.mark.parametrize(("op", "valid"), CHECKED.items())
def test_ops_are_valid_just_when_mlir_says_so(op, valid):
    text = f"func.func @f({ARGUMENTS}) {{\n%r = {op}\nreturn\n}}"
    assert (oracle.run_mlir_opt(text).returncode == 0) == valid
    if valid:
        verify(parse(text))
    else:
        with pytest.raises((IRError, ParseError), match=r":2:\d+: error"):
            verify(parse(text))
