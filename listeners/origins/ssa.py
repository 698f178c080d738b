"""Following an MLIR op or value backwards through rewrites, by its slot."""

from __future__ import annotations

from typing import Any, Literal

from ...ir import Op, Value
from ...ir.core.rewrite import Rewrite
from ...ir.mlir.store.nodes import OpNode, Tombstone
from ...ir.mlir.store.origins import origins
from ...ir.mlir.store.version import Program


class SlotTracker:
    """Tracks the slot of an op or of a block argument. A result is tracked as its op."""

    def __init__(self, place: object) -> None:
        if not isinstance(place, Op | Value):
            raise TypeError(f"expected an Op or a Value, not {type(place).__name__}")
        if isinstance(place, Op) and place.is_vacant:
            raise ValueError(f"nothing is at {place.ir_describe()}, so it has no origin")
        self._slot = (place.op or place if isinstance(place, Value) else place).ir_slot

    def place_in(self, other: Any) -> Op | Value:
        is_op = type(other.ir_version.node(self._slot)) is OpNode
        return (Op if is_op else Value)(other.ir_version, self._slot)

    def undo(self, rewrite: Rewrite) -> Literal["made", "changed"] | None:
        """Move to the version before a rewrite, and return what the rewrite did to this place."""
        before: Any = rewrite.place.track(rewrite.before) or rewrite.before
        after: Any = rewrite.after
        old, new, slot = before.ir_version, after.ir_version, self._slot
        node = new.node(slot)
        if slot >= old.size:
            find_source = _source_op if type(node) is OpNode else _source_argument
            self._slot = find_source(slot, before, new)
            return "made"
        if type(node) is OpNode:
            return "changed" if ("modify", slot) in _events(old, new) else None
        return "changed" if node.type != old.node(slot).type else None


def _events(old: Program, new: Program) -> list[tuple[str, int]]:
    return [event for step in new.step.back_to(old.step) for event in step.where[0]]


def _source_op(op: int, before: Op, new: Program) -> int:
    """The old op that a new op replaced or copied, or else the op that the rule matched."""
    old, here = before.ir_version, before.ir_slot
    if replaced := origins(old, new).get(op):
        found = here if here in replaced else replaced[0]
    else:
        gone = [slot for kind, slot in _events(old, new) if kind == "replace" and slot < old.size]
        found = gone[0] if gone and here not in gone else here
    # A copy keeps its original's location, and any other new op gets that of the rewritten one.
    node = new.node(op)
    place = Op(old, found)
    if node.location.place and node.location != old.node(found).location:
        for scope in place, place.parent or place, place.root:
            for other in scope.walk():
                if other.name == node.head.name and other.location == node.location:
                    return other.ir_slot
    return found


def _source_argument(argument: int, before: Op, new: Program) -> int:
    """The old argument that a new one replaced, or else the source of the enclosing op."""
    old = before.ir_version
    for step in new.step.back_to(old.step):
        for slot in step.where[1]:
            node = new.node(slot)
            if slot < old.size and type(node) is Tombstone and node.value == argument:
                return SlotTracker(Value(old, slot))._slot
    owner: int = new.node(new.node(new.node(argument).owner).parent).parent
    return owner if owner < old.size else _source_op(owner, before, new)
