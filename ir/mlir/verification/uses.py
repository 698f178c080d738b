"""Dominance and isolation checks of operands, in constant time for each use during a walk."""

from attrs import define

from ..ssa.op import Op
from ..store.dominance import is_graph, why_not_visible
from ..store.nodes import BlockNode
from ..store.traverse import Get, definer, is_inside, members
from .diagnostics import Diagnostic, op_error
from .dominators import Dominators


@define(eq=False, repr=False)
class Scope:
    """The walk's position in one of the regions that enclose the current op."""

    region: int
    unit: int
    """The nearest enclosing isolated op, or else the op being verified."""
    dominators: Dominators | None
    """None if the region has a single block."""
    block: int = 0
    order: int = 0
    """The order key of the op in `block` that is or contains the current op."""


def is_visible(get: Get, scopes: dict[int, Scope], here: Scope, value: int, user: int) -> bool:
    source = definer(get, value)
    node = get(source)
    block = source if type(node) is BlockNode else node.parent
    there = scopes.get(get(block).parent) if block else None
    if there is None:  # not visible, unless it is defined outside the op being verified
        return not why_not_visible(get, source, user, across_blocks=True)
    if there.unit != here.unit:
        return False
    if there.block != block:
        return there.dominators is not None and there.dominators.dominates(block, there.block)
    return source == block or node.order < there.order or is_graph(get, there.region)


def use_error(op: Op, index: int, unit: Op, reachable: bool) -> Diagnostic | None:
    """Explain why an operand is not visible. Unreachable blocks need only isolation."""
    get = op.ir_version.node
    source = definer(get, op.operands[index].ir_slot)
    node = get(source)
    is_argument = type(node) is BlockNode
    block = source if is_argument else node.parent
    region = block and get(block).parent
    owner = region and get(region).parent
    if unit.traits.isolated and not is_inside(get, owner, unit.ir_slot):
        note = unit.location, "required by region isolation constraints"
        return op_error(op, "using value defined outside the region", note)
    if not reachable:
        return None
    relation = _relation(get, block, get(op.ir_slot).parent, is_argument)
    if is_argument:
        number = list(members(get, region)).index(block)
        text = f"operand defined as a block argument (block #{number} {relation})"
        note = get(owner).location, text
    else:
        note = node.location, f"operand defined here (op {relation})"
    return Diagnostic(op, f"operand #{index} does not dominate this use", (note,))


def _relation(get: Get, defining: int, using: int, is_argument: bool) -> str:
    def regions(block: int) -> list[int]:
        found = []
        while block:
            found.append(get(block).parent)
            block = get(get(found[-1]).parent).parent
        return found

    above, below = regions(defining) or [0], regions(using)
    if defining == using:
        return "in the same block"
    if above[0] in below:
        return "in the same region" if above[0] == below[0] else "in a parent region"
    if below[0] in above:
        return "in a child region"
    return f"{'is ' * (not is_argument)}neither in a parent nor in a child region"
