"""The types of the pdl dialect."""

from ....ir.mlir.attributes import OpaqueType, Type
from ....ir.mlir.kit import Constraint

ATTRIBUTE, OPERATION, TYPE, VALUE = (
    OpaqueType("pdl", body) for body in ("attribute", "operation", "type", "value")
)
_RANGES = {
    each: OpaqueType("pdl", f"range<{each.body}>") for each in (ATTRIBUTE, OPERATION, TYPE, VALUE)
}
TYPES, VALUES = _RANGES[TYPE], _RANGES[VALUE]

_ELEMENTS = {whole: element for element, whole in _RANGES.items()}
_BY_TEXT = {str(each): each for each in (*_RANGES, *_ELEMENTS)}


def pdl_type(type_: Type) -> OpaqueType | None:
    """The canonical pdl type equal to this one, ignoring spacing, or None."""
    return _BY_TEXT.get("".join(str(type_).split()))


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
