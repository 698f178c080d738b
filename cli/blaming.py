"""`--blame`: name the rewrite after which a check fails."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .. import listeners
from ..ir import Listener, Op, VerifyError, verify
from ..strategies.groups import unknown
from .names import Names
from .problems import Problem, UsageError, report

if TYPE_CHECKING:
    from ..listeners.blame import Check


def read_check(text: str, names: Names) -> Callable[[Op], Check]:
    """What makes the check, given the input."""
    kind, _, rest = text.partition(":")
    if kind == "run":
        entry, _, arguments = rest.partition(":")
        return lambda module: _running(module, entry or "main", _split(arguments))
    checks: dict[str, Check] = {
        name: value
        for name, value in names.loaded.items()
        if "__stratagem_loaded__" in getattr(value, "__globals__", ())
    }
    checks["verify"] = verify
    if text not in checks:
        raise UsageError(f"--blame: {unknown('check', text, [*checks, 'run'])}")
    return lambda _: checks[text]


@contextmanager
def blaming(make_check: Callable[[Op], Check] | None, module: Op) -> Iterator[list[Listener]]:
    """Listen to a run, and then blame, however it ended. Only a good program goes on its way."""
    if make_check is None:
        yield []
        return
    check, trace, stopped = make_check(module), listeners.Trace(), None
    try:
        yield [trace]
    except BrokenPipeError:
        raise
    except Exception as error:
        stopped = error
    found = trace.blame(check)
    if found.complaint is not None:
        if stopped is not None and not (isinstance(stopped, VerifyError) and check is verify):
            print(report(stopped), file=sys.stderr)
        raise Problem(f"stratagem: error: {found}")
    print(f"stratagem: {found}", file=sys.stderr)
    if stopped is not None:
        raise stopped


def _split(text: str) -> list[str]:
    """At the commas that are outside brackets."""
    pieces, depth = [""], 0
    for token in re.split(r"([][,])", text):
        depth += (token == "[") - (token == "]")
        if token == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += token
    return [piece.strip() for piece in pieces] if text else []


def _running(module: Op, entry: str, texts: list[str]) -> Check:
    from ..backends import ArgumentError, ExecutionError, same_results
    from ..backends.boundary import Signature
    from ..backends.compiled import functions_of
    from .values import read_all

    known = functions_of(module)
    entry = entry if entry in known else entry.removeprefix("@")
    if entry not in known:
        hint = f"ENTRY can be {', '.join(known)}" if known else "it has none"
        raise UsageError(f"--blame=run:ENTRY: the input has no function '{entry}': {hint}")
    try:
        return same_results(module, entry, *read_all(texts, Signature(known[entry])))
    except ArgumentError as error:
        raise UsageError(f"--blame=run:{entry}:ARG,...: {error.message}") from None
    except ExecutionError as error:
        raise Problem(f"{error}\nnote: nothing to blame: the input itself does not run") from None
