"""The class for one op, type or attribute, as data that can be written as source."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from attrs import Factory, define

from ..kit.opdef import is_reserved
from ..kit.parametric import RESERVED
from .constraints import constraint
from .kinds import (
    ANY,
    KindSource,
    attribute_kind,
    default_value,
    has_unknown_spelling,
    parameter_kind,
)
from .names import Constants, call, identifier, literal, snake_case
from .records import Record, unqualified
from .traits import OpTraits, op_name

_WIDTH = 100
_ANNOTATIONS = {
    "operand": "Single",
    "optional_operand": "Maybe",
    "operands": "Many",
    "result": "Result",
    "optional_result": "MaybeResult",
    "results": "Results",
    "region": "Body",
    "regions": "Bodies",
    "successor": "Target",
    "successors": "Targets",
}


@define
class FieldSource:
    name: str
    noun: str
    function: str
    annotation: str
    arguments: list[str] = Factory(list)
    named: dict[str, str | None] = Factory(dict)

    def line(self, is_argument: bool) -> str:
        """Only a field that the builder takes has an annotation."""
        annotation = f": kit.{self.annotation}" * is_argument
        value = call(f"kit.{self.function}", *self.arguments, **self.named)
        return f"{self.name}{annotation} = {value}"


@define
class ClassSource:
    name: str
    """The name in MLIR, with a `!` or `#` for a type or an attribute."""
    base: str
    options: dict[str, str | None] = Factory(dict)
    fields: list[FieldSource] = Factory(list)
    renamed: dict[str, str] = Factory(dict)
    """The Python name of each field, by its name in ODS."""
    obstacle: str = ""
    """Why its syntax cannot be generated, if that is known without trying."""

    def lines(self, python_name: str, inferred: Collection[str] = ()) -> Iterator[str]:
        options = [f"{key}={value}" for key, value in self.options.items() if value is not None]
        header = f"class {python_name}({', '.join([self.base, *options])}):"
        if len(header) <= _WIDTH:
            yield header
        else:
            yield f"class {python_name}("
            yield from (f"    {each}," for each in (self.base, *options))
            yield "):"
        yield from (f"    {field.line(field.name not in inferred)}" for field in self.fields)
        yield from ["    pass"] * (not self.fields)

    def set_syntax(self, record: Record) -> None:
        if record["hasCustomAssemblyFormat"]:
            self.obstacle = "its parser is C++"
        if (text := record["assemblyFormat"]) is None or self.obstacle:
            return
        # In C++ one function serves with and without a third argument, for the scalable flags.
        text = re.sub(r"<DynamicIndexList>(?=\((\s*\$\w+,){2}\s*\$)", "<ScalableIndexList>", text)
        words = []
        for word in re.findall(r'(?:`[^`]*`|"[^"]*"|\S)+', text):
            word = re.sub(r'"([^"]*)"', lambda found: f'"{unqualified(found[1])}"', word)
            words.append(re.sub(r"\$(\w+)", lambda v: "$" + self.renamed.get(v[1], v[1]), word))
        self.options["syntax"] = literal(" ".join(words))

    def add_name(self, ods_name: str, wanted: str, is_taken: bool) -> str:
        used = self.renamed.values()
        name = identifier(wanted + "_" * is_taken, lambda name: name in used)
        self.renamed[ods_name] = name
        return name


def op_class(op: Record, constants: Constants) -> ClassSource:
    made, traits = ClassSource(op_name(op), "kit.GeneratedOp"), OpTraits(op)
    decorators: list[Record] = []
    values: dict[str, str] = {}
    properties: dict[str, str] = {}
    for noun, declared in ("operand", op["arguments"]), ("result", op["results"]):
        for number, (name, record) in enumerate(declared):
            if record.is_a("OpVariable"):
                decorators, record = decorators + record["decorators"], record["constraint"]
            is_value = record.is_a("TypeConstraint")
            name = name or f"{noun}{number if len(declared) > 1 else ''}"
            is_result = noun == "result" and len(declared) == 1 and not record["baseType"]
            is_taken = is_reserved(snake_case(name)) and not (name == "result" and is_result)
            python_name = made.add_name(name, snake_case(name), is_taken)
            (values if is_value else properties)[name] = python_name
            if is_value:
                made.fields.append(_value(made, python_name, noun, record, constants))
            else:
                made.fields.append(_property(made, python_name, name, record, constants))
                is_shown = re.search(rf"\${re.escape(name)}\b", op["assemblyFormat"] or "")
                if is_shown and has_unknown_spelling(record):
                    made.obstacle = f"the flags '{name}' are parsed by C++"
    for noun, declared in ("region", op["regions"]), ("successor", op["successors"]):
        for number, (name, record) in enumerate(declared):
            name = name or f"{noun}{number}"
            python_name = made.add_name(name, snake_case(name), is_reserved(snake_case(name)))
            function = noun + "s" * record.is_a("VariadicRegion", "VariadicSuccessor")
            field = FieldSource(python_name, noun, function, _ANNOTATIONS[function])
            made.fields.append(_region(field, record, traits) if noun == "region" else field)
    _order_for_builder(made)
    source = traits.source(decorators, "value" in properties)
    made.options = {
        "name": literal(made.name),
        "traits": source and constants.name(source, "traits"),
    }
    lists = {field.name for field in made.fields if field.function in ("operands", "results")}
    if relations := traits.relations(values, properties, {n for n in values if values[n] in lists}):
        made.options["relations"] = f"[{', '.join(relations)}]"
    if parents := traits.ops_named_by("HasParent"):
        made.options["parents"] = literal(parents)
    for noun in "operand", "result":
        variadic = sum(f.noun == noun and f.function != noun for f in made.fields)
        if f"SameVariadic{noun.title()}Size" in traits and variadic > 1:
            made.options[f"{noun}_sizes"] = '"equal"'
        elif f"AttrSized{noun.title()}Segments" in traits and variadic < 2:
            made.options[f"{noun}_sizes"] = '"stored"'
    cpp = f"{op['extraClassDeclaration']} {op['extraClassDefinition']}"
    default = re.search(r'getDefaultDialect\(\)[^}]*?return\s+"(\w+)"', cpp)
    if default and "OpAsmOpInterface" in traits:  # without which MLIR never calls that method
        made.options["default_dialect"] = literal(default[1])
    made.set_syntax(op)
    return made


def _value(
    made: ClassSource, name: str, noun: str, record: Record, constants: Constants
) -> FieldSource:
    function = noun
    if record.is_a("VariadicOfVariadic"):
        made.obstacle = f"'{name}' is a list of lists"
    if record.is_a("Variadic", "Optional"):
        function = f"{noun}s" if record.is_a("Variadic") else f"optional_{noun}"
        record = record["baseType"]
    source = constraint(record, constants)
    return FieldSource(name, noun, function, _ANNOTATIONS[function], [source] if source else [])


def _property(
    made: ClassSource, name: str, key: str, record: Record, constants: Constants
) -> FieldSource:
    named: dict[str, str | None] = {"key": None if key == name else literal(key)}
    if record.is_a("Attr"):
        kind = attribute_kind(record, constants)
        default = default_value(record["defaultValue"] or "", kind)
        if record["isOptional"] or (record["defaultValue"] and default is None):
            # MLIR does not add the default of an optional attribute, so neither may we.
            named |= {"default": "None", "absent": None if kind.reads_as == "bool" else default}
            kind = kind._replace(reads_as=_optional(kind) if default is None else kind.reads_as)
        else:
            named["default"] = default
    elif record.name == "UnitProp":
        kind, named["default"] = KindSource("kit.UNIT", "bool"), "None"
    else:
        kind, named["default"] = ANY._replace(reads_as=_optional(ANY)), "None"
        made.obstacle = f"the property '{key}' is not an attribute"
    return FieldSource(name, "property", "prop", f"Property[{kind.reads_as}]", [kind.source], named)


def _optional(kind: KindSource) -> str:
    return (
        kind.reads_as
        if kind.reads_as in ("Any", "bool", "frozenset[str]")
        else f"{kind.reads_as} | None"
    )


def _region(field: FieldSource, record: Record, traits: OpTraits) -> FieldSource:
    has_one_block = (record["baseRegion"] or record)["blocks"] == 1 and record.is_a("SizedRegion")
    if terminator := traits.ops_named_by("SingleBlockImplicitTerminator"):
        field.named["terminator"] = literal(terminator[0])
    elif has_one_block or "SingleBlock" in traits:
        field.named["single_block"] = "True"
    if field.named and not has_one_block:
        field.named["default"] = "()"  # the trait allows an empty region too
    return field


def _order_for_builder(made: ClassSource) -> None:
    """Give defaults to the last optional fields of each kind, and put those with defaults last."""
    for noun in "result", "operand":
        others = [field for field in made.fields if field.noun != noun]
        # Operands come first, as in C++, so a list of them cannot have a default before those.
        is_followed = noun == "operand" and not all(each.named.get("default") for each in others)
        for field in reversed([field for field in made.fields if field.noun == noun]):
            if field.function == noun or (is_followed and field.function == "operands"):
                break
            field.named["default"] = "None" if field.function.startswith("optional") else "()"

    def is_last(field: FieldSource) -> bool:
        """Fields of one kind must keep their order, so none can pass one that has a default."""
        earlier = made.fields[: made.fields.index(field) + 1]
        same = [field] if field.noun == "property" else [f for f in earlier if f.noun == field.noun]
        return any(each.named.get("default") for each in same)

    made.fields = sorted(made.fields, key=lambda field: (is_last(field), field.noun != "operand"))


def definition_class(record: Record, constants: Constants) -> ClassSource:
    """The class for an ODS `TypeDef` or `AttrDef`."""
    is_type, name = record.is_a("TypeDef"), f"{record['dialect']['name']}.{record['mnemonic']}"
    made = ClassSource("#!"[is_type] + name, "kit.TypeDef" if is_type else "kit.AttrDef")
    for key, declared in record["parameters"]:
        info = declared if isinstance(declared, Record) else {"cppType": declared}
        kind = parameter_kind(record, info["cppType"], constants)
        default = isinstance(info, Record) and info["defaultValue"]
        if kind is None or (isinstance(info, Record) and _is_written_in_cpp(info)):
            made.obstacle = f"the parameter '{key}' is parsed by C++"
        kind = kind or ANY
        python_name = made.add_name(key, snake_case(key), snake_case(key) in RESERVED)
        named = {"key": None if key == python_name else literal(key), "default": None}
        if default:
            empty = "()" if kind.reads_as.startswith("tuple") else "None"
            named["default"] = default_value(default, kind) or empty
        reads_as = _optional(kind) if named["default"] == "None" else kind.reads_as
        annotation = f"Property[{reads_as}]"
        made.fields.append(
            FieldSource(python_name, "", "parameter", annotation, [kind.source], named)
        )
    made.options = {"name": literal(name), "generated": "True"}
    made.set_syntax(record)
    if made.obstacle and not made.fields:
        made.options["syntax"] = '"custom<HandWritten>()"'  # or it would have an empty syntax
    return made


def _is_written_in_cpp(parameter: Record) -> bool:
    is_enum = parameter.is_a("EnumParameter")
    return parameter.is_a("AttributeSelfTypeParameter") or bool(parameter["parser"] and not is_enum)
