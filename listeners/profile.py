"""A listener that records where the time went, in Chrome's trace format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from heapq import heappush, heappushpop
from json import dumps
from time import perf_counter
from typing import Any, NamedTuple

from ..ir.core.events import Instrument
from ..ir.core.failure import Failure
from ..ir.core.handle import Handle
from ..ir.core.scalars import from_numpy
from .spans import Span, unwind

_TRACK = {"pid": 1, "tid": 1}


class _Slice(NamedTuple):
    """A finished span, with times in nanoseconds. It sorts after every slice nested in it."""

    duration: int
    number: int
    start: int
    kind: str
    name: str
    outcome: str


class Profile(Instrument):
    """Records passes and rule attempts on a timeline. `to_json` returns a file for Perfetto.

    Only the `limit` longest events are kept, so the events that enclose a kept one are also kept.
    The default makes a file of about 6 MB. The other events are counted by name in `left_out`, in
    the file's `otherData`, and in a marker at the start of the timeline.

    Each event has an `outcome`: "matched" or "no match" for a rule, "done" or "failed" for a pass,
    or "raised". An event that an exception interrupts ends when the enclosing `measuring` block
    does. If there is no such block, it is shown as a marker with the outcome "unfinished".
    """

    def __init__(self, *, limit: int = 50_000, clock: Callable[[], float] = perf_counter) -> None:
        if type(limit := from_numpy(limit)) is not int or limit < 0:
            raise ValueError(f"limit must be a whole number that is not negative, not {limit!r}")
        self.left_out: Counter[str] = Counter()
        """How many events of each name were too short to keep."""
        self._limit, self._clock, self._zero = limit, clock, clock()
        self._open: list[Span] = []
        self._longest: list[_Slice] = []
        self._ended = 0

    @contextmanager
    def measuring(self, title: str) -> Iterator[None]:
        """Record a `with` block as an event. If it raises, the events open inside it end too."""
        self._open.append(Span(key := object(), "work", title, self._clock()))
        outcome = "raised"
        try:
            yield
            outcome = "done"
        finally:
            self._end(key, outcome)

    def on_attempt(self, rule: str, place: Handle) -> None:
        self._open.append(Span(rule, "rule", rule, self._clock()))

    def on_success(self, rule: str, result: Handle) -> None:
        self._end(rule, "matched")

    def on_failure(self, rule: str, failure: Failure) -> None:
        self._end(rule, "no match")

    def before_stage(self, stage: Any, title: str) -> None:
        self._open.append(Span(stage, "pass", getattr(stage, "name", title), self._clock()))

    def after_stage(self, stage: Any, outcome: Handle | Failure) -> None:
        self._end(stage, "done" if outcome else "failed")

    def _end(self, key: Any, outcome: str) -> None:
        end = self._nanoseconds(self._clock())
        ended = unwind(self._open, key)
        for span in reversed(ended):
            self._ended += 1
            start, how = self._nanoseconds(span.began), outcome if span is ended[0] else "raised"
            piece = _Slice(end - start, self._ended, start, span.kind, span.name, how)
            if len(self._longest) < self._limit:
                heappush(self._longest, piece)
            else:
                self.left_out[heappushpop(self._longest, piece).name] += 1

    def _nanoseconds(self, time: float) -> int:
        return round((time - self._zero) * 1e9)

    def to_json(self) -> str:
        """The text of the file, with an event on each line."""
        events = ",\n".join(
            dumps(event | _TRACK, separators=(",", ":")) for event in self._events()
        )
        about = dumps({"limit": self._limit, "left_out": dict(sorted(self.left_out.items()))})
        return f'{{"displayTimeUnit":"ns","otherData":{about},"traceEvents":[\n{events}\n]}}\n'

    def _events(self) -> Iterator[dict[str, Any]]:
        yield {"name": "process_name", "ph": "M", "args": {"name": "stratagem"}}
        if count := self.left_out.total():
            note = f"left out: the {count} shortest of {self._ended} events"
            yield {"name": note, "ph": "i", "ts": 0, "args": dict(sorted(self.left_out.items()))}
        for it in sorted(self._longest, key=lambda it: (it.start, -it.duration, -it.number)):
            times = {"ph": "X", "ts": it.start / 1e3, "dur": it.duration / 1e3}
            yield {"name": it.name, "cat": it.kind, **times, "args": {"outcome": it.outcome}}
        for span in self._open:  # their end times are unknown, so they become markers
            times = {"ph": "i", "ts": self._nanoseconds(span.began) / 1e3}
            yield {"name": span.name, "cat": span.kind, **times, "args": {"outcome": "unfinished"}}

    def __repr__(self) -> str:
        return f"<Profile events={len(self._longest)} left_out={self.left_out.total()}>"
