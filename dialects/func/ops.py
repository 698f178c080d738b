"""The ops of the func dialect: functions, calls and returns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ...ir import IRError, Op
from ...ir.core.trampoline import Task
from ...ir.mlir.attributes import (
    ArrayAttr,
    Attribute,
    FunctionType,
    StringAttr,
    Type,
    TypeAttr,
    as_type,
)
from ...ir.mlir.kit import (
    CONSTANT,
    STRING,
    SYMBOL_NAME,
    SYMBOL_REF,
    TERMINATOR,
    UNIT,
    Many,
    Mismatch,
    OpDef,
    Property,
    Result,
    Results,
    Single,
    Traits,
    derived,
    operand,
    operands,
    prop,
    region,
    result,
    results,
)
from ...ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types, yielded_types
from ...ir.mlir.kit.constraints import FUNCTION
from ...ir.mlir.kit.elements import parse_keyword_dictionary
from ...ir.mlir.kit.kinds import DICTIONARIES, FUNCTION_TYPE
from ...ir.mlir.ssa.symbols import lookup
from ...ir.mlir.text import ParsedArgument, ParsedOp, Parser, Printer
from ...ir.mlir.text.opaque import differ_only_in_spacing

_VISIBILITIES = ("public", "private", "nested")
_IN_SIGNATURE = ("sym_name", "sym_visibility", "function_type")

_Entry: TypeAlias = tuple[Type, Mapping[str, Attribute]]
"""An input or a result in a signature: its type and its attributes."""


class func(
    OpDef, name="func.func", traits=Traits(isolated=True, symbol=True), default_dialect="func"
):
    """A function: `func.func("twice", ["i32"], body=lambda x: arith.addi(x, x))`.

    The `results` default to the types that the body returns. Without a body it is a declaration,
    and private unless `visibility` says otherwise.
    """

    sym_name = prop(SYMBOL_NAME)
    function_type = prop(FUNCTION_TYPE)
    sym_visibility = prop(STRING, default=None)
    arg_attrs = prop(DICTIONARIES, default=None)
    res_attrs = prop(DICTIONARIES, default=None)
    no_inline = prop(UNIT, default=False)
    body = region()

    __match_args__ = ("sym_name", "function_type")

    def __init__(
        self,
        name: str,
        inputs: Iterable[Type | str] = (),
        results: Iterable[Type | str] | None = None,
        body: BodyLike | None = None,
        *,
        visibility: str | None = None,
        arg_attrs: Sequence[Mapping[str, object]] | None = None,
        res_attrs: Sequence[Mapping[str, object]] | None = None,
        no_inline: bool = False,
    ) -> None:
        if visibility not in (None, *_VISIBILITIES):
            raise IRError(f"'func.func' op must be public, private or nested, not {visibility!r}")
        taken = _types(inputs)
        blocks = () if body is None else build_body(body, taken, return_)
        given = (yielded_types(blocks, "func.return") or []) if results is None else _types(results)
        check_yielded_types("func.func", blocks, "func.return", given)
        for key, attrs, types in ("arg_attrs", arg_attrs, taken), ("res_attrs", res_attrs, given):
            if attrs is not None and len(attrs) != len(types):
                raise IRError(f"'func.func' op needs {len(types)} '{key}', not {len(attrs)}")
        self.ir_build(
            sym_name=name,
            function_type=FunctionType(taken, given),
            sym_visibility=visibility or ("private" if body is None else None),
            arg_attrs=arg_attrs,
            res_attrs=res_attrs,
            no_inline=no_inline,
            body=blocks,
        )

    @classmethod
    def verify(cls, op: Op) -> None:
        check_function(op)

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        properties: dict[str, Attribute] = {}
        if visibility := next(filter(p.accept, _VISIBILITIES), None):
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
        if not super().printable(op) or op.sym_visibility not in (None, *_VISIBILITIES):
            return False
        types, entry = op.function_type, op.body.entry
        for attrs, described in (op.arg_attrs, types.inputs), (op.res_attrs, types.results):
            if attrs is not None and len(attrs) != len(described):
                return False
        if entry is None:
            return True
        # The entry block has no label, so it cannot be printed if it is empty.
        return entry.first is not None and tuple(v.type for v in entry.arguments) == types.inputs


def _types(given: Iterable[Type | str]) -> list[Type]:
    return [as_type(each) for each in ([given] if isinstance(given, Type | str) else given)]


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


class return_(
    OpDef,
    name="func.return",
    traits=TERMINATOR,
    syntax="attr-dict ($values^ `:` type($values))?",
    parents="func.func",
):
    """Returns these values from the enclosing function."""

    values: Many = operands(default=())

    @classmethod
    def verify(cls, op: Op) -> None:
        if function := op.parent:
            check_return(op, function)


class call(
    OpDef,
    name="func.call",
    syntax="$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)",
):
    """Calls a function by its name: `func.call("f", [x], ["i32"])`."""

    callee: Property[str] = prop(SYMBOL_REF)
    arguments: Many = operands(default=())
    outputs: Results = results(default=())
    arg_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)
    res_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)
    no_inline: Property[bool] = prop(UNIT, default=False)

    @classmethod
    def verify(cls, op: Op) -> None:
        name = op.callee
        if callee := signature_of(op, name, f"'{name}' does not reference a valid function"):
            check_call(op, callee)


class call_indirect(
    OpDef,
    name="func.call_indirect",
    syntax="$callee `(` $arguments `)` attr-dict `:` type($callee)",
    relations=[
        derived("arguments", lambda f: f.inputs, "callee", summary="it passes the callee's inputs"),
        derived("outputs", lambda f: f.results, "callee", summary="it has the callee's results"),
    ],
):
    """Calls a function value."""

    callee: Single = operand(FUNCTION)
    arguments: Many = operands(default=())
    outputs = results()
    arg_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)
    res_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)


class constant(
    OpDef, name="func.constant", traits=CONSTANT, syntax="attr-dict $value `:` type($result)"
):
    """A reference to the named function, as a value."""

    value: Property[str] = prop(SYMBOL_REF)
    result: Result = result(FUNCTION)

    @classmethod
    def verify(cls, op: Op) -> None:
        found = signature_of(op, op.value, f"reference to undefined function '{op.value}'")
        if found and first_difference([found], [op.type]) is not None:
            raise Mismatch("reference to function with mismatched type")


def first_difference(these: Sequence[Type], those: Sequence[Type]) -> int | None:
    """The index of the first mismatch. Spacing is ignored, since opaque types keep their text."""
    for index, (this, that) in enumerate(zip(these, those)):
        if this is not that and not differ_only_in_spacing(this, that):
            return index
    return None


def signature_of(user: Op, name: str, message: str) -> FunctionType | None:
    """The type of the function called `name`, or None if `user` is not in any symbol table."""
    found = lookup(user, name)
    if found is not None and found.name == "func.func":
        signature: FunctionType = found.function_type
        return signature
    around: Op | None = user
    while around is not None and not around.traits.symbol_table:
        around = around.parent
    if around is None:
        return None
    raise Mismatch(message)


def check_function(op: Op) -> None:
    inputs, entry = op.function_type.inputs, op.body.entry
    if entry is None and op.sym_visibility in (None, "public"):
        raise Mismatch("symbol declaration cannot have public visibility")
    _check_attributes("argument", op.arg_attrs, len(inputs))
    _check_attributes("result", op.res_attrs, len(op.function_type.results))
    if entry is None:
        return
    taken = [argument.type for argument in entry.arguments]
    if len(taken) != len(inputs):
        raise Mismatch(f"entry block must have {len(inputs)} arguments to match function signature")
    if (n := first_difference(taken, inputs)) is not None:
        raise Mismatch(
            f"type of entry block argument #{n}('{taken[n]}') must match the type of the "
            f"corresponding argument in function signature('{inputs[n]}')"
        )


def _check_attributes(noun: str, dictionaries: Sequence[Sequence[str]] | None, count: int) -> None:
    if dictionaries is not None and len(dictionaries) != count:
        raise Mismatch(
            f"expects {noun} attribute array to have the same number of elements as the number "
            f"of function {noun}s, got {len(dictionaries)}, but expected {count}"
        )
    if any("." not in key for dictionary in dictionaries or () for key in dictionary):
        raise Mismatch(f"{noun}s may only have dialect attributes")


def check_return(op: Op, function: Op) -> None:
    given, wanted = [value.type for value in op.operands], function.function_type.results
    if len(given) != len(wanted):
        enclosing = f"enclosing function (@{function.sym_name})"
        raise Mismatch(f"has {len(given)} operands, but {enclosing} returns {len(wanted)}")
    if (n := first_difference(given, wanted)) is not None:
        raise Mismatch(
            f"type of return operand {n} ('{given[n]}') doesn't match function result type "
            f"('{wanted[n]}') in function @{function.sym_name}"
        )


def check_call(op: Op, callee: FunctionType) -> None:
    given, taken = [value.type for value in op.operands], op.head.types
    if len(given) != len(callee.inputs):
        raise Mismatch("incorrect number of operands for callee")
    if (n := first_difference(given, callee.inputs)) is not None:
        raise Mismatch(
            f"operand type mismatch: expected operand type '{callee.inputs[n]}', "
            f"but provided '{given[n]}' for operand number {n}"
        )
    if len(taken) != len(callee.results):
        raise Mismatch("incorrect number of results for callee")
    if (n := first_difference(taken, callee.results)) is not None:
        notes = [
            (op.location, f"{whose} result types: " + ", ".join(f"'{each}'" for each in types))
            for whose, types in (("      op", taken), ("function", callee.results))
        ]
        raise Mismatch(f"result type mismatch at index {n}", notes=notes)
