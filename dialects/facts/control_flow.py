"""The facts that control flow establishes on entry to a block."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from ...ir import Op
from ...ir.mlir.store.dominance import is_graph
from ...ir.mlir.store.traverse import Get, successors
from ...ir.mlir.verification.dominators import Dominators
from .orderings import OUTCOMES
from .ranges import wrapped
from .reasoner import Reasoner


class RegionGraph(NamedTuple):
    """The dominator tree and the entry edges of a region."""

    is_graph: bool
    idom: dict[int, int]
    """The immediate dominator of each reachable block."""
    dominated: dict[int, list[int]]
    edges: dict[int, int]
    """For a block with a single forward edge, the index of that edge in its dominator's branch."""


def region_graph(get: Get, region: int) -> RegionGraph:
    if get(region).first == get(region).last:
        return RegionGraph(is_graph(get, region), {}, {}, {})
    dominators = Dominators(get, region)
    dominated = dominators.tree()
    entries: dict[int, list[int]] = {}
    for block in dominated:
        for index, target in enumerate(successors(get, block)):
            if not dominators.dominates(target, block):  # skip back edges
                entries.setdefault(target, []).append(index)
    idom = {block: upper for upper, blocks in dominated.items() for block in blocks}
    edges = {block: indices[0] for block, indices in entries.items() if len(indices) == 1}
    return RegionGraph(False, idom, dominated, edges)


def source(get: Get, region: int) -> int:
    """The op that passes control to a region: its owner, or a while loop's `scf.condition`."""
    owner: int = get(region).parent
    node = get(owner)
    if node.head.name == "scf.while" and region != node.regions[0]:
        before = get(node.regions[0]).first
        return (before and get(before).last) or owner
    return owner


def enter(reasoner: Reasoner, op: int, edge: int, block: int) -> None:
    """Add the facts that hold when `op` enters `block` through its region or edge number `edge`."""
    node, arguments = reasoner.get(op), reasoner.get(block).arguments
    match node.head.name:
        case "scf.if" | "cf.cond_br":
            reasoner.assume(node.operands[0], edge == 0)
        case "scf.for":
            letter = "u" if Op(reasoner.program, op).unsigned else "s"
            (lower, upper), iv = node.operands[:2], arguments[0]
            if reasoner.width(iv):
                reasoner.relate(lower, OUTCOMES[letter + "lt"], upper)
                reasoner.relate(iv, OUTCOMES[letter + "ge"], lower)
                reasoner.relate(iv, OUTCOMES[letter + "lt"], upper)
        case "scf.condition":
            reasoner.assume(node.operands[0], True)
            for argument, passed in zip(arguments, node.operands[1:]):
                if reasoner.width(argument):
                    reasoner.relate(argument, OUTCOMES["eq"], passed)
        case "scf.index_switch" | "cf.switch":
            _switch(reasoner, node.operands[0], _cases(node.head.properties), edge)


@lru_cache(64)
def _cases(properties: Any) -> tuple[int, ...]:
    """The case values of a switch, cached because each of its edges needs them."""
    found = properties.get("cases", properties.get("case_values"))
    return () if found is None else tuple(found.values)


def _switch(reasoner: Reasoner, flag: int, cases: tuple[int, ...], edge: int) -> None:
    if not (width := reasoner.width(flag)):
        return
    if edge:
        reasoner.restrict(flag, wrapped(width, cases[edge - 1], cases[edge - 1]))
    else:
        for number in sorted(cases):
            reasoner.exclude(flag, wrapped(width, number, number))
