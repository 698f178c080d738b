"""Listings and diffs of MLIR programs."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.nodes import BlockNode, OpNode, RegionNode, Tombstone
from ...ir.mlir.store.version import Program
from ...ir.mlir.text.aliases import Aliases
from .dirty import dirty_slots
from .hunks import Differ, Hunk, Key, Line, hunks_between
from .in_place import diff_in_place
from .names import NameTable, Nesting, StableNames
from .op_text import Listing, Memos


class Run(NamedTuple):
    """Adjacent lines. `start` is the slot and the line number of the first one."""

    lines: list[Line]
    start: tuple[int, int]


class ProgramLines(Differ):
    """Prints only the ops that an edit may have changed, so a diff costs as much as the edit."""

    def __init__(self, start: Op, standalone: bool) -> None:
        self._table = NameTable()
        self._named = program = start.ir_version.plain()
        """The latest version whose values all have names."""
        self._nesting = Nesting()
        """That of `_named`."""
        self._preamble, self._memos = program.preamble, _new_memos(program)
        self._standalone = standalone
        self._latest: Listing | None = None
        """The text of the version that the last diff led to."""
        if not standalone:
            StableNames(program, self._table, program.size, self._nesting).name_input()

    def listing(self, place: Op) -> list[Line]:
        self.skip(place)
        return self._text(place.ir_version, place.ir_version.size).listing()

    def diff(self, first: Op, last: Op) -> list[Hunk]:
        self.skip(first)
        before, after = first.ir_version.plain(), last.ir_version.plain()
        text, self._latest = self._latest, None
        if not self._standalone and before.preamble is after.preamble:
            if text is None or text.program.step is not before.step:
                text = self._text(before, before.size)
            touched = _touched(before, after)
            if (hunks := diff_in_place(text, after, touched)) is not None:
                self._named, self._latest = after, text
                self._forget_erased(touched)
                return hunks
        return self._general_diff(before, after)

    def _general_diff(self, before: Program, after: Program) -> list[Hunk]:
        old = self._text(before, before.size)
        touched = self._name_new_values(after)
        events = (event for step in after.step.back_to(before.step) for event in step.where[0])
        modified = {slot for kind, slot in events if kind == "modify"}
        new = self._text(after, before.size)
        dirty, renamed = dirty_slots(old, new, touched, modified)
        removed = _runs(old, changed := sorted(dirty))
        for slot in renamed:
            self._memos.long.pop(slot, None)
        hunks = _in_order(old, removed, _runs(new, changed))
        self._latest = new
        self._forget_erased(touched)
        return _removals_first(hunks)

    def skip(self, after: Op) -> None:
        if after.ir_version.step is not self._named.step:
            self._forget_erased(self._name_new_values(after.ir_version))
            self._memos.long.clear()

    def locate(self, place: Op) -> Key | None:
        text = self._text(place.ir_version, place.ir_version.size)
        return text.lines(text.shown(place.ir_slot))[0].key if text.has(place.ir_slot) else None

    def _name_new_values(self, program: Program) -> set[int]:
        """Move on to a later version, and return the slots that were written on the way."""
        old, self._named = self._named, program.plain()
        touched = _touched(old, program)
        if any(_moves_blocks(old.node(s), self._named.node(s)) for s in touched if s < old.size):
            self._nesting = Nesting()
        StableNames(self._named, self._table, old.size, self._nesting).name_all(sorted(touched))
        return touched

    def _forget_erased(self, slots: set[int]) -> None:
        for slot in slots:
            if type(node := self._named.node(slot)) is Tombstone:
                self._table.forget((slot, node.born))
                if self._latest:
                    self._latest.names.values.pop(slot, None)
                for cache in self._memos.long, self._nesting.scopes, self._nesting.depths:
                    cache.pop(slot, None)

    def _text(self, program: Program, first_new: int) -> Listing:
        program = program.plain()
        if self._preamble is not program.preamble:
            self._preamble, self._memos = program.preamble, _new_memos(program)
        nesting = self._nesting if program.step is self._named.step else Nesting()
        names = StableNames(program, self._table, first_new, nesting)
        return Listing(program, names, self._memos, nesting)


def _new_memos(program: Program) -> Memos:
    return Memos(Aliases(program.preamble.aliases, locations=False), {}, {})


def _touched(before: Program, after: Program) -> set[int]:
    """The slots that were written between two versions."""
    return {slot for step in after.step.back_to(before.step) for slot in step.where[1]}


def _moves_blocks(was: Any, now: Any) -> bool:
    """Whether a block, or a node that may hold some, has another parent."""
    holds_blocks = type(now) in (BlockNode, RegionNode) or (type(now) is OpNode and now.regions)
    return bool(holds_blocks and type(was) is type(now) and was.parent != now.parent)


def _runs(text: Listing, slots: list[int]) -> dict[Key | None, Run]:
    """Group the lines of these ops and blocks into runs, indexed by the key of the line above."""
    below: dict[Key | None, tuple[Line, tuple[int, int]]] = {}
    for slot in slots:
        has_lines = text.has(slot) and type(text.program.node(slot)) is not RegionNode
        if has_lines and text.shown(slot) == slot:
            for number, line in enumerate(text.lines(slot)):
                below[text.key_above(slot, number)] = line, (slot, number)
    keys = {line.key for line, _ in below.values()}
    runs = {above: Run([], start) for above, (_, start) in below.items() if above not in keys}
    for key, run in runs.items():
        while key in below:
            run.lines.append(line := below[key][0])
            key = line.key
    return runs


def _in_order(
    old: Listing, removed: dict[Key | None, Run], added: dict[Key | None, Run]
) -> list[Hunk]:
    """Compare the old and new runs that follow the same line, and sort the hunks by position."""
    groups = {}
    for above in {**removed, **added}:
        was, now = (runs[above].lines if above in runs else [] for runs in (removed, added))
        if was != now:
            groups[above] = list(hunks_between(above, was, now))

    def start(above: Key) -> tuple[int, int]:
        if above in removed:
            return removed[above].start
        # The line above is in both versions, so it has a position in the old one.
        slot = int(str(above).partition(".")[0])
        return slot, [line.key for line in old.lines(slot)].index(above)

    order = [above for above in groups if above is not None]
    if len(order) > 1:
        positions = dict(zip(order, old.positions([*map(start, order)])))
        order.sort(key=positions.__getitem__)
    return [hunk for above in (None, *order) for hunk in groups.get(above, ())]


def _removals_first(hunks: list[Hunk]) -> list[Hunk]:
    """Remove a line that moves up before inserting it again, so that keys stay unique."""
    sources = {line.key: index for index, hunk in enumerate(hunks) for line in hunk.removed}
    found: list[Hunk] = []
    early: set[int] = set()
    for index, (after, removed, added) in enumerate(hunks):
        for line in added:
            if (source := sources.get(line.key, index)) > index and source not in early:
                early.add(source)
                found.append(Hunk(None, hunks[source].removed, []))
        if added or index not in early:
            found.append(Hunk(after, [] if index in early else removed, added))
    return found
