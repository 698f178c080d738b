"""Parsing and printing helpers shared by scf's ops."""

from collections.abc import Iterable, Sequence

from ....ir import Op, Value
from ....ir.mlir.attributes import Type
from ....ir.mlir.text import ParsedArgument, Parser, Printer, Use


def parse_assignment(p: Parser) -> tuple[ParsedArgument, Use]:
    """`%argument = %value`"""
    argument = p.argument(typed=False)
    p.expect("=")
    return argument, p.operand()


def parse_assignments(p: Parser) -> tuple[list[ParsedArgument], list[Use]]:
    """`(%argument = %value, ...)`"""
    pairs = p.separated(lambda: parse_assignment(p), "(", ")")
    return [argument for argument, _ in pairs], [use for _, use in pairs]


def assign_types(
    p: Parser, name: str, arguments: Sequence[ParsedArgument], types: Sequence[Type], at: int
) -> None:
    if len(arguments) != len(types):
        p.error(f"'{name}' op carries {len(arguments)} values, but {len(types)} types", at)
    for argument, type_ in zip(arguments, types):
        argument.type = type_


def assignments(p: Printer, arguments: Iterable[Value], values: Iterable[Value]) -> str:
    return f"({', '.join(f'{p.value(a)} = {p.value(v)}' for a, v in zip(arguments, values))})"


def arrow(p: Printer, types: Sequence[Type]) -> str:
    """` -> type`, ` -> (types)` or nothing."""
    text = ", ".join(map(p.type, types))
    return text and (f" -> ({text})" if len(types) > 1 or text[0] == "(" else f" -> {text}")


def print_attributes(p: Printer, op: Op, keyword: str = "") -> None:
    if op.attributes:
        p.write(f" {keyword}{p.dictionary(op.attributes)}")


def types_of(values: Iterable[Value]) -> list[Type]:
    return [value.type for value in values]
