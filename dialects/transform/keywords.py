"""Building a transform op from keywords that follow its syntax, with the results that it needs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...ir import BlockDraft, Draft, Op, Type, kit
from ...ir.core.scalars import from_numpy
from ...ir.mlir import hooks
from ...ir.mlir.attributes import FloatAttr, FloatType, IntegerAttr, IntegerType
from ...ir.mlir.kit.fields import Arity, OperandField, Property, RegionField
from ...ir.mlir.store.registry import all_op_names, definition
from ...strategies.groups import unknown
from . import generated

ANY_OP, ANY_VALUE = "!transform.any_op", "!transform.any_value"

_KEYWORD = re.compile(r"`(\w+)`\s*(?:`[={]`\s*)?(?:custom<\w+>\([^)]*?(?=\$static_))?\$(\w+)")
_ATTRIBUTE_TEXT = re.compile(r"[#\[{]|\w+<|[-+.\w]+ *: *\w+$")


def _handles(*names: str) -> list[str]:
    return [f'!transform.op<"{name}">' for name in names]


_RESULT_TYPES = {
    "bufferization.empty_tensor_to_alloc_tensor": _handles("bufferization.alloc_tensor"),
    "get_operand": [ANY_VALUE],
    "get_result": [ANY_VALUE],
    "structured.lower_pack": _handles("tensor.pad", "tensor.expand_shape", "linalg.transpose"),
    "structured.lower_unpack": _handles(
        "tensor.empty", "linalg.transpose", "tensor.collapse_shape", "tensor.extract_slice"
    ),
}
"""The results that cannot be `!transform.any_op`, which the generated classes do not record."""


def find_op(name: str) -> Any:
    if (known := definition(name)) is None:
        raise ValueError(unknown("op", name, all_op_names()))
    return known


def as_fields(cls: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `apply`, as arguments for the op's fields."""
    properties = {name: field for name, field in cls.fields.items() if isinstance(field, Property)}
    worded = _KEYWORD.findall(cls.ir_format or "")
    names = {word: name for word, name in worded if name in properties}
    for name, field in properties.items():
        names |= {field.key: name, name.removeprefix("static_"): name}
    fields: dict[str, Any] = {}
    for key, value in keywords.items():
        field = cls.fields.get(name := names.get(key, key))
        if field is None:
            raise TypeError(unknown(f"field of '{cls.op_name}'", key, [*cls.fields, *names]))
        if isinstance(field, OperandField) and not isinstance(value, str):
            raise TypeError(f"'{key}' takes the name of a label, not {value!r}")
        if isinstance(field, RegionField):
            value = _region(cls.op_name, [value] if isinstance(value, str | Draft) else value)
        elif isinstance(field, Property):
            value = _property(field.kind, value)
            if name.startswith("static_") and isinstance(value, list):
                value, scalable = _sizes(key, value, "scalable_sizes" in properties)
                if "scalable_sizes" in properties:
                    fields.setdefault("scalable_sizes", scalable)
        fields[name] = value
    return fields


def _region(parent: str, items: Sequence[Any]) -> BlockDraft:
    """A name may leave out the start that it shares with the op's own, such as `apply_patterns`."""
    ops = list(items)
    for at, item in enumerate(items):
        if isinstance(item, str):
            short = item.removeprefix("transform.").removeprefix(f"{parent.partition('.')[2]}.")
            ops[at] = Draft(find_op(f"{parent}.{short}").op_name)
    return BlockDraft(ops)


def _property(kind: Any, value: Any) -> Any:
    """Parse the strings that are the text of an attribute, where a string is not what is wanted."""
    element = kind.element if isinstance(kind, kit.ArrayOf) else kind
    if isinstance(value, list | tuple):
        return [_property(element, each) for each in value]
    if not isinstance(value, str):
        return value
    if element is not kit.STRING and _ATTRIBUTE_TEXT.match(value):
        is_list, value = value.startswith("["), hooks.parse_attribute(value)
        if is_list:
            return value
    return value if element is kind else [value]


def _sizes(key: str, items: list[Any], may_scale: bool) -> tuple[list[int], list[bool]]:
    """The numbers, and whether each is scalable, which `[4]` says as it does in the syntax."""
    scalable = [may_scale and isinstance(each, list) and len(each) == 1 for each in items]
    sizes = [from_numpy(each[0] if flag else each) for each, flag in zip(items, scalable)]
    if not all(type(each) is int for each in sizes):
        raise TypeError(f"'{key}' takes a list of integers, not {items!r}")
    return sizes, scalable


def build(
    cls: Any,
    given: Mapping[str, Any],
    types: Sequence[str | None],
    payload: Mapping[str, Op],
) -> list[Draft]:
    """The op, after the casts that its operands need. Its first results have any `types` given.

    `payload` has the op that each operand stands for. It is empty if only the keywords are checked.
    """
    schema, fields, casts = cls.ir_schema, dict(given), list[Draft]()
    target = next(iter(payload.values()), None)
    for field in schema.operands:
        if field.name in fields and field.constraint.name == "transform.op":
            name = payload[field.name].name if payload else "builtin.module"
            casts.append(generated.cast(fields[field.name], *_handles(name)))
            fields[field.name] = casts[-1]
        if field.arity is Arity.MANY:
            fields[field.name] = [fields[field.name]] if field.name in fields else []
        elif field.arity is Arity.OPTIONAL:
            fields.setdefault(field.name, None)
    for field in schema.regions:
        fields.setdefault(field.name, BlockDraft())
    if target and isinstance(values := fields.get("padding_values"), list):
        typed = [_element(value, each.type) for value, each in zip(values, target.operands)]
        fields["padding_values"] = typed + values[len(typed) :]
    defaults = iter(_RESULT_TYPES.get(cls.op_name.removeprefix("transform."), ()))
    rest, spare = list(types), len(types) - len([*schema.results]) + 1
    for field in schema.results:
        if field.arity is Arity.MANY:
            count = _count(field.name, fields, target, max(spare, 0))
        else:
            count = int(field.arity is Arity.ONE or bool(rest))
        wanted, rest = (rest + [None] * count)[:count], rest[count:]
        chosen = [field.constraint.only or each or next(defaults, ANY_OP) for each in wanted]
        fields[field.name] = field.pack(chosen)
    made: Any = object.__new__(cls)
    made.ir_build(**fields)
    return [*casts, made]


def _count(results: str, fields: Mapping[str, Any], target: Op | None, labelled: int) -> int:
    """How many results a variadic field has. Unless the op decides, each label makes one."""
    if results == "loops":
        sizes = fields.get("static_sizes") or fields.get("static_tile_sizes")
        if isinstance(sizes, list):
            return 1 if fields.get("use_forall") else sum(size != 0 for size in sizes)
    return len(target.results) if results == "fill_op" and target else labelled


def _element(value: Any, operand: Type) -> Any:
    """A Python number as an element of an operand. Upstream converts no type to another."""
    type_, number = getattr(operand, "element", operand), from_numpy(value)
    if isinstance(number, int | float) and isinstance(type_, FloatType):
        return FloatAttr(float(number), type_)
    if isinstance(number, int | float) and isinstance(type_, IntegerType) and number % 1 == 0:
        return IntegerAttr(int(number), type_)
    return value
