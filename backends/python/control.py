"""The ops of func, cf and scf."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir import Block, Op, Value
from ...ir.core.trampoline import Task
from ..errors import Unsupported
from .plan import held, referent
from .writer import Writer, filled, literal, segments, split, statics, translates


@translates("func", "return")
def _return(w: Writer, op: Op) -> None:
    w.line(f"return {', '.join(w.names(op.operands))}".rstrip())


@translates("func", "call")
def _call(w: Writer, op: Op) -> None:
    callee = referent(op)
    call = f"{w.plan.symbols[callee]}({', '.join(w.names(op.operands))})"
    w.burn()
    w.give(op.results, call if callee in w.plan.shallow else f"yield {call}")


@translates("func", "call_indirect")
def _call_indirect(w: Writer, op: Op) -> None:
    callee, *arguments = w.names(op.operands)
    w.burn()
    w.give(op.results, f"yield observed({callee})({', '.join(arguments)})")


@translates("func", "constant")
@translates("memref", "get_global")
def _symbol(w: Writer, op: Op) -> None:
    w.give(op.results, w.plan.symbols[referent(op)])


@translates("cf", "assert")
def _assert(w: Writer, op: Op) -> None:
    w.line(f"check({w.name(op.operands[0])}, {held(op, 'msg').value!a})")


def _jump(w: Writer, block: Block, arguments: Sequence[Value]) -> None:
    label, number = w.jumps[block]
    w.assign(block.arguments, arguments)
    w.line(f"{label} = {number}")


@translates("cf", "br")
def _br(w: Writer, op: Op) -> None:
    _jump(w, op.successors[0], op.operands)


@translates("cf", "cond_br")
def _cond_br(w: Writer, op: Op) -> None:
    (condition,), *passed = segments(op)
    for heading, block, arguments in zip(
        [f"if {w.name(condition)}", "else"], op.successors, passed
    ):
        with w.suite(heading):
            _jump(w, block, arguments)


@translates("cf", "switch")
def _switch(w: Writer, op: Op) -> None:
    (flag,), by_default, by_case = segments(op)
    default, *blocks = op.successors
    values = held(op, "case_values").values if blocks else ()
    passed = split(by_case, held(op, "case_operand_segments").values)
    with w.suite(f"match observed({w.name(flag)})"):
        for value, block, arguments in zip(values, blocks, passed):
            with w.suite(f"case {literal(value)}"):
                _jump(w, block, arguments)
        with w.suite("case _"):
            _jump(w, default, by_default)


@translates("scf", "if")
def _if(w: Writer, op: Op) -> Task[None]:
    for heading, region in zip([f"if {w.name(op.operands[0])}", "else"], op.regions):
        if region.entry:
            with w.suite(heading):
                yield w.region(region, op.results)


@translates("scf", "index_switch")
def _index_switch(w: Writer, op: Op) -> Task[None]:
    default, *regions = op.regions
    with w.suite(f"match observed({w.name(op.operands[0])})"):
        for value, region in zip([*held(op, "cases").values, "_"], [*regions, default]):
            with w.suite(f"case {value}"):
                yield w.region(region, op.results)


@translates("scf", "execute_region")
def _execute_region(w: Writer, op: Op) -> Task[None]:
    yield w.region(op.regions[0], op.results)


@translates("scf", "for")
def _for(w: Writer, op: Op) -> Task[None]:
    (body,) = op.regions
    counter, *carried = body.blocks[0].arguments
    bounds = ", ".join(w.names(op.operands[:3]))
    steps = f"steps({bounds})"
    if held(op, "unsignedCmp") is not None:
        steps = f"unsigned_steps({w.kind(counter.type)}, {bounds})"
    w.assign(carried, op.operands[3:])
    with w.suite(f"for {w.targets([counter])[0]} in {steps}"):
        w.burn()
        yield w.region(body, carried)
    w.assign(op.results, carried)


@translates("scf", "while")
def _while(w: Writer, op: Op) -> Task[None]:
    before, after = (region.blocks[0] for region in op.regions)
    w.assign(before.arguments, op.operands)
    with w.suite("while True"):
        w.burn()
        w.op = yield w.block(before)
        condition, *passed = w.op.operands
        with w.suite(f"if not {w.name(condition)}"):
            w.assign(op.results, passed)
            w.line("break")
        w.op = op
        w.assign(after.arguments, passed)
        yield w.region(after.region, before.arguments)


def _over_grid(w: Writer, body: Block, *bounds: list[str]) -> str:
    axes = ", ".join(f"steps({', '.join(axis)})" for axis in zip(*bounds))
    return f"for [{', '.join(w.targets(body.arguments))}] in grid({axes})"


@translates("scf", "parallel")
def _parallel(w: Writer, op: Op) -> Task[None]:
    """The turns run in row-major order, which is one of the orders allowed."""
    *bounds, inits = segments(op)
    body = op.regions[0].blocks[0]
    w.assign(op.results, inits)
    with w.suite(_over_grid(w, body, *map(w.names, bounds))):
        w.burn()
        reduce = yield w.block(body)
        for total, value, region in zip(op.results, reduce.operands, reduce.regions):
            w.assign(region.entry.arguments, [total, value])
            last = yield w.block(region.entry)
            w.assign([total], last.operands)


@translates("scf", "forall")
def _forall(w: Writer, op: Op) -> Task[None]:
    *dynamic, outputs = segments(op)
    if outputs:
        raise Unsupported.at(op, "cannot be run on tensors")
    keys = "staticLowerBound", "staticUpperBound", "staticStep"
    bounds = [filled(w, statics(op, key), values) for key, values in zip(keys, dynamic)]
    body = op.regions[0].blocks[0]
    with w.suite(_over_grid(w, body, *bounds)):
        w.burn()
        yield w.block(body)
