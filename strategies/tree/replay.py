"""The states that a shared node went through, which `outermost` must show to its other parents."""

from __future__ import annotations

from collections.abc import Iterator

from ...ir.tree.cursor import Cursor
from ...ir.tree.paths import SharedStep, path_indices
from .run import Run
from .sharing import Known

LONGEST = 32
"""So many edits are always repeated one by one. There must be a limit, since n shared nodes can go
through 2**n states."""


def _is_affordable(run: Run, known: Known) -> bool:
    """Longer series draw on the run's allowance, and must not be made of repeats themselves."""
    if (count := known.until.count - known.since.count) <= LONGEST:
        return count > 1
    if count > run.allowance:
        return False
    run.allowance -= count
    return sum(type(step) is SharedStep for step in known.until.back_to(known.since)) <= LONGEST


def one_by_one(run: Run, known: Known) -> Iterator[Known]:
    """`known`, cut into single edits."""
    if not _is_affordable(run, known):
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
