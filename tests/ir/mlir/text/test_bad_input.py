"""Errors and where they point, limits, encodings, and input damaged at random."""

import pickle
import random

import pytest
from stratagem.ir.mlir.text import ParseError, errors, parse, parse_attribute, parse_file, to_text

from oracle import run_mlir_opt

DEFINE = '%a = "x.d"() : () -> i1\n'

SAMPLE = """\
#map = affine_map<(i)[n] -> (i + n)>
!t = memref<4x?xf32, strided<[?, 1], offset: 2>, 1>
func.func @f(%a: i32, %m: !t) -> i32 {
\t%c = arith.constant 1 : i32
\t%s = arith.addi %a, %c : i32 loc(#l)
\t%r:2 = "x.op"(%s) <{m = #map, s = "é\\0A"}> ({
\t^entry(%x: vector<[2]xi8>):
\t\t"x.br"(%x)[^next] {d = dense<[[1.5], [2.0]]> : tensor<2x1xf16>} : (vector<[2]xi8>) -> ()
\t^next:  // the end
\t\t"x.end"() {a = [array<i8: 1>, @a::@b, #x.y<(z)>, distinct[0]<>]} : () -> ()
\t}) : (i32) -> (i32, i32)
\treturn %r#1 : i32
}
#l = loc(fused["f":1:2, callsite("a" at "b")])
{-# external_resources: {tool: {key: "value"}} #-}
"""


def refusal(text, filename="in.mlir"):
    with pytest.raises(ParseError) as caught:
        parse(text, filename)
    return caught.value


@pytest.mark.parametrize(
    ("text", "message"),
    [  # each error is at the §
        ('"x.u"(§%a) : (i1) -> ()', "undefined value '%a'"),
        (DEFINE + '§%a = "x.d"() : () -> i1\n', "redefinition of value '%a'"),
        (DEFINE + '"x.r"() ({^b(§%a: i1):}) : () -> ()', "redefinition of value '%a'"),
        (DEFINE + '"x.u"(§%a) : (i2) -> ()', "has type 'i1', but is used as 'i2'"),
        ('"x.u"(§%a) : (i2) -> ()\n' + DEFINE, "has type 'i1', but is used as 'i2'"),
        (DEFINE + '"x.u"(§%a#1) : (i1) -> ()', "does not exist"),
        (DEFINE + '§"x.u"(%a) : () -> ()', "1 operands, but 0 types"),
        (DEFINE + 'module {"x.u"(§%a) : (i1) -> ()}', "isolated"),
        ('module {"x.u"(§%a) : (i1) -> ()}\n' + DEFINE, "undefined value"),
        (f'"x.r"() ({{{DEFINE}}}, {{"x.u"(§%a) : (i1) -> ()}}) : () -> ()', "undefined value"),
        ('§%a:2 = "x.d"() : () -> i1', "has 1 results, but 2 are named"),
        ('%1§a = "x.d"() : () -> i1', "expected '='"),
        ('"x.r"() ({"x.b"()[§^no] : () -> ()}) : () -> ()', "undefined block '^no'"),
        ('"x.r"() ({^e: "x.b"()[§^e] : () -> ()}) : () -> ()', "entry block"),
        ('"x.r"() ({^e: §^e:}) : () -> ()', "redefinition of block"),
        ('"x.r"() ({§\n', "the input ends"),
        ('"x.o"() : () -> () loc(§#l)', "never defined"),
        ('#l = 1\n"x.o"() : () -> () loc(§#l)', "not a location"),
        ("#a = 1\n§#a = 2", "redefinition of alias"),
        ("#a = [§#b]\n#b = 1", "undefined alias"),
        ('§"x.o', "does not end"),
        ("§gpu.barrier", "mlir-opt --mlir-print-op-generic in.mlir | stratagem opt -"),
    ],
)
def test_errors_point_at_their_cause(text, message):
    before = text[: text.index("§")].split("\n")
    error = refusal(text.replace("§", ""))
    assert message in error.message
    assert (error.line, error.column) == (len(before), len(before[-1]) + 1)


def test_an_error_shows_the_line_and_a_caret():
    error = refusal('\n\t"x.u"(%a) : (i1) -> ()\n')
    assert str(pickle.loads(pickle.dumps(error))) == (
        "in.mlir:2:8: error: use of undefined value '%a'\n\t\"x.u\"(%a) : (i1) -> ()\n\t      ^"
    )


def test_a_huge_line_is_clipped():
    _, line, caret = str(refusal(f"#a = [{'1, ' * 9000}?{', 1' * 9000}]")).split("\n")
    assert len(line) < 200
    assert line[caret.index("^")] == "?"


def test_bytecode_is_named():
    bytecode = run_mlir_opt(DEFINE, "--emit-bytecode").stdout
    assert "bytecode" in refusal(bytecode).message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_editors_file_reads_the_same(tmp_path, encoding, newline):
    path = tmp_path / "in.mlir"
    path.write_bytes(SAMPLE.rstrip().replace("\n", newline).encode(encoding))
    clean = parse(SAMPLE, str(path))
    assert to_text(parse_file(path), locations=True) == to_text(clean, locations=True)


NESTS = {
    "regions": lambda n: '"x.r"() ({\n' * n + "}) : () -> ()\n" * n,
    "custom": lambda n: DEFINE + "scf.if %a {\n" * n + "}\n" * n,
    "arrays": lambda n: f'#a = 1\n"x.o"() <{{a = {"[" * n}{"]" * n}}}> : () -> ()',
    "dictionaries": lambda n: f'"x.o"() {{a = {"{a = " * n}1{"}" * n}}} : () -> ()',
    "types": lambda n: f'"x.o"() : () -> {"tuple<" * n}{">" * n}',
    "locations": lambda n: '"x.o"() : () -> () loc(' + '"n"(' * n + '"x"' + ")" * (n + 1),
}


@pytest.mark.parametrize("nest", NESTS.values(), ids=NESTS)
def test_nesting_is_limited_to_a_thousand(nest):
    printed = to_text(parse(nest(1000)), locations=True)
    assert to_text(parse(printed), locations=True) == printed
    assert "1,000 deep" in refusal(nest(1001)).message


@pytest.mark.parametrize(
    ("first", "double"), [("1", "[{0}, {0}]"), ('loc("a")', "loc(callsite({0} at {0}))")]
)
def test_aliases_cannot_explode(monkeypatch, first, double):
    monkeypatch.setattr(errors, "MAX_EXPANSION", 100_000)
    lines = [f"#a{n + 1} = {double.format(f'#a{n}')}" for n in range(22)]
    assert "expand to more than" in refusal("\n".join([f"#a0 = {first}", *lines])).message


def test_the_size_of_the_input_is_limited(monkeypatch):
    monkeypatch.setattr(errors, "MAX_INPUT", 100)
    assert "larger than 100 bytes" in refusal(" " * 101).message


def test_huge_integers():
    assert "4,000 digits" in refusal(f"#a = {'9' * 5000} : i99999").message
    wide = parse_attribute(f"0x{'7' * 50_000} : i16777215")
    assert parse_attribute(str(wide)) is wide


def test_damaged_text_gives_a_program_or_a_parse_error():
    rng, outcomes = random.Random(0), set()
    for _ in range(1500):
        text = SAMPLE
        for _ in range(rng.randint(1, 2)):
            at, other = rng.randrange(len(text)), rng.randrange(len(text))
            patch = rng.choice(["", text[other : other + 6], *'<>(){}[]%#!^@":,-0x?\\\0\n\udcff'])
            text = text[:at] + patch + text[at + rng.randrange(4) :]
        try:
            printed = to_text(parse(text), locations=True)
        except ParseError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert to_text(parse(printed), locations=True) == printed
    assert outcomes == {"read", "refused"}
