"""The syntax of `#complex.number`."""

from typing import Any

from ...ir import Attribute, kit
from ...ir.mlir.attributes import ComplexType, TypeAttr
from . import generated


def _parse_element(p: kit.Parser) -> tuple[Attribute]:
    return (TypeAttr(p.make(p.position, ComplexType, p.type())),)


def _print_element(p: kit.Printer, type_: Any) -> None:
    p.write(p.type(type_.type.element))


class NumberAttr(
    generated.NumberAttr,
    syntax="`<` `:` `` custom<Element>($type_) $real `,` $imag `>`",
    directives={"Element": kit.Directive(_parse_element, _print_element)},
):
    """A complex number: `complex.NumberAttr(1.0, 2.0, "complex<f64>")`."""

    @classmethod
    def verify(cls, **parameters: Any) -> None:
        if not isinstance(parameters["type_"], ComplexType):
            raise ValueError("a complex number needs a complex type")
