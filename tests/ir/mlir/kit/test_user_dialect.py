"""A dialect defined here, as a user would, that uses each feature of the kit."""

import pytest
from stratagem.ir.attributes import f32, i1, index
from stratagem.ir.core.errors import IRError
from stratagem.ir.kit import (
    BOOL,
    FLOAT,
    I64_ARRAY,
    INDEX,
    PURE,
    STATIC_SHAPE,
    STRING,
    TERMINATOR,
    UNIT,
    Directive,
    Enum,
    Flags,
    Integer,
    OpDef,
    derived,
    memref_of,
    operand,
    operands,
    optional_operand,
    optional_result,
    prop,
    region,
    regions,
    result,
    results,
    same_type,
    successor,
)
from stratagem.ir.mlir.kit.constraints import element_of
from stratagem.ir.mlir.ssa.drafts import Argument, BlockDraft
from stratagem.ir.mlir.text import ParseError, parse, to_text

CACHE = Flags("toy.cache", "read write", groups={"both": "read write"})


class load(
    OpDef,
    name="toy.load",
    syntax="""$buffer `[` $indices `]` (`if` $mask^)?
              oilist(`align` $align | `cache` `` $cache | `volatile` $volatile)
              attr-dict `:` type($buffer)""",
    relations=[derived("result", element_of, "buffer", summary="it gives an element")],
):
    buffer = operand(memref_of(FLOAT) & STATIC_SHAPE)
    indices = operands(INDEX)
    mask = optional_operand(BOOL, default=None)
    align = prop(Integer("i32"), default=1)
    cache = prop(CACHE, default=())
    volatile = prop(UNIT, default=False)
    note = prop(STRING, default=None)
    result = result()


class total(
    OpDef,
    name="toy.total",
    traits=PURE,
    syntax="""($order^) : (`any`)? $terms (`qualified` qualified($cache)^)?
              attr-dict-with-keyword `->` type($result)""",
    relations=[same_type("terms", "result")],
):
    result = result()
    terms = operands()
    order = prop(Enum("up down"), default=None)
    cache = prop(CACHE, default=None)


class mix(
    OpDef,
    name="toy.mix",
    syntax="$first `with` $rest $sizes attr-dict `:` functional-type(operands, results)",
):
    first = operand()
    rest = operands()
    sizes = prop(I64_ARRAY)
    main = result()
    spare = optional_result(default=None)


class jump(
    OpDef,
    name="toy.jump",
    traits=TERMINATOR,
    syntax="$target (`(` $values^ `:` type($values) `)`)? attr-dict",
):
    target = successor()
    values = operands(default=())


class end(OpDef, name="toy.end", traits=TERMINATOR, syntax="attr-dict"):
    pass


class cases(
    OpDef,
    name="toy.cases",
    syntax="attr-dict-with-keyword $arms (`default` $fallback^)?",
    default_dialect="toy",
):
    arms = regions(terminator="toy.end")
    fallback = region(terminator="toy.end", default=())


def parse_copies(p, source):
    p.expect("times")
    return ([source] * p.integer(),)


def print_copies(p, source, copies):
    p.write(f"times {len(copies)}")


class fan(
    OpDef,
    name="toy.fan",
    syntax="$source attr-dict `:` type($source) custom<Copies>(ref(type($source)), type($copies))",
    directives={"Copies": Directive(parse_copies, print_copies)},
    relations=[same_type("source", "copies")],
):
    source = operand()
    copies = results()


def program(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    signature = "@f(%m: memref<4x4xf32>, %i: index, %c: i1, %x: f32)"
    return f"module {{\n  func.func {signature} {{\n{body}    return\n  }}\n}}"


def first(line):
    return list(parse(program(line)).walk())[2]


@pytest.mark.parametrize(
    "text",
    [
        "%r = toy.load %m[%i, %i] : memref<4x4xf32>",
        "%r = toy.load %m[] if %c : memref<4x4xf32>",
        '%r = toy.load %m[%i] align 8 cache<both> volatile {note = "n", z} : memref<4x4xf32>',
        "%r = toy.total any %x, %x -> f32",
        "%r = toy.total down %x qualified #toy.cache<read> attributes {z} -> f32",
        "%r = toy.mix %x with %i, %c [1, -2] : (f32, index, i1) -> i8",
        "%r:2 = toy.mix %x with [] : (f32) -> (i8, f32)",
        "%r:3 = toy.fan %x : f32 times 3",
        "toy.cases",
        "toy.cases {\n      %r = total any %x -> f32\n    }, {\n    } default {\n    }",
        "toy.cases {\n      end {z}\n    }",
    ],
)
def test_text_comes_back_through_the_generic_form(text):
    generic = to_text(parse(program(text)), generic=True)
    assert '"toy.' in generic
    assert to_text(parse(generic), generic=False).strip() == program(text)


def test_successors():
    text = program("toy.jump ^next(%x : f32)", "^next(%y: f32):")
    module = parse(text)
    assert "toy.jump ^next(%x : f32)" in to_text(module, generic=False)
    assert list(module.walk())[2].target.arguments[0].type is f32


def test_clauses_come_in_any_order_but_only_once():
    line = "%r = toy.load %m[%i] {} : memref<4x4xf32>"
    assert (
        first(line.format("volatile align 2")).head == first(line.format("align 2 volatile")).head
    )
    with pytest.raises(ParseError, match="twice"):
        first(line.format("align 2 align 4"))


def test_fields_are_read_through_the_segment_sizes():
    op = first("%r = toy.load %m[%i, %i] if %c cache<write> : memref<4x4xf32>")
    assert str(op.properties["operandSegmentSizes"]) == "array<i32: 1, 2, 1>"
    assert [each.name for each in op.indices] == ["i", "i"]
    assert (op.mask.type, op.align, op.cache, op.volatile, op.note) == (
        i1,
        1,
        {"write"},
        False,
        None,
    )
    assert first("%r = toy.load %m[%i] : memref<4x4xf32>").mask is None


@pytest.mark.parametrize("sizes", ["1, 1", "1, 2, 0", "0, 2, 0", "1, 2, -1"])
def test_wrong_segment_sizes_neither_match_nor_print_as_custom(sizes):
    line = (
        f'%r = "toy.load"(%m, %i) <{{operandSegmentSizes = array<i32: {sizes}>}}>'
        " : (memref<4x4xf32>, index) -> f32"
    )
    match first(line):
        case load(indices=_):
            pytest.fail("matched")
    assert '"toy.load"' in to_text(parse(program(line)), generic=False)


def test_the_builder_agrees_with_the_parser():
    parsed = first("%r = toy.load %m[%i] if %c align 8 : memref<4x4xf32>")
    buffer, at, mask = parsed.operands
    built = load(buffer, [at], mask, align=8)
    assert (built.head, built.operands) == (parsed.head, (buffer, at, mask))
    assert built.indices == (at,)


def test_the_builder_takes_the_result_types_that_nothing_gives():
    x = Argument(f32)
    assert total("f32", [x, x]).type is f32
    assert mix(x, [], [1], index, spare=i1).head.types == (index, i1)
    assert cases([BlockDraft([end()])]).regions[1] == ()


def test_the_builder_names_the_operand_that_breaks_a_constraint():
    with pytest.raises(IRError, match=r"'toy.load' op operand 'buffer' must be .* static shape"):
        load(Argument("memref<?xf32>"), [])
    with pytest.raises(IRError, match="property 'align' must be an integer of type i32"):
        load(Argument("memref<2xf32>"), [], align=1 << 40)
    with pytest.raises(TypeError, match="operand 'indices' must be a list"):
        load(Argument("memref<2xf32>"), Argument(index))
