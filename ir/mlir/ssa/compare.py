"""Structural equality of ops, up to the names of values and blocks, and locations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..store.traverse import members

if TYPE_CHECKING:
    from .op import Op


def same_op(left: Op, right: Op) -> bool:
    """Values from outside the two ops must be the same values."""
    if left.is_vacant or right.is_vacant:
        return left.is_vacant and right.is_vacant
    get_a, get_b = left.ir_version.node, right.ir_version.node
    paired: dict[int, int] = {}
    uses: list[tuple[int, int]] = []
    stack = [(left.ir_slot, right.ir_slot)]
    try:
        while stack:
            a, b = stack.pop()
            op_a, op_b = get_a(a), get_b(b)
            if op_a.head != op_b.head:
                return False
            paired.update((a + index, b + index) for index in range(len(op_a.head.types)))
            uses += zip(op_a.operands, op_b.operands, strict=True)
            uses += zip(op_a.successors, op_b.successors, strict=True)
            for in_a, in_b in zip(op_a.regions, op_b.regions, strict=True):
                for a, b in zip(members(get_a, in_a), members(get_b, in_b), strict=True):
                    arguments = list(zip(get_a(a).arguments, get_b(b).arguments, strict=True))
                    if any(get_a(x).type is not get_b(y).type for x, y in arguments):
                        return False
                    paired.update([(a, b), *arguments])
                    stack += zip(members(get_a, a), members(get_b, b), strict=True)
    except ValueError:  # some `zip` had sides of different lengths
        return False
    inside = set(paired.values())
    return all(
        paired[a] == b
        if a in paired
        else a == b and b not in inside and get_a(a).born is get_b(b).born
        for a, b in uses
    )
