"""Linking an object file with `runtime.c`, and loading the result."""

from __future__ import annotations

import _ctypes
import ctypes
import weakref
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...ir.core.errors import ToolError
from ...ir.mlir.tools import find_c_compiler, run_tool
from .lowering import support_libraries, write_object
from .source import Source

_WRAPPED = ("malloc", "calloc", "free", "puts", "abort")


class Library:
    """Loaded code. It is unloaded with the last function that uses it."""

    def __init__(self, source: Source) -> None:
        self.ops, compiler = source.ops, find_c_compiler()
        with TemporaryDirectory(prefix="stratagem-") as folder:
            code, runtime, library = (Path(folder, name) for name in ("m.o", "runtime.o", "m.so"))
            write_object(source, code)
            runtime.write_bytes(_runtime(compiler))
            support = support_libraries()
            # The runner's code is not position-independent, so its text has relocations.
            flags = ["-z,notext", "--as-needed", *(f"--wrap={name}" for name in _WRAPPED)]
            flags += [f"-rpath,{each.parent}" for each in support[:1]]
            link = f"-Wl,{','.join(flags)}"
            _run(*compiler, "-shared", link, "-o", library, code, runtime, *support, "-lm")
            try:
                self._loaded = ctypes.CDLL(str(library))
            except OSError as error:
                raise ToolError(f"the compiled module cannot be loaded: {error}") from None
        weakref.finalize(self, _ctypes.dlclose, self._loaded._handle).atexit = False
        pointer = ctypes.c_void_p
        self.call = self._function("stratagem_call", ctypes.c_int, pointer, pointer, pointer)
        self.take = self._function("stratagem_take", pointer, pointer, pointer)
        self.finish = self._function("stratagem_finish", None, pointer)

    def address(self, name: str) -> int | None:
        """The runner's wrapper of a function. It takes pointers to the arguments and the result."""
        return ctypes.cast(self._loaded[f"_mlir_{name}"], ctypes.c_void_p).value

    def _function(self, name: str, *types: Any) -> Any:
        return ctypes.CFUNCTYPE(*types)((name, self._loaded))


@cache
def _runtime(compiler: tuple[str, ...]) -> bytes:
    with TemporaryDirectory(prefix="stratagem-") as folder:
        output = Path(folder, "runtime.o")
        _run(*compiler, "-O2", "-fPIC", "-c", "-o", output, Path(__file__).with_name("runtime.c"))
        return output.read_bytes()


def _run(*command: str | Path) -> None:
    done = run_tool([*map(str, command)])
    if done.returncode:
        errors = done.stderr.decode(errors="replace")
        raise ToolError(f"the C compiler {command[0]!r} failed:\n{errors}".rstrip())
