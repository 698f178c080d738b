"""Finding the rewrite that broke a program, by bisection."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from ..ir import Failure, IRError
from ..ir.core.handle import Handle
from ..ir.core.rewrite import Rewrite
from .diff.source import Show
from .tracing.builder import EntryBuilder
from .tracing.entry import Timeline, counted, step_title

Check: TypeAlias = Callable[[Any], object]
"""A function of a whole program. It returns None or a truthy value if the program is good."""

Verdict: TypeAlias = Literal["found", "passes", "input fails", "not kept", "no rewrites"]

_MAX_STEPS_SHOWN = 10


@frozen(repr=False)
class Blame:
    """The result of a search for the first bad rewrite. It is truthy if one was found.

    The `verdict` is one of these:

    - "found": the program passed before `step`, and failed after it.
    - "passes": the last program passes.
    - "input fails": the input already fails. A bug in the check itself also causes this.
    - "not kept": the fault is in an edit that the trace did not receive or did not keep.
    - "no rewrites": the trace has no rewrites.

    If a rule calls other rules, the intermediate versions are not checked, and all of that rule's
    steps are shown together.
    """

    verdict: Verdict
    checks: int
    """How many times the check was called."""
    complaint: str | None = None
    """The check's message for the first bad program."""
    step: int | None = None
    """The step number of the bad rewrite."""
    rewrite: Rewrite | None = None
    _summary: str = field(default="", kw_only=True)
    _parts: Timeline = field(default=(), kw_only=True)
    """All the rewrites since the last good program: several, if a rule called other rules."""
    _show: Show | None = field(default=None, kw_only=True)

    @property
    def rule(self) -> str | None:
        return self.rewrite.rule if self.rewrite else None

    def __bool__(self) -> bool:
        return self.rewrite is not None

    def __repr__(self) -> str:
        return f"<Blame: {self._summary}>"

    def __str__(self) -> str:
        parts, builder = self._parts, EntryBuilder(self._show)
        lines = [self._summary + (f" ({counted(self.checks, 'check')})" if self.checks else "")]
        if len(parts) > 1:
            steps = f"steps {parts[0][0]} to {parts[-1][0]}"
            lines.append(f"{steps} are one application of a rule, so any may be at fault")
        if hidden := max(0, len(parts) - _MAX_STEPS_SHOWN):
            lines.append(f"... {counted(hidden, 'earlier step')}")
        lines += (str(builder.entry(*part)) for part in parts[hidden:])
        return "\n".join([*lines, self.complaint] if self.complaint else lines)


def bisect(timeline: Timeline, check: Check, show: Show | None) -> Blame:
    """Find a rewrite that makes `check` fail. It is the first if all later versions fail too."""
    if not callable(check):
        raise TypeError(f"a check must be a function of a program, not {check!r}")
    whole = [index for index, (_, rewrite) in enumerate(timeline) if rewrite.is_whole]
    if not whole:
        return Blame("no rewrites", 0, summary="nothing to blame: the trace has no rewrites")
    checker = _CachedCheck(check)

    if complaint := checker(timeline[0][1].before):
        if timeline[0][0] > 1:
            return checker.not_kept(complaint, f"before step {timeline[0][0]}")
        summary = "nothing to blame: the input already fails the check"
        return Blame("input fails", len(checker.messages), complaint, summary=summary)
    number, last = timeline[whole[-1]]
    if not checker(last.after):
        summary = f"nothing to blame: the program passes the check after step {number}, the last"
        return Blame("passes", len(checker.messages), summary=summary)

    def is_bad(index: int) -> bool:
        return bool(checker(timeline[index][1].after))

    first_bad = bisect_left(whole, True, hi=len(whole) - 1, key=is_bad)
    start = whole[first_bad - 1] + 1 if first_bad else 0
    parts = timeline[start : whole[first_bad] + 1]
    # The result is cached, unless the trace not_kept some edits just before these steps.
    if complaint := checker(parts[0][1].before):
        when = f"between steps {timeline[start - 1][0]} and {parts[0][0]}"
        return checker.not_kept(complaint, when)
    number, culprit = parts[-1]
    complaint, summary = checker(culprit.after), f"{step_title(number, culprit)}, broke the check"
    checks = len(checker.messages)
    return Blame(
        "found", checks, complaint, number, culprit, summary=summary, parts=parts, show=show
    )


class _CachedCheck:
    """Runs a check at most once per version. A call returns the failure message, or None."""

    def __init__(self, check: Check) -> None:
        self._check = check
        self.messages: dict[object, str | None] = {}

    def __call__(self, place: Handle) -> str | None:
        step = place.ir_version.step
        if step not in self.messages:
            self.messages[step] = self._run(place.root)
        return self.messages[step]

    def _run(self, program: Any) -> str | None:
        try:
            answer = self._check(program)
        except Exception as error:
            if isinstance(error, IRError) or hasattr(error, "location"):
                return str(error) or type(error).__name__
            return f"the check raised {type(error).__name__}: {error}".removesuffix(": ")
        if answer is None or answer:
            return None
        return (isinstance(answer, Failure) and answer.reason) or f"the check returned {answer}"

    def not_kept(self, complaint: str, when: str) -> Blame:
        summary = f"the program became bad {when}, in an edit that the trace did not keep"
        return Blame("not kept", len(self.messages), complaint, summary=summary)
