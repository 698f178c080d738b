"""The sequential loops, `for` and `while`."""

from collections.abc import Iterable

from ....ir import IRError, Op
from ....ir.core.trampoline import Task
from ....ir.mlir.attributes import FunctionType, UnitAttr, index
from ....ir.mlir.kit import (
    UNIT,
    Many,
    Mismatch,
    OpDef,
    Traits,
    derived,
    operand,
    operands,
    prop,
    region,
    results,
    same_type,
    type_of,
)
from ....ir.mlir.kit.bodies import parse_region, print_region, region_fits
from ....ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types, yielded_types
from ....ir.mlir.kit.constraints import INTEGER_OR_INDEX
from ....ir.mlir.kit.elements import parse_keyword_dictionary
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.text import ParsedOp, Parser, Printer
from ...arith import constant_value
from .checks import check_flow, expect_terminator, only_block
from .syntax import (
    assign_types,
    assignments,
    parse_assignment,
    parse_assignments,
    print_attributes,
    types_of,
)
from .terminators import condition, yield_


class for_(
    OpDef,
    name="scf.for",
    # It may trap, as a step that is not positive is undefined.
    traits=Traits(effects=frozenset(), recursive=True, may_trap=True, loop=True),
    relations=[
        same_type("lower_bound", "upper_bound", "step"),
        derived("outputs", tuple, "inits", summary="its results have the carried values' types"),
    ],
):
    """Loops from `lower_bound` up to, but excluding, `upper_bound`, with loop-carried values.

    `scf.for_(lb, ub, step, [init], body=lambda i, acc: [new_acc])` returns the last `new_acc`.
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
        iv = type_of(lower_bound, "'scf.for' op operand 'lower_bound'")
        carried = [type_of(init, "'scf.for' op operand 'inits'") for init in inits]
        blocks = build_body(body, [iv, *carried], yield_)
        check_yielded_types("scf.for", blocks, "scf.yield", carried)
        self.ir_build(
            lower_bound=lower_bound,
            upper_bound=upper_bound,
            step=step,
            inits=inits,
            unsigned=unsigned,
            body=blocks,
        )

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        step = constant_value(op.step)
        return not step or (step < 0 and not op.unsigned)

    @classmethod
    def verify(cls, op: Op) -> None:
        arguments = only_block(op.body).arguments
        if not arguments or arguments[0].type is not op.step.type:
            raise Mismatch("expected induction variable to be same type as bounds and step")
        if len(arguments) - 1 != len(op.results):
            raise Mismatch("mismatch in number of basic block args and defined values")
        for number, (argument, output) in enumerate(zip(arguments[1:], op.results)):
            if argument.type is not output.type:
                raise Mismatch(
                    f"types mismatch between {number}th iter region arg and defined value"
                )
        yielded = expect_terminator(op.body, "scf.yield").operands
        if len(yielded) != len(op.results):
            raise Mismatch(
                "different number of region iter_args and yielded values: "
                f"{len(op.results)} != {len(yielded)}"
            )
        for n, (output, value) in enumerate(zip(op.results, yielded)):
            if output.type is not value.type:
                raise Mismatch(
                    f"{n}-th region iter_arg and {n}-th yielded value have different type: "
                    f"'{output.type}' != '{value.type}'"
                )

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        properties = {"unsignedCmp": UnitAttr()} if p.accept("unsigned") else {}
        iv, lower_bound = parse_assignment(p)
        p.expect("to")
        upper_bound = p.operand()
        p.expect("step")
        step = p.operand()
        at, iterates = p.position, p.accept("iter_args")
        carried, inits = parse_assignments(p) if iterates else ([], [])
        if iterates and not p.peek("->"):
            p.expected("'->'")
        types = p.arrow_types() if iterates else []
        assign_types(p, "scf.for", carried, types, at)
        iv.type = p.type() if p.accept(":") else index
        body = yield parse_region(p, cls.body, [iv, *carried])
        return ParsedOp(
            operands=[lower_bound, upper_bound, step, *inits],
            operand_types=[iv.type] * 3 + types,
            types=types,
            properties=properties,
            attributes=p.dictionary(),
            regions=[body],
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        (body,) = op.regions
        lower_bound, upper_bound, step = map(p.value, op.operands[:3])
        iv, *carried = body.blocks[0].arguments
        p.write(" unsigned" * op.unsigned)
        p.write(f" {p.value(iv)} = {lower_bound} to {upper_bound} step {step}")
        if carried:
            pairs = assignments(p, carried, op.inits)
            p.write(f" iter_args{pairs} -> ({', '.join(map(p.type, op.head.types))})")
        p.write(" " if iv.type is index else f"  : {p.type(iv.type)} ")  # as MLIR does
        yield print_region(p, cls.body, body, arguments=False)
        print_attributes(p, op)

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or not region_fits(cls.body, op.regions[0]):
            return False
        declared = [argument.type for argument in op.regions[0].blocks[0].arguments]
        return declared == [value.type for value in op.operands[2:]]


class while_(
    OpDef,
    name="scf.while",
    # It may not terminate, so its effects count as unknown whatever its body holds.
    traits=Traits(effects=None, recursive=True, may_trap=True, loop=True),
):
    """Runs `before`. While the condition from there holds, runs `after` and repeats.

    In `scf.while_([x], before=lambda a: [c, b], after=lambda b: [a])`, `before` returns the
    condition, followed by the values that go to `after` or become the results.
    """

    inits: Many = operands()
    outputs = results()
    before = region(single_block=True)
    after = region(single_block=True)

    def __init__(self, inits: Iterable[Operand] = (), *, before: BodyLike, after: BodyLike) -> None:
        inits = tuple(inits)
        carried = [type_of(init, "'scf.while' op operand 'inits'") for init in inits]
        first = build_body(before, carried, _condition)
        types = (yielded_types(first, "scf.condition") or [])[1:]
        second = build_body(after, types, yield_)
        check_yielded_types("scf.while", second, "scf.yield", carried)
        self.ir_build(inits=inits, outputs=types, before=first, after=second)

    @classmethod
    def verify(cls, op: Op) -> None:
        message = "expects the '{}' region to terminate with '{}'".format
        test = expect_terminator(op.before, "scf.condition", message("before", "scf.condition"))
        again = expect_terminator(op.after, "scf.yield", message("after", "scf.yield"))
        first, second = only_block(op.before).arguments, only_block(op.after).arguments
        check_flow("parent", op.operands, "Region #0", first)
        check_flow("Operation scf.condition", test.operands[1:], "parent", op.results)
        check_flow("Operation scf.condition", test.operands[1:], "Region #1", second)
        check_flow("Operation scf.yield", again.operands, "Region #0", first)

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        carried, inits = parse_assignments(p) if p.peek("(") else ([], [])
        p.expect(":")
        at, types = p.position, p.type()
        if not isinstance(types, FunctionType):
            p.error(f"'scf.while' op requires a function type, not {types}", at)
        assign_types(p, "scf.while", carried, types.inputs, at)
        before = yield parse_region(p, cls.before, carried)
        p.expect("do")
        after = yield parse_region(p, cls.after)
        return ParsedOp(
            operands=inits,
            operand_types=types.inputs,
            types=types.results,
            attributes=parse_keyword_dictionary(p),
            regions=[before, after],
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        if op.operands:
            p.write(f" {assignments(p, only_block(op.before).arguments, op.operands)}")
        p.write(f" : {p.type(FunctionType(types_of(op.operands), op.head.types))} ")
        yield print_region(p, cls.before, op.before, arguments=False)
        p.write(" do ")
        yield print_region(p, cls.after, op.after)
        print_attributes(p, op, "attributes ")

    @classmethod
    def printable(cls, op: Op) -> bool:
        return (
            super().printable(op)
            and all(region_fits(cls.before, body) for body in op.regions)
            and types_of(only_block(op.before).arguments) == types_of(op.operands)
        )


def _condition(given: list[Operand]) -> condition:
    if not given:
        raise IRError("'scf.while' op needs a condition from `before`")
    return condition(given[0], given[1:])
