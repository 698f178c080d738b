"""`TypeDef` and `AttrDef`."""

import pickle

import pytest
from stratagem.ir import ParseError, kit, parse, parse_attribute, parse_type, to_text
from stratagem.ir.attributes import OpaqueAttr, OpaqueType, TensorType, f32


class Queue(kit.TypeDef, name="param.queue", syntax="`<` $element (`,` $depth^)? `>`"):
    element = kit.parameter(kit.ANY_TYPE_ATTRIBUTE)
    depth = kit.parameter(kit.Integer(), default=1)

    @classmethod
    def verify(cls, element, depth):
        if depth < 1:
            raise ValueError("the depth must be positive")


class Token(kit.TypeDef, name="param.token"):
    pass


class Route(kit.AttrDef, name="param.route", syntax="`<` struct($to, $mode) `>`"):
    to = kit.parameter(kit.I64_ARRAY)
    mode = kit.parameter(kit.Enum("fast safe"), default="safe")


class send(kit.OpDef, name="param.send", syntax="$queue $route attr-dict `on` type($queue)"):
    queue = kit.operand(kit.dialect_type("param.queue"))
    route = kit.prop(kit.DialectAttr("param.route"))


@pytest.mark.parametrize(
    "value, canonical, other",
    [
        (Queue(f32), "!param.queue<f32>", "!param.queue< f32 , 1 >"),
        (Queue(Queue("f32", 2)), "!param.queue<!param.queue<f32, 2>>", None),
        (Token(), "!param.token", "!param<token>"),
        (Route([1, 2]), "#param.route<to = [1, 2]>", "#param.route<mode=safe,\nto=[1,2]>"),
        (Route([], "fast"), "#param.route<to = [], mode = fast>", None),
    ],
    ids=str,
)
def test_every_spelling_is_one_value(value, canonical, other):
    read = parse_type if canonical[0] == "!" else parse_attribute
    assert str(value) == canonical
    assert read(canonical) is read(other or canonical) is pickle.loads(pickle.dumps(value)) is value


def test_parameters_are_fields_and_patterns():
    match parse_type("tensor<4x!param.queue<f32, 8>>"):
        case TensorType(element=Queue(element, depth=depth)):
            assert (element, depth) == (f32, 8)
        case _:
            pytest.fail("no match")


def test_they_can_still_be_read_and_built_as_opaque_text():
    assert isinstance(Token(), OpaqueType) and isinstance(Route([1]), OpaqueAttr)
    assert (Route([1]).dialect, Route([1]).body) == ("param", "route<to = [1]>")
    assert OpaqueAttr("param", "route<to=[1]>") is Route([1])


def test_a_value_that_was_read_before_its_definition_gains_fields():
    early = parse_type("!param.late<3>")

    class Late(kit.TypeDef, name="param.late", syntax="`<` $size `>`"):
        size = kit.parameter(kit.Integer())

    assert early is Late(3) and early.size == 3


def test_an_op_leaves_out_the_prefixes():
    def program(op):
        return parse(f"func.func @f(%q: !param.queue<f32>) {{\n{op}\nreturn }}")

    long = program("param.send %q #param.route<to = [0]> on !param.queue<f32>")
    assert "param.send %q <to = [0]> on !param.queue<f32>" in to_text(long)
    assert to_text(program("param.send %q <to = [0]> on <f32>")) == to_text(long)


@pytest.mark.parametrize(
    "text, message",
    [
        ("!param.queue<f32, 0>", "1:13: .*the depth must be positive"),
        ("!param.queue<>", "1:14: .*expected"),
        ("#param.route<mode = fast>", "'to' is missing"),
        ("#param.route<to = [], to = []>", "1:23: .*expected one of mode"),
        ("#param.route<to = [], mode = slow>", "1:30: .*one of fast, safe"),
        ("!param.queue<" * 2000 + "f32" + ">" * 2000, "nest"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_text_is_a_located_error(text, message):
    with pytest.raises(ParseError, match=message):
        parse_attribute(text)


def test_wrong_arguments_are_refused():
    with pytest.raises(TypeError, match=r"Route\(\): missing .* 'to'"):
        Route()
    with pytest.raises(ValueError, match="'mode' must be one of fast, safe, not 'slow'"):
        Route([1], "slow")


def test_a_bad_declaration_is_refused():
    with pytest.raises(kit.DeclarationError, match="has parameters, so it needs a syntax"):

        class Bare(kit.AttrDef, name="param.bare"):
            size = kit.parameter(kit.Integer())
