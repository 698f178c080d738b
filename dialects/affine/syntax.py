"""The custom directives of affine's ops: maps and sets, with the values they are applied to."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any

from ...ir import Region, Type, Value
from ...ir.core.trampoline import Task
from ...ir.mlir.attributes import (
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMapAttr,
    AffineSymbol,
    ArrayAttr,
    DenseElementsAttr,
    IntegerAttr,
    IntegerSetAttr,
    i1,
    i64,
    index,
)
from ...ir.mlir.attributes.affine_maps import variables
from ...ir.mlir.kit import Directive, Mismatch
from ...ir.mlir.kit.bodies import parse_region, print_region, region_fits
from ...ir.mlir.text import ParsedArgument, Parser, Printer, Use
from ...ir.mlir.text.affine import expression
from . import generated
from .maps import SYMBOL, Mapping

_BODY = generated.for_.region
_REDUCTIONS = generated.parallel.reductions.kind


# `#map(%dim, ...)[%symbol, ...]`


def _parse_applied(kind: type[Mapping], p: Parser) -> tuple[Any, list[Use]]:
    at, found = p.position, p.attribute()
    if not isinstance(found, kind):
        p.error("expected an affine " + ("map" if kind is AffineMapAttr else "set"), at)
    dims = p.separated(p.operand, "(", ")")
    symbols = p.separated(p.operand, "[", "]") if p.peek("[") else []
    if (len(dims), len(symbols)) != (found.num_dims, found.num_symbols):
        p.error(f"expected {found.num_dims} dimensions and {found.num_symbols} symbols", at)
    return found, dims + symbols


def _applied(p: Printer, map: Mapping, values: Sequence[Value]) -> str:
    names = [p.value(each) for each in values]
    dims, symbols = ", ".join(names[: map.num_dims]), ", ".join(names[map.num_dims :])
    return f"{p.attribute(map)}({dims})" + (symbols and f"[{symbols}]")


def _applied_directive(kind: type[Mapping]) -> Directive:
    return Directive(
        partial(_parse_applied, kind),
        lambda p, map, values: p.write(_applied(p, map, values)),
        lambda map, values: map.num_inputs == len(values),
    )


# `[%i + symbol(%n), ...]`


class _Inputs:
    """Parses expressions of values, and numbers the values in the order of their first use."""

    def __init__(self, p: Parser) -> None:
        self.p = p
        self.uses: tuple[list[Use], list[Use]] = [], []
        self.numbered: dict[tuple[str, bool], AffineExpr] = {}
        self.results: list[AffineExpr] = []

    def group(self, brackets: str = "") -> int:
        """Parse a list, or without `brackets` one expression. Returns how many there were."""
        item = partial(expression, self.p, partial(self._variable, {}))
        found = self.p.separated(item, *brackets) if brackets else [item()]
        self.results += found
        return len(found)

    def _variable(self, seen: dict[str, AffineExpr]) -> AffineExpr | None:
        if is_symbol := self.p.accept("symbol"):
            self.p.expect("(")
            use = self.p.operand()
            self.p.expect(")")
        elif self.p.peek("%"):
            use = self.p.operand()
        else:
            return None
        # As in MLIR, a value's first use in a group decides whether it is a symbol there.
        key, uses = (str(use), is_symbol), self.uses[is_symbol]
        if str(use) not in seen and key not in self.numbered:
            self.numbered[key] = (AffineSymbol if is_symbol else AffineDim)(len(uses))
            uses.append(use)
        return seen.get(str(use)) or seen.setdefault(str(use), self.numbered[key])

    def finish(self) -> tuple[AffineMapAttr, list[Use]]:
        dims, symbols = self.uses
        return AffineMapAttr.get(len(dims), len(symbols), self.results), dims + symbols


def _expressions(p: Printer, map: AffineMapAttr, values: Sequence[Value]) -> list[str]:
    def name(variable: AffineDim | AffineSymbol) -> str:
        if variable.is_symbolic:
            return f"symbol({p.value(values[map.num_dims + variable.position])})"
        return p.value(values[variable.position])

    return [each.format(name) for each in map.results]


def reads_back(map: AffineMapAttr, values: Sequence[Value], sizes: Iterable[int] = ()) -> bool:
    """Whether `_Inputs` would number the values as they are, given groups of these sizes."""
    dims, results = map.num_dims, iter(map.results)
    used = [v.position + dims * v.is_symbolic for v in variables(map.results)]
    if sorted(used, key=lambda at: at >= dims) != [*range(len(values))]:
        return False
    if map.num_inputs != len(values):
        return False
    groups = [values[:dims], values[dims:]]
    for size in sizes or [len(map.results)]:
        found = re.findall(r"([ds])(\d+)", " ".join(str(each) for each in islice(results, size)))
        mentions = [int(at) + dims * (kind == "s") for kind, at in found]
        groups.append([values[at] for at in {*mentions}])
        # MLIR's parser takes `%x#0` for any earlier `%x#1` or `%x#0`, and then stops at the `#`.
        groups.append([first for at in mentions if (first := _first_of_pack(values[at]))])
    return all(len({*each}) == len(each) for each in groups)


def _first_of_pack(value: Value) -> Value | None:
    """`%x#0`, if the value is printed as `%x#n`."""
    results = value.op.results if value.op else ()
    starts = [each.index for each in results if not each.index or each.name]
    packs = (results[start:end] for start, end in pairwise([*starts, len(results)]))
    return next((pack[0] for pack in packs if len(pack) > 1 and value in pack), None)


def parse_subscripts(p: Parser) -> tuple[AffineMapAttr, list[Use]]:
    inputs = _Inputs(p)
    inputs.group("[]")
    return inputs.finish()


def subscripts(p: Printer, map: AffineMapAttr, values: Sequence[Value]) -> str:
    return f"[{', '.join(_expressions(p, map, values))}]"


# Loops


def _parse_bound(p: Parser, keyword: str) -> tuple[AffineMapAttr, list[Use]]:
    at, has_keyword = p.position, p.accept(keyword)
    if p.peek("%"):
        return SYMBOL, [p.operand()]
    start, found = p.position, p.attribute(index)
    if isinstance(found, IntegerAttr):
        return p.make(start, AffineMapAttr.constant, found.value), []
    p.move_to(start)
    map, uses = _parse_applied(AffineMapAttr, p)
    if len(map.results) > 1 and not has_keyword:
        p.error(f"a bound with several results needs '{keyword}' before it", at)
    return map, uses


def _bound(p: Printer, keyword: str, map: AffineMapAttr, values: Sequence[Value]) -> str:
    if map is SYMBOL:
        return p.value(values[0])
    if not values and len(map.constants or ()) == 1:
        return str(map.results[0].evaluate())
    return f"{keyword} " * (len(map.results) > 1) + _applied(p, map, values)


def _parse_body(p: Parser, arguments: list[ParsedArgument], types: list[Type]) -> Task[int]:
    for argument, type_ in zip(arguments, types):
        argument.type = type_
    return parse_region(p, _BODY, arguments)


def _print_body(p: Printer, types: Sequence[Type], body: Region) -> Task[None]:
    p.write(f" -> ({', '.join(map(p.type, types))}) " if types else " ")
    return print_region(p, _BODY, body, arguments=False)


def _body_fits(body: Region, types: Sequence[Type]) -> bool:
    return region_fits(_BODY, body) and [v.type for v in body.blocks[0].arguments] == [*types]


def _parse_for(p: Parser) -> Task[Sequence[Any]]:
    def assignment() -> Use:
        arguments.append(p.argument(typed=False))
        p.expect("=")
        return p.operand()

    arguments = [p.argument(typed=False)]
    p.expect("=")
    lower = _parse_bound(p, "max")
    p.expect("to")
    upper = _parse_bound(p, "min")
    step = IntegerAttr(p.bounded_integer(0, 1 << 63, "the step") if p.accept("step") else 1, index)
    inits = p.separated(assignment, "(", ")") if p.accept("iter_args") else []
    if len(types := p.arrow_types()) != len(inits):
        raise Mismatch(f"carries {len(inits)} values, but has {len(types)} types")
    body = yield _parse_body(p, arguments, [index, *types])
    return *lower, *upper, step, inits, types, body


def _print_for(p: Printer, *fields: Any) -> Task[None]:
    step, inits, types, body = fields[4:]
    counter, *carried = map(p.value, body.entry.arguments)
    p.write(f"{counter} = {_bound(p, 'max', *fields[:2])} to {_bound(p, 'min', *fields[2:4])}")
    p.write(f" step {step.value}" * (step.value != 1))
    if pairs := [f"{name} = {p.value(init)}" for name, init in zip(carried, inits)]:
        p.write(f" iter_args({', '.join(pairs)})")
    return _print_body(p, types, body)


def _for_fits(*fields: Any) -> bool:
    lower, lows, upper, highs, step, _, types, body = fields
    counts_agree = (lower.num_inputs, upper.num_inputs) == (len(lows), len(highs))
    return counts_agree and step.value >= 0 and _body_fits(body, [index, *types])


def group_sizes(sizes: Sequence[int]) -> DenseElementsAttr:
    return DenseElementsAttr(f"tensor<{len(sizes)}xi32>", sizes)


def _parse_bounds(p: Parser, word: str, keyword: str) -> tuple[Any, ...]:
    p.expect(word)
    inputs = _Inputs(p)
    sizes = p.separated(lambda: inputs.group("()" if p.accept(keyword) else ""), "(", ")")
    return group_sizes(sizes), *inputs.finish()


def _parse_step(p: Parser) -> int:
    """Unlike the step of `affine.for`, it may be an expression, as long as that is constant."""
    at, found = p.position, expression(p, lambda: None)
    return found.value if isinstance(found, AffineConstant) else p.error("expected a constant", at)


def _parse_parallel(p: Parser) -> Task[Sequence[Any]]:
    counters = p.separated(lambda: p.argument(typed=False), "(", ")")
    *lower, lows = _parse_bounds(p, "=", "max")
    *upper, highs = _parse_bounds(p, "to", "min")
    ones = [1] * len(counters)
    steps = p.separated(partial(_parse_step, p), "(", ")") if p.accept("step") else ones
    stored = ArrayAttr([IntegerAttr(step, i64) for step in steps])
    kinds = p.separated(p.string, "(", ")") if p.accept("reduce") else []
    try:
        reductions = _REDUCTIONS.encode(kinds)
    except ValueError:
        raise Mismatch(f"has an unknown reduction in {kinds}") from None
    types = p.arrow_types()
    body = yield _parse_body(p, counters, [index] * len(counters))
    return *lower, *upper, lows + highs, stored, reductions, types, body


def _print_parallel(p: Printer, *fields: Any) -> Task[None]:
    def bounds(keyword: str, sizes: Any, map: AffineMapAttr, values: Sequence[Value]) -> str:
        texts = iter(_expressions(p, map, values))
        groups = ((", ".join(islice(texts, size)), size) for size in sizes.values)
        return ", ".join(text if size == 1 else f"{keyword}({text})" for text, size in groups)

    values, steps, reductions, types, body = fields[4:]
    lower = bounds("max", fields[0], fields[1], values)
    upper = bounds("min", fields[2], fields[3], values[fields[1].num_inputs :])
    p.write(f"({', '.join(map(p.value, body.entry.arguments))}) = ({lower}) to ({upper})")
    if any(step.value != 1 for step in steps):
        p.write(f" step ({', '.join(step.literal for step in steps)})")
    if kinds := [f'"{kind}"' for kind in _REDUCTIONS.decode(reductions)]:
        p.write(f" reduce ({', '.join(kinds)})")
    return _print_body(p, types, body)


def _parallel_fits(*fields: Any) -> bool:
    values, steps, _, _, body = fields[4:]
    count = fields[1].num_inputs
    for sizes, map, own in (*fields[:2], values[:count]), (*fields[2:4], values[count:]):
        if not are_groups(sizes, map, len(steps)) or not reads_back(map, own, sizes.values):
            return False
    # The least integer cannot be written, since `-` negates a constant.
    return all(step.value > -(1 << 63) for step in steps) and _body_fits(body, [index] * len(steps))


def are_groups(sizes: Any, map: AffineMapAttr, rank: int) -> bool:
    """Whether `sizes` divides the results of a map among `rank` loops."""
    if not isinstance(sizes, DenseElementsAttr) or str(sizes.type) != f"tensor<{rank}xi32>":
        return False
    found: Sequence[Any] = sizes.values
    return all(size > 0 for size in found) and sum(found) == len(map.results)


def _either(false: str, true: str) -> Directive:
    def parse(p: Parser) -> list[IntegerAttr]:
        if not (found := p.accept(true)) and not p.accept(false):
            p.expected(f"'{false}' or '{true}'")
        return [IntegerAttr(found, i1)]

    return Directive(parse, lambda p, flag: p.write(true if flag.value else false))


def _writing(text: Callable[..., str]) -> Callable[..., None]:
    return lambda p, *fields: p.write(text(p, *fields))


def _arrow(p: Printer, types: Sequence[Type]) -> str:
    text = ", ".join(map(p.type, types))
    return text and (f" -> ({text})" if len(types) > 1 or text[0] == "(" else f" -> {text}")


DIRECTIVES = {
    "Map": _applied_directive(AffineMapAttr),
    "Set": _applied_directive(IntegerSetAttr),
    "Subscripts": Directive(parse_subscripts, _writing(subscripts), reads_back),
    "Arrow": Directive(lambda p: [p.arrow_types()], _writing(_arrow)),
    "For": Directive(_parse_for, _print_for, _for_fits),
    "Parallel": Directive(_parse_parallel, _print_parallel, _parallel_fits),
    "Access": _either("read", "write"),
    "Cache": _either("instr", "data"),
}
