"""StableHLO's ops with regions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from attrs import evolve

from ...ir import IRError, Op, Value, attributes, kit
from ...ir.core.trampoline import Task
from ...ir.mlir.kit.bodies import region_fits
from ...ir.mlir.kit.callbacks import BodyLike, build_body, yielded_types
from ...ir.mlir.kit.elements import parse_keyword_dictionary
from ...ir.mlir.ssa.drafts import Operand
from ...ir.mlir.store.nodes import Head
from ...ir.mlir.text import Use
from . import generated, ops  # noqa: F401
from .directives import function_type, padding_attribute
from .shapes import Dims, all_agree, need, need_dimensions, windows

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
    return [kit.type_of(value, "an operand") for value in values]


def _scalar(type_: Any) -> attributes.TensorType:
    return attributes.TensorType((), type_.element)


def _body(body: BodyLike, types: Iterable[Any] = ()) -> tuple[Any, list[Any]]:
    """The region that a callback builds, and the types that it returns."""
    built = build_body(body, types, generated.return_)
    return built, yielded_types(built, _RETURN) or []


def _need_types(found: Sequence[Any], wanted: Sequence[Any], what: str) -> None:
    if not all_agree(found, wanted):
        listed = (", ".join(map(str, each)) for each in (wanted, found))
        raise kit.Mismatch("requires {} ({}), not ({})".format(what, *listed))


def _need_signature(region: Any, arguments: Sequence[Any], results: Sequence[Any]) -> None:
    """`region` is a `Region` or, in a draft, a tuple of blocks."""
    blocks = getattr(region, "blocks", region)
    need(blocks, "a block in each region")
    _need_types(_types(blocks[0].arguments), arguments, "its region to take")
    if (returned := yielded_types(region, _RETURN)) is not None:
        _need_types(returned, results, "its region to return")


def _unless_generic(check: Callable[[Any, Op], None]) -> Callable[[Any, Op], None]:
    """Skip a check if the file has StableHLO only in generic syntax, as `mlir-opt` would."""

    def verify(cls: Any, op: Op) -> None:
        if not isinstance(op, Op) or not op.name.startswith(op.ir_version.preamble.generic):
            check(cls, op)

    return verify


@contextmanager
def _blamed(draft: Any) -> Iterator[None]:
    try:
        yield
    except kit.Mismatch as problem:
        raise IRError(f"'{draft.name}' op {problem}") from None


def _build(draft: Any, **fields: Any) -> None:
    """Fill a draft, and check its regions at once."""
    draft.ir_build(**fields)
    with _blamed(draft):
        draft.verify(draft)


def _reduced(inputs: Sequence[Any], dimensions: Dims, scalars: Sequence[Any]) -> list[Any]:
    kept = [size for dim, size in enumerate(inputs[0].shape or ()) if dim not in dimensions]
    return [attributes.TensorType(kept, getattr(each, "element", each)) for each in scalars]


class reduce(generated.reduce):
    """`body` takes an accumulator for each input, then an element of each. It gives the former."""

    def __init__(
        self,
        inputs: Sequence[Operand],
        init_values: Sequence[Operand],
        dimensions: Dims,
        body: BodyLike,
    ) -> None:
        built, returned = _body(body, _types(init_values) * 2)
        types = _reduced(_types(inputs), dimensions, returned) if inputs else ()
        _build(
            self,
            inputs=inputs,
            init_values=init_values,
            dimensions=dimensions,
            body=built,
            result_=types,
        )

    @classmethod
    @_unless_generic
    def verify(cls, op: Op) -> None:
        inputs, results, dimensions = _types(op.inputs), op.head.types, cls.dimensions.read(op)
        need(len(inputs) == len(results) > 0, "a result for each input, and at least one")
        if any(each.shape is None for each in inputs):
            return
        need(all(kit.shapes_agree(inputs[0], each) for each in inputs), "inputs of one shape")
        need_dimensions(dimensions, len(inputs[0].shape), "'dimensions'")
        _need_types(results, _reduced(inputs, dimensions, results), "the results")
        if not any(each.shape for each in _types(cls.init_values.read(op))):
            scalars = list(map(_scalar, results))
            _need_signature(op.regions[0], scalars * 2, scalars)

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


class reduce_window(generated.reduce_window):
    """`body` is as for `reduce`, and `padding` is a list of pairs."""

    def __init__(
        self,
        inputs: Sequence[Operand],
        init_values: Sequence[Operand],
        window_dimensions: Dims,
        body: BodyLike,
        *,
        window_strides: Dims | None = None,
        base_dilations: Dims | None = None,
        window_dilations: Dims | None = None,
        padding: Sequence[Dims] | None = None,
    ) -> None:
        built, returned = _body(body, _types(init_values) * 2)
        pads = None if padding is None else padding_attribute(padding)
        steps = window_strides, base_dilations, window_dilations
        values = inputs, init_values, window_dimensions, built, *steps, pads
        self.ir_build(**dict(zip(self.fields, values)), result_=returned)
        with _blamed(self):
            shape = self._shape(self)
        types = [attributes.TensorType(shape, each.element) for each in returned]
        _build(self, **dict(zip(self.fields, values)), result_=types)

    @classmethod
    def _shape(cls, op: Any) -> list[int | None]:
        need(op.inputs and (sizes := _types(op.inputs)[0].shape) is not None, "a ranked input")
        steps = op.window_strides, op.base_dilations, op.window_dilations
        return windows(sizes, op.window_dimensions, getattr(op.padding, "values", None), *steps)

    @classmethod
    @_unless_generic
    def verify(cls, op: Op) -> None:
        results: Any = op.head.types
        need(len(op.inputs) == len(results), "a result for each input")
        shape = cls._shape(op)
        _need_types(results, [each.with_shape(shape) for each in results], "the results")


class scatter(generated.scatter):
    """`body` takes an element of each input, then of each update, and returns the new elements."""

    def __init__(
        self,
        inputs: Sequence[Operand],
        indices: Operand,
        updates: Sequence[Operand],
        dims: attributes.Attribute,
        body: BodyLike,
        **flags: bool,
    ) -> None:
        built = _body(body, [*map(_scalar, _types(inputs))] * 2)[0]
        values = dict(zip(self.fields, (inputs, indices, updates, dims, built)))
        _build(self, **values, **flags, result_=_types(inputs))

    @classmethod
    @_unless_generic
    def verify(cls, op: Op) -> None:
        inputs, results = _types(op.inputs), op.head.types
        need(len(inputs) == len(results), "a result for each input")
        need(all(map(kit.shapes_agree, inputs, results)), "results of its inputs' shape")
        scalars = list(map(_scalar, results))
        _need_signature(op.regions[0], scalars * 2, scalars)


class sort(generated.sort):
    """`comparator` takes two elements of each input in turn, and says if the first comes first."""

    def __init__(self, inputs: Sequence[Operand], comparator: BodyLike, **options: int) -> None:
        built = _body(comparator, _compared(inputs))[0]
        _build(self, inputs=inputs, comparator=built, **options, result_=_types(inputs))

    @classmethod
    @_unless_generic
    def verify(cls, op: Op) -> None:
        _need_types(op.head.types, _types(op.inputs), "the results")
        _need_signature(op.regions[0], _compared(op.inputs), [attributes.TensorType((), "i1")])


def _compared(inputs: Sequence[Any]) -> list[Any]:
    return [_scalar(each) for each in _types(inputs) for _ in range(2)]


# As for scf.while, its effects count as unknown because it may never end.
class while_(generated.while_, traits=kit.Traits(recursive=True, loop=True)):
    """`cond` and `body` take the carried values. They return a `tensor<i1>` and the next values."""

    def __init__(self, inits: Sequence[Operand], *, cond: BodyLike, body: BodyLike) -> None:
        types = _types(inits)
        first, second = _body(cond, types)[0], _body(body, types)[0]
        _build(self, operand=inits, cond=first, body=second, result_=types)

    @classmethod
    @_unless_generic
    def verify(cls, op: Op) -> None:
        carried = _types(op.operands)
        _need_types(op.head.types, carried, "the results")
        _need_signature(op.regions[0], carried, [attributes.TensorType((), "i1")])
        _need_signature(op.regions[1], carried, carried)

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


class _Choice(kit.GeneratedOp):
    @classmethod
    @_unless_generic
    def verify(cls, op: Op) -> None:
        need(op.regions and not _types(op.operands)[0].shape, "a scalar operand, and a branch")
        for region in op.regions:
            _need_signature(region, (), op.head.types)


class if_(generated.if_, _Choice):
    """Each branch is a callback without arguments, which returns the results."""

    def __init__(self, pred: Operand, true_branch: BodyLike, false_branch: BodyLike) -> None:
        (first, types), (second, _) = _body(true_branch), _body(false_branch)
        _build(self, pred=pred, true_branch=first, false_branch=second, result_=types)


class case(generated.case, _Choice):
    """Runs the branch at `index`, or the last if there is no such branch."""

    def __init__(self, index: Operand, branches: Iterable[BodyLike]) -> None:
        built = list(map(_body, branches))
        types = built[0][1] if built else ()
        _build(self, index_=index, branches=[body for body, _ in built], result_=types)
