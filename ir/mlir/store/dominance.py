"""Where a value may be used."""

from .nodes import BlockNode
from .registry import is_opaque, traits
from .traverse import Get, definer, reachable_blocks


def is_graph(get: Get, region: int) -> bool:
    """Whether a use may precede its definition. As in MLIR, it may in an unknown op's one block."""
    node = get(region)
    owner = traits(get(node.parent).head.name)
    return node.first == node.last and (owner.graph or is_opaque(owner))


def block_dominates(get: Get, above: int, below: int) -> bool:
    """Whether every path from the entry of their region to `below` passes through `above`."""
    entry = get(get(below).parent).first
    seen, stack = {above}, [below]
    while stack and above != entry:
        block = stack.pop()
        if block not in seen:
            if block == entry:
                return False
            seen.add(block)
            stack += (get(branch).parent for branch in get(block).users)
    return True


def why_not_visible(get: Get, source: int, user: int, across_blocks: bool = False) -> str | None:
    """Why the op `user` cannot use what the op or block `source` defines, or None if it can.

    It takes time proportional to the nesting depth. Dominance between two blocks of a region costs
    more, so it is checked only with `across_blocks`.
    """
    node = get(source)
    is_argument = type(node) is BlockNode
    block = source if is_argument else node.parent
    if not block:
        return "it belongs to the outermost op"
    at, isolated = get(user), None
    while at.parent != block:
        if not at.parent:
            return "it is defined in a region that does not enclose the use"
        region = get(at.parent).parent
        if region == get(block).parent:
            break
        at = get(get(region).parent)
        if traits(at.head.name).isolated:
            isolated = at.head.name
    if isolated:
        return f"'{isolated}' is isolated from the values outside it"
    if at.parent != block:
        if across_blocks and not block_dominates(get, block, at.parent):
            return "its block does not dominate the use"
        return None
    if is_argument or node.order < at.order:
        return None
    region = get(block).parent
    if is_graph(get, region) or block not in reachable_blocks(get, region):
        return None
    return "it is not defined before the use"


def why_not_usable(get: Get, value: int, user: int, across_blocks: bool = False) -> str | None:
    return why_not_visible(get, definer(get, value), user, across_blocks)
