"""Listings and diffs of SSA programs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.nodes import RegionNode, Tombstone
from ...ir.mlir.store.version import Preamble, Program
from ...ir.mlir.text.aliases import Aliases
from .dirty import suspects
from .hunks import Hunk, Key, Line, rising, shortened
from .names import LastingNames, Register
from .ops import Sheet


class Run(NamedTuple):
    """Adjacent lines, and the first one as `Sheet.position` takes it."""

    lines: list[Line]
    start: tuple[int, int]


class ProgramLines:
    def __init__(self) -> None:
        self._register = Register()
        self._aliases: tuple[Preamble, Aliases] | None = None
        self._is_listed = False

    def listing(self, place: Op) -> list[Line]:
        self._is_listed = True
        return self._sheet(place.ir_version, place.ir_version.size).listing()

    def diff(self, first: Op, last: Op, limit: int | None) -> list[Hunk]:
        before, after = first.ir_version, last.ir_version
        touched: set[int] = set()
        modified: set[int] = set()
        for step in after.step.back_to(before.step):
            events, slots = step.where
            touched.update(slots)
            modified.update(slot for kind, slot in events if kind == "modify")
        old, new = self._sheet(before, before.size), self._sheet(after, before.size)
        changed = sorted(suspects(old, new, touched, modified))
        hunks = _in_order(old, _runs(old, changed), _runs(new, changed))
        if not self._is_listed:
            for slot in touched:
                if type(node := after.node(slot)) is Tombstone:
                    self._register.forget((slot, node.born))
        return shortened(_removing_first(hunks), limit)

    def _sheet(self, program: Program, first_new: int) -> Sheet:
        program = program.plain()
        if self._aliases is None or self._aliases[0] is not program.preamble:
            self._aliases = program.preamble, Aliases(program.preamble.aliases, locations=False)
        return Sheet(program, self._aliases[1], LastingNames(program, self._register, first_new))


def _runs(sheet: Sheet, slots: list[int]) -> dict[Key | None, Run]:
    """The lines of these ops and blocks, under the key of the nearest other line above them."""
    below: dict[Key | None, tuple[Line, tuple[int, int]]] = {}
    for slot in slots:
        if sheet.has(slot) and type(sheet.program.node(slot)) is not RegionNode:
            for number, line in enumerate(sheet.lines(slot)):
                below[sheet.key_above(slot, number)] = line, (slot, number)
    keys = {line.key for line, _ in below.values()}
    runs = {above: Run([], start) for above, (_, start) in below.items() if above not in keys}
    for key, run in runs.items():
        while key in below:
            run.lines.append(line := below[key][0])
            key = line.key
    return runs


def _in_order(
    old: Sheet, removed: dict[Key | None, Run], added: dict[Key | None, Run]
) -> list[Hunk]:
    """Pair the runs that hang from the same line, from the top of the program down."""
    groups = {}
    for above in {**removed, **added}:
        was, now = (runs[above].lines if above in runs else [] for runs in (removed, added))
        if was != now:
            groups[above] = list(_hunks(above, was, now))

    def position(above: Key | None) -> list[int]:
        if above in removed:
            return old.position(*removed[above].start)
        if above is None:
            return []
        # The line above is in both versions, so it has a position in the old one.
        slot = int(str(above).partition(".")[0])
        return old.position(slot, [line.key for line in old.lines(slot)].index(above))

    order = sorted(groups, key=position) if len(groups) > 1 else groups
    return [hunk for above in order for hunk in groups[above]]


def _hunks(after: Key | None, was: list[Line], now: list[Line]) -> Iterator[Hunk]:
    places = {line: index for index, line in enumerate(now)}
    common = rising([(index, places[line]) for index, line in enumerate(was) if line in places])
    old = new = 0
    for old_end, new_end in [*common, (len(was), len(now))]:
        if old < old_end or new < new_end:
            yield Hunk(after, was[old:old_end], now[new:new_end])
        if new_end < len(now):
            after = now[new_end].key
        old, new = old_end + 1, new_end + 1


def _removing_first(hunks: list[Hunk]) -> list[Hunk]:
    """Take out a line that moves up before it is put back, so that no key is ever there twice."""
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
