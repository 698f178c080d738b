"""The command's errors, and how they are printed."""

from __future__ import annotations

from ..ir import Failure, IRError, Location, ParseError, VerifyError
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


class UsageError(Exception):
    """An invalid command line (exit status 2)."""


def format_error(error: Exception) -> str:
    import traceback  # deferred for start-up time

    notes = [f"note: {note}" for note in getattr(error, "__notes__", ())]
    if isinstance(error, CommandError | ParseError | VerifyError) or hasattr(error, "is_located"):
        return "\n".join([str(error), *notes])
    if isinstance(error, UsageError | Diverged):
        return f"stratagem: error: {error}"
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        line, column = (error.text or "").rstrip("\n"), error.offset or 1
        heading = f"{error.filename}:{error.lineno}:{column}: error: {error.msg}"
        return f"{heading}\n{line}\n{'^':>{column}}" if line else heading
    message = str(error) if isinstance(error, IRError) else f"{type(error).__name__}: {error}"
    # Point at the innermost frame in a loaded file, if there is one.
    for frame, line_number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__stratagem_loaded__"):
            path = frame.f_code.co_filename
            source = traceback.FrameSummary(path, line_number, "").line
            return "\n".join([f"{path}:{line_number}: error: {message}", f"    {source}", *notes])
    return "\n".join([f"stratagem: error: {message}", *notes])


def file_error(action: str, path: str, error: OSError) -> CommandError:
    return CommandError(f"stratagem: error: cannot {action} '{path}': {error.strerror or error}")
