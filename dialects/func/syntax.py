"""The syntax of functions, which other dialects' function-like ops share."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from ...ir import Op
from ...ir.core.trampoline import Task
from ...ir.mlir.attributes import ArrayAttr, Attribute, FunctionType, StringAttr, Type, TypeAttr
from ...ir.mlir.kit import OpDef
from ...ir.mlir.kit.elements import parse_keyword_dictionary
from ...ir.mlir.text import ParsedArgument, ParsedOp, Parser, Printer

VISIBILITIES = ("public", "private", "nested")
_IN_SIGNATURE = ("sym_name", "sym_visibility", "function_type")

_Entry: TypeAlias = tuple[Type, Mapping[str, Attribute]]
"""An input or a result in a signature: its type and its attributes."""


class FunctionLike(OpDef, match_args=False):
    """Ops that are written like `func.func`, and have its fields."""

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        properties: dict[str, Attribute] = {}
        if visibility := next(filter(p.accept, VISIBILITIES), None):
            properties["sym_visibility"] = StringAttr(visibility)
        properties["sym_name"] = StringAttr(p.symbol())
        arguments, inputs = _parse_inputs(p)
        outputs = _parse_results(p)
        types = FunctionType([type_ for type_, _ in inputs], [type_ for type_, _ in outputs])
        properties["function_type"] = TypeAttr(types)
        at, attributes = p.position, parse_keyword_dictionary(p)
        for key in _IN_SIGNATURE:
            if key in attributes:
                p.error(f"'{key}' belongs in the function's signature, not its attributes", at)
        for key, entries in ("arg_attrs", inputs), ("res_attrs", outputs):
            if any(attrs for _, attrs in entries):
                properties[key] = ArrayAttr(attrs for _, attrs in entries)
        body = (yield _parse_body(p, arguments, inputs)) if p.peek("{") else p.empty_region()
        return ParsedOp(properties=properties, attributes=attributes, regions=[body])

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        rest = {
            k: v for k, v in {**op.properties, **op.attributes}.items() if k not in _IN_SIGNATURE
        }
        inputs = _take_entries(op.function_type.inputs, rest, "arg_attrs")
        outputs = _take_entries(op.function_type.results, rest, "res_attrs")
        entry = op.body.entry
        if entry is None:
            shown = [_entry_text(p, each) for each in inputs]
        else:
            shown = [p.argument(v, attrs) for v, (_, attrs) in zip(entry.arguments, inputs)]
        if op.sym_visibility:
            p.write(f" {op.sym_visibility}")
        p.write(f" {p.symbol(op.sym_name)}({', '.join(shown)}){_results_text(p, outputs)}")
        if rest:
            p.write(f" attributes {p.dictionary(rest)}")
        if entry is not None:
            p.write(" ")
            yield p.region(op.body, arguments=False)

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or op.sym_visibility not in (None, *VISIBILITIES):
            return False
        types, entry = op.function_type, op.body.entry
        for attrs, described in (op.arg_attrs, types.inputs), (op.res_attrs, types.results):
            if attrs is not None and len(attrs) != len(described):
                return False
        if entry is None:
            return True
        # The entry block has no label, so it cannot be printed if it is empty.
        return entry.first is not None and tuple(v.type for v in entry.arguments) == types.inputs


def _parse_inputs(p: Parser) -> tuple[list[ParsedArgument], list[_Entry]]:
    arguments: list[ParsedArgument] = []
    inputs: list[Any] = []
    p.expect("(")
    for _ in p.items(")"):
        if inputs and p.peek("%") != bool(arguments):
            p.error("a function must name all of its arguments, or none")
        if p.peek("%"):
            arguments.append(p.argument())
            inputs.append((arguments[-1].type, arguments[-1].attributes))
        else:
            inputs.append((p.type(), p.dictionary()))
            p.trailing_location(p.position)  # allowed, but discarded
    return arguments, inputs


def _parse_results(p: Parser) -> list[_Entry]:
    if not p.accept("->"):
        return []
    if not p.peek("("):
        return [(p.type(), {})]
    return p.separated(lambda: (p.type(), p.dictionary()), "(", ")")


def _parse_body(p: Parser, arguments: list[ParsedArgument], inputs: list[_Entry]) -> Task[int]:
    at = p.position
    p.expect("{")
    if inputs and not arguments and not p.peek("^"):
        p.error("a function with a body needs names for its arguments", at)
    if p.peek("}"):
        p.error("a function's body must not be empty", at)
    p.move_to(at)
    return p.region(arguments)


def _take_entries(types: Sequence[Type], rest: dict[str, Any], key: str) -> list[_Entry]:
    """Pair types with their attributes. An array of only `{}` stays in `rest` to be printed."""
    return list(zip(types, rest.pop(key) if any(rest.get(key, ())) else [{}] * len(types)))


def _entry_text(p: Printer, entry: _Entry) -> str:
    type_, attrs = entry
    return f"{p.type(type_)} {p.dictionary(attrs)}" if attrs else p.type(type_)


def _results_text(p: Printer, outputs: list[_Entry]) -> str:
    text = ", ".join(_entry_text(p, each) for each in outputs)
    if len(outputs) == 1 and not outputs[0][1] and not isinstance(outputs[0][0], FunctionType):
        return f" -> {text}"
    return text and f" -> ({text})"
