"""`parallel` and `forall`: multi-dimensional loops whose iterations may run in any order."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from ....ir import IRError, Op, Value
from ....ir.core.trampoline import Task
from ....ir.mlir.attributes import ArrayAttr, Attribute, OpaqueAttr, TensorType, index
from ....ir.mlir.kit import (
    INDEX,
    Constraint,
    Kind,
    Many,
    Mismatch,
    OpDef,
    Traits,
    operands,
    prop,
    region,
    results,
    type_of,
)
from ....ir.mlir.kit.bodies import parse_region, region_fits
from ....ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types
from ....ir.mlir.kit.kinds import I32_ARRAY
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.text import ParsedArgument, ParsedOp, Parser, Printer
from ...shaped_common.mixed import STATICS, Statics, constant_int, dynamics, merge, split, statics
from .checks import expect_terminator, only_block
from .syntax import arrow, assign_types, assignments, parse_assignments, print_attributes, types_of
from .terminators import in_parallel, reduce

T = TypeVar("T")
Bound: TypeAlias = Value | int


class ParallelLoop(
    OpDef,
    traits=Traits(effects=frozenset(), recursive=True, may_trap=True, loop=True),
    match_args=False,
):
    """The base class of `parallel` and `forall`. A step that is not positive is undefined."""

    @classmethod
    def dimensions(cls, op: Op) -> list[tuple[Bound, Bound, Bound]]:
        """The lower bound, upper bound and step of each dimension."""
        raise NotImplementedError

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return not all((constant_int(step) or 0) > 0 for _, _, step in cls.dimensions(op))


class parallel(ParallelLoop, name="scf.parallel"):
    """`scf.parallel([lb], [ub], [step], [init], body=lambda i: scf.reduce([x], [arith.addi]))`"""

    lower_bounds: Many = operands(INDEX)
    upper_bounds: Many = operands(INDEX)
    steps: Many = operands(INDEX)
    inits: Many = operands()
    outputs = results()
    body = region(terminator="scf.reduce")

    def __init__(
        self,
        lower_bounds: Iterable[Operand],
        upper_bounds: Iterable[Operand],
        steps: Iterable[Operand],
        inits: Iterable[Operand] = (),
        *,
        body: BodyLike,
    ) -> None:
        lower, upper, steps, inits = map(tuple, (lower_bounds, upper_bounds, steps, inits))
        if not len(lower) == len(upper) == len(steps) > 0:
            raise IRError("'scf.parallel' op needs two bounds and a step for each dimension")
        types = [type_of(init, "'scf.parallel' op operand 'inits'") for init in inits]
        blocks = build_body(body, [index] * len(steps), reduce)
        check_yielded_types("scf.parallel", blocks, "scf.reduce", types)
        self.ir_build(
            lower_bounds=lower,
            upper_bounds=upper,
            steps=steps,
            inits=inits,
            outputs=types,
            body=blocks,
        )

    @classmethod
    def dimensions(cls, op: Op) -> list[tuple[Bound, Bound, Bound]]:
        return list(zip(op.lower_bounds, op.upper_bounds, op.steps))

    @classmethod
    def verify(cls, op: Op) -> None:
        if not op.steps:
            raise Mismatch("needs at least one tuple element for lowerBound, upperBound and step")
        if any(step is not None and step <= 0 for step in map(constant_int, op.steps)):
            raise Mismatch("constant step operand must be positive")
        ivs = only_block(op.body).arguments
        if len(ivs) != len(op.steps):
            raise Mismatch(
                f"expects the same number of induction variables: {len(ivs)} "
                f"as bound and step values: {len(op.steps)}"
            )
        if any(iv.type is not index for iv in ivs):
            raise Mismatch("expects arguments for the induction variable to be of index type")
        reduced = expect_terminator(op.body, "scf.reduce").operands
        for what, values in ("reductions", reduced), ("initial values", op.inits):
            if len(values) != len(op.results):
                raise Mismatch(
                    f"expects number of results: {len(op.results)} "
                    f"to be the same as number of {what}: {len(values)}"
                )
        for position, (value, output) in enumerate(zip(reduced, op.results)):
            if value.type is not output.type:
                raise Mismatch(
                    f"expects type of {position}-th reduction operand: '{value.type}' "
                    f"to be the same as the {position}-th result type: '{output.type}'"
                )

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        ivs = _parse_ivs(p)
        bounds = [_parse_list(p, word, p.operand, len(ivs)) for word in ("=", "to", "step")]
        at, inits = p.position, p.separated(p.operand, "(", ")") if p.accept("init") else []
        if len(types := p.arrow_types()) != len(inits):
            p.error(f"'scf.parallel' op carries {len(inits)} values, but {len(types)} types", at)
        body = yield parse_region(p, cls.body, ivs)
        return ParsedOp(
            operands=[use for uses in (*bounds, inits) for use in uses],
            operand_types=[index] * 3 * len(ivs) + types,
            types=types,
            properties={"operandSegmentSizes": I32_ARRAY.from_python(map(len, (*bounds, inits)))},
            attributes=p.dictionary(),
            regions=[body],
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        lists = only_block(op.body).arguments, op.lower_bounds, op.upper_bounds, op.steps
        p.write(" {} = {} to {} step {}".format(*(_list(p, each) for each in lists)))
        if op.inits:
            p.write(f" init {_list(p, op.inits)}{arrow(p, op.head.types)}")
        p.write(" ")
        yield p.region(op.body, arguments=False)
        print_attributes(p, op)

    @classmethod
    def printable(cls, op: Op) -> bool:
        return (
            super().printable(op)
            and region_fits(cls.body, op.body)
            and len(op.lower_bounds) == len(op.upper_bounds) == len(op.steps)
            and types_of(only_block(op.body).arguments) == [index] * len(op.steps)
            and types_of(op.inits) == types_of(op.results)
        )


_RANKED = Constraint("a ranked tensor", lambda t: isinstance(t, TensorType) and t.shape is not None)
_MAPPING: Kind[ArrayAttr] = Kind(
    "an array of device mapping attributes",  # which only other dialects define
    lambda found: isinstance(found, ArrayAttr) and all(isinstance(x, OpaqueAttr) for x in found),
)


class forall(ParallelLoop, name="scf.forall"):
    """`scf.forall([n, 4], [tensor], body=lambda i, j, shared: scf.in_parallel(...))`

    Bounds and steps are numbers or values. Lower bounds default to 0, and steps to 1.
    """

    dynamic_lower = operands(INDEX)
    dynamic_upper = operands(INDEX)
    dynamic_steps = operands(INDEX)
    inits = operands(_RANKED)
    static_lower = prop(STATICS, key="staticLowerBound")
    static_upper = prop(STATICS, key="staticUpperBound")
    static_steps = prop(STATICS, key="staticStep")
    mapping = prop(_MAPPING, default=None)
    outputs = results()
    body = region(terminator="scf.forall.in_parallel")

    __match_args__ = ()

    def __init__(
        self,
        upper_bounds: Iterable[Operand | int],
        inits: Iterable[Operand] = (),
        *,
        body: BodyLike,
        lower_bounds: Iterable[Operand | int] | None = None,
        steps: Iterable[Operand | int] | None = None,
        mapping: Iterable[Attribute] | None = None,
    ) -> None:
        upper, inits = list(upper_bounds), tuple(inits)
        lower = [0] * len(upper) if lower_bounds is None else list(lower_bounds)
        strides = [1] * len(upper) if steps is None else list(steps)
        if not len(lower) == len(upper) == len(strides):
            raise IRError("'scf.forall' op needs two bounds and a step for each dimension")
        types = [type_of(init, "'scf.forall' op operand 'inits'") for init in inits]
        self.ir_build(
            **split(lower=lower, upper=upper, steps=strides),
            inits=inits,
            mapping=None if mapping is None else ArrayAttr(mapping),
            outputs=types,
            body=build_body(body, [*[index] * len(upper), *types], _in_parallel),
        )

    @classmethod
    def dimensions(cls, op: Op) -> list[tuple[Bound, Bound, Bound]]:
        return list(zip(*(merge(static, dynamic) for _, static, dynamic in _bounds(op))))

    @classmethod
    def verify(cls, op: Op) -> None:
        if problem := _inconsistency(op):
            raise Mismatch(problem)

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        def bound() -> Any:
            return p.optional_operand() or p.bounded_integer(1 - 2**63, 2**63, "a bound")

        ivs = _parse_ivs(p)
        if p.peek("in"):
            bounds = [[0] * len(ivs), _parse_list(p, "in", bound, len(ivs))]
            bounds.append([1] * len(ivs))
        else:
            bounds = [_parse_list(p, word, bound, len(ivs)) for word in ("=", "to", "step")]
        at, shares = p.position, p.accept("shared_outs")
        shared, inits = parse_assignments(p) if shares else ([], [])
        types = p.arrow_types() if shares else []
        assign_types(p, "scf.forall", shared, types, at)
        body = yield parse_region(p, cls.body, ivs + shared)
        dynamic: list[Any] = [dynamics(each) for each in bounds]
        uses = [use for each in dynamic for use in each]
        keys = cls.static_lower.key, cls.static_upper.key, cls.static_steps.key
        properties = dict(zip(keys, (STATICS.from_python(statics(each)) for each in bounds)))
        properties["operandSegmentSizes"] = I32_ARRAY.from_python(map(len, (*dynamic, inits)))
        return ParsedOp(
            operands=uses + inits,
            operand_types=[index] * len(uses) + types,
            types=types,
            properties=properties,
            attributes=p.dictionary(),
            regions=[body],
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        block, rank = only_block(op.body), len(op.static_upper)
        lower, upper, steps = (
            _list(p, merge(static, dynamic)) for _, static, dynamic in _bounds(op)
        )
        plain = set(op.static_lower) <= {0} and set(op.static_steps) <= {1}
        p.write(f" {_list(p, block.arguments[:rank])}")
        p.write(f" in {upper} " if plain else f" = {lower} to {upper} step {steps} ")
        if op.inits:
            pairs = assignments(p, block.arguments[rank:], op.inits)
            p.write(f"shared_outs{pairs} -> ({', '.join(map(p.type, op.head.types))}) ")
        last = expect_terminator(op.body, in_parallel.op_name)
        implied = not op.inits and in_parallel.printable(last) and not any(last.children())
        yield p.region(op.body, arguments=False, terminator=not implied)
        mapping = {} if op.mapping is None else {"mapping": op.mapping}
        if entries := {**mapping, **op.attributes}:
            p.write(f" {p.dictionary(entries)}")

    @classmethod
    def printable(cls, op: Op) -> bool:
        return super().printable(op) and region_fits(cls.body, op.body) and not _inconsistency(op)


def _inconsistency(op: Op) -> str | None:
    """An error message if the bounds, arguments and results of a `forall` are inconsistent."""
    rank, arguments = len(op.static_lower), only_block(op.body).arguments
    if len(op.results) != len(op.inits):
        return f"produces {len(op.results)} results, but has only {len(op.inits)} outputs"
    if len(arguments) != rank + len(op.inits):
        return f"region expects {rank} arguments"
    for position, iv in enumerate(arguments[:rank]):
        if iv.type is not index:
            return f"expects {position}-th block argument to be an index"
    for position, (init, shared, output) in enumerate(zip(op.inits, arguments[rank:], op.results)):
        if not init.type is shared.type is output.type:
            return f"type mismatch between {position}-th output and corresponding block argument"
    for what, static, dynamic in _bounds(op):
        if len(static) != rank:
            return f"expected {rank} {what} values, got {len(static)}"
        if static.count(None) != len(dynamic):
            return f"expected {static.count(None)} dynamic {what} values"
    if op.mapping and sum("mask<" not in str(each) for each in op.mapping) != rank:
        return "mapping attribute size must match op rank"
    return None


def _bounds(op: Op) -> list[tuple[str, Statics, tuple[Value, ...]]]:
    return [
        ("lower bound", op.static_lower, op.dynamic_lower),
        ("upper bound", op.static_upper, op.dynamic_upper),
        ("step", op.static_steps, op.dynamic_steps),
    ]


def _in_parallel(given: list[Operand]) -> in_parallel:
    if given:
        raise IRError("'scf.forall' op yields no values: end its body with `scf.in_parallel`")
    return in_parallel()


def _parse_ivs(p: Parser) -> list[ParsedArgument]:
    ivs = p.separated(lambda: p.argument(typed=False), "(", ")")
    for iv in ivs:
        iv.type = index
    return ivs


def _parse_list(p: Parser, word: str, item: Callable[[], T], count: int) -> list[T]:
    p.expect(word)
    at, items = p.position, p.separated(item, "(", ")")
    if len(items) != count:
        p.error(
            f"expected {count} operands, one for each dimension, but there are {len(items)}", at
        )
    return items


def _list(p: Printer, items: Iterable[Bound]) -> str:
    return f"({', '.join(str(each) if isinstance(each, int) else p.value(each) for each in items)})"
