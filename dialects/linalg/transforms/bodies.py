"""Copying the body of a structured op into other loops."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from ....ir import Argument, BlockDraft, Draft, Op, Region
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.store.effects import NO_EFFECTS, effects_of
from ....ir.mlir.store.registry import Effect
from ...shaped_common.mixed import Index, as_value
from ..ops import generic, index, yield_

Position: TypeAlias = Callable[[int], Index]
"""Gives what stands for `linalg.index` of a loop."""


def uses_index(op: Op) -> bool:
    return any(isinstance(inner, index) for inner in op.children())


def has_effects(op: Op, allowed: frozenset[Effect] = NO_EFFECTS) -> bool:
    """Whether the body may have an effect that is not allowed."""
    ops = (inner for inner in op.body.entry.ops[:-1] if not isinstance(inner, index))
    return not all(is_effect_free(each, allowed) for each in ops)


def is_effect_free(op: Op, allowed: frozenset[Effect] = NO_EFFECTS) -> bool:
    return effects_of(op.ir_version.node, op.ir_slot, allowed, op.ir_version) is not None


def arguments_like(op: Op) -> list[Argument]:
    return [Argument(old.type, old.name, old.location) for old in op.body.entry.arguments]


def inlined(
    op: Op, arguments: Sequence[Any], position: Position
) -> tuple[list[Draft], list[Operand]]:
    """Drafts of the body's ops, and the values that it yields."""
    block = op.body.entry
    known, drafts = dict(zip(block.arguments, arguments)), []
    *ops, last = block.ops
    for inner in ops:
        if inner.name == index.op_name:
            known[inner.result] = new = as_value(position(inner.dim))
            drafts += [new] if isinstance(new, Draft) else []  # an index cannot be in a nested op
        else:
            drafts.append(inner.clone(known))
            known.update(zip(inner.results, drafts[-1].results))
    return drafts, [known.get(value, value) for value in last.operands]


def reindexed(op: Op, position: Position) -> Region | BlockDraft:
    """The body for an op with other loops. It is the same region, unless it has to change."""
    if not uses_index(op):
        return op.body  # type: ignore[no-any-return]
    arguments = arguments_like(op)
    drafts, values = inlined(op, arguments, position)
    return BlockDraft([*drafts, yield_(values)], arguments)


def as_generic(op: Op, operands: Sequence[Any], body: Region | BlockDraft, **changes: Any) -> Draft:
    """A `generic` with the outputs' count, the maps and the attributes of `op`."""
    fields = {"indexing_maps": op.indexing_maps, "iterator_types": op.iterator_types, **changes}
    inputs = len(operands) - len(op.outputs)
    new = generic(operands[:inputs], operands[inputs:], body=body, **fields)
    return new.but(attributes=op.attributes, location=op.location)
