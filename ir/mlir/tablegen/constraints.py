"""Translating ODS's type constraints, which are C++ predicates, to `kit` constraints.

A predicate that is not recognised counts as true. So the result may accept more than MLIR does,
but it never rejects a valid op.
"""

from __future__ import annotations

import re
from typing import TypeAlias

from .names import Constants, call, literal
from .records import Record, unqualified

_Types: TypeAlias = "frozenset[tuple[str, _Types]] | None"
"""Alternatives, each a constraint's source and the types of its elements. None is any type."""

_CLASSES = {
    "BaseMemRefType": "kit.MEMREF",
    "ComplexType": "kit.COMPLEX",
    "FloatType": "kit.FLOAT",
    "IndexType": "kit.INDEX",
    "IntegerType": "kit.ANY_INTEGER",
    "MemRefType": "kit.MEMREF",
    "RankedTensorType": "kit.TENSOR",
    "ShapedType": "kit.SHAPED",
    "TensorType": "kit.TENSOR",
    "UnrankedMemRefType": "kit.MEMREF",
    "UnrankedTensorType": "kit.TENSOR",
    "VectorType": "kit.VECTOR",
}
_IS_A = re.compile(r"\(*(?:::)?(?:llvm::)?isa<([\w:]+)>\(\$_self\)\)*")
_METHOD = re.compile(r"\(*\$_self\.is(\w+)\((\d*)\)\)*")
_INTEGERS = {"SignlessInteger": "i", "SignedInteger": "si", "UnsignedInteger": "ui"}
_MAX_EXACT = 4
"""A longer list of integer or float types is widened to all of its kind."""


def constraint(record: Record, constants: Constants) -> str | None:
    """The source of the constraint for an ODS `Type`, or None if it accepts any type."""
    if only := buildable_type(record):
        return literal(only)
    source = _source(_translate(record["predicate"]))
    return source and constants.name(source, "type" if record["!anonymous"] else record.name)


def buildable_type(record: Record) -> str | None:
    """The text of the one type that a constraint stands for, if its `builderCall` is recognised."""
    found = re.fullmatch(
        r"\$_builder\.get(\w*)Type(?:<([\w:]+)>)?\((.*)\)", record["builderCall"] or ""
    )
    match found and found.groups():
        case "Integer", None, arguments if width := re.fullmatch(
            r"(\d+)(?:, \D*(true|false))?", arguments
        ):
            return {None: "i", "true": "si", "false": "ui"}[width[2]] + width[1]
        case name, None, "" if re.fullmatch(r"Index|None|I\d+|B?F\d+", name):
            return str(name.lower())
        case "", str(cpp_class), "" if name := _type_name(record, cpp_class):
            return f"!{name}"
    return None


def _type_name(record: Record, cpp_class: str) -> str | None:
    for each in record.instances("TypeDef"):
        if each["mnemonic"] and f"::{each['cppType']}".endswith(
            "::" + cpp_class.removeprefix("::")
        ):
            return f"{each['dialect']['name']}.{each['mnemonic']}"
    return None


def _translate(predicate: Record) -> _Types:
    if not predicate.is_a("CombinedPred"):
        source = _leaf(predicate, "".join((predicate["predExpr"] or "").split()))
        return frozenset([(source, None)]) if source else None
    kind, children = predicate["kind"].name, predicate["children"]
    if kind == "PredCombinerOr":
        parts = [_translate(child) for child in children]
        return None if None in parts or not parts else frozenset().union(*filter(None, parts))
    if kind == "PredCombinerAnd":
        outer = next(filter(None, map(_translate, children)), None)
        elements = next(filter(None, map(_element_types, children)), None)
        return outer and frozenset((source, inner or elements) for source, inner in outer)
    return None


def _element_types(predicate: Record) -> _Types:
    """The element types that a predicate allows, if it is one about a container's elements."""
    text = predicate["suffix"] or predicate["replacement"] or ""
    if not re.search(
        r"cast<(::mlir::)?(Shaped|Complex)Type>\(\$_self\)\.getElementType\(\)\)?$", text
    ):
        return None
    (inner,) = predicate["children"]
    return _translate(inner["children"][0] if inner["replacement"] == "elementType" else inner)


def _leaf(predicate: Record, text: str) -> str | None:
    if found := _METHOD.fullmatch(text):
        method, width = found.groups()
        if method in _INTEGERS and width:
            return f"={_INTEGERS[method]}{width}"
        if re.fullmatch(r"B?F(16|32|64|80|128)", method):
            return f"={method.lower()}"
        return {"SignlessInteger": "kit.INTEGER", "Index": "kit.INDEX"}.get(method) or (
            "kit.ANY_INTEGER" if method in ("Integer", *_INTEGERS) else None
        )
    if not (found := _IS_A.fullmatch(text)):
        return None
    name, is_builtin = unqualified(found[1]), re.fullmatch(r"(::)?(mlir::)?\w+", found[1])
    if is_builtin and (name in _CLASSES or re.fullmatch(r"B?Float\w+Type", name)):
        return _CLASSES.get(name, "kit.FLOAT")
    if declared := _type_name(predicate, found[1]):
        return call("kit.dialect_type", literal(declared))
    # Builtin types can implement a dialect's interface, but none is a quantized type.
    return "kit.dialect_type()" if "quant::" in found[1] else None


def _source(types: _Types) -> str | None:
    if types is None:
        return None
    sources = {
        f"{outer}.of({inner})" if (inner := _source(each)) else outer for outer, each in types
    }
    for pattern, general in (r"=[su]?i\d+", "kit.ANY_INTEGER"), (r"=b?f\d+", "kit.FLOAT"):
        exact = {source for source in sources if re.fullmatch(pattern, source)}
        if general in sources or len(exact) > _MAX_EXACT:
            sources = sources - exact | {general}
    exactly = (call("kit.exactly", literal(s[1:])) if s[0] == "=" else s for s in sorted(sources))
    return " | ".join(exactly)
