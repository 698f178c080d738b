"""The `custom<...>` directives of the transform dialect and its extensions."""

from typing import Any

from ...ir import Attribute, Type, kit
from ...ir.mlir.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    DictionaryAttr,
    IntegerAttr,
    UnitAttr,
    i64,
    index,
)
from ...ir.mlir.attributes.escaping import quote
from ...ir.mlir.attributes.types import signature
from ...ir.mlir.kit.index_lists import DYNAMIC, INDEX_LISTS
from ...ir.mlir.kit.relations import as_tuple
from .generated import ParamOperandAttr

_INDEX_LIST = INDEX_LISTS["DynamicIndexList"]


def _parse_semi_function(p: kit.Parser, *_: str) -> tuple[Type, list[Type]]:
    """`t`, or `(t) -> results`"""
    if not p.accept("("):
        return p.type(), []
    argument = p.type()
    p.expect(")")
    return argument, p.arrow_types() if p.peek("->") else p.expected("'->'")


def _print_semi_function(p: kit.Printer, argument: Type, results: Any, *_: str) -> None:
    parts = signature([argument], as_tuple(results)) if results else [argument]
    p.write("".join(part if isinstance(part, str) else p.type(part) for part in parts))  # type: ignore[arg-type]


def _parse_dims(p: kit.Parser) -> tuple[Attribute | None, ...]:
    """`all`, `0, 1` or `except(0, 1)`. It returns the list, and the flags `except` and `all`."""
    if p.accept("all"):
        return DenseArrayAttr(i64, []), None, UnitAttr()
    brackets = "()" * p.accept("except")
    dims = p.separated(lambda: p.bounded_integer(DYNAMIC, -DYNAMIC, "a position"), *brackets)
    return DenseArrayAttr(i64, dims), UnitAttr() if brackets else None, None


def _print_dims(p: kit.Printer, dims: DenseArrayAttr, is_inverted: Any, is_all: Any) -> None:
    text = ", ".join(map(str, dims.values))
    p.write("all" if is_all else f"except({text})" if is_inverted else text)


def _dims_fit(dims: DenseArrayAttr, is_inverted: Any, is_all: Any) -> bool:
    return not (dims.values or is_inverted) if is_all else bool(dims.values)


def _parse_packed(p: kit.Parser) -> Any:
    """`*(%handle)`, which holds a whole list, or the list itself."""
    if not p.accept("*"):
        return None, *_INDEX_LIST.parse(p)
    p.expect("(")
    packed = p.operand()
    p.expect(")")
    return packed, [], DenseArrayAttr(i64, [])


def _print_packed(p: kit.Printer, packed: Any, values: Any, numbers: Any) -> Any:
    return p.write(f"*({p.value(packed)})") if packed else _INDEX_LIST.print(p, values, numbers)


def _packed_fits(packed: Any, values: Any, numbers: Any) -> bool:
    if numbers is None or (packed and numbers.values):
        return False
    return bool(numbers.values.count(DYNAMIC) == len(values))


def _parse_sequence_operands(p: kit.Parser) -> Any:
    """Nothing, `%root : t`, or `%root, %extra : (t, u)`."""
    if not (values := p.operands()):
        return None, None, [], []
    p.expect(":")
    types = p.separated(p.type, "(", ")") if p.peek("(") else p.types()
    return values[0], types[:1], values[1:], types[1:]


def _print_sequence_operands(p: kit.Printer, root: Any, _: Any, extra: Any, __: Any) -> None:
    if root:
        types = ", ".join(p.type(each.type) for each in (root, *extra))
        p.write(f"{', '.join(map(p.value, (root, *extra)))} : {f'({types})' if extra else types}")


def _parse_symbol_pairs(p: kit.Parser) -> list[ArrayAttr]:
    """`@matcher -> @action, ...`"""

    def pair() -> tuple[Attribute, Attribute]:
        matcher = p.attribute()
        p.expect("->")
        return matcher, p.attribute()

    return [ArrayAttr(column) for column in zip(*p.separated(pair))]


def _print_symbol_pairs(p: kit.Printer, matchers: ArrayAttr, actions: ArrayAttr) -> None:
    p.write(", ".join(f"{matcher} -> {action}" for matcher, action in zip(matchers, actions)))


def _parse_options(p: kit.Parser) -> Any:
    """`{"key" = value, ...}`, where a value may be an operand, or a list that has operands."""
    values: list[Any] = []

    def item(is_inner: bool = True) -> Attribute:
        if p.peek("[") and not is_inner:
            return ArrayAttr(p.separated(item, "[", "]"))
        if not p.peek("%"):
            return p.attribute()
        values.append(p.operand())
        return ParamOperandAttr(IntegerAttr(len(values) - 1, i64))

    options: dict[str, Attribute] = {}
    p.expect("{")
    for _ in p.items("}"):
        at, key = p.position, p.name("an option's name")
        if not key or key in options:
            p.error("an option's name cannot be empty or repeated", at)
        p.expect("=")
        options[key] = item(is_inner=False)
    return DictionaryAttr(options), values


def _options_by_operand(options: DictionaryAttr | None) -> list[tuple[list[Any], str]]:
    """Each option's operand numbers and key, in the order in which the operands must be read."""
    found = []
    for key, value in (options or {}).items():
        items = value if isinstance(value, ArrayAttr) else [value]
        found.append(([i.index.value for i in items if isinstance(i, ParamOperandAttr)], key))
    return sorted(found)


def _print_options(p: kit.Printer, options: DictionaryAttr, values: Any) -> None:
    def text(item: Attribute, is_inner: bool = True) -> str:
        if isinstance(item, ArrayAttr) and not is_inner:
            return f"[{', '.join(map(text, item))}]"
        is_operand = isinstance(item, ParamOperandAttr)
        return p.value(values[item.index.value]) if is_operand else p.attribute(item)  # type: ignore[attr-defined]

    keys = (key for _, key in _options_by_operand(options))
    p.write(f"{{{', '.join(f'{quote(key)} = {text(options[key], False)}' for key in keys)}}}")


def _options_fit(options: DictionaryAttr | None, values: Any) -> bool:
    numbers = [number for numbers, _ in _options_by_operand(options) for number in numbers]
    return options is not None and numbers == list(range(len(values)))


def _number_or_value(type_: Type, absent: Attribute | None) -> kit.Directive:
    """A property of this type, or else an operand, and then the property is `absent`."""
    return kit.Directive(
        lambda p: (absent, p.operand()) if p.peek("%") else (p.attribute(type_), None),
        lambda p, number, value: p.write(p.value(value) if value else number.literal),
        lambda number, value: (
            number is absent if value else number is not None and number.type is type_
        ),
    )


DIRECTIVES = {
    "AlternativesOpSelectedRegion": _number_or_value(index, None),
    "ApplyRegisteredPassOptions": kit.Directive(_parse_options, _print_options, _options_fit),
    "ForeachMatchSymbols": kit.Directive(
        _parse_symbol_pairs, _print_symbol_pairs, lambda left, right: 0 < len(left) == len(right)
    ),
    "PackedOrDynamicIndexList": kit.Directive(_parse_packed, _print_packed, _packed_fits),
    "SemiFunctionType": kit.Directive(_parse_semi_function, _print_semi_function),
    "SequenceOpOperands": kit.Directive(
        _parse_sequence_operands,
        _print_sequence_operands,
        lambda root, _, extra, __: bool(root) or not extra,
    ),
    "SplitPoint": _number_or_value(i64, IntegerAttr(DYNAMIC, i64)),
    "TransformMatchDims": kit.Directive(_parse_dims, _print_dims, _dims_fit),
}
