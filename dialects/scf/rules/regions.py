"""Queries and edits on regions, shared by the rules of scf."""

from collections.abc import Hashable, Iterable, Sequence

from ....ir import Op, Region, Value
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ....ir.mlir.ssa.drafts import Operand
from ...cf.rules.dataflow import DeadSlices, Targets
from ..ops.checks import only_block


def terminator(region: Region) -> Op:
    """The terminator of a single-block region."""
    found = only_block(region).terminator
    assert found is not None
    return found


def is_empty(region: Region) -> bool:
    """Whether a region has no block, or only a terminator."""
    return region.entry is None or region.entry.first == region.entry.terminator


def is_outside(value: Value, op: Op) -> bool:
    """Whether a value that a terminator of `op` uses is defined outside of `op`."""
    block = value.block
    return block is not None and block.parent != op and value.op != op


def inline(op: Op, region: Region, arguments: Iterable[Operand] = (), skip: int = 0) -> Op | None:
    """Replace an op with a region's ops. The terminator's operands from `skip` are the results."""
    given = terminator(region).operands[skip:]
    if any(value.op == op for value in given):
        return None  # possible in a graph region
    edit = CfgEdit(op)
    edit.splice(only_block(region), arguments, op)
    edit.replace(op, given)
    return edit.finish()


def duplicates(keys: Iterable[Hashable]) -> dict[int, int]:
    """Map the index of each duplicate key to the index of its first occurrence."""
    first: dict[Hashable, int] = {}
    return {n: first[key] for n, key in enumerate(keys) if first.setdefault(key, n) != n}


def without(values: Sequence[Value], indices: Iterable[int]) -> list[Value]:
    dropped = set(indices)
    return [value for index, value in enumerate(values) if index not in dropped]


def dead_among(arguments: Iterable[Value]) -> set[Value]:
    """The loop-carried values that have no influence on anything outside their own cycles."""
    return set(filter(DeadSlices(_forwarded_to).of, arguments))


def _forwarded_to(user: Op) -> Targets:
    if user.name == "scf.for":
        return [None, None, None, *zip(only_block(user.body).arguments[1:], user.results)]
    if user.name == "scf.while":
        return list(zip(only_block(user.before).arguments))
    if user.name not in ("scf.yield", "scf.condition") or (parent := user.parent) is None:
        return ()
    if user.name == "scf.condition":
        return [None, *zip(only_block(parent.after).arguments, parent.results)]
    if parent.name == "scf.for":
        return _forwarded_to(parent)[3:]
    if parent.name == "scf.while":
        return _forwarded_to(parent)
    return list(zip(parent.results)) if parent.name.startswith("scf.") else ()
