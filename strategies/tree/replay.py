"""The states that a shared node went through, which `outermost` must show to its other parents."""

from __future__ import annotations

from collections.abc import Iterator

from ...ir.tree.cursor import Cursor
from ...ir.tree.paths import path_indices
from .run import Run
from .sharing import Known

LONGEST = 32
"""More edits than this are made at once, since n shared nodes can go through 2**n states."""


def one_by_one(run: Run, known: Known) -> Iterator[Known]:
    """`known`, cut into single edits."""
    if not 1 < known.until.count - known.since.count <= LONGEST:
        yield known
        return
    assert run.log is not None
    first, depth = run.start.ir_version.step.count + 1, known.source[2]
    top = Cursor(known.found, _version=run.start.ir_version)
    for step in reversed(list(known.until.back_to(known.since))):
        found, place = top.node, top.ir_at(path_indices(step.where)[depth:])
        top = place.replace(run.log[step.count - first]).ir_top()
        result = known.result if step is known.until else top.node
        yield Known(found, result, known.source, step.previous or step, step, known.is_whole)
