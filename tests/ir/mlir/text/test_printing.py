"""Names, aliases and single ops in printed text; and both fast paths against the slow ones."""

import random

import pytest
from stratagem.ir.mlir.ssa.drafts import Draft
from stratagem.ir.mlir.text import ParseError, Printer, parse, to_text
from stratagem.ir.mlir.text.line_cache import LineCache

from work import calls_made


def find(module, name):
    return next(op for op in module.walk() if op.name == name)


def test_a_tidy_file_prints_as_written():
    text = """\
#map = affine_map<(d0) -> (d0 + 1)>
!buffer = memref<4xf32, #map>
module {
  %x, %pair:2 = "x.loop"() ({
  ^start(%i: !buffer):
    %x = "x.br"(%i)[^exit] {maps = [#map]} : (!buffer) -> i1
  ^exit:
    "x.end"() : () -> ()
  }, {
  ^start(%i: i1):
  }) : () -> (i1, i2, i3)
  "x.use"(%pair#1) : (i3) -> ()
}
"""
    assert to_text(parse(text)) == text
    assert to_text(find(parse(text), "x.use")) == '"x.use"(%pair#1) : (i3) -> ()'
    assert "memref<4xf32, affine_map<" in to_text(find(parse(text), "x.br"))


def test_location_aliases_go_unless_something_names_them():
    text = '#a = loc("a")\n#b = loc("b")\n"x.op"() {at = #x.at<#b>} : () -> () loc(#a)'
    assert to_text(parse(text)).startswith('#b = loc("b")\nmodule')
    assert "loc(#a)" in to_text(parse(text), locations=True)


def test_names_from_edits_are_made_legal_and_unique():
    module = parse(
        '%x = "x.a"() : () -> i1\n"x.here"() : () -> ()\n%0, %x_0 = "x.b"() : () -> (i1, i1)'
    )
    made = [Draft("x.new", types="i1", names=[name]) for name in ("x", None, "1 é", "x")]
    printed = to_text(find(module, "x.here").replace(Draft("x.use", made)).root)
    assert '"x.use"(%x_1, %1, %_1__, %x_2)' in printed
    assert '%0, %x_0 = "x.b"' in printed
    assert to_text(parse(printed)) == printed


def test_an_op_knows_its_place_in_the_source():
    op = find(parse('\n%a = "x.op"() : () -> i1', "f.mlir"), "x.op")
    assert op.location.diagnostic("odd") == (
        'f.mlir:2:6: error: odd\n%a = "x.op"() : () -> i1\n     ^'
    )


LINES = [
    "%{new} = arith.addi %{0}, %{1} : i32",
    "%{new} = arith.constant 1 : i32",
    '%{new} = "x.op"(%{0}, %{1}) {{a = "{{0}}"}} : (i32, i32) -> i32  // a comment',
    '%{new} = "x.op"(%{0}) {{a = "%{1}"}} : (i32) -> i32',
    '%{new}, %{new}_ = "x.two"(%{0}#0) : (i32) -> (i32, i32)',
    '"x.use"(%{0}) : (i32) -> () %{new} = arith.constant 2 : i32',
    '%{new} = arith.addi %{0}, %{1} : i32\n  loc("on the next line")',
    '"x.region"() ({{\n"x.use"(%{0}) : (i32) -> ()\n}}) : () -> ()\n'
    "%{new} = arith.constant 1 : i32",
    "%{new}=arith.addi %{0}, %{1} : i32 loc(#later)",
    '%{new} = arith.addi %{0}, %{1} : i32 loc("%{0}":1:2) "x.use"(%{0}) : (i32) -> ()',
    "%{new} = arith.constant 3 : i32 loc(fused[#first,\n unknown])",
    '%{new} = "x.op"() {{at = loc("here")}} : () -> i32 loc(#first)',
    "arith.addi %{0}, %{1} : i32\n%{new} = arith.constant 1 : i32 // loc(#first)",
    "func.func @f() {{\nreturn\n}}\n%{new} = arith.constant 1 : i32",
]
WRONG = [
    "%{new} = arith.constant 1 : i8",
    "%{0} = arith.constant 1 : i32",
    "module {{\n",
    "%{new} = arith.addi %{0}, %{1} : i32 loc(#never)",
    "%{0} = arith.addi %{0}, %{1} : i32 loc(1)",
    '"x.region"() ({{\n%{new} = "x.use"(%{0}) : (i32) -> ()\n}}) : () -> ()',
    '"x.region"() ({{\nreturn\n}}) : () -> ()',
]


def random_program(rng):
    names = [rng.choice(["", "v", "a-long.name"]) + str(n) for n in range(40)]
    lines = [
        rng.choice(WRONG if rng.random() < 0.02 else LINES).format(
            *rng.choices(names[: n + 2], k=2), new=name
        )
        for n, name in enumerate(names)
    ]
    ends = "}" * lines.count("module {\n")
    return "\n".join(['#first = loc("first")', *lines, ends, '#later = loc("later")'])


def outcome(text, generic):
    try:
        module = parse(text)
    except ParseError as error:
        return str(error)
    return to_text(module, generic=generic, locations=True)


@pytest.mark.parametrize("fast_path", [(LineCache, "learn"), (Printer, "_learn")])
@pytest.mark.parametrize("generic", [False, True])
def test_a_fast_path_changes_nothing(monkeypatch, fast_path, generic):
    texts = [random_program(random.Random(seed)) for seed in range(60)]
    fast = [outcome(text, generic) for text in texts]
    monkeypatch.setattr(*fast_path, lambda *_: None)
    assert [outcome(text, generic) for text in texts] == fast
    assert 0 < sum("error:" in each for each in fast) < len(fast)


def test_a_line_with_a_location_of_its_own_is_not_parsed_again():
    def calls(line):
        text = "".join(line.format(n) for n in range(200))
        return calls_made(lambda: parse(text))

    op = '%{0} = "x.op"() {{sizes = [1, 2]}} : () -> tensor<2xf32> loc("f":{0}:1)'
    assert 2 * calls(op + "\n") < calls(op + " ")


CONSTANTS = [
    "arith.constant {} : {}",
    "arith.constant {{tag = 7 : i8}} {} : {}",
    "arith.constant {{value = 7 : {1}}} {0} : {1}",
    "arith.constant 0x7 : {1} // {0} : {1}",
    '"arith.constant"() <{{value = {0} : {1}}}> : () -> {1}',
    '"arith.constant"() <{{value = 0x7 : {1}}}> {{value = {0} : {1}}} : () -> {1}',
    '"x.constant"() <{{value = {0} : {1}}}> : () -> {1}',
    '"index.constant"() <{{value = {0} : {1}}}> : () -> index',
]
NUMBERS = {
    "i1": ["0", "1", "-1", "2"],
    "i8": ["7", "-128", "255", "256", "-0", "1.5"],
    "index": ["0", "007", "-9", str(2**63)],
    "f32": ["0.1", "-0.0", "1.e99", "2.5E-3", "3"],
}


@pytest.mark.parametrize("line", CONSTANTS)
@pytest.mark.parametrize("generic", [False, True])
def test_a_constant_is_read_and_printed_alike_after_others_of_its_kind(monkeypatch, line, generic):
    texts = [
        "#least = -128 : i8\n"
        + "".join(f"%{n} = {line.format(x, type_)}\n" for n, x in enumerate([a, b, a, b]))
        for type_, numbers in NUMBERS.items()
        for a in numbers[:2]
        for b in numbers
    ]
    fast = [outcome(text, generic) for text in texts]
    for module in "line_cache", "printer":
        monkeypatch.setattr(f"stratagem.ir.mlir.text.{module}.number_of", lambda _: None)
    assert [outcome(text, generic) for text in texts] == fast


@pytest.mark.parametrize("value", ["dense<1>", "dense_resource<weights>", "sparse<[[1]], [7]>"])
def test_elements_whose_type_is_implied_read_back(value):
    text = to_text(parse(f"memref.global @g : memref<4xi32> = {value}"))
    assert "tensor" not in text
    assert to_text(parse(text)) == text
