"""Shape constraints on operands, and the shaped types that dialects declare."""

import copy
import itertools
import pickle

import pytest
from stratagem.ir import ParseError, VerifyError, kit, parse, to_text, verify
from stratagem.ir.mlir.attributes import OpaqueType, ShapedType, TensorType, as_type, f32, i8
from stratagem.ir.mlir.kit.constraints import with_element
from stratagem.ir.mlir.store import registry
from stratagem.ir.mlir.text import parse_attribute, parse_type


class Slab(kit.ShapedTypeDef, name="slabs.slab"):
    pass


class Line(kit.ShapedTypeDef, name="slabs.line"):
    def __new__(cls, shape, element):
        if shape is None or len(shape) != 1:
            raise ValueError("a line has rank 1")
        return super().__new__(cls, shape, element)


class Ring(kit.ShapedTypeDef, name="slabs.ring"):
    def __new__(cls, shape, element):
        return cls.spelt(f"{shape[0]} of ", element, shape=tuple(shape), element=element)

    @classmethod
    def parse(cls, p):
        size = p.integer()
        p.expect("of")
        return cls([size], p.type())


def test_a_declared_type_is_shaped_and_interned():
    slab = parse_type("!slabs.slab<?x4096xi8>")
    assert isinstance(slab, ShapedType)
    assert (slab.shape, slab.element, slab.size) == ((None, 4096), i8, None)
    assert slab is Slab([None, 4096], "i8") is OpaqueType("slabs", "slab<?x4096xi8>")
    assert slab is parse_type("!slabs.slab< ? x 4096 x i8 >")
    assert slab is parse_type("!slabs<slab<?x4096xi8>>")
    assert slab is pickle.loads(pickle.dumps(slab)) is copy.deepcopy(slab)
    assert slab.refined(TensorType([3, None], i8)) is Slab([3, 4096], i8)
    assert with_element(slab, f32) is Slab([None, 4096], f32)


@pytest.mark.parametrize(
    "text",
    [
        "!slabs.slab<f32>",
        "!slabs.slab<*xf32>",
        "!slabs.slab<0x4xcomplex<f32>>",
        "!slabs.ring<4 of f32>",
        "!slabs.slabs<anything>",
        "tensor<2x!slabs.slab<?x!slabs.line<3xi1>>>",
    ],
)
def test_types_print_as_they_were_written(text):
    assert str(parse_type(text)) == text


def test_aliases_work_inside_and_for_a_declared_type():
    text = "!e = i8\n!s = !slabs.slab<?x!e>\nmodule {\n  func.func private @f(!s)\n}\n"
    assert to_text(parse(text)) == text


@pytest.mark.parametrize(
    "text, column, message",
    [
        ("!slabs.slab<-1x4xi8>", 13, "expected a type"),
        ("!slabs.slab<4i8>", 14, "expected 'x'"),
        ("!slabs.slab<4xi8, 1>", 17, "expected '>'"),
        ("!slabs.slab", 12, "expected '<'"),
        ("!slabs.slab<4xnone>", 1, "invalid !slabs.slab element type 'none'"),
        ("!slabs.line<4x4xi8>", 1, "a line has rank 1"),
        ("!slabs.ring<4 f32>", 15, "expected 'of'"),
    ],
)
def test_a_bad_type_is_a_located_error(text, column, message):
    with pytest.raises(ParseError, match=message) as caught:
        parse_type(text)
    assert caught.value.column == column


def test_deep_nesting_does_not_recurse():
    assert parse_type("!slabs.slab<" * 900 + "i8" + ">" * 900).shape == ()


def test_dynamic_is_never_a_negative_number():
    with pytest.raises(ValueError, match="invalid dimension"):
        Slab([-1, 4], i8)


def test_a_name_needs_a_dialect():
    with pytest.raises(kit.DeclarationError, match="'slab': a type's name"):
        type("Bad", (kit.ShapedTypeDef,), {}, name="slab")


def test_text_that_was_parsed_before_the_declaration_makes_no_difference():
    good, spaced, bad = "!late.t<?x4xi8>", "!late.t<? x 4xi8>", "!late.t<oops>"
    before = [as_type(f"tuple<{text}>") for text in (good, spaced, bad)]
    attribute = parse_attribute(f"[{good}]")
    assert all(type(each.types[0]) is OpaqueType for each in before)

    class Late(kit.ShapedTypeDef, name="late.t"):
        pass

    late = Late([None, 4], i8)
    assert (type(late), late.shape) == (Late, (None, 4))
    assert as_type(good) is as_type(spaced) is before[0].types[0] is late
    assert as_type(f"tuple<{spaced}>") is as_type(f"tuple<{good}>") is before[0]
    assert parse_attribute(f"[{good}]") is attribute
    for text in bad, f"tuple<{bad}>":
        with pytest.raises(ParseError, match="expected a type"):
            as_type(text)


def test_a_type_loads_its_installed_dialect(tmp_path, monkeypatch):
    source = "from stratagem.ir import kit\nclass T(kit.ShapedTypeDef, name='lazy.t'): pass"
    (tmp_path / "lazy_types.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.installed_dialects(), "lazy", "lazy_types")
    assert parse_type("!lazy.t<2xi8>").shape == (2,)


@pytest.mark.parametrize(
    "text, static, positive",
    [
        ("!slabs.slab<3x4xi8>", True, True),
        ("!slabs.slab<?x4xi8>", False, True),
        ("!slabs.slab<?x0xi8>", False, False),
        ("memref<0xi8>", True, False),
        ("tensor<*xi8>", False, True),
        ("i8", False, False),
    ],
)
def test_static_and_positive_are_separate(text, static, positive):
    assert kit.STATIC_SHAPE.accepts(as_type(text)) is static
    assert kit.POSITIVE_EXTENTS.accepts(as_type(text)) is positive


def test_shapes_agree_exactly_when_one_run_time_shape_fits_them_all():
    def shapes(*extents):
        return [shape for rank in range(3) for shape in itertools.product(extents, repeat=rank)]

    def fits(shape, actual):
        return shape is None or (
            len(shape) == len(actual) and all(a in (None, b) for a, b in zip(shape, actual))
        )

    holds = kit.same_shape("one", "many").holds
    for a, b, c in itertools.product([None, *shapes(None, 0, 2)], repeat=3):
        possible = any(all(fits(each, actual) for each in (a, b, c)) for actual in shapes(0, 2))
        assert holds(Slab(a, i8), (TensorType(b, f32), Slab(c, i8))) == possible


def test_scalars_and_scalable_sizes_agree_with_no_fixed_shape():
    holds = kit.same_shape("a", "b").holds
    assert holds(as_type("vector<4xi8>"), Slab([4], i8))
    assert holds(Slab([4], i8), None)
    assert not holds(as_type("vector<[4]xi8>"), Slab([4], i8))
    assert not holds(i8, Slab([], i8))


def test_each_value_of_a_variadic_operand_is_checked():
    class gather(kit.OpDef, name="slabs.gather"):
        parts = kit.operands(kit.instance_of(Slab, "a slab") & kit.STATIC_SHAPE)

    types = "!slabs.slab<2xi8>, !slabs.slab<?xi8>"
    text = f'%v:2 = "x.make"() : () -> ({types})\n"slabs.gather"(%v#0, %v#1) : ({types}) -> ()'
    with pytest.raises(VerifyError, match=r"'parts' must be of static shape, not !slabs.slab<\?"):
        verify(parse(text))
