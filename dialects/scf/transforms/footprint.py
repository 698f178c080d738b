"""Remembering what a fused loop accesses, so that fusing a run of loops takes linear time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ....ir import Op, Value
from .aliasing import UNKNOWN_BUFFER, alias_class
from .dependence import accesses


class Footprint:
    """One op for each distinct memory access of a loop, by alias class and by whether it writes."""

    def __init__(self) -> None:
        self._ops: defaultdict[tuple[int, bool], dict[object, int]] = defaultdict(dict)

    def add(self, ops: Iterable[Op]) -> None:
        found = accesses(ops)
        assert not isinstance(found, str), "a loop with unknown effects is never fused"
        for each in found:
            subscripts = None if each.subscripts is None else _slots(each.subscripts)
            group = self._ops[alias_class(each.memref), each.writes]
            group.setdefault((each.memref.ir_slot, subscripts), each.op.ir_slot)

    def rivals(self, loop: Op) -> list[Op] | None:
        """The ops that may conflict with those of another loop, or None if that is not known."""
        if isinstance(found := accesses(loop.walk()), str):
            return None
        slots: set[int] = set()
        for buffer, writes in {(alias_class(each.memref), each.writes) for each in found}:
            near = [(b, w) for b in (buffer, UNKNOWN_BUFFER) for w in (False, True)]
            for key in list(self._ops) if buffer == UNKNOWN_BUFFER else near:
                if writes or key[1]:
                    slots.update(self._ops[key].values())
        ops = [Op(loop.ir_version, slot) for slot in sorted(slots)]
        return None if any(op.is_vacant for op in ops) else ops

    def leave_at(self, loop: Op) -> None:
        version = loop.ir_version
        version.preamble.analyses["footprint"] = version.step, loop.ir_slot, self

    @staticmethod
    def take_from(loop: Op) -> Footprint | None:
        """What was left at this loop, if ops have at most been erased since.

        It is taken away, so no other version or thread sees what is added to it.
        """
        now = loop.ir_version.step
        step, slot, found = loop.ir_version.preamble.analyses.pop("footprint", (now, 0, None))
        if slot != loop.ir_slot or not now.descends_from(step):
            return None
        events = (event for each in now.back_to(step) for event in each.where[0])
        return found if all(kind == "erase" for kind, _ in events) else None


def _slots(values: Iterable[Value]) -> tuple[int, ...]:
    return tuple(value.ir_slot for value in values)
