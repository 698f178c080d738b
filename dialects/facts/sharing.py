"""Sharing one analysis between queries, and telling drivers when a query's answer may change."""

from collections import defaultdict

from ...ir.mlir.store.table import Table, differences
from ...ir.mlir.store.version import Program
from .analysis import Analysis
from .incremental import IncrementalAnalysis


def resume(program: Program) -> Analysis:
    table, states = program.preamble.analyses.get("facts") or (program.table, [])
    return (
        Analysis(program, states)
        if table is program.table
        else IncrementalAnalysis(program, table, states)
    )


def publish(analysis: Analysis) -> Table:
    """Cache the states for the next query. A race between threads is harmless: all are valid."""
    states = analysis.commit()
    analysis.program.preamble.analyses["facts"] = analysis.program.table, states
    return states


class StateReaders:
    """For one `MissCache`, the ops whose rules have read each state.

    A state that is still the same object is still right, so its readers need not be tried again.
    """

    def __init__(self) -> None:
        self._states: Table = []
        self._readers: defaultdict[int, list[int]] = defaultdict(list)
        self._stale: list[int] = []
        self._edits_since_read = 0

    def add(self, states: Table, slot: int, reader: int) -> None:
        self._move_to(states)
        self._readers[slot].append(reader)
        self._edits_since_read = 0

    def follow(self, new: Program) -> list[int]:
        self._edits_since_read += 1
        if self._edits_since_read <= len(self._readers):
            self._move_to(publish(resume(new)))
        else:  # trying them all again costs less than following every edit
            self._move_to([])
        stale, self._stale = self._stale, []
        return stale

    def _move_to(self, states: Table) -> None:
        if self._readers and states is not self._states:
            for slot in differences(self._states, states) if states else list(self._readers):
                self._stale += self._readers.pop(slot, ())
        self._states = states
