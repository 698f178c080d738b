"""Compiling C with the system's compiler, and loading the resulting library."""

import ctypes
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from attrs import frozen

from ...ir.core.errors import ToolError
from ...ir.mlir.tools import find_c_compiler
from .errors import CompileError

_PROBE = "int probe(void) { return 0; }\n"
_OPENMP_PAUSES: dict[tuple[str, ...], Callable[[int], int]] = {}


@frozen
class Compiler:
    """A command that builds shared libraries, and the number of floats in a vector register."""

    command: tuple[str, ...]
    vector_width: int

    def load(self, source: str) -> ctypes.CDLL:
        """Compile `source` in a temporary directory, and load the library."""
        with tempfile.TemporaryDirectory(prefix="stratagem-") as folder:
            library = _build(self.command, source, Path(folder))
            try:
                loaded = ctypes.CDLL(str(library))
            except OSError as error:
                raise CompileError(
                    f"the output of {self.command[0]!r} cannot be loaded: {error}"
                ) from None
        if pause := getattr(loaded, "omp_pause_resource_all", None):
            _OPENMP_PAUSES[self.command] = pause
        return loaded


def _pause_openmp() -> None:
    """Stop OpenMP's threads before a fork, or the child would wait for them forever."""
    for pause in list(_OPENMP_PAUSES.values()):
        pause(1)  # omp_pause_soft: the threads restart when they are needed


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_pause_openmp)


def find_compiler() -> Compiler:
    """Return the compiler that `CC` names, or `cc` by default."""
    try:
        command = find_c_compiler()
    except ToolError as error:
        raise CompileError(str(error)) from None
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
