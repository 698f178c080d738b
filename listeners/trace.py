"""A listener that keeps what it hears, and tells it as a readable list of rewrites."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import TYPE_CHECKING, Any, TextIO

from ..ir.core.events import Event, Instrument
from ..ir.core.rewrite import Rewrite
from .blame import Blame, Check, bisect
from .origins import Origin, origin
from .timeline import Timeline, program_at
from .tracing import showing
from .tracing.entry import TraceEntry, counted, tidy
from .tracing.filters import Filter
from .tracing.jsonl import to_jsonl
from .tracing.live import Miss, Undecided

if TYPE_CHECKING:
    from logging import Logger

    from .tracing.describing import Describer

_MOST_IN_A_NOTEBOOK = 100


class Trace(Instrument):
    """Keeps a run's `rewrites`, and the `events` of their edits. Print it to read them.

    As each entry arrives it is also written to `file` as text, to `jsonl` as JSON Lines, and to
    `logger`. `keep` is True for everything, False for nothing, or how many of the latest rewrites.

    `rules` and `ops` choose the entries, `failures` adds the attempts that failed, and `dropped`
    the rewrites of branches that were given up. None of these changes `rewrites` or `events`.

    `count` is how many rewrites were heard. As text, a diff stops at 8 removed and 8 added lines,
    long lines are cut, and control characters are spelled out. A notebook shows the first 100
    entries.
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
    ) -> None:
        _check(keep, file, jsonl, logger)
        self.events: list[Event] = []
        self.rewrites: list[Rewrite] = []
        self.count = 0
        """How many rewrites were heard, which is the number of the last."""
        self._limit = None if keep is True else int(keep)
        self._filter = Filter(rules, ops)
        self._dropped = dropped
        self._asides: deque[tuple[int, Rewrite | Miss]] = deque(maxlen=self._limit)
        """What failed or was dropped, each with the number of the rewrite before it."""
        self._sizes: deque[int] = deque()
        """Under a limit, how many events each of `rewrites` has."""
        self._accounted = 0
        self._logger = logger
        self._sinks = [] if file is None else [showing.to_file(file)]
        self._sinks += [] if jsonl is None else [to_jsonl(jsonl)]
        self._describer: Describer | None = None
        self._undecided = Undecided(self._set_aside) if failures or dropped else None
        # The engine calls only the hooks that are overridden, so the live ones are set here.
        if self._undecided is not None:
            vars(self)["after_rule"] = self._undecided.succeeded
            if failures:
                vars(self)["on_failure"] = self._undecided.failed

    def _record(self, event: Event) -> None:
        if self._limit != 0:
            self.events.append(event)

    on_replace = on_erase = on_insert = on_modify = _record

    def on_rewrite(self, rewrite: Rewrite) -> None:
        if self._undecided is not None:
            self._undecided.kept(rewrite)
        self.count += 1
        self.rewrites.append(rewrite)
        if self._limit is not None:
            self._forget(self._limit)
        if self._sinks or self._logger:
            self._stream(self.count, rewrite)
        if self._undecided is not None:
            self._undecided.settle()

    def entries(self) -> Iterator[TraceEntry]:
        """What is kept and passes the filters, in order, as plain data."""
        describer = _describer()
        return (describer.entry(number, item) for number, item in self._chosen())

    def show(self, file: TextIO | None = None) -> None:
        """Print the entries, in colour on a terminal."""
        write = showing.to_file(sys.stdout if file is None else file)
        for entry in self.entries():
            write(entry)

    def at(self, step: int) -> Any:
        """The whole program after a step. Step 0 is the input.

        It raises `IndexError` for a step that was not kept.
        """
        return program_at(self.rewrites, self.count, step)

    def origin(self, place: Any) -> Origin:
        """The rewrites that made or changed an op, a value or a tree node, back to the input.

        For a tree, give a handle, or a bare node that occurs once in the last version.
        """
        return origin(self._timeline(), place)

    def blame(self, check: Check) -> Blame:
        """Bisect for the first rewrite after which `check(program)` is false or raises."""
        return bisect(self._timeline(), check)

    def _timeline(self) -> Timeline:
        if self.count and not self.rewrites:
            raise ValueError("the trace kept no steps: make it with keep=True")
        return list(enumerate(self.rewrites, self.count - len(self.rewrites) + 1))

    def flush(self) -> None:
        """After a run, stream what it dropped at its end, and the failures that followed."""
        if self._undecided is not None:
            self._undecided.settle()

    def __str__(self) -> str:
        return "\n".join(map(str, self.entries()))

    def __repr__(self) -> str:
        return f"<{self._summary()}>"

    def _repr_html_(self) -> str:
        hidden = sum(1 for _ in self._chosen()) - _MOST_IN_A_NOTEBOOK
        footnote = f"... and {hidden:,} more: print the trace to see them" if hidden > 0 else ""
        first = islice(self.entries(), _MOST_IN_A_NOTEBOOK)
        return showing.as_html(self._summary(), first, footnote)

    def _summary(self) -> str:
        text = f"Trace of {counted(self.count, 'rewrite')}"
        if len(self.rewrites) < self.count:
            text += f", {len(self.rewrites):,} in memory"
        names = list(dict.fromkeys(rewrite.rule.partition("(")[0] for rewrite in self.rewrites))
        listed = ", ".join(map(tidy, names[:3])) + ", ..." * (len(names) > 3)
        return f"{text}: {listed}" if names else text

    def _chosen(self) -> Iterator[tuple[int | None, Rewrite | Miss]]:
        self.flush()
        forgotten = self.count - len(self.rewrites)
        kept = ((n, n, each) for n, each in enumerate(self.rewrites, forgotten + 1))
        asides = ((n, None, each) for n, each in self._asides if n >= forgotten)
        # Of two with one key, `merge` takes the kept one first.
        for _, number, item in merge(kept, asides, key=lambda each: each[0]):
            if self._filter.admits(item):
                yield number, item

    def _set_aside(self, item: Rewrite | Miss) -> None:
        if (self._dropped or isinstance(item, Miss)) and self._filter.admits(item):
            self._asides.append((self.count, item))
            self._stream(None, item)

    def _stream(self, number: int | None, item: Rewrite | Miss) -> None:
        sinks, logger = self._sinks, self._logger
        if logger and logger.isEnabledFor(showing.log_level(number is not None)):
            sinks = [*sinks, showing.to_log(logger)]
        if sinks and self._filter.admits(item):
            self._describer = self._describer or _describer()
            entry = self._describer.entry(number, item)
            for sink in sinks:
                sink(entry)

    def _forget(self, limit: int) -> None:
        self._sizes.append(len(self.events) - self._accounted)
        if len(self.rewrites) > limit:
            del self.rewrites[0], self.events[: self._sizes.popleft()]
        self._accounted = len(self.events)


def _describer() -> Describer:
    from .tracing.describing import Describer  # late, for the command's start-up time

    return Describer()


def _check(keep: Any, file: Any, jsonl: Any, logger: Any) -> None:
    if not isinstance(keep, int):
        raise TypeError(f"keep= takes True, False or a number of rewrites, not {keep!r}")
    if keep < 0:
        raise ValueError(f"keep= must not be negative, and it is {keep}")
    for name, given in ("file", file), ("jsonl", jsonl):
        if given is not None and not hasattr(given, "write"):
            raise TypeError(f"{name}= takes a text file that is open for writing, not {given!r}")
    if logger is not None and not hasattr(logger, "isEnabledFor"):
        raise TypeError(f"logger= takes a logging.Logger, not {logger!r}")
