"""Constants as NumPy arrays, against mlir-opt and against the element-by-element code."""

import pickle
import random
import re
import sys
import tracemalloc

import pytest
from stratagem.ir import ParseError, parse, parse_attribute, parse_type, to_text
from stratagem.ir.attributes import DenseElementsAttr, FloatType, TensorType
from stratagem.ir.mlir.attributes.floats import FORMATS
from stratagem.ir.mlir.text import numbers

from oracle import judged, mlir_opt

np = pytest.importorskip("numpy")
pytest.importorskip("ml_dtypes")

FLOATS = [name for name in FORMATS if FORMATS[name].width <= 64]
INTEGERS = [
    "i1",
    "ui1",
    "i4",
    "ui4",
    "i8",
    "si16",
    "i17",
    "ui24",
    "i32",
    "i40",
    "ui64",
    "index",
    "i65",
]
COMPLEX = [f"complex<{half}>" for half in ("f32", "f64", "bf16", "i1", "i8", "i72")]


def literal(rng, element):
    if hasattr(element, "element"):
        return f"({literal(rng, element.element)}, {literal(rng, element.element)})"
    bits = rng.getrandbits(element.width)
    if isinstance(element, FloatType):
        decimal = f"{abs(rng.gauss(0, 1)) * 10.0 ** rng.randint(-9, 6):.5e}"
        return rng.choice(
            [element.format.literal(bits), decimal, "-" * element.format.signed + decimal]
        )
    if str(element) == "i1":
        return rng.choice(["true", "false", "0", "1"])
    return str(bits if element.signedness == "unsigned" else bits - (1 << element.width - 1))


def listed(name, rows, columns):
    rng, element = random.Random(name), parse_type(name)
    lists = (", ".join(literal(rng, element) for _ in range(columns)) for _ in range(rows))
    return f"dense<[[{'], ['.join(lists)}]]> : tensor<{rows}x{columns}x{name}>"


@pytest.fixture
def no_lists_are_long(monkeypatch):
    monkeypatch.setattr(numbers, "_LONG_BODY", re.compile('"'))


@pytest.fixture
def all_lists_are_long(monkeypatch):
    monkeypatch.setattr(numbers, "_LONG_BODY", re.compile(r'["\[]'))


@pytest.mark.parametrize("name", FLOATS + INTEGERS + COMPLEX)
@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (7, 29)])
def test_arrays_hold_the_values_and_give_the_attribute_back(name, shape, request):
    request.getfixturevalue("no_lists_are_long")
    text = listed(name, *shape)
    attribute = parse_attribute(text)
    array = np.asarray(attribute)
    assert array.shape == shape
    assert not array.flags.writeable
    assert DenseElementsAttr.from_array(array, name) is attribute
    assert repr([attribute.value_at(at) for at in range(array.size)]) == repr([*attribute.values])
    if name not in COMPLEX:
        wanted = np.array(attribute.values, float if name in FLOATS else object)
        with np.errstate(invalid="ignore"):
            found = array.ravel().astype(wanted.dtype)
        np.testing.assert_array_equal(found, abs(wanted) if array.dtype == bool else wanted)
    request.getfixturevalue("all_lists_are_long")
    assert parse_attribute(text) is attribute


def test_lists_and_hex_agree_with_mlir():
    names = [name for name in FLOATS + INTEGERS + COMPLEX if name != "f8E8M0FNU"]
    texts = [listed(name, rows, 25) for name in names for rows in (1, 4, 5)]
    program = "\n".join(f'"x.y"() {{a = {text}}} : () -> ()' for text in texts)
    module = parse(program)
    assert judged(to_text(module)) == judged(program)
    for limit in 0, -1:
        printed = mlir_opt(program, f"--mlir-print-elementsattrs-with-hex-if-larger={limit}")
        for ours, theirs in zip(*(to_text(m).split("\n") for m in (module, parse(printed)))):
            # MLIR 22 lists the wrong elements for this type, though its hex is right.
            assert ours == theirs or (limit < 0 and "complex<i1>" in ours)


@pytest.mark.usefixtures("all_lists_are_long")
@pytest.mark.parametrize(
    ("body", "type_"),
    [
        *(
            (body, "2x2xi8")
            for body in ("[[1,2],[3]]", "[1[,2],[3,4]]", "[[1,2],[3,4 5]]", "[1,2,3,4]")
        ),
        *(
            (f"[1, {last}]", "2xi8")
            for last in ("256", "-129", "-0", "1.0", "true", "+1", "", "(1,2)")
        ),
        *((f"[1.0, {last}]", "2xf16") for last in ("1", "nan", "1e3", ".5", "0x10000", "-0x1")),
        ("[1, 18446744073709551616]", "2xi64"),
        ("[1, -9223372036854775809]", "2xi64"),
        ("[1, 9223372036854775808]", "2xindex"),
        ("[1, -1]", "2xui8"),
        ('"0x0102 3"', "2xi8"),
        ('"0x010203"', "2xi8"),
    ],
)
def test_bad_long_bodies_are_refused(body, type_):
    with pytest.raises(ParseError):
        parse_attribute(f"dense<{body}> : tensor<{type_}>")


@pytest.mark.parametrize("shape", [(9,), (8, 13)])
def test_booleans_are_read_and_printed_for_any_version_of_mlir(shape):
    mask = np.random.default_rng(0).random(shape) < 0.5
    attribute = DenseElementsAttr.from_array(mask)
    assert attribute.body == str(mask.tolist()).lower()
    for data in mask, np.packbits(mask, bitorder="little"):
        assert parse_attribute(f'dense<"0x{data.tobytes().hex()}"> : {attribute.type}') is attribute


@pytest.mark.parametrize("size", [2, 200])
@pytest.mark.parametrize(("name", "nan"), [("f16", 0xFC01), ("f32", 0x7F800001), ("tf32", 0x3FC01)])
def test_nan_payloads_and_minus_zero_are_kept(name, nan, size):
    bits = (nan, 1 << parse_type(name).width - 1) * (size // 2)
    attribute = parse_attribute(f"dense<[{', '.join(map(hex, bits))}]> : tensor<{size}x{name}>")
    array = np.asarray(attribute)
    swapped = array.byteswap().view(array.dtype.newbyteorder())
    assert DenseElementsAttr.from_array(swapped[::-1], name).bits == bits[::-1]


def test_a_dense_array():
    array = np.asarray(parse_attribute("array<i16: 1, -2>"))
    assert (array.dtype, array.tolist()) == (np.int16, [1, -2])
    assert np.asarray(parse_attribute("array<i64>")).shape == (0,)


def test_from_array():
    def text(*arguments):
        return str(DenseElementsAttr.from_array(*arguments))

    assert (
        text(np.arange(4, dtype=">i2").reshape(2, 2).T)
        == "dense<[[0, 2], [1, 3]]> : tensor<2x2xi16>"
    )
    assert text([300, -1], "vector<2xi8>") == "dense<[44, -1]> : vector<2xi8>"
    assert text(np.ones(999, bool)) == "dense<true> : tensor<999xi1>"
    assert text(np.zeros((0, 2), "u1")) == "dense<> : tensor<0x2xui8>"
    assert text(np.complex64(1j)) == "dense<(0.000000e+00,1.000000e+00)> : tensor<complex<f32>>"
    for name in FLOATS:
        values = [0.1, 1 + 2**-8 + 2**-40, 1e30, 1e-42, np.inf, -0.0]
        wanted = DenseElementsAttr(TensorType([6], name), values)
        assert DenseElementsAttr.from_array(values, name) is wanted
    with pytest.raises(TypeError, match="float64 cannot be converted to 'i32'"):
        text([1.5], "i32")
    with pytest.raises(ValueError, match="does not fit"):
        text([1, 2], "tensor<3xi64>")


@pytest.mark.parametrize("name", ["f32", "i1"])
def test_a_splat_takes_no_memory(name):
    attribute = DenseElementsAttr(f"tensor<1000000x1000000x{name}>", [1])
    assert np.asarray(attribute)[999_999, 5] == 1
    assert DenseElementsAttr.from_array(attribute) is attribute


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "i1", "i24"])
def test_a_list_of_several_batches_is_read_alike_without_numpy(name, monkeypatch):
    text = listed(name, 3, 2500)
    attribute = parse_attribute(text)
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert parse_attribute(text) is attribute
    monkeypatch.setattr(numbers, "_LONG_BODY", re.compile('"'))
    assert parse_attribute(text) is attribute


def test_a_long_list_makes_no_object_for_each_element():
    text = f"dense<{[*range(50_000)]}> : tensor<50000xi32>"
    parse_attribute(text.replace("i32", "i64"))  # for the imports
    tracemalloc.start()
    array = np.asarray(parse_attribute(text))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert array.tolist() == [*range(50_000)]
    assert peak < 50 * array.size


def test_a_missing_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(ImportError, match="'bf16' needs ml_dtypes"):
        np.asarray(DenseElementsAttr("tensor<2xbf16>", [1, 2]))


def with_resource(digits, type_="2xi16"):
    return f"""// {{-# "
    "x.y"() {{a = [dense_resource<w> : tensor<{type_}>], b = "{{-#"}} : () -> ()
    {{-# dialect_resources: {{builtin: {{w: "0x04000000{digits}"}}, other: {{w: "0x00"}}}} #-}}"""


def resource_in(module):
    return next(op for op in module.walk() if op.name == "x.y").attributes["a"][0]


def test_each_file_has_its_own_resources():
    first, second = parse(with_resource("01000200")), parse(with_resource("0300FFFF"))
    assert np.asarray(resource_in(first)).tolist() == [1, 2]
    assert np.asarray(resource_in(second)).tolist() == [3, -1]
    assert str(resource_in(second)) == "dense_resource<w> : tensor<2xi16>"
    assert resource_in(pickle.loads(pickle.dumps(second))) is resource_in(second)
    assert resource_in(parse(to_text(first))) is resource_in(first)
    assert np.asarray(resource_in(parse(with_resource("0001", "2xi1")))).tolist() == [False, True]


def test_unreadable_resources():
    with pytest.raises(ValueError, match="3 bytes of w do not fit"):
        np.asarray(resource_in(parse(with_resource("010002"))))
    with pytest.raises(ValueError, match="no hex blob"):
        np.asarray(parse_attribute("dense_resource<w> : tensor<2xi16>"))


@pytest.mark.parametrize("erased", ["", "a", "b", "c", "ac", "abc"])
def test_a_blob_goes_with_its_last_use(erased):
    module = parse("""#alias = dense_resource<b> : tensor<1xi8>
    "x.a"() {w = dense_resource<a> : tensor<1xi8>} : () -> ()
    "x.b"() {w = #alias} : () -> ()
    "x.c"() {w = dense_resource<"c c"> : tensor<1xi8>} : () -> ()
    {-# dialect_resources: {other: {a: "0x010000000E"}, builtin: {a: "0x010000000A",
      never: "0x010000000D", b: "0x010000000B", "c c": "0x010000000C"}} #-}""")
    for name in erased:
        module = next(op for op in module.children() if op.name == f"x.{name}").erase().root
    text = to_text(module)
    assert [name for name in "abcde" if f'"0x010000000{name.upper()}"' not in text] == [*erased]
    for op in parse(text).children():
        assert np.asarray(op.attributes["w"]).tolist() == [int(op.name[-1], 16)]


def test_a_section_goes_with_its_last_blob():
    _, op = parse(with_resource("01000200").replace(', other: {w: "0x00"}', "")).walk()
    assert "dialect_resources" in str(op.root) and "{-#" not in str(op.erase().root)
