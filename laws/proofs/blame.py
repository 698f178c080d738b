"""Finding the first rewrite of a run that is refuted."""

from __future__ import annotations

from ...backends import ExecutionError
from ...ir import IRError
from ...listeners import Blame, Trace
from ...listeners.tracing.entry import counted, step_title
from .programs import compare, prepared
from .results import Deadline

_SECONDS = 10
"""The time-out for each rewrite."""


def first_refuted(trace: Trace) -> Blame:
    """Prove each rewrite against the program before it, so that a later repair hides nothing.

    A pass may go through invalid versions. The steps up to the next valid one count as one rewrite.
    """
    timeline = list(enumerate(trace.rewrites, 1))
    if not timeline:
        return Blame("no rewrites", 0, summary="nothing to blame: the trace has no rewrites")
    before, start, proved, unknown = prepared(trace.at(0)), 0, 0, []
    for number, rewrite in timeline:
        if not rewrite.is_whole:
            continue
        title = step_title(number, rewrite)
        try:
            after = prepared(rewrite.after.root)
        except (IRError, ExecutionError):
            unknown += [f"{title}: the program is invalid"] * (number == len(timeline))
            continue
        proof = compare(before, after, Deadline.after(_SECONDS), poison=False, only_changed=True)
        if proof.status == "refuted":
            summary, parts = f"{title}, is refuted", timeline[start:number]
            return Blame("found", 0, proof.reason, number, rewrite, summary=summary, parts=parts)
        proved += bool(proof)
        unknown += [f"{title}: {proof.reason}"] * (not proof)
        before, start = after, number
    summary = f"nothing to blame: {counted(proved, 'rewrite')} proved, {len(unknown):,} unknown"
    first = f"\nthe first unknown is {unknown[0]}" if unknown else ""
    return Blame("passes", 0, summary=summary + first)
