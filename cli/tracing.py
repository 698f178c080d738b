"""`--trace` and the `--trace-*` flags."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from .. import listeners
from ..ir import Listener
from .errors import file_error


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tracing").add_argument
    add("--trace", action="store_true", help="write each rewrite to standard error")
    add("--trace-rule", action="extend", type=_names, metavar="RULE,...", help="filter by rule")
    add("--trace-op", action="extend", type=_names, metavar="OP,...", help="filter by op name")
    add("--trace-failures", action="store_true", help="include failed attempts, with reasons")
    add("--trace-dropped", action="store_true", help="include rewrites undone by backtracking")
    add("--trace-file", metavar="FILE.jsonl", help="write the trace to a file, as JSON Lines")
    parser.set_defaults(trace_mode="w")


@contextmanager
def traced(options: Namespace) -> Iterator[list[Listener]]:
    """A context with the listener that traces one program, if a flag asks for it."""
    filters = {"rules": options.trace_rule, "ops": options.trace_op}
    filters |= {"failures": options.trace_failures, "dropped": options.trace_dropped}
    has_file = options.trace_file is not None
    if not (options.trace or has_file or any(filters.values())):
        yield []
        return
    with ExitStack() as stack:
        jsonl = None
        if has_file:
            # With --split-input-file, later programs append to the file.
            path, mode, options.trace_mode = options.trace_file, options.trace_mode, "a"
            with _writing(path):
                jsonl = open(path, mode, encoding="utf-8", newline="\n")  # noqa: SIM115
            # Data from a failed write is still buffered, so closing fails in the same way.
            stack.callback(_writing(path)(jsonl.close))
        stream = sys.stderr if options.trace or not has_file else None
        trace = listeners.Trace(stream, keep=False, jsonl=jsonl, **filters)
        stack.callback(trace.flush)
        yield [trace]


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise file_error("write", path, error) from None


def _names(text: str) -> list[str]:
    """Split at the commas outside parentheses, as in `tile(4, 8),fold`."""
    return [name.strip() for name in re.split(r",(?![^(]*\))", text)]
