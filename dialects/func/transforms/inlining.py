"""Inlining: replacing a call with the body of its callee."""

from typing import Any

from ....drivers import greedy, one_shot
from ....ir import Draft, Failure, Handle, Location, Op
from ....ir.mlir.attributes import UNKNOWN_LOCATION, CallSiteLocation, index
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ....ir.mlir.ssa.references import erase_unreached, reached_symbols
from ....ir.mlir.ssa.symbols import lookup
from ....ir.mlir.store.editor import Editor
from ....ir.mlir.store.nodes import OpNode, ValueNode
from ....strategies import Guarantees, Strategy, rule, strategy
from ....strategies.core import Steps, constant
from ...placement import misplaces_operands
from ..ops import call, func, return_
from .callees import Callee, CallGraph

MAX_GROWTH = 50_000
"""How many ops `inline` copies for calls that inlining exposed, plus ten per op of the program."""
MAX_CALL_STACK = 200
"""The most frames in a `callsite` location, whose text grows with each one."""


@rule(call)
def inline_call(op: Op) -> Op | Failure:
    """call f(a) => the body of f, with a for its arguments

    f must have a body and not be recursive, and neither it nor the call may be marked `no_inline`.
    Its affine ops must stay valid, and its stack allocations must not end up in a loop.

    Inlined ops get `callsite` locations. A body of several blocks is wrapped in an
    `scf.execute_region`, which `canonicalize` inlines where the enclosing op allows.
    """
    callee = _callee(op, CallGraph(op))
    return callee if isinstance(callee, Failure) else _inline(op, callee)


def _callee(op: Op, graph: CallGraph) -> Callee | Failure:
    function = lookup(op, op.callee)
    if function is None or function.name != func.op_name or function.body.entry is None:
        return Failure(f"@{op.callee} has no body here")
    callee = graph.callee(function)
    return Failure(f"@{op.callee} {why}") if (why := callee.obstacle(op)) else callee


def _inline(op: Op, callee: Callee) -> Op | Failure:
    result = _replace_call(op, callee)
    if op.parent and op.parent.name == func.op_name:
        return result  # what was at the top level still is
    changed = [user for value in op.results if value.type is index for user in value.users]
    if callee.has_affine_ops:
        version = result.ir_version
        slots = range(op.ir_version.size, version.size)
        changed += [Op(version, slot) for slot in slots if type(version.node(slot)) is OpNode]
    if misplaces_operands(result, changed):
        return Failure(f"inlining @{op.callee} would give an affine op an invalid operand")
    return result


def _replace_call(op: Op, callee: Callee) -> Op:
    body = callee.function.body
    if len(body.blocks) == 1:
        drafts, returned = body.entry.clone(op.operands)
        return _add_call_site(op, op.replace(returned, before=drafts))
    wrapper = op.replace(Draft("scf.execute_region", (), op.head.types, regions=[body]))
    for at in reversed(range(len(op.operands))):
        wrapper = wrapper.body.entry.arguments[at].replace_uses(op.operands[at])
        wrapper = wrapper.body.entry.erase_argument(at)
    for last in _exits(wrapper, return_.op_name):
        last = last.ir_with_version(wrapper.ir_version)
        wrapper = wrapper.ir_revisit(last.replace(Draft("scf.yield", last.operands)))
    wrapper = _add_call_site(op, wrapper, skip=wrapper.ir_slot)
    if not callee.has_affine_ops or wrapper.parent is None or wrapper.parent.name != func.op_name:
        return wrapper
    edit = CfgEdit(wrapper)  # affine ops need their symbols at the top level
    edit.unwrap(_exits(wrapper, "scf.yield"), "cf.br")
    return edit.finish()


def _exits(op: Op, name: str) -> list[Op]:
    return [last for block in op.body.blocks if (last := block.terminator).name == name]


def _add_call_site(old: Op, result: Op, skip: int = 0) -> Op:
    """Add the location of the call `old` to the ops and block arguments that replaced it."""
    if old.location == UNKNOWN_LOCATION:
        return result
    site, editor = old.location, Editor(result.ir_version, result.ir_slot)
    for slot in range(old.ir_version.size, result.ir_version.size):
        node = editor.get(slot)
        if isinstance(node, OpNode | ValueNode) and node.location is not None and slot != skip:
            change = editor.modify if isinstance(node, OpNode) else editor.change
            change(slot).location = _stacked(node.location, site)
    return result.ir_with_version(editor.commit())


def _stacked(location: Location, site: Location) -> Location:
    """Append a call site to a call stack, in MLIR's form `callsite(a at callsite(b at c))`."""
    frames = []
    while isinstance(location, CallSiteLocation):
        frames.append(location.callee)
        location = location.caller
    for frame in location, *reversed(frames):
        # Past the limit, a frame replaces the one that called it. Counting text is a quick bound.
        if isinstance(site, CallSiteLocation) and site.text.count("callsite(") > MAX_CALL_STACK - 2:
            site = site.caller
        site = CallSiteLocation(frame, site)
    return site


def _private_functions(module: Op) -> list[Op]:
    functions = (op for op in module.children() if op.name == func.op_name)
    return [op for op in functions if op.sym_visibility == "private" and op.body.entry]


@rule("builtin.module")
def erase_unused_functions(module: Op) -> Op | None:
    """Erase the private functions that no remaining op refers to in an attribute or a type."""
    result = erase_unreached(module, _private_functions(module))
    return None if result is module else result


def _inline_all(here: Handle) -> Steps:
    """Inline into callers first, and only into functions that stay, so no copy is wasted."""
    if not isinstance(here, Op) or here.is_vacant:
        return here
    start, graph, ops = here, CallGraph(here), list(here.walk())
    modules = [op for op in ops if op.name == "builtin.module"]
    private = (each for module in modules for each in _private_functions(module))
    deferred = {op.ir_slot for function in private for op in function.walk()}
    allowance = MAX_GROWTH + 10 * len(ops)

    @rule(call, name="inline_call")
    def inline_within_limit(op: Op) -> Op | Failure | None:
        nonlocal allowance
        if op.ir_slot in deferred:
            return None
        if isinstance(callee := _callee(op, graph), Failure):
            return callee
        if op.ir_slot >= start.ir_version.size:
            if allowance < callee.size:
                return Failure("inlining has reached its limit on the growth of the program")
            allowance -= callee.size
        return _inline(op, callee)

    def current(op: Op) -> Op:
        return op.ir_with_version(latest.ir_version)

    driver = greedy(inline_within_limit, dce=False)
    latest: Any = (yield driver, start).unwrap()
    deferred.clear()
    for module in map(current, modules):
        for function in reached_symbols(module, _private_functions(module), current):
            latest = (yield driver, current(function)).unwrap()
    return start.ir_revisit(latest)


@constant
def inline() -> Strategy:
    """Inline every call that can be inlined, and then erase the unused private functions.

    Nested calls can multiply the size of a program, so they stay once it has grown by 50,000 ops
    and ten times its size.
    """
    return strategy(_inline_all, Guarantees(infallible=True)) >> one_shot(erase_unused_functions)
