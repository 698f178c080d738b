"""Rules for `if`, `index_switch` and `execute_region`."""

from __future__ import annotations

from ....drivers.mlir.folding import simplifies
from ....ir import Op
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ....ir.mlir.ssa.drafts import BlockDraft, Operand
from ... import arith, cf
from ...cf.rules.dataflow import assume, constant_bool, is_within, negated
from ...placement import misplaces_operands
from ..ops.branches import execute_region, if_, index_switch
from ..ops.checks import only_block
from ..ops.terminators import yield_
from .regions import duplicates, inline, is_empty, is_outside, terminator, without


@simplifies(if_)
def constant_if(op: Op) -> Op | None:
    """if true { a } else { b } => a, and likewise for false"""
    if (holds := constant_bool(op.condition)) is None:
        return None
    taken = op.then if holds else op.otherwise
    return inline(op, taken) if taken.entry else op.erase()


@simplifies(index_switch)
def constant_index_switch(op: Op) -> Op | None:
    """index_switch n => the region for n, if n is a constant or there are no cases"""
    number = arith.constant_value(op.flag)
    if number is None and op.cases:
        return None
    return inline(op, dict(zip(op.cases, op.bodies)).get(number, op.default))


@simplifies(execute_region)
def inline_region(op: Op) -> Op | None:
    """execute_region { a } => a. If a has several blocks, the parent op must allow that."""
    exits, parent = _yields(op), op.parent
    if op.no_inline or not exits or parent is None:
        return None
    if len(op.body.blocks) == 1:
        return inline(op, op.body)
    if parent.name not in ("func.func", "scf.execute_region"):
        return None
    edit = CfgEdit(op)
    edit.unwrap(exits, cf.br.op_name)
    return edit.finish()


@simplifies(if_, index_switch, execute_region)
def needless_results(op: Op) -> Op | None:
    """Remove a result that is unused, duplicates another, or is always the same outer value."""
    if not (results := op.results) or not (exits := _yields(op)):
        return None
    columns = list(zip(*(each.operands for each in exits)))
    dropped: dict[int, Operand | None] = {n: results[m] for n, m in duplicates(columns).items()}
    for index, column in enumerate(columns):
        if len(set(column)) == 1 and is_outside(column[0], op):
            dropped[index] = column[0]
    if not dropped:  # last, as removing a duplicate may add uses to an unused result
        dropped = {index: None for index, result in enumerate(results) if not result.is_used}
    return _drop_results(op, dropped)


@simplifies(if_)
def if_to_select(op: Op) -> Op | None:
    """A result of if c { yield x } else { yield y } => select c, x, y, for outer values x, y"""
    if not op.results:
        return None
    pairs = enumerate(zip(terminator(op.then).operands, terminator(op.otherwise).operands))
    chosen: dict[int, Operand | None] = {
        index: arith.select(op.condition, x, y)
        for index, (x, y) in pairs
        if is_outside(x, op) and is_outside(y, op)
    }
    return _drop_results(op, chosen)


@simplifies(if_)
def empty_else(op: Op) -> Op | None:
    """if c { a } else {} => if c { a }"""
    block = op.otherwise.entry
    return block.erase() if block and not op.results and is_empty(op.otherwise) else None


@simplifies(if_)
def negated_if(op: Op) -> Op | None:
    """if (not c) { a } else { b } => if c { b } else { a }"""
    condition = negated(op.condition)
    if condition is None or negated(condition) or op.otherwise.entry is None:
        return None
    edit = CfgEdit(op)
    edit.set_operands(op, [condition])
    edit.swap_regions()
    return edit.finish()


@simplifies(if_)
def nested_ifs(op: Op) -> Op | None:
    """if c { if d { a } } => if (c and d) { a }, if both else regions yield the same

    The `and` is a select, since d may be poison where c is false.
    """
    inner, end = only_block(op.then).first, terminator(op.then)
    if inner is None or inner.name != "scf.if" or inner.next != end or inner.attributes:
        return None
    if not is_empty(op.otherwise) or not is_empty(inner.otherwise):
        return None
    for index, value in enumerate(end.operands):
        if value.op != inner:
            return None
        if (
            terminator(inner.otherwise).operands[value.index]
            != terminator(op.otherwise).operands[index]
        ):
            return None
    edit = CfgEdit(op)
    edit.set_operands(op, [arith.select(op.condition, inner.condition, arith.constant(False))])
    edit.splice(only_block(inner.then), (), inner)
    edit.replace(inner, terminator(inner.then).operands)
    return edit.finish()


@simplifies(if_)
def adjacent_ifs(op: Op) -> Op | None:
    """if c { a } else { b }; if c { d } else { e } => if c { a; d } else { b; e }

    Either condition may also be the negation of the other. The affine ops in the second `if` must
    stay valid, though what replaces a result of the first there is not at the top level.
    """
    second = op.next
    if second is None or second.name != "scf.if" or second.attributes != op.attributes:
        return None
    if second.condition == op.condition:
        arms = second.regions
    elif negated(second.condition) == op.condition or negated(op.condition) == second.condition:
        arms = second.regions[::-1]
    else:
        return None
    if any(op.encloses(user) for user in second.users):
        return None  # possible in a graph region
    changed = list(filter(second.encloses, op.users))
    if arms[1].entry and not op.otherwise.entry:
        op = op.otherwise.append(BlockDraft([yield_()]))
        second = op.next
        assert second is not None
        arms = tuple(sorted(second.regions, key=arms.index))
    edit = CfgEdit(op)
    for mine, theirs in zip(op.regions, arms):
        if theirs.entry:
            end = terminator(mine)
            given = dict(zip(op.results, end.operands))
            for result, value in given.items():
                users = [user for user in result.users if is_within(user, theirs.entry)]
                if users:
                    edit.substitute(result, value, only=users)
            edit.splice(theirs.entry, (), end)
            more = [given.get(value, value) for value in terminator(theirs).operands]
            edit.set_operands(end, [*end.operands, *more])
    edit.keep_results([*op.results, *second.results])
    edit.erase(second)
    merged = edit.finish()
    return None if misplaces_operands(merged, changed) else merged


# This is last because it may scan whole regions, which grow as `adjacent_ifs` merges ifs.
@simplifies(if_)
def condition_in_arms(op: Op) -> Op | None:
    """if c { a } else { b }: c => true in a, and false in b"""
    return assume(op, op.condition, op.then.entry, op.otherwise.entry)


def _yields(op: Op) -> list[Op]:
    ends = (block.terminator for region in op.regions for block in region.blocks)
    return [end for end in ends if end and end.name == "scf.yield"]


def _drop_results(op: Op, dropped: dict[int, Operand | None]) -> Op | None:
    """Remove results. `dropped` maps each index to its replacement, or to None if it is unused."""
    if not dropped:
        return None
    edit, results = CfgEdit(op), op.results
    for end in _yields(op):
        edit.drop_operands(end, dropped)
    for index, value in dropped.items():
        if value is not None:
            edit.substitute(results[index], value)
    edit.keep_results(without(results, dropped))
    return edit.finish()
