"""The public queries on what is known at an op."""

from __future__ import annotations

from ...ir import IRError, Op, Value
from ...ir.mlir.ssa.edits import slot_in
from ...ir.mlir.store.miss_cache import ReadTracker, untracked
from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.table import Table, lookup
from . import orderings
from .analysis import Analysis
from .assumptions import Assumptions
from .ranges import Range, width_of
from .reasoner import Query
from .sharing import StateReaders, publish, resume


class Facts:
    """The facts that hold whenever control reaches one op, in one version of a program."""

    __slots__ = ("_known", "_op", "_states", "_trackers")

    def __init__(self, op: Op) -> None:
        _ = op.ir_node  # raises if the handle is vacant
        program, self._trackers = untracked(op.ir_version)
        self._op = op.ir_with_version(program)
        analysis = resume(program)
        self._known: Assumptions = analysis.state_at(op.ir_slot).before
        self._states: Table = publish(analysis)
        self._report(op.ir_slot)

    def range(self, value: Value) -> Range | None:
        """The range of an integer or index value, or None for a value of any other type."""
        if not width_of(value.type):
            return None
        query, (slot,) = self._query(value)
        return query.range(slot)

    def constant(self, value: Value) -> int | None:
        """The signed integer that a value must equal here, or None if that is not known."""
        bounds = self.range(value)
        return bounds.constant if bounds else None

    def holds(self, condition: Value) -> bool | None:
        """Whether an `i1` is true, or None if that is not known."""
        if width_of(condition.type) != 1:
            raise IRError(f"a condition has type i1, not {condition.type}")
        number = self.constant(condition)
        return None if number is None else bool(number)

    def compare(self, predicate: str, a: Value, b: Value) -> bool | None:
        """The result that `arith.cmpi` would have here, or None if that is not known."""
        if predicate not in orderings.OUTCOMES:
            raise ValueError(f"{predicate!r} is none of {', '.join(orderings.OUTCOMES)}")
        if a.type is not b.type:
            raise IRError(f"cannot compare a value of type {a.type} with one of type {b.type}")
        if not width_of(a.type):
            return None
        query, slots = self._query(a, b)
        return orderings.decide(query.outcomes(*slots), orderings.OUTCOMES[predicate])

    def equal(self, a: Value, b: Value) -> bool | None:
        """Whether two values are equal, or None if that is not known."""
        return a == b or self.compare("eq", a, b)

    def __repr__(self) -> str:
        return f"<Facts at {self._op.ir_describe()}>"

    def _query(self, *values: Value) -> tuple[Query, list[int]]:
        slots = [slot_in(self._op, value) for value in values]
        analysis = Analysis(self._op.ir_version, self._states)

        def defined(slot: int) -> Range | None:
            if type(analysis.get(slot)) is not OpNode:
                return None
            self._report(slot)
            # Compute the state if it is missing, so that the answer does not depend on the cache.
            return analysis.state_at(slot).result

        view = analysis.program
        for cache, reader in self._trackers:
            view = ReadTracker(view, cache, reader)
        return Query(view, defined, self._known), slots

    def _report(self, slot: int) -> None:
        """Tell the drivers that the running rule has read the state of an op."""
        for cache, reader in self._trackers:
            if not lookup(self._states, slot):
                cache.everything.append(reader)
                continue
            if not isinstance(readers := cache.analyses.get("facts"), StateReaders):
                readers = cache.analyses["facts"] = StateReaders()
            readers.add(self._states, slot, reader)


def facts_at(op: Op) -> Facts:
    """The facts just before `op` runs, from branches, loop bounds and earlier assertions."""
    return Facts(op)
