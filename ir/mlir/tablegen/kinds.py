"""Translating ODS's attribute constraints, enums and C++ parameter types to `kit` kinds."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .constraints import buildable_type
from .names import Constants, call, literal
from .records import Record, unqualified


class KindSource(NamedTuple):
    """The source of a `kit.Kind`, and of the Python type that it reads as."""

    source: str
    reads_as: str
    cases: dict[str, str] | None = None
    """For an enum, the keyword of each C++ case."""


ANY = KindSource("kit.ANY_ATTRIBUTE", "Attribute")
_INTEGERS = "tuple[int, ...]"
_BY_STORAGE = {
    "BoolAttr": KindSource('kit.Integer("i1")', "int"),
    "DenseBoolArrayAttr": KindSource("kit.BOOL_ARRAY", _INTEGERS),
    "DenseI32ArrayAttr": KindSource("kit.I32_ARRAY", _INTEGERS),
    "DenseI64ArrayAttr": KindSource("kit.I64_ARRAY", _INTEGERS),
    "FlatSymbolRefAttr": KindSource("kit.SYMBOL_REF", "str"),
    "StringAttr": KindSource("kit.STRING", "str"),
    "TypeAttr": KindSource("kit.ANY_TYPE_ATTRIBUTE", "Type"),
    "UnitAttr": KindSource("kit.UNIT", "bool"),
    **{
        name: KindSource(f"kit.AttributeOf(attributes.{name})", f"attributes.{name}")
        for name in (
            "AffineMapAttr",
            "ArrayAttr",
            "DictionaryAttr",
            "FloatAttr",
            "IntegerAttr",
            "IntegerSetAttr",
            "SymbolRefAttr",
        )
    },
}


def attribute_kind(record: Record, constants: Constants) -> KindSource:
    """The kind for an ODS `Attr`."""
    while base := record["baseAttr"]:  # past `OptionalAttr` and the like
        record = base
    storage = unqualified(record["storageType"] or "")
    type_ = record["valueType"] and buildable_type(record["valueType"])
    if record.is_a("EnumAttr", "EnumAttrInfo"):
        return _enum(record["enum"] or record, record, constants) or ANY
    if record.is_a("AttrDef") and record["mnemonic"]:
        name = f"{record['dialect']['name']}.{record['mnemonic']}"
        return KindSource(call("kit.DialectAttr", literal(name)), "Any")
    if record.name == "SymbolNameAttr":
        return KindSource("kit.SYMBOL_NAME", "str")
    if storage == "IntegerAttr" and type_:
        return KindSource(call("kit.Integer", literal(type_)), "int")
    if storage == "FloatAttr" and type_:
        return KindSource(call("kit.Float", literal(type_)), "float")
    if record["elementAttr"]:
        element = attribute_kind(record["elementAttr"], constants)
        return _array("kit.ArrayOf", element, constants)
    if re.fullmatch(r"Dense(I8|I16|F32|F64)ArrayAttr", storage):
        return KindSource(call("kit.DenseArray", literal(storage[5:-9].lower())), "tuple[Any, ...]")
    return _BY_STORAGE.get(storage, ANY)


def has_unknown_spelling(record: Record) -> bool:
    """Whether it is an enum that has no kind, so a format cannot show it as MLIR does."""
    while base := record["baseAttr"]:
        record = base
    return record.is_a("EnumAttr", "EnumAttrInfo") and attribute_kind(record, Constants()) is ANY


def _array(function: str, element: KindSource, constants: Constants) -> KindSource:
    source = constants.name(call(function, element.source), "array")
    return KindSource(source, f"tuple[{element.reads_as}, ...]")


def _enum(enum: Record, attribute: Record | None, constants: Constants) -> KindSource | None:
    """`attribute` says how it is stored: as a dialect's attribute, or else as an integer."""
    cases = {case["str"]: case["value"] for case in enum["enumerants"]}
    keywords = {case["symbol"]: case["str"] for case in enum["enumerants"]}
    name = syntax = None
    if attribute and attribute.is_a("EnumAttr"):
        name = f"{attribute['dialect']['name']}.{attribute['mnemonic']}"
        syntax = "".join((attribute["assemblyFormat"] or "").split())
        if syntax not in ("$value", "`<`$value`>`"):
            return KindSource(call("kit.DialectAttr", literal(name)), "Any")
    if enum.is_a("BitEnumBase"):
        if name is None or syntax == "$value":
            return None
        flags = {case: bits for case, bits in cases.items() if bits.bit_count() == 1}
        groups = {
            case: " ".join(flag for flag in flags if flags[flag] & bits)
            for case, bits in cases.items()
            if bits.bit_count() > 1
        }
        arguments = name, " ".join(flags), groups, enum["separator"]
        source, reads_as = call("kit.Flags", *map(literal, arguments)), "frozenset[str]"
    else:
        is_plain = all(re.fullmatch(r"\S+", case) for case in cases)
        counts_up = bool(name) or list(cases.values()) == list(range(len(cases)))
        listed = literal(" ".join(cases) if is_plain and counts_up else cases)
        if name:
            brackets = None if syntax == "`<`$value`>`" else "False"
            source = call("kit.DialectEnum", literal(name), listed, brackets=brackets)
        else:
            source = call("kit.Enum", listed, literal(f"i{enum['bitwidth']}"))
        reads_as = "str"
    return KindSource(constants.name(source, enum["className"]), reads_as, keywords)


def parameter_kind(owner: Record, cpp_type: str, constants: Constants) -> KindSource | None:
    """The kind for a parameter of a type or an attribute, or None if its C++ type is unknown."""
    if inner := re.fullmatch(r"[\w:]*(ArrayRef|SmallVector|optional)<(.*)>", cpp_type.strip()):
        element = parameter_kind(owner, inner[2], constants)
        return (
            element
            if inner[1] == "optional"
            else element and _array("kit.ListOf", element, constants)
        )
    name = unqualified(cpp_type)
    if name == "bool":
        return _BY_STORAGE["BoolAttr"]
    if re.fullmatch(r"u?int(\d+_t)?|unsigned( int)?|s?size_t|long", name):
        return KindSource('kit.Integer("ui64")' if name[0] == "u" else "kit.Integer()", "int")
    if name in ("APFloat", "double", "float"):
        return KindSource("kit.Float()", "float")
    if name in ("StringRef", "string"):
        return _BY_STORAGE["StringAttr"]
    for record in _declared(owner):
        if unqualified(record["cppType"] or "") == name:
            is_enum = record.is_a("EnumInfo")
            return _enum(record, None, constants) if is_enum else attribute_kind(record, constants)
    if name.endswith("Type"):
        return _BY_STORAGE["TypeAttr"]
    return _BY_STORAGE.get(name, ANY) if name.endswith(("Attr", "Attribute")) else None


def _declared(owner: Record) -> Iterator[Record]:
    """The enums and attributes that a parameter can name, those of the owner's dialect first."""
    found = [
        *owner.instances("EnumInfo"),
        *(a for a in owner.instances("AttrDef") if a["mnemonic"]),
    ]
    return iter(sorted(found, key=lambda each: each["cppNamespace"] != owner["cppNamespace"]))


def default_value(cpp: str, kind: KindSource) -> str | None:
    """The source of a default, or None if the C++ expression is not a plain value."""
    cpp = re.sub(r"static_cast<\w+>\((-?\d+)\)", r"\1", cpp.strip())
    if kind.cases is not None:
        keyword = kind.cases.get(unqualified(cpp))
        return None if keyword is None else literal(keyword)
    text = {"true": "True", "false": "False"}.get(cpp) or re.sub(r"^\{(.*)\}$", r"[\1]", cpp)
    with suppress(SyntaxError, ValueError):
        value = ast.literal_eval(text)
        value = tuple(value) if isinstance(value, list) else value
        value = float(value) if kind.reads_as == "float" and isinstance(value, int) else value
        if kind.source.startswith('kit.Integer("u') and text.startswith("-"):
            return None
        wanted = kind.reads_as.partition("[")[0]
        if type(value).__name__ == wanted or (type(value) is bool and wanted == "int"):
            return literal(value)
    return None
