"""The `custom<...>` directives in the syntax of StableHLO's ops."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from ...ir import Attribute, Type, Value, attributes, kit
from ...ir.mlir.kit.constraints import with_element
from ...ir.mlir.text import Use
from . import generated
from .attributes import ConvDimensionNumbersAttr, DotDimensionNumbersAttr, parse_layouts

_PRECISIONS = kit.ListOf(generated.dot.precision_config.kind.element)  # type: ignore[attr-defined]
_ALGORITHM = generated.dot_general.algorithm.kind
_FORMAT = re.compile(r"e([0-9]{1,9})m([0-9]{1,9})\b")
_WINDOW = ("stride", "pad", "lhs_dilate", "rhs_dilate", "reverse")


def function_type(p: kit.Parser) -> attributes.FunctionType:
    at, found = p.position, p.type()
    if not isinstance(found, attributes.FunctionType):
        p.error(f"expected a function type, not {found}", at)
    return found


def short_types(count: int, expand: Callable[..., Sequence[Type]], *shown: int) -> kit.Directive:
    """A function type of `count` operands, or only its types at the positions `shown`.

    The result is the last position. `expand` gives all the types from those that are shown.
    """

    def parse(p: kit.Parser) -> Sequence[Type]:
        at, types = p.position, p.types()
        if len(types) == 1 and isinstance(found := types[0], attributes.FunctionType):
            if (len(found.inputs), len(found.results)) != (count, 1):
                p.error(f"expected the types of {count} operands and one result", at)
            return *found.inputs, *found.results
        if len(types) != len(shown):
            p.error(f"expected a function type, or {('one type', 'two types')[len(shown) - 1]}", at)
        return expand(*types)

    def print_(p: kit.Printer, *types: Type) -> None:
        short = [types[position] for position in shown]
        full = attributes.FunctionType(types[:-1], types[-1:])
        p.write(", ".join(map(p.type, short if tuple(expand(*short)) == types else [full])))

    return kit.Directive(parse, print_)


def same_types(count: int) -> dict[str, kit.Directive]:
    return {"SameOperandsAndResultType": short_types(count, lambda t: [t] * (count + 1), -1)}


def real_type(type_: Any) -> Type:
    """The type of the real parts of a tensor."""
    element = getattr(type_, "element", None)
    is_complex = isinstance(element, attributes.ComplexType)
    return with_element(type_, type_.element.element) if is_complex else type_


def _parse_tokens(p: kit.Parser, inputs: Sequence[Use] | None) -> Sequence[Any]:
    *types, result = same_types(len(inputs or ())).popitem()[1].parse(p)
    return types, result


def _parse_tuple(p: kit.Parser) -> Sequence[Any]:
    at, found = p.position, p.type()
    if not isinstance(found, attributes.TupleType):
        p.error(f"expected a tuple type, not {found}", at)
    return found.types, found


def _parse_operands(p: kit.Parser) -> Sequence[Any]:
    found = []
    while p.peek("%"):
        found.append(p.operand())
        p.expect(",")
    if not found:
        p.accept(",")  # StableHLO prints a comma after no operands too
    return (found,)


def _print_operands(p: kit.Printer, values: Sequence[Value]) -> None:
    p.write(" ".join(f"{p.value(value)}," for value in values))


def _parse_format(p: kit.Parser) -> Sequence[Any]:
    found = p.match(_FORMAT) or p.expected("a format such as 'e8m7'")
    return [attributes.IntegerAttr(int(bits), "i32") for bits in found.groups()]


def _parse_ranges(p: kit.Parser) -> Sequence[Any]:
    def one() -> tuple[int, int, int]:
        start, _, limit = p.integer(), p.expect(":"), p.integer()  # type: ignore[func-returns-value]
        return start, limit, p.integer() if p.accept(":") else 1

    at, ranges = p.position, p.separated(one, "[", "]")
    return [p.make(at, kit.I64_ARRAY.encode, [each[n] for each in ranges]) for n in range(3)]


def _print_ranges(p: kit.Printer, *arrays: attributes.DenseArrayAttr) -> None:
    ranges = zip(*(array.values for array in arrays))
    p.write(f"[{', '.join(f'{a}:{b}' + f':{step}' * (step != 1) for a, b, step in ranges)}]")


def _integers(p: kit.Parser) -> list[int]:
    def one() -> int:
        return 1 if p.accept("true") else 0 if p.accept("false") else p.integer()

    return p.separated(one, "[", "]")


def _parse_dot(p: kit.Parser) -> Sequence[Any]:
    def pair(key: str) -> list[list[int]]:
        p.expect(key)
        p.expect("=")
        left = _integers(p)
        p.expect("x")
        return [left, _integers(p)]

    at, batching = p.position, [list[int]()] * 2
    if p.peek("batching_dims"):
        batching = pair("batching_dims")
        p.expect(",")
    return (p.make(at, DotDimensionNumbersAttr, *batching, *pair("contracting_dims")),)


def _print_dot(p: kit.Printer, dims: DotDimensionNumbersAttr) -> None:
    if any(dims.batching):
        p.write("batching_dims = {} x {}, ".format(*map(list, dims.batching)))
    p.write("contracting_dims = {} x {}".format(*map(list, dims.contracting)))


def _parse_precision(p: kit.Parser, has_algorithm: bool = True) -> Sequence[Any]:
    precision = algorithm = None
    if (more := p.accept(",")) and not (has_algorithm and p.peek("algorithm")):
        for token in "precision", "=", "[":
            p.expect(token)
        precision = _PRECISIONS.parse(p)
        p.expect("]")
        more = has_algorithm and p.accept(",")
    if more:
        p.expect("algorithm")
        p.expect("=")
        algorithm = _ALGORITHM.parse(p)
    return (precision, algorithm)[: 1 + has_algorithm]


def _print_precision(p: kit.Printer, precision: Any, algorithm: Any = None) -> None:
    if precision is not None:
        p.write(f", precision = [{_PRECISIONS.format(p, precision)}]")
    if algorithm is not None:
        p.write(f", algorithm = {_ALGORITHM.format(p, algorithm)}")


def padding_attribute(pairs: Sequence[Sequence[int]]) -> Attribute:
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("the padding of each dimension is a pair: low and high")
    flat = [each for pair in pairs for each in pair]
    return attributes.DenseElementsAttr(attributes.TensorType((len(pairs), 2), "i64"), flat)


def padding_pairs(padding: Attribute | None) -> list[list[int]] | None:
    """The reverse of `padding_attribute`, or None for any other attribute."""
    match padding:
        case attributes.DenseElementsAttr(attributes.TensorType((_, 2), attributes.i64), values):
            return [list(pair) for pair in zip(values[::2], values[1::2])]
    return None


def _parse_window(p: kit.Parser) -> Sequence[Any]:
    found: dict[str, Attribute | None] = {}
    while key := next((key for key in _WINDOW if key not in found and p.accept(key)), None):
        p.expect("=")
        at = p.position
        if key == "pad":
            found[key] = p.make(at, padding_attribute, p.separated(lambda: _integers(p), "[", "]"))
        elif key == "reverse":
            found[key] = kit.BOOL_ARRAY.encode(list(map(bool, _integers(p))))
        else:
            found[key] = p.make(at, kit.I64_ARRAY.encode, _integers(p))
        if not p.accept(","):
            break
    return list(map(found.get, _WINDOW))


def _print_window(p: kit.Printer, *stored: Any) -> None:
    texts = [
        f"{key} = {padding_pairs(each) if key == 'pad' else kit.I64_ARRAY.format(p, each)}"
        for key, each in zip(_WINDOW, stored)
        if each is not None
    ]
    p.write(", ".join(texts))


DIRECTIVES = same_types(1) | {
    "ComplexOpType": short_types(2, lambda t: [real_type(t), real_type(t), t], -1),
    "SelectOpType": short_types(3, lambda pred, t: [pred, t, t, t], 0, -1),
    "VariadicSameOperandsAndResultType": kit.Directive(
        _parse_tokens, lambda p, inputs, types, result: p.write(p.type(result))
    ),
    "TupleOpType": kit.Directive(
        _parse_tuple,
        lambda p, types, result: p.write(p.type(result)),
        lambda types, result: result is attributes.TupleType(types),
    ),
    "PairwiseOpType": kit.Directive(
        lambda p: [p.types()] * 2,
        lambda p, types, results: p.write(", ".join(map(p.type, types))),
        lambda types, results: types == results,
    ),
    "VariadicOperandWithAttribute": kit.Directive(_parse_operands, _print_operands),
    "ExponentMantissa": kit.Directive(
        _parse_format,
        lambda p, exponent, mantissa: p.write(f"e{exponent.value}m{mantissa.value}"),
        lambda *bits: all(0 <= each.value < 10**9 for each in bits),
    ),
    "CustomCallTarget": kit.Directive(
        lambda p: [kit.SYMBOL_NAME.parse(p)],
        lambda p, name: p.write(p.symbol(name.value)),
        lambda name: bool(name.value),
    ),
    "SliceRanges": kit.Directive(
        _parse_ranges, _print_ranges, lambda *arrays: len({len(a.values) for a in arrays}) == 1
    ),
    "DotDimensionNumbers": kit.Directive(
        _parse_dot, _print_dot, lambda dims: isinstance(dims, DotDimensionNumbersAttr)
    ),
    "PrecisionConfig": kit.Directive(lambda p: _parse_precision(p, False), _print_precision),
    "PrecisionConfigAndAlgorithm": kit.Directive(_parse_precision, _print_precision),
    "ConvolutionDimensions": kit.Directive(
        lambda p: [ConvDimensionNumbersAttr(*parse_layouts(p))],
        lambda p, dims: p.write(dims.layouts),
        lambda dims: bool(getattr(dims, "layouts", None)),
    ),
    "WindowAttributes": kit.Directive(
        _parse_window,
        _print_window,
        lambda _, padding, *rest: padding is None or padding_pairs(padding) is not None,
    ),
}
