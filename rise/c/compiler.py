"""Building C with the system's compiler, and loading what it makes."""

import ctypes
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from attrs import frozen

from .errors import CompileError

_PROBE = "int probe(void) { return 0; }\n"
_PAUSES: dict[tuple[str, ...], Callable[[int], int]] = {}


@frozen
class Compiler:
    """A command that builds shared libraries, and how many floats fill a vector register."""

    command: tuple[str, ...]
    vector_width: int

    def load(self, source: str) -> ctypes.CDLL:
        """Build `source` in a private folder, which is gone once the library is loaded."""
        with tempfile.TemporaryDirectory(prefix="stratagem-") as folder:
            library = _build(self.command, source, Path(folder))
            try:
                loaded = ctypes.CDLL(str(library))
            except OSError as error:
                raise CompileError(
                    f"what {self.command[0]!r} built cannot be loaded: {error}"
                ) from None
        if pause := getattr(loaded, "omp_pause_resource_all", None):
            _PAUSES[self.command] = pause
        return loaded


def _dismiss_threads() -> None:
    """A forked child would wait for ever for OpenMP threads that only its parent has."""
    for pause in list(_PAUSES.values()):
        pause(1)  # omp_pause_soft: they start again when they are needed


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_dismiss_threads)


def find_compiler() -> Compiler:
    """The compiler that `CC` names, or else `cc`."""
    try:
        command = tuple(shlex.split(os.environ.get("CC", ""))) or ("cc",)
    except ValueError as error:
        raise CompileError(f"CC is not a command: {error}") from None
    if not shutil.which(command[0]):
        raise CompileError(
            f"the C compiler {command[0]!r} was not found: install gcc or clang, or set CC to one"
        )
    return _configure(command)


@cache
def _configure(command: tuple[str, ...]) -> Compiler:
    command += ("-O3",)
    for choices in (["-march=native", "-mcpu=native"], ["-fopenmp", "-fopenmp-simd"]):
        command += next(((flag,) for flag in choices if _works((*command, flag))), ())
    macros = _run([*command, "-dM", "-E", "-x", "c", os.devnull]).split()
    return Compiler(command, 16 if "__AVX512F__" in macros else 8 if "__AVX__" in macros else 4)


def _works(command: tuple[str, ...]) -> bool:
    with tempfile.TemporaryDirectory(prefix="stratagem-") as folder:
        try:
            _build(command, _PROBE, Path(folder))
        except CompileError:
            return False
    return True


def _build(command: tuple[str, ...], source: str, folder: Path) -> Path:
    file, library = folder / "kernel.c", folder / "kernel.so"
    file.write_text(source)
    _run([*command, "-shared", "-fPIC", "-o", str(library), str(file)])
    return library


def _run(command: list[str]) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise CompileError(f"the C compiler {command[0]!r} cannot be run: {error}") from None
    if done.returncode:
        raise CompileError(
            f"the C compiler failed with status {done.returncode}: "
            f"{shlex.join(command)}\n{done.stderr}".rstrip()
        )
    return done.stdout
