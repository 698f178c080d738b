"""Finding the rewrite that broke a program, by bisection."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from ..ir import Failure, IRError
from ..ir.core.handle import Handle
from ..ir.core.rewrite import Rewrite
from .timeline import Timeline, title
from .tracing.entry import counted

Check: TypeAlias = Callable[[Any], object]
"""Given a whole program, it returns None or something true if all is well."""

Verdict: TypeAlias = Literal["found", "passes", "input fails", "not kept", "no rewrites"]

_MOST_PARTS = 10


@frozen(repr=False)
class Blame:
    """What a search for the first bad rewrite found. It is true if there is a culprit.

    The `verdict` is one of these:

    - "found": the program passed before `step`, and failed after it.
    - "passes": the last program passes.
    - "input fails": the input already fails, as it also does if the check itself has a bug.
    - "not kept": the fault is in an edit that the trace did not hear or keep.
    - "no rewrites": the trace has none.

    Versions in the middle of a rule that calls other rules are never checked. That rule's steps are
    shown together.
    """

    verdict: Verdict
    checks: int
    """How many times the check was called."""
    complaint: str | None = None
    """What the check said of the first bad program."""
    step: int | None = None
    """The culprit's number."""
    rewrite: Rewrite | None = None
    _summary: str = field(default="", kw_only=True)
    _parts: Timeline = field(default=(), kw_only=True)
    """All the rewrites since the last good program: several, if a rule called other rules."""

    @property
    def rule(self) -> str | None:
        return self.rewrite.rule if self.rewrite else None

    def __bool__(self) -> bool:
        return self.rewrite is not None

    def __repr__(self) -> str:
        return f"<Blame: {self._summary}>"

    def __str__(self) -> str:
        lines = list(_shown(self._parts))
        if self.complaint is not None:
            lines.append(self.complaint)
        count = f" ({counted(self.checks, 'check')})" if self.checks else ""
        return "\n".join([self._summary + count, *lines])


def bisect(timeline: Timeline, check: Check) -> Blame:
    """A rewrite that turns a good program into a bad one: the first, if bad ones stay bad."""
    if not callable(check):
        raise TypeError(f"a check is a function of a program, not {check!r}")
    whole = [index for index, (_, rewrite) in enumerate(timeline) if rewrite.is_whole]
    if not whole:
        return Blame("no rewrites", 0, summary="nothing to blame: the trace has no rewrites")
    judge = _Judge(check)

    if complaint := judge(timeline[0][1].before):
        if timeline[0][0] > 1:
            return judge.missed(complaint, f"before step {timeline[0][0]}")
        summary = "nothing to blame: the input already fails the check"
        return Blame("input fails", judge.calls, complaint, summary=summary)
    number, last = timeline[whole[-1]]
    if not judge(last.after):
        summary = f"nothing to blame: the program passes the check after step {number}, the last"
        return Blame("passes", judge.calls, summary=summary)

    def is_bad(index: int) -> bool:
        return bool(judge(timeline[index][1].after))

    first_bad = bisect_left(whole, True, hi=len(whole) - 1, key=is_bad)
    start = whole[first_bad - 1] + 1 if first_bad else 0
    parts = timeline[start : whole[first_bad] + 1]
    # This costs no check unless the trace missed some edits just before these.
    if complaint := judge(parts[0][1].before):
        return judge.missed(complaint, f"between steps {timeline[start - 1][0]} and {parts[0][0]}")
    number, culprit = parts[-1]
    complaint, summary = judge(culprit.after), f"{title(number, culprit)}, broke the check"
    return Blame("found", judge.calls, complaint, number, culprit, summary=summary, parts=parts)


class _Judge:
    """Calls a check, once for each version, and gives its complaint or None."""

    def __init__(self, check: Check) -> None:
        self._check = check
        self._said: dict[object, str | None] = {}

    @property
    def calls(self) -> int:
        return len(self._said)

    def __call__(self, place: Handle) -> str | None:
        step = place.ir_version.step
        if step not in self._said:
            self._said[step] = self._complaint(place.root)
        return self._said[step]

    def _complaint(self, program: Any) -> str | None:
        try:
            answer = self._check(program)
        except Exception as error:
            if isinstance(error, IRError) or hasattr(error, "location"):
                return str(error) or type(error).__name__
            return f"the check raised {type(error).__name__}: {error}".removesuffix(": ")
        if answer is None or answer:
            return None
        return (isinstance(answer, Failure) and answer.reason) or f"the check returned {answer}"

    def missed(self, complaint: str, when: str) -> Blame:
        summary = f"the program went bad {when}, in an edit that the trace did not keep"
        return Blame("not kept", self.calls, complaint, summary=summary)


def _shown(parts: Timeline) -> Iterator[str]:
    from .tracing.describing import Describer  # late, for the command's start-up time

    if len(parts) > 1:
        yield f"steps {parts[0][0]} to {parts[-1][0]} are one rule's work, so any may be at fault"
    describer, hidden = Describer(), max(0, len(parts) - _MOST_PARTS)
    if hidden:
        yield f"... {counted(hidden, 'earlier step')}"
    yield from (str(describer.entry(*part)) for part in parts[hidden:])
