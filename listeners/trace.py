"""A listener that records a run, and prints it as a list of rewrites with their diffs."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import TYPE_CHECKING, Any, TextIO

from ..ir.core.events import Event, Instrument
from ..ir.core.rewrite import Rewrite
from ..ir.core.scalars import from_numpy
from .blame import Blame, Check, bisect
from .diff.source import Show, checked_show
from .origins import Origin, origin
from .tracing import output as output
from .tracing.builder import EntryBuilder
from .tracing.entry import Timeline, TraceEntry, counted, sanitize
from .tracing.filters import Filter
from .tracing.jsonl import to_jsonl
from .tracing.pending import FailedAttempt, PendingEntries

if TYPE_CHECKING:
    from logging import Logger

_MAX_NOTEBOOK_ENTRIES = 100
_DEBUG, _INFO = 10, 20  # the levels of `logging`, which is slow to import


class Trace(Instrument):
    """Records a run's `rewrites`, and the `events` of their edits. Print it to read them.

    As each entry arrives it is also written to `file` as text, to `jsonl` as JSON Lines, and to
    `logger`. `keep` is True for everything, False for nothing, or a number of latest rewrites.

    `rules` and `ops` filter the entries. `failures` adds the attempts that failed, and `dropped`
    adds the rewrites of abandoned branches. None of these changes `rewrites` or `events`.

    Diffs compare the lines of `show(program)`, if it is given.

    When printed, a diff stops at 8 removed and 8 added lines, long lines are cut around their
    changes, and control characters are escaped. A notebook shows the first 100 entries.
    """

    def __init__(
        self,
        file: TextIO | None = None,
        *,
        keep: bool | int = True,
        rules: Any = None,
        ops: Any = None,
        failures: bool = False,
        dropped: bool = False,
        jsonl: TextIO | None = None,
        logger: Logger | None = None,
        show: Show | None = None,
    ) -> None:
        keep = from_numpy(keep)
        _check_arguments(keep, file, jsonl, logger)
        self._show = checked_show(show)
        self.events: list[Event] = []
        self.rewrites: list[Rewrite] = []
        self.count = 0
        """How many rewrites were received, which is also the number of the last step."""
        self._limit = None if keep is True else int(keep)
        self._filter = Filter(rules, ops)
        self._dropped = dropped
        self._unkept: deque[tuple[int, Rewrite | FailedAttempt]] = deque(maxlen=self._limit)
        """The failed attempts and dropped rewrites, each with the number of the step before it."""
        self._sizes: deque[int] = deque()
        """If `keep` is a number: how many events each of `rewrites` has."""
        self._events_counted = 0
        self._logger = logger
        self._sinks = [] if file is None else [output.to_file(file)]
        self._sinks += [] if jsonl is None else [to_jsonl(jsonl)]
        self._builder = EntryBuilder(show)
        self._pending = PendingEntries(self._add_unkept) if failures or dropped else None
        # The engine calls only the hooks that are overridden, so these are set only if needed.
        if self._pending is not None:
            vars(self)["after_rule"] = self._pending.succeeded
            if failures:
                vars(self)["on_failure"] = self._pending.failed

    def _record(self, event: Event) -> None:
        if self._limit != 0:
            self.events.append(event)

    on_replace = on_erase = on_insert = on_modify = _record

    def on_rewrite(self, rewrite: Rewrite) -> None:
        if self._pending is not None:
            self._pending.kept(rewrite)
        self.count += 1
        self.rewrites.append(rewrite)
        if self._limit is not None:
            self._forget(self._limit)
        if self._sinks or self._logger:
            self._stream(self.count, rewrite)
        if self._pending is not None:
            self._pending.flush()

    def entries(self) -> Iterator[TraceEntry]:
        """The stored entries that pass the filters, in order, as plain data."""
        builder = EntryBuilder(self._show)
        for number, item in self._stored():
            if entry := self._entry(builder, number, item):
                yield entry

    def show(self, file: TextIO | None = None) -> None:
        """Print the entries, in colour on a terminal."""
        write = output.to_file(sys.stdout if file is None else file)
        for entry in self.entries():
            write(entry)

    def at(self, step: int) -> Any:
        """The whole program after a step. Step 0 is the input.

        It raises `IndexError` for a step that was not kept.
        """
        step = from_numpy(step)
        if isinstance(step, bool) or not hasattr(step, "__index__"):
            raise TypeError(f"a step must be a number, not {step!r}")
        kept, count = self.rewrites, self.count
        if not count:
            raise IndexError("the trace has no rewrites, so it holds no program")
        if not 0 <= step <= count:
            raise IndexError(f"there is no step {step}: they go from 0, the input, to {count}")
        forgotten = count - len(kept)
        if step > forgotten:
            return kept[step - forgotten - 1].after.root
        if not forgotten:
            return kept[0].before.root
        has = f"only steps {forgotten + 1} to {count}" if kept else "no steps"
        raise IndexError(f"step {step} was not kept: the trace has {has}, because of its keep=")

    def origin(self, place: Any) -> Origin:
        """The rewrites that made or changed an op, a value or a tree node, back to the input.

        For a tree, pass a handle, or a bare node that occurs once in the last version.
        """
        return origin(self._timeline(), place)

    def blame(self, check: Check) -> Blame:
        """Bisect for the first rewrite after which `check(program)` is false or raises."""
        return bisect(self._timeline(), check, self._show)

    def _timeline(self) -> Timeline:
        if self.count and not self.rewrites:
            raise ValueError("the trace kept no steps: make it with keep=True")
        return list(enumerate(self.rewrites, self.count - len(self.rewrites) + 1))

    def flush(self) -> None:
        """After a run, write the dropped and failed entries that follow its last rewrite."""
        if self._pending is not None:
            self._pending.flush()

    def __str__(self) -> str:
        return "\n".join(map(str, self.entries()))

    def __repr__(self) -> str:
        return f"<{self._summary()}>"

    def _repr_html_(self) -> str:
        hidden = sum(self._filter.accepts(it) for _, it in self._stored()) - _MAX_NOTEBOOK_ENTRIES
        footnote = f"... and {hidden:,} more: print the trace to see them" if hidden > 0 else ""
        first = islice(self.entries(), _MAX_NOTEBOOK_ENTRIES)
        return output.as_html(self._summary(), first, footnote)

    def _summary(self) -> str:
        text = f"Trace of {counted(self.count, 'rewrite')}"
        if len(self.rewrites) < self.count:
            text += f", {len(self.rewrites):,} in memory"
        names = list(dict.fromkeys(rewrite.rule.partition("(")[0] for rewrite in self.rewrites))
        listed = ", ".join(map(sanitize, names[:3])) + ", ..." * (len(names) > 3)
        return f"{text}: {listed}" if names else text

    def _stored(self) -> Iterator[tuple[int | None, Rewrite | FailedAttempt]]:
        self.flush()
        forgotten = self.count - len(self.rewrites)
        kept = ((n, n, each) for n, each in enumerate(self.rewrites, forgotten + 1))
        unkept = ((n, None, each) for n, each in self._unkept if n >= forgotten)
        # When the keys are equal, `merge` yields the kept rewrite first.
        return (each[1:] for each in merge(kept, unkept, key=lambda each: each[0]))

    def _entry(
        self, builder: EntryBuilder, number: int | None, item: Rewrite | FailedAttempt
    ) -> TraceEntry | None:
        if self._filter.accepts(item):
            return builder.entry(number, item)
        if number is not None and isinstance(item, Rewrite):
            builder.skip(item)
        return None

    def _add_unkept(self, item: Rewrite | FailedAttempt) -> None:
        if (self._dropped or isinstance(item, FailedAttempt)) and self._filter.accepts(item):
            self._unkept.append((self.count, item))
            self._stream(None, item)

    def _stream(self, number: int | None, item: Rewrite | FailedAttempt) -> None:
        sinks, logger = self._sinks, self._logger
        level = _DEBUG if number is None else _INFO
        if logger and logger.isEnabledFor(level):
            sinks = [*sinks, lambda entry: logger.log(level, "%s", entry, extra={"entry": entry})]
        if sinks and (entry := self._entry(self._builder, number, item)):
            for sink in sinks:
                sink(entry)

    def _forget(self, limit: int) -> None:
        self._sizes.append(len(self.events) - self._events_counted)
        if len(self.rewrites) > limit:
            del self.rewrites[0], self.events[: self._sizes.popleft()]
        self._events_counted = len(self.events)


def _check_arguments(keep: Any, file: Any, jsonl: Any, logger: Any) -> None:
    if not isinstance(keep, int):
        raise TypeError(f"keep= takes True, False or a number of rewrites, not {keep!r}")
    if keep < 0:
        raise ValueError(f"keep= must not be negative, and it is {keep}")
    for name, given in ("file", file), ("jsonl", jsonl):
        if given is not None and not hasattr(given, "write"):
            raise TypeError(f"{name}= takes a text file that is open for writing, not {given!r}")
    if logger is not None and not hasattr(logger, "isEnabledFor"):
        raise TypeError(f"logger= takes a logging.Logger, not {logger!r}")
