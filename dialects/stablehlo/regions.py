"""StableHLO's ops with regions."""

from __future__ import annotations

from itertools import count
from typing import Any

from attrs import evolve

from ...ir import Op, Value, attributes, kit
from ...ir.core.trampoline import Task
from ...ir.mlir.kit.bodies import region_fits
from ...ir.mlir.kit.elements import parse_keyword_dictionary
from ...ir.mlir.store.nodes import Head
from ...ir.mlir.text import Use
from . import generated, ops  # noqa: F401
from .directives import function_type

_RETURN = "stablehlo.return"
_REDUCERS = [
    f"stablehlo.{n}" for n in ("add", "multiply", "maximum", "minimum", "and", "or", "xor")
]
"""The ops that can follow `applies`."""

# XLA compiles these regions as functions of their arguments alone.
_COMPUTATIONS = """map reduce reduce_window scatter select_and_scatter sort all_reduce
    collective_reduce reduce_scatter"""
for _name in _COMPUTATIONS.split():
    _op = getattr(generated, _name)

    @kit.attach(_op)
    class _Computation(kit.GeneratedOp, traits=evolve(_op.traits, self_contained=True)):
        pass


def _types(values: Any) -> list[Any]:
    return [value.type for value in values]


def _scalar(type_: Any) -> attributes.TensorType:
    return attributes.TensorType((), type_.element)


class reduce(generated.reduce):
    @classmethod
    def parse(cls, p: kit.Parser) -> Task[kit.ParsedOp]:
        def pair() -> tuple[Use, Use]:
            p.expect("(")
            found = p.operand()
            p.expect("init")
            p.expect(":")
            init = p.operand()
            p.expect(")")
            return found, init

        start, pairs = p.position, p.separated(pair)
        applied = None
        if p.accept("applies"):
            applied = next(filter(p.accept, _REDUCERS), None) or p.expected("a commutative op")
        for token in "across", "dimensions", "=":
            p.expect(token)
        op = kit.ParsedOp([use for each in zip(*pairs) for use in each])
        op.properties, op.attributes = {"dimensions": kit.I64_ARRAY.parse(p)}, p.dictionary()
        p.expect(":")
        at, signature = p.position, function_type(p)
        op.operand_types, op.types = signature.inputs, signature.results
        if applied:
            if not signature.inputs or not isinstance(signature.inputs[0], attributes.TensorType):
                p.error("expected the type of a tensor to reduce", at)
            op.regions = [_implied_body(p, applied, _scalar(signature.inputs[0]), start)]
            return op
        p.expect("reducer")
        arguments = []
        while p.peek("("):
            at = p.position
            arguments.append(p.separated(p.argument, "(", ")"))
            if len(arguments[-1]) != 2:
                p.error("expected two arguments for each input", at)
        op.regions = [(yield p.region([each for side in zip(*arguments) for each in side]))]
        return op

    @classmethod
    def print(cls, p: kit.Printer, op: Op) -> Task[None]:
        pairs = zip(map(p.value, op.inputs), map(p.value, cls.init_values.read(op)))
        p.write(", ".join(f"({value} init: {init})" for value, init in pairs))
        block, applied = op.body.entry, _applied(op)
        if p.locations and any(inner.location != op.location for inner in block.ops):
            applied = None
        p.write(f" applies {applied}" if applied else "")
        p.write(f" across dimensions = {list(op.dimensions)}")
        p.write(f" {p.dictionary(op.attributes)}" if op.attributes else "")
        p.write(f" : {p.type(attributes.FunctionType(_types(op.operands), op.head.types))}")
        if not applied:
            p.newline()
            declared = list(map(p.argument, block.arguments))
            halves = zip(declared, declared[len(op.inputs) :])
            p.write(" reducer" + "".join(f"({left}, {right}) " for left, right in halves))
            yield p.region(op.body, arguments=False)

    @classmethod
    def printable(cls, op: Op) -> bool:
        fits = super().printable(op) and region_fits(cls.body, op.body)
        return fits and len(op.body.entry.arguments) == len(op.operands) > 0


def _applied(op: Op) -> str | None:
    """The name of the op that a reduction applies, if that says all about its body."""
    block, scalar = op.body.entry, _scalar(op.operands[0].type)
    match tuple(block.ops):
        case inner, last if inner.name in _REDUCERS and len(op.operands) == 2:
            is_plain = not any(each.properties or each.attributes for each in (inner, last))
            flows = (inner.operands, last.operands) == (tuple(block.arguments), inner.results)
            if is_plain and flows and _types([*inner.operands, *inner.results]) == [scalar] * 3:
                return str(inner.name)
    return None


def _implied_body(p: kit.Parser, name: str, scalar: attributes.TensorType, start: int) -> int:
    """The region that `applies` stands for. All in it has the location of the reduction."""
    at, location, assembly = p.position, p.trailing_location(start), p.assembly
    p.move_to(at)
    region, empty = assembly.open_region(False), attributes.DictionaryAttr()
    free = (each for n in count() if (each := f"element{n}") not in assembly.values)
    names = next(free), next(free)
    assembly.start_block()
    assembly.add_arguments([kit.ParsedArgument(each, start, location, scalar) for each in names])
    operands = tuple(assembly.values[each] for each in names)
    inner = assembly.add_op(Head(name, (scalar,), None, empty), operands, location)
    assembly.add_op(Head(_RETURN, (), None, empty), (inner,), location)
    assembly.close_region()
    return region


class while_(generated.while_, traits=evolve(generated.while_.traits, may_trap=True, loop=True)):
    @classmethod
    def parse(cls, p: kit.Parser) -> Task[kit.ParsedOp]:
        arguments, inits = [], []
        p.expect("(")
        for _ in p.items(")"):
            arguments.append(p.argument(typed=False))
            p.expect("=")
            inits.append(p.operand())
        if inits:
            p.expect(":")
        at, types = p.position, p.types() if inits else []
        if len(types) != len(inits):
            p.error(f"'stablehlo.while' op carries {len(inits)} values, but {len(types)} types", at)
        for argument, type_ in zip(arguments, types):
            argument.type = type_
        extra, regions = parse_keyword_dictionary(p), []
        for keyword in "cond", "do":
            p.expect(keyword)
            regions.append((yield p.region(arguments)))
        return kit.ParsedOp(inits, types, types, None, extra, regions)

    @classmethod
    def print(cls, p: kit.Printer, op: Op) -> Task[None]:
        carried: tuple[Value, ...] = op.body.entry.arguments
        for argument, model in zip(op.regions[0].blocks[0].arguments, carried):
            p.share_name(argument, model)
        pairs = zip(map(p.value, carried), map(p.value, op.operands))
        p.write(f"({', '.join(map(' = '.join, pairs))})")
        p.write(f" : {', '.join(map(p.type, op.head.types))}" if carried else "")
        p.write(f" attributes {p.dictionary(op.attributes)}" if op.attributes else "")
        p.newline()
        for keyword, region in zip(("cond ", " do "), op.regions):
            p.write(keyword)
            yield p.region(region, arguments=False)

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or not all(region_fits(cls.body, r) for r in op.regions):
            return False
        lists = op.results, op.regions[0].blocks[0].arguments, op.body.entry.arguments
        return all(_types(values) == _types(op.operands) for values in lists)
