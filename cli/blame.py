"""`--blame`: find the rewrite after which a check fails."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from .. import listeners
from ..ir import Listener, Op, VerifyError, verify
from ..strategies.groups import unknown
from .errors import CommandError, UsageError, format_error, print_stderr
from .names import Names
from .prove import require_solver

if TYPE_CHECKING:
    from ..listeners.blame import Blame, Check

_Search: TypeAlias = "Callable[[listeners.Trace], Blame]"


def parse_check(options: Namespace, names: Names) -> Callable[[Op], _Search]:
    """Parse the flags into a function that prepares the search of a trace for an input module."""
    text, backend, tolerance = options.blame, options.blame_backend, options.blame_tolerance
    kind, _, rest = (text or "").partition(":")
    if kind == "run":
        entry, _, arguments = rest.partition(":")
        run = entry or "main", _split(arguments), backend or "python", tolerance or 0.0
        return lambda module: partial(listeners.Trace.blame, check=_execution_check(module, *run))
    if backend is not None or tolerance is not None:
        raise UsageError("--blame-backend and --blame-tolerance need --blame=run")
    checks: dict[str, Check] = {
        name: value
        for name, value in names.loaded.items()
        if "__stratagem_loaded__" in getattr(value, "__globals__", ())
    }
    if text == "verify":
        return lambda _: _first_invalid
    if text in checks:
        return lambda _: lambda trace: trace.blame(checks[text])
    if text != "prove":
        raise UsageError(f"--blame: {unknown('check', text, [*checks, 'verify', 'prove', 'run'])}")
    require_solver()
    from ..laws.proofs.blame import first_refuted

    return lambda _: first_refuted


def _first_invalid(trace: listeners.Trace) -> Blame:
    return trace.blame(verify)


@contextmanager
def blaming(make_check: Callable[[Op], _Search], module: Op) -> Iterator[list[Listener]]:
    """Trace the block's rewrites, then check them even if it raised. Raise if the check fails."""
    search, trace, run_error = make_check(module), listeners.Trace(), None
    try:
        yield [trace]
    except BrokenPipeError:
        raise
    except Exception as error:
        run_error = error
    found = search(trace)
    if found.complaint is not None:
        is_repeated = isinstance(run_error, VerifyError) and search is _first_invalid
        if run_error is not None and not is_repeated:
            print_stderr(format_error(run_error))
        raise CommandError(f"stratagem: error: {found}")
    print_stderr(f"stratagem: {found}")
    if run_error is not None:
        raise run_error


def _split(text: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    pieces, depth = [""], 0
    for token in re.split(r"([][,])", text):
        depth += (token == "[") - (token == "]")
        if token == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += token
    return [piece.strip() for piece in pieces] if text else []


def _execution_check(
    module: Op, entry: str, texts: list[str], backend: str, tolerance: float
) -> Check:
    # Late, since the other checks do not need them.
    from ..backends import ArgumentError, ExecutionError, same_results
    from ..backends.boundary import Signature
    from ..backends.comparing import checked_tolerance
    from ..backends.compiled import checked_backend, functions_of
    from .values import parse_values

    try:
        backend, tolerance = checked_backend(backend), checked_tolerance(tolerance)
    except ValueError as error:
        raise UsageError(f"--blame=run: {error}") from None
    known = functions_of(module)
    entry = entry if entry in known else entry.removeprefix("@")
    if entry not in known:
        hint = f"ENTRY can be {', '.join(known)}" if known else "it has none"
        raise UsageError(f"--blame=run:ENTRY: the input has no function '{entry}': {hint}")
    try:
        arguments = parse_values(texts, Signature(known[entry]), backend)
        return same_results(module, entry, *arguments, backend=backend, tolerance=tolerance)
    except ImportError as error:
        raise CommandError(f"stratagem: error: {error}") from None
    except ArgumentError as error:
        raise UsageError(f"--blame=run:{entry}:ARG,...: {error.message}") from None
    except ExecutionError as error:
        notes = [
            *getattr(error, "__notes__", ()),
            "nothing to blame: the input itself does not run",
        ]
        raise CommandError("\nnote: ".join([str(error), *notes])) from None
