"""The pieces of text that structured ops share."""

from collections.abc import Mapping
from typing import Any

from ...ir import Argument, Attribute, Op, Type, kit
from ...ir.mlir.attributes import DictionaryAttr
from ...ir.mlir.store.nodes import Head
from ...ir.mlir.text import ParsedOp, Parser, Printer
from .bodies import is_same_body

SEGMENTS = "operandSegmentSizes"


def parse_dictionary(p: Parser) -> dict[str, Attribute]:
    """Parse `{...}` or an alias of one."""
    at, found = p.position, p.attribute()
    return (
        dict(found) if isinstance(found, DictionaryAttr) else p.error("expected a dictionary", at)
    )


def parse_operands(p: Parser, attributes: Mapping[str, Attribute]) -> tuple[Any, list[Type]]:
    """Parse `<{...}> {...} ins(...) outs(...)`. Returns a `ParsedOp`, and the outputs' types."""
    attributes = {**attributes}
    if p.accept("<"):
        attributes |= parse_dictionary(p)
        p.expect(">")
    op: Any = ParsedOp([], [], attributes=attributes | p.dictionary())
    for keyword in "ins", "outs":
        types = []
        if p.accept(keyword):
            p.expect("(")
            at, uses = p.position, p.operands()
            p.expect(":")
            types = p.types()
            p.expect(")")
            if len(uses) != len(types):
                p.error(f"{len(uses)} operands, but {len(types)} types", at)
            op.operands += uses
            op.operand_types += types
    return op, types


def add_segments(op: Any, outputs: list[Type]) -> None:
    op.attributes[SEGMENTS] = kit.I32_ARRAY.encode([len(op.operands) - len(outputs), len(outputs)])


def as_draft(cls: Any, op: ParsedOp) -> Any:
    """A stand-in for the op that is being parsed, from which its fields can be read."""
    head = cls.normalize(Head(cls.op_name, tuple(op.types), None, DictionaryAttr(op.attributes)))
    cls.ir_schema.check(head, op.operand_types)
    return object.__new__(cls).ir_fill(head, tuple(map(Argument, op.operand_types)))


def add_implied_body(cls: Any, p: Parser, op: ParsedOp, at: int) -> ParsedOp:
    try:
        op.regions = [p.implied_region(cls.ir_implied_body(as_draft(cls, op)), at)]
    except kit.Mismatch as problem:
        p.error(f"'{cls.op_name}' op {problem}", at)
    return op


def has_implied_body(cls: Any, op: Op) -> bool:
    """Whether the op still has the body that its name stands for. A rule may have edited it."""
    try:
        return is_same_body(op.body.entry, cls.ir_implied_body(op))
    except kit.Mismatch:
        return False


def dictionary(p: Printer, entries: Mapping[str, Attribute], prefix: str = " ") -> str:
    return prefix + p.dictionary(entries) if entries else ""


def operands(p: Printer, op: Op) -> str:
    text = ""
    for keyword, values in ("ins", op.inputs), ("outs", op.outputs):
        types = ", ".join(p.type(value.type) for value in values)
        text += f" {keyword}({', '.join(map(p.value, values))} : {types})" if values else ""
    return text


def results(p: Printer, op: Op) -> str:
    listed = ", ".join(map(p.type, op.head.types))
    return f" -> ({listed})" if len(op.head.types) > 1 else listed and f" -> {listed}"
