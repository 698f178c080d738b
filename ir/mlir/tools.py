"""Finding and running the programs of LLVM and MLIR, such as `mlir-opt`."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import TypeAlias

from ..core.errors import ToolError
from .attributes import Location

ToolDiagnostic: TypeAlias = tuple[str, Location, str]
"""A severity, a place in the user's program, and a message."""

collected_diagnostics = ContextVar[list[ToolDiagnostic] | None]("diagnostics", default=None)
"""While this holds a list, `mlir-opt`'s diagnostics are added to it, and remarks not printed."""

_SUFFIXES = ("-22", "", *(f"-{n}" for n in (*range(30, 22, -1), *range(21, 16, -1))))
"""The version that the dialects come from is best, since syntax changes between versions."""


def find_tool(
    name: str,
    package: str,
    chosen: str | os.PathLike[str] | None = None,
    prefer: Callable[[str], bool] = bool,
) -> str:
    """The path of `chosen`, or else, for "mlir-opt", of `$MLIR_OPT` or the first on the PATH.

    One whose path passes `prefer` comes before those that do not.
    """
    variable = name.upper().replace("-", "_")
    chosen = chosen or os.environ.get(variable)
    names = [os.fspath(chosen)] if chosen else [name + suffix for suffix in _SUFFIXES]
    paths = (shutil.which(each, path=folder) for folder in os.get_exec_path() for each in names)
    found = filter(None, paths)
    if (first := next(found, None)) is None:
        raise ToolError(
            f"{chosen or name} was not found: install it (Debian: {package}), "
            f"or set {variable} to the path of {name}"
        )
    return first if prefer(first) else next(filter(prefer, found), first)


def find_c_compiler() -> tuple[str, ...]:
    """The command that `CC` holds, or `cc` by default."""
    try:
        command = tuple(shlex.split(os.environ.get("CC", ""))) or ("cc",)
    except ValueError as error:
        raise ToolError(f"CC is not a command: {error}") from None
    if not shutil.which(command[0]):
        raise ToolError(
            f"the C compiler {command[0]!r} was not found: install gcc or clang, or set CC to one"
        )
    return command


def run_tool(
    command: Sequence[str], data: bytes = b"", timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run a program on `data`. An error status is for the caller to judge, unlike a crash."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise ToolError(f"{name} did not finish in {timeout:g} s: {shlex.join(command)}") from None
    except OSError as error:
        raise ToolError(f"{name} cannot be run: {error.strerror}") from None
    if done.returncode < 0:
        cause = signal.strsignal(-done.returncode)
        output = done.stderr.decode(errors="replace").splitlines()[:12]
        raise ToolError("\n".join([f"{name} crashed ({cause}): {shlex.join(command)}", *output]))
    return done
