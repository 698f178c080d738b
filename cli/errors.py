"""The command's errors, and how they are printed."""

from __future__ import annotations

import os
import sys
from typing import TextIO

from ..ir import Failure, IRError, Location, ParseError, ToolError, VerifyError
from ..strategies import Diverged


class CommandError(Exception):
    """Bad input or a failed strategy (exit status 1). The message is printed as it is."""


class StepFailed(CommandError):
    """A step's strategy did not apply to the module at `location`."""

    def __init__(self, location: Location, failure: Failure) -> None:
        explanation = failure.explain()
        super().__init__(f"{location.diagnostic('the strategy failed')}\n{explanation}")
        self.location = location
        self.message = f"the strategy failed\n{explanation}"


class FileError(CommandError):
    """A file could not be read or written."""

    def __init__(self, action: str, path: str, error: OSError) -> None:
        super().__init__(f"stratagem: error: cannot {action} '{path}': {error.strerror or error}")


class UsageError(Exception):
    """An invalid command line (exit status 2)."""


class UnknownFlag(UsageError):
    """A flag that names no pass, even after `--load`. As argparse's errors do, it ends in exit."""


def format_error(error: BaseException) -> str:
    import traceback  # deferred for start-up time

    if isinstance(error, KeyboardInterrupt):
        return f"stratagem: {str(error) or 'interrupted'}"
    if type(error) is RuntimeError and isinstance(error.__cause__, StopIteration):
        error = error.__cause__  # Python wraps it when it passes through a driver's generator
    notes = [f"note: {note}" for note in getattr(error, "__notes__", ())]
    if isinstance(error, CommandError | ParseError | VerifyError) or hasattr(error, "is_located"):
        return "\n".join([str(error), *notes])
    if isinstance(error, UsageError | Diverged | ToolError):
        return f"stratagem: error: {error}"
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        line, column = (error.text or "").rstrip("\n"), error.offset or 1
        heading = f"{error.filename}:{error.lineno}:{column}: error: {error.msg}"
        return f"{heading}\n{line}\n{'^':>{column}}" if line else heading
    message = str(error)
    if not isinstance(error, IRError):
        message = f"{type(error).__name__}: {message}" if message else type(error).__name__
    # Point at the innermost frame in a loaded file, if there is one.
    for frame, line_number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__stratagem_loaded__"):
            path = frame.f_code.co_filename
            source = traceback.FrameSummary(path, line_number, "").line
            return "\n".join([f"{path}:{line_number}: error: {message}", f"    {source}", *notes])
    return "\n".join([f"stratagem: error: {message}", *notes])


def print_stderr(message: object) -> None:
    """Print to standard error. If that has gone, the run's files and its status still count."""
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO | None) -> None:
    """Send a broken stream to the null device, so that flushing it at exit does not fail."""
    if stream is not None:
        with open(os.devnull, "wb") as null:
            os.dup2(null.fileno(), stream.fileno())
