"""`--trace` and its companions."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from .. import listeners
from ..ir import Listener
from .problems import cannot


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tracing").add_argument
    add("--trace", action="store_true", help="write each rewrite to standard error")
    add("--trace-rule", action="extend", type=_names, metavar="RULE,...", help="only these rules")
    add("--trace-op", action="extend", type=_names, metavar="OP,...", help="only at these ops")
    add("--trace-failures", action="store_true", help="also the attempts that failed, and why")
    add("--trace-dropped", action="store_true", help="also the rewrites of dropped branches")
    add("--trace-file", metavar="FILE.jsonl", help="write the trace to a file, as JSON Lines")
    parser.set_defaults(trace_mode="w")


@contextmanager
def traced(options: Namespace) -> Iterator[list[Listener]]:
    """The trace of one program, if any flag asks for it."""
    rules, ops = options.trace_rule, options.trace_op
    failures, dropped = options.trace_failures, options.trace_dropped
    has_file = options.trace_file is not None
    if not (options.trace or has_file or rules or ops or failures or dropped):
        yield []
        return
    with _opened(options) as jsonl:
        trace = listeners.Trace(
            sys.stderr if options.trace or not has_file else None,
            keep=False,
            rules=rules,
            ops=ops,
            failures=failures,
            dropped=dropped,
            jsonl=jsonl,
        )
        try:
            yield [trace]
        finally:
            trace.flush()


@contextmanager
def _opened(options: Namespace) -> Iterator[TextIO | None]:
    path = options.trace_file
    if path is None:
        yield None
        return
    # The later programs of --split-input-file add to the file.
    mode, options.trace_mode = options.trace_mode, "a"
    with _writing(path):
        file = open(path, "w" if mode == "w" else "a", encoding="utf-8", newline="\n")  # noqa: SIM115
    try:
        yield file
    finally:
        with _writing(path):  # what could not be written is still in the buffer, and fails again
            file.close()


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot("write", path, error) from None


def _names(text: str) -> list[str]:
    """Split at the commas, except those of arguments, as in `tile(4, 8),fold`."""
    return [name.strip() for name in re.split(r",(?![^(]*\))", text)]
