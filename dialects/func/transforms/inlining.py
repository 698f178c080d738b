"""Inlining: replacing a call with the body of its callee."""

import re

from ....drivers import greedy, one_shot
from ....ir import Block, Draft, Failure, Op
from ....ir.mlir.attributes import CallSiteLocation, SymbolRefAttr
from ....ir.mlir.ssa.symbols import lookup
from ....strategies import Strategy, rule
from ....strategies.core import constant
from ..ops import call, func, return_

MAX_INLINED = 10_000
"""The size limit for an inlined function, since nested calls multiply the size."""

_SYMBOL = re.compile(r'@(?:[A-Za-z_][\w$.]*|"(?:[^"\\]|\\.)*")')


@rule(call)
def inline_call(op: Op) -> Op | Failure:
    """call f(a) => the body of f, with a for its arguments

    if f has a body, is not recursive, and neither it nor the call is marked `no_inline`.

    Inlined ops get `callsite` locations. A body of several blocks is wrapped in an
    `scf.execute_region`, which `canonicalize` inlines where the enclosing op allows.
    """
    callee = lookup(op, op.callee)
    if callee is None or callee.name != func.op_name or not callee.regions[0].blocks:
        return Failure(f"@{op.callee} has no body here")
    if why := _obstacle(op, callee):
        return Failure(f"@{op.callee} {why}")
    body = callee.regions[0]
    if len(body.blocks) > 1:
        return _inline_blocks(op, callee)
    drafts, returned = body.blocks[0].clone(op.operands)
    return _mark_origin(op, op.replace(returned, before=drafts))


def _obstacle(op: Op, callee: Op) -> str | None:
    if op.no_inline or callee.no_inline:
        return "is marked no_inline"
    ops = list(callee.walk())
    if len(ops) > MAX_INLINED:
        return f"has more than {MAX_INLINED:,} ops"
    for block in callee.regions[0].blocks:
        last = block.terminator
        if not last or not (last.successors or last.name == return_.op_name):
            return "has an exit that is not a return"
    runs_once = op.parent and op.parent.traits.isolated and op.block == op.parent.regions[0].entry
    if not runs_once and any(inner.name == "memref.alloca" for inner in ops):
        return "allocates on the stack, which only a return frees"
    return "is recursive" if _is_recursive(callee) else None


def _is_recursive(start: Op) -> bool:
    """Whether a function can reach itself. Taking a function as a value counts as a call."""
    seen, pending = set(), [start]
    while pending:
        for op in pending.pop().walk():
            name = op.callee if op.name == call.op_name else op.name == "func.constant" and op.value
            if name and (target := lookup(op, name)) and target not in seen:
                seen.add(target)
                pending.append(target)
    return start in seen


def _inline_blocks(op: Op, callee: Op) -> Op:
    """Inline a body of several blocks, wrapped in an `scf.execute_region`."""
    wrapper = op.replace(Draft("scf.execute_region", (), op.head.types, regions=callee.regions))
    for index in reversed(range(len(op.operands))):
        entry = wrapper.regions[0].blocks[0]
        wrapper = entry.arguments[index].replace_uses(op.operands[index])
        wrapper = wrapper.regions[0].blocks[0].erase_argument(index)
    for copy in wrapper.regions[0].blocks:
        last = copy.terminator
        if last and (last := last.ir_with_version(wrapper.ir_version)).name == return_.op_name:
            wrapper = wrapper.ir_revisit(last.replace(Draft("scf.yield", last.operands)))
    return _mark_origin(op, wrapper)


def _mark_origin(old: Op, result: Op) -> Op:
    """Add the call site to the locations of the ops that replaced the call `old`."""
    block, previous, end = old.block, old.previous, old.next
    assert block is not None
    first = previous.ir_with_version(result.ir_version).next if previous else _first(block, result)
    while first and not (end and first.ir_slot == end.ir_slot):
        for inner in first.walk():
            if inner.location is not old.location:
                site = CallSiteLocation(inner.location, old.location)
                result = result.ir_with_version(
                    inner.ir_with_version(result.ir_version).set_location(site).ir_version
                )
        first = first.next
    return result


def _first(block: Block, later: Op) -> Op | None:
    return Block(later.ir_version, block.ir_slot).first


@rule("builtin.module")
def erase_unused_functions(module: Op) -> Op | None:
    """Erase the private functions that no remaining op refers to in an attribute or a type."""
    members = list(module.children())
    spare = {
        str(SymbolRefAttr(op.sym_name)): op
        for op in members
        if op.name == func.op_name and op.sym_visibility == "private" and op.regions[0].blocks
    }
    candidates = set(spare.values())
    pending = [module, *(op for op in members if op not in candidates)]
    while pending and spare:
        owner = pending.pop()
        for head in dict.fromkeys(op.head for op in ([owner] if owner is module else owner.walk())):
            # Search the text, since the attributes and types of unknown dialects are opaque.
            text = f"{head.properties} {head.attributes} {' '.join(map(str, head.types))}"
            pending += [spare.pop(name) for name in _SYMBOL.findall(text) if name in spare]
    result = module
    for op in spare.values():
        result = module.ir_with_version(op.ir_with_version(result.ir_version).erase().ir_version)
    return None if result is module else result


@constant
def inline() -> Strategy:
    """Inline every call that can be inlined, and then erase the unused private functions."""
    return greedy(inline_call, dce=False) >> one_shot(erase_unused_functions)
