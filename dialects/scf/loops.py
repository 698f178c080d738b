"""Counted loops."""

from __future__ import annotations

from collections.abc import Iterable

from ...ir.attributes import UnitAttr, index
from ...ir.kit import (
    INTEGER_OR_INDEX,
    UNIT,
    BodyLike,
    OpDef,
    Traits,
    build_body,
    check_passed,
    derived,
    operand,
    operands,
    parse_region,
    print_region,
    prop,
    region,
    region_fits,
    results,
    same_type,
    type_of,
)
from ...ir.ssa.drafts import Operand
from ...ir.ssa.op import Op
from ...ir.text import ParsedArgument, ParsedOp, Parser, Printer, Use
from ...ir.trampoline import Task
from .terminators import yield_


class for_(
    OpDef,
    name="scf.for",
    # It may trap, as a step that is not positive is undefined.
    traits=Traits(effects=frozenset(), recursive=True, may_trap=True),
    relations=[
        same_type("lower_bound", "upper_bound", "step"),
        derived("outputs", tuple, "inits", summary="its results have the carried values' types"),
    ],
):
    """Counts from `lower_bound` to below `upper_bound`, carrying values from turn to turn.

    `scf.for_(lb, ub, step, [init], body=lambda i, acc: [new_acc])` gives the last `new_acc`.
    """

    lower_bound = operand(INTEGER_OR_INDEX)
    upper_bound = operand(INTEGER_OR_INDEX)
    step = operand(INTEGER_OR_INDEX)
    inits = operands()
    unsigned = prop(UNIT, key="unsignedCmp", default=False)
    outputs = results()
    body = region(terminator="scf.yield")

    __match_args__ = ("lower_bound", "upper_bound", "step", "inits")

    def __init__(
        self,
        lower_bound: Operand,
        upper_bound: Operand,
        step: Operand,
        inits: Iterable[Operand] = (),
        *,
        body: BodyLike,
        unsigned: bool = False,
    ) -> None:
        inits = tuple(inits)
        counter = type_of(lower_bound, "'scf.for' op operand 'lower_bound'")
        carried = [type_of(init, "'scf.for' op operand 'inits'") for init in inits]
        blocks = build_body(body, [counter, *carried], yield_)
        check_passed("scf.for", blocks, "scf.yield", carried)
        self._build(
            lower_bound=lower_bound,
            upper_bound=upper_bound,
            step=step,
            inits=inits,
            unsigned=unsigned,
            body=blocks,
        )

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        properties = {"unsignedCmp": UnitAttr()} if p.accept("unsigned") else {}
        counter, lower_bound = _assignment(p)
        p.expect("to")
        upper_bound = p.operand()
        p.expect("step")
        step = p.operand()
        at, carried, types = p.position, [], []
        if p.accept("iter_args"):
            carried = p.separated(lambda: _assignment(p), "(", ")")
            types = p.arrow_types() if p.peek("->") else p.expected("'->'")
        if len(carried) != len(types):
            p.error(f"'scf.for' op carries {len(carried)} values, but {len(types)} types", at)
        counter.type = p.type() if p.accept(":") else index
        for (argument, _), type_ in zip(carried, types):
            argument.type = type_
        body = yield parse_region(p, cls.body, [counter, *(argument for argument, _ in carried)])
        return ParsedOp(
            operands=[lower_bound, upper_bound, step, *(init for _, init in carried)],
            operand_types=[counter.type] * 3 + types,
            types=types,
            properties=properties,
            attributes=p.dictionary(),
            regions=[body],
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        (body,) = op.regions
        lower_bound, upper_bound, step, *inits = map(p.value, op.operands)
        counter, *carried = body.blocks[0].arguments
        p.write(" unsigned" * op.unsigned)
        p.write(f" {p.value(counter)} = {lower_bound} to {upper_bound} step {step}")
        if carried:
            pairs = ", ".join(f"{p.value(each)} = {init}" for each, init in zip(carried, inits))
            p.write(f" iter_args({pairs}) -> ({', '.join(map(p.type, op.head.types))})")
        p.write(" " if counter.type is index else f"  : {p.type(counter.type)} ")  # as MLIR does
        yield print_region(p, cls.body, body, arguments=False)
        if op.attributes:
            p.write(f" {p.dictionary(op.attributes)}")

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or not region_fits(cls.body, op.regions[0]):
            return False
        declared = [argument.type for argument in op.regions[0].blocks[0].arguments]
        return declared == [value.type for value in op.operands[2:]]


def _assignment(p: Parser) -> tuple[ParsedArgument, Use]:
    argument = p.argument(typed=False)
    p.expect("=")
    return argument, p.operand()
