"""Checks of an op's parent, regions, blocks and successors against its declaration and traits."""

from typing import Any

from ..attributes import StringAttr
from ..kit import OpDef
from ..kit.errors import Mismatch
from ..kit.fields import REQUIRED, Arity, RegionField
from ..kit.relations import as_tuple
from ..ssa.op import Op
from ..ssa.structure import Region
from ..ssa.symbols import symbol_name
from ..store.nodes import OpNode
from ..store.registry import definition
from ..store.traverse import Get
from .diagnostics import Diagnostic, op_error

VISIBILITIES = ("public", "private", "nested")


def structure_key(get: Get, op: OpNode) -> tuple[Any, ...]:
    """Everything that `check_structure` and `terminator_error` read, as a cache key."""
    enclosing = op.parent and get(get(get(op.parent).parent).parent).head.name
    found: list[Any] = [id(op.head), enclosing, not op.next, len(op.successors)]
    for region in map(get, op.regions):
        last = region.first and get(region.first).last
        found.append((not region.first, region.first == region.last, last and get(last).head.name))
    return tuple(found)


def check_structure(known: type[OpDef], op: Op) -> None:
    """Raise `Mismatch` unless the op's regions, successors and position are as declared."""
    regions = known.ir_schema.regions.split(op.regions, op.head)
    known.ir_schema.successors.split(op.successors, op.head)
    for field in known.ir_schema.regions:
        for region in as_tuple(regions[field.name]):
            _check_region(known, field, region)
    parent = op.parent
    if known.parents and parent is not None and parent.name not in known.parents:
        choice = "to be one of " * (len(known.parents) > 1)
        raise Mismatch(f"expects parent op {choice}'{', '.join(known.parents)}'")
    if known.traits.terminator and op.next is not None:
        raise Mismatch("must be the last operation in the parent block")
    if known.traits.symbol and symbol_name(op.ir_node) is not None:
        _check_symbol(op)


def _check_region(known: type[OpDef], field: RegionField[Any, Any], region: Region) -> None:
    node = region.ir_version.node(region.ir_slot)
    name, entry = f"region #{node.order}", region.entry
    if node.first != node.last and (field.single_block or known.traits.graph):
        raise Mismatch(f"expects {'graph ' * (not field.single_block)}{name} to have 0 or 1 blocks")
    if not field.single_block:
        return
    if entry is None:
        if field.default is REQUIRED or field.arity is Arity.MANY:
            raise Mismatch(
                f"{name} ('{field.name}') failed to verify constraint: region with 1 blocks"
            )
    elif entry.first is None and not (known.traits.no_terminator or known.traits.graph):
        raise Mismatch("expects a non-empty block")


def _check_symbol(op: Op) -> None:
    visibility = op.properties.get("sym_visibility")
    if isinstance(visibility, StringAttr) and visibility.value not in VISIBILITIES:
        choices = ", ".join(f'"{each}"' for each in VISIBILITIES)
        raise Mismatch(f"visibility expected to be one of [{choices}], but got {visibility}")
    enclosing = op.parent and definition(op.parent.name)
    if enclosing and not enclosing.traits.symbol_table:
        raise Mismatch("symbol's parent must have the SymbolTable trait")


def successors_error(op: Op) -> Diagnostic | None:
    get = op.ir_version.node
    node = get(op.ir_slot)
    if node.next:
        return Diagnostic(op, "operation with block successors must terminate its parent block")
    for target in map(get, node.successors):
        if not node.parent or target.parent != get(node.parent).parent:
            return op_error(op, "branching to a block of a different region")
        if not target.previous:
            return Diagnostic(op, "entry block of region may not have predecessors")
    return None


def block_end_error(owner: Op, last: int, alone: bool) -> Diagnostic | None:
    """Check a block's `last` op. `alone` says that the block is the only one in its region."""
    name = owner.ir_version.node(last).head.name if last else None
    if name and ((ending := definition(name)) is None or ending.traits.terminator):
        return None
    known = definition(owner.name)
    if alone and (known is None or known.traits.no_terminator or known.traits.graph):
        return None
    if name is None:
        return Diagnostic(owner, "empty block: expect at least a terminator")
    return Diagnostic(Op(owner.ir_version, last), f"block with no terminator, has '{name}'")


def terminator_error(known: type[OpDef], op: Op) -> Diagnostic | None:
    """Check that each region ends in the terminator that its declaration names."""
    regions = known.ir_schema.regions.split(op.regions, op.head)
    for field in known.ir_schema.regions:
        for region in as_tuple(regions[field.name]) if field.terminator else ():
            last = region.entry and op.ir_version.node(region.entry.ir_slot).last
            if last and (found := Op(op.ir_version, last).name) != field.terminator:
                note = "in custom textual format, the absence of terminator implies"
                message = f"expects regions to end with '{field.terminator}', found '{found}'"
                return op_error(op, message, (op.location, f"{note} '{field.terminator}'"))
    return None


def redefinition_error(table: Op) -> Diagnostic | None:
    seen: dict[str, Op] = {}
    for op in table.children():
        name = symbol_name(op.ir_node)
        if name is not None and seen.setdefault(name, op) is not op:
            note = seen[name].location, "see existing symbol definition here"
            return Diagnostic(op, f"redefinition of symbol named '{name}'", (note,))
    return None
