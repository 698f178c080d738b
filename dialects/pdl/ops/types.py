"""The types of the pdl dialect."""

from functools import partial

from ....ir.mlir.attributes import OpaqueType, Type
from ....ir.mlir.kit import Constraint, Parser
from ....ir.mlir.text.grammar import BUILT_IN

ATTRIBUTE, OPERATION, TYPE, VALUE = (
    OpaqueType("pdl", body) for body in ("attribute", "operation", "type", "value")
)
_RANGES = {
    each: OpaqueType("pdl", f"range<{each.body}>") for each in (ATTRIBUTE, OPERATION, TYPE, VALUE)
}
TYPES, VALUES = _RANGES[TYPE], _RANGES[VALUE]

_ELEMENTS = {whole: element for element, whole in _RANGES.items()}


def _parse_range(p: Parser) -> Type:
    p.expect("<")
    at, element = p.position, OpaqueType("pdl", p.keyword())
    if element not in _RANGES:
        p.error("expected a range of 'attribute', 'operation', 'type' or 'value'", at)
    p.expect(">")
    return _RANGES[element]


BUILT_IN.update({str(each): partial(lambda type_, p: type_, each) for each in _RANGES})
BUILT_IN["!pdl.range"] = _parse_range


def pdl_type(type_: Type) -> OpaqueType | None:
    """The type itself if it is a pdl type, or None."""
    return next((each for each in (*_RANGES, *_ELEMENTS) if each is type_), None)


def element_of(type_: Type) -> OpaqueType | None:
    """The element type of a range. Any other pdl type is returned as it is."""
    found = pdl_type(type_)
    return found and _ELEMENTS.get(found, found)


def range_of(type_: Type) -> OpaqueType | None:
    element = element_of(type_)
    return element and _RANGES[element]


def one_of(*pdl_types: Type) -> Constraint:
    only = pdl_types[0] if len(pdl_types) == 1 else None
    return Constraint(
        " or ".join(map(str, pdl_types)), lambda type_: pdl_type(type_) in pdl_types, only
    )


ANY = Constraint("a pdl type", lambda type_: pdl_type(type_) is not None)
