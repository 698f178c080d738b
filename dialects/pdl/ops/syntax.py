"""Custom directives and property kinds for the syntax of the pdl ops."""

from collections.abc import Sequence
from typing import Any

from ....ir import Value
from ....ir.mlir.attributes import ArrayAttr, Attribute, StringAttr, Type, TypeAttr, i32
from ....ir.mlir.kit import Directive, Integer, Kind
from ....ir.mlir.text import Parser, Printer
from .types import VALUES, range_of


class _Index(Integer):
    openers = tuple("0123456789-")


INDEX = _Index(i32)


def array_of(cls: type[Attribute], summary: str) -> Kind[ArrayAttr]:
    return Kind(
        f"an array of {summary}",
        lambda found: isinstance(found, ArrayAttr) and all(isinstance(e, cls) for e in found),
    )


NAMES, TYPE_LIST = array_of(StringAttr, "strings"), array_of(TypeAttr, "types")


def _parse_attributes(p: Parser) -> tuple[Any, ...]:
    def entry() -> tuple[str, Any]:
        name = p.string()
        p.expect("=")
        return name, p.operand()

    start = p.position
    if p.accept("{") and p.peek('"'):
        entries = p.separated(entry)
        p.expect("}")
    else:  # any brace opens the op's own dictionary
        entries = []
        p.move_to(start)
    return [use for _, use in entries], ArrayAttr(name for name, _ in entries)


def _print_attributes(p: Printer, values: Sequence[Value], names: ArrayAttr) -> None:
    if names:
        p.write(f" {{{', '.join(f'{n} = {p.value(v)}' for n, v in zip(names, values))}}}")


def _parse_range_type(p: Parser, arguments: Sequence[Type]) -> tuple[Type]:
    if arguments:
        return (range_of(arguments[0]) or p.error(f"{arguments[0]} is not a pdl type"),)
    p.expect(":")
    return (p.type(),)


def _print_range_type(p: Printer, arguments: Sequence[Type], result: Type) -> None:
    if not arguments:
        p.write(f" : {p.type(result)}")


def _parse_results_type(p: Parser, index: Attribute | None) -> tuple[Type]:
    if index is None:
        return (VALUES,)
    p.expect("->")
    return (p.type(),)


def _print_results_type(p: Printer, index: Attribute | None, result: Type) -> None:
    if index is not None:
        p.write(f" -> {p.type(result)}")


DIRECTIVES = {
    "Attributes": Directive(_parse_attributes, _print_attributes),
    "RangeType": Directive(_parse_range_type, _print_range_type),
    "ResultsType": Directive(_parse_results_type, _print_results_type),
}
