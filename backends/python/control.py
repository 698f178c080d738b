"""Translations of the func, cf and scf ops."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir import Block, Op, Value
from ...ir.core.trampoline import Task
from ..errors import Unsupported
from .plan import attribute, resolve_symbol
from .writer import Writer, literal, mixed_list, segments, split, static_list, translates


@translates("func", "return")
def _return(w: Writer, op: Op) -> None:
    w.line(f"return {', '.join(w.names(op.operands))}".rstrip())


@translates("func", "call")
def _call(w: Writer, op: Op) -> None:
    callee = resolve_symbol(op)
    call = f"{w.plan.symbols[callee]}({', '.join(w.names(op.operands))})"
    w.use_fuel()
    w.emit(op.results, call if callee in w.plan.direct else f"yield {call}")


@translates("func", "call_indirect")
def _call_indirect(w: Writer, op: Op) -> None:
    callee, *arguments = w.names(op.operands)
    w.use_fuel()
    w.emit(op.results, f"yield observed({callee})({', '.join(arguments)})")


@translates("func", "constant")
@translates("memref", "get_global")
def _symbol(w: Writer, op: Op) -> None:
    w.emit(op.results, w.plan.symbols[resolve_symbol(op)])


@translates("cf", "assert")
def _assert(w: Writer, op: Op) -> None:
    w.line(f"check({w.name(op.operands[0])}, {attribute(op, 'msg').value!a})")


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
    for header, block, arguments in zip([f"if {w.name(condition)}", "else"], op.successors, passed):
        with w.indented(header):
            _jump(w, block, arguments)


@translates("cf", "switch")
def _switch(w: Writer, op: Op) -> None:
    (flag,), by_default, by_case = segments(op)
    default, *blocks = op.successors
    values = attribute(op, "case_values").values if blocks else ()
    passed = split(by_case, attribute(op, "case_operand_segments").values)
    with w.indented(f"match observed({w.name(flag)})"):
        for value, block, arguments in zip(values, blocks, passed):
            with w.indented(f"case {literal(value)}"):
                _jump(w, block, arguments)
        with w.indented("case _"):
            _jump(w, default, by_default)


@translates("scf", "if")
def _if(w: Writer, op: Op) -> Task[None]:
    for header, region in zip([f"if {w.name(op.operands[0])}", "else"], op.regions):
        if region.entry:
            with w.indented(header):
                yield w.region(region, op.results)


@translates("scf", "index_switch")
def _index_switch(w: Writer, op: Op) -> Task[None]:
    default, *regions = op.regions
    with w.indented(f"match observed({w.name(op.operands[0])})"):
        for value, region in zip([*attribute(op, "cases").values, "_"], [*regions, default]):
            with w.indented(f"case {value}"):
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
    if attribute(op, "unsignedCmp") is not None:
        steps = f"unsigned_steps({w.kind(counter.type)}, {bounds})"
    w.assign(carried, op.operands[3:])
    with w.indented(f"for {w.targets([counter])[0]} in {steps}"):
        w.use_fuel()
        yield w.region(body, carried)
    w.assign(op.results, carried)


@translates("scf", "while")
def _while(w: Writer, op: Op) -> Task[None]:
    before, after = (region.blocks[0] for region in op.regions)
    w.assign(before.arguments, op.operands)
    with w.indented("while True"):
        w.use_fuel()
        w.op = yield w.block(before)
        condition, *passed = w.op.operands
        with w.indented(f"if not {w.name(condition)}"):
            w.assign(op.results, passed)
            w.line("break")
        w.op = op
        w.assign(after.arguments, passed)
        yield w.region(after.region, before.arguments)


def grid_loop_header(w: Writer, body: Block, *bounds: list[str]) -> str:
    axes = ", ".join(f"steps({', '.join(axis)})" for axis in zip(*bounds))
    return f"for [{', '.join(w.targets(body.arguments))}] in grid({axes})"


@translates("scf", "parallel")
def _parallel(w: Writer, op: Op) -> Task[None]:
    """Iterations run in row-major order, which is one of the allowed orders."""
    *bounds, inits = segments(op)
    body = op.regions[0].blocks[0]
    w.assign(op.results, inits)
    with w.indented(grid_loop_header(w, body, *map(w.names, bounds))):
        w.use_fuel()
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
    bounds = [mixed_list(w, static_list(op, key), values) for key, values in zip(keys, dynamic)]
    body = op.regions[0].blocks[0]
    with w.indented(grid_loop_header(w, body, *bounds)):
        w.use_fuel()
        yield w.block(body)
