"""Line ends, aliases, and other ways to write one program, judged by mlir-opt."""

import re

import pytest
from stratagem.ir import (
    ParseError,
    VerifyError,
    parse,
    parse_attribute,
    parse_type,
    to_text,
    verify,
)

from oracle import judged, mlir_opt, run_mlir_opt


@pytest.mark.parametrize("end", ["\r", "\r\n", "\r\r\n", "\n\r"])
def test_any_line_end_ends_a_comment(end):
    lines = ['// an open "quote', '"x.a"() {s = "//\r"} : () -> () // b', '"x.b"() : () -> ()', ""]
    text = end.join(lines)
    assert [op.name for op in parse(text).children()] == ["x.a", "x.b"]
    assert judged(to_text(parse(text))) == judged(text)


def test_errors_count_lines_that_end_in_a_carriage_return():
    with pytest.raises(ParseError) as caught:
        parse("// one\r// two\r  ?\r")
    assert (caught.value.line, caught.value.column) == (3, 3)


def test_a_colour_code_is_named():
    with pytest.raises(ParseError, match="found a terminal colour code"):
        parse("\x1b[1mmodule {}")


ALIASES = "!word = i32\n!pair = !llvm.struct<(!word, !word)>\n#space = #gpu.address_space<global>\n"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("!llvm.array<2 x !word>", "!llvm.array<2 x i32>", True),
        ("!llvm.array<2 x !pair>", "!llvm.array<2 x !llvm.struct<(i32,i32)>>", True),
        ("tuple<!llvm.ptr< 1 >>", "tuple<!llvm<ptr<1>>>", True),
        (
            "!async.value<memref<f32, #space>>",
            "!async.value<memref<f32,#gpu.address_space<global>>>",
            True,
        ),
        ("memref<f32, #space>", "memref<f32, #gpu.address_space< global >>", True),
        ("!pdl.range< value >", "!pdl<range<value>>", True),
        ("!llvm.array<2 x !word>", "!llvm.array<2 x i64>", False),
        ('!llvm.struct<"a b", opaque>', '!llvm.struct<"a  b", opaque>', False),
        ("!unknown.t<!word>", "!unknown.t<i32>", False),
    ],
)
def test_two_spellings_of_a_type(first, second, same):
    text = f"{ALIASES}func.func @f(%a: {first}) -> {second} {{ return %a : {first} }}"
    assert (run_mlir_opt(text).returncode == 0) == same
    module = parse(text)
    if same:
        verify(module)
        assert judged(to_text(module)) == judged(text)
    else:
        with pytest.raises(VerifyError):
            verify(module)


def test_aliases_that_double_are_not_expanded():
    aliases = [f"!t{n + 1} = !llvm.struct<(!t{n}, !t{n})>" for n in range(100)]
    text = "\n".join(["!t0 = i8", *aliases, "func.func private @f(!t100)"])
    assert len(to_text(parse(text))) < 2 * len(text)


@pytest.mark.parametrize(
    "text",
    [
        "#arith.fastmath< ninf , nnan >",
        "#arith<fastmath <fast, nnan>>",
        '#arith.overflow<nuw,"nsw"> : i32',
        "!pdl.range< type >",
        "!pdl<value>",
    ],
)
def test_a_built_in_dialect_prints_as_in_mlir(text):
    ours = parse_type(text) if text[0] == "!" else parse_attribute(text)
    assert f"{{a = {ours}}}" in mlir_opt(f'"x.op"() {{a = {text}}} : () -> ()')


def test_only_the_aliases_in_use_are_printed():
    kept = "!word = i32\n!array = !llvm.array<2 x !word>\n"
    text = f"!inner = !x.t\n!outer = tuple<!inner>\n#n = 1\n{kept}func.func private @f(!array)"
    assert to_text(parse(text)).startswith(f"{kept}module")


@pytest.mark.parametrize("value", ["true", "false"])
def test_a_property_with_its_default_value_is_not_printed(value):
    text = f"""func.func @f(%arg0: memref<f32>) {{
      %0 = "memref.load"(%arg0) <{{nontemporal = {value}}}> : (memref<f32>) -> f32
      memref.store %0, %arg0[] {{nontemporal = {value}}} : memref<f32>
      return
    }}"""
    assert to_text(parse(text)).strip() == mlir_opt(text).strip()


@pytest.mark.parametrize(
    "location", ['"jit(f)/add"', 'fused["a", "b"]', 'callsite("a" at "b")', "unknown"]
)
def test_an_error_shows_a_location_that_has_no_file(location):
    text = f"func.func @f(%x: i32) -> i64 {{ return %x : i32 loc({location}) }}"
    with pytest.raises(VerifyError) as caught:
        verify(parse(text))
    heading = re.split("'func.return' op |type of", str(caught.value))[0]
    assert f"<unknown>:0: {heading}type of" in run_mlir_opt(text).stderr.decode()
