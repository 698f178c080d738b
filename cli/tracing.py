"""`--trace` and the `--trace-*` flags."""

from __future__ import annotations

import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from .. import listeners
from ..ir import Listener
from .flags import Flags


def add_flags(flags: Flags) -> None:
    add = flags.group("tracing")
    add("--trace", action="store_true", help="write each rewrite to standard error")
    add("--trace-rule", action="extend", type=_names, metavar="RULE,...", help="filter by rule")
    add("--trace-op", action="extend", type=_names, metavar="OP,...", help="filter by op name")
    add("--trace-failures", action="store_true", help="include failed attempts, with reasons")
    add("--trace-dropped", action="store_true", help="include rewrites undone by backtracking")
    add("--trace-file", metavar="FILE.jsonl", help="write the trace to a file, as JSON Lines")


def trace_file(path: str | None) -> AbstractContextManager[object]:
    """A context with the file of `--trace-file`, or with None."""
    if not path:
        return nullcontext()
    from .trace_file import TraceFile  # deferred for start-up time

    return TraceFile(path)


@contextmanager
def traced(options: Namespace) -> Iterator[list[Listener]]:
    """A context with the listener that traces one program, if a flag asks for it."""
    filters = {"rules": options.trace_rule, "ops": options.trace_op}
    filters |= {"failures": options.trace_failures, "dropped": options.trace_dropped}
    if not (options.trace or options.jsonl or any(filters.values())):
        yield []
        return
    if options.jsonl:
        options.jsonl.open()
    stream = sys.stderr if options.trace or not options.jsonl else None
    trace = listeners.Trace(stream, keep=False, jsonl=options.jsonl, **filters)
    try:
        yield [trace]
    finally:
        trace.flush()


def _names(text: str) -> list[str]:
    """Split at the commas outside parentheses, as in `tile(4, 8),fold`."""
    return [name.strip() for name in re.split(r",(?![^(]*\))", text)]
