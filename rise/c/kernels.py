"""Compiling a lowered program to C source, or to a function on NumPy arrays."""

from __future__ import annotations

import ctypes
from typing import Any

from ...ir import Cursor, Failure
from ...ir.core.scalars import from_numpy
from ..binding import free_variables
from ..depth import too_deep
from ..inference import infer
from ..terms import Term, parameters_and_result
from .compiler import find_compiler
from .errors import CompileError
from .printing import FUNCTION, print_procedure
from .statements import Buffer
from .translation import translate
from .views import buffers_for


def to_c(program: Term | Cursor | Failure, *, vector_width: int = 16) -> str:
    """Return the C source of a function `kernel`, for a lowered program or a strategy's result.

    The function takes a pointer to each input and then to the output. It returns 0, or 1 if it ran
    out of memory. Vectors are split into pieces of at most `vector_width` floats, a power of two.
    """
    vector_width = from_numpy(vector_width)
    if vector_width < 1 or vector_width & (vector_width - 1):
        raise ValueError(f"vector_width must be a power of two, not {vector_width}")
    try:
        return print_procedure(translate(_checked(program)), vector_width)
    except RecursionError:
        raise CompileError(too_deep()) from None


def compile_c(program: Term | Cursor | Failure) -> Kernel:
    """Compile a lowered program for this machine, with the compiler that `CC` names, or `cc`."""
    return Kernel(_checked(program))


class Kernel:
    """A compiled program. `source` holds its C source.

    Call it on contiguous float32 arrays. It returns a new array, or fills and returns `out`. A
    value that contains pairs is passed as a flat tuple of arrays, one for each component.
    """

    def __init__(self, program: Term) -> None:
        try:
            import numpy  # an optional dependency
        except ImportError:
            raise CompileError("compile_c needs NumPy: pip install 'stratagem[numpy]'") from None
        self._numpy = numpy
        compiler = find_compiler()
        self.source = to_c(program, vector_width=compiler.vector_width)
        parameters, result = parameters_and_result(program)
        self._inputs = [buffers_for(type_, "in") for type_ in parameters]
        self._outputs = buffers_for(result, "out")
        self._function = compiler.load(self.source)[FUNCTION]

    def __call__(self, *arguments: Any, out: Any = None) -> Any:
        numpy, wanted = self._numpy, len(self._inputs)
        if len(arguments) != wanted:
            plural = "" if wanted == 1 else "s"
            raise TypeError(f"the program takes {wanted} argument{plural}, not {len(arguments)}")
        inputs = [
            (name, self._input(name, value, buffer))
            for position, (argument, buffers) in enumerate(zip(arguments, self._inputs), 1)
            for name, value, buffer in _components(f"argument {position}", argument, buffers)
        ]
        outputs: list[tuple[str, Any]] = []
        if out is None:
            outputs += (("out", numpy.empty(each.shape, _dtype(each))) for each in self._outputs)
        else:
            for name, array, buffer in _components("out", out, self._outputs):
                self._check(name, array, buffer)
                if not array.flags.writeable:
                    raise ValueError(f"{name} is read-only")
                for other, used in inputs + outputs:
                    if numpy.may_share_memory(array, used):
                        raise ValueError(f"{name} overlaps {other}; give it memory of its own")
                outputs.append((name, array))
        if self._function(*(ctypes.c_void_p(array.ctypes.data) for _, array in inputs + outputs)):
            raise MemoryError("the compiled program could not allocate its buffers")
        if out is not None:
            return out
        results = tuple(array if array.ndim else array[()] for _, array in outputs)
        return results if len(results) > 1 else results[0]

    def _input(self, name: str, value: Any, buffer: Buffer) -> Any:
        numpy = self._numpy
        numbers = (int, numpy.integer) + ((float, numpy.floating) if buffer.limit is None else ())
        if not buffer.shape and isinstance(value, numbers):
            value = numpy.array(value, _dtype(buffer))
        self._check(name, value, buffer)
        if buffer.limit is not None and ((value < 0) | (value >= buffer.limit)).any():
            raise ValueError(f"{name} has an index outside 0 to {buffer.limit - 1}")
        return value

    def _check(self, name: str, array: Any, buffer: Buffer) -> None:
        if not isinstance(array, self._numpy.ndarray):
            raise TypeError(
                f"{name} must be a NumPy array of shape {buffer.shape}, not {type(array).__name__}"
            )
        if array.dtype != (dtype := self._numpy.dtype(_dtype(buffer))):
            raise TypeError(
                f"{name} must have dtype {dtype}, not {array.dtype}; use .astype('{dtype}')"
            )
        if array.shape != buffer.shape:
            raise ValueError(f"{name} must have shape {buffer.shape}, not {array.shape}")
        if not (array.flags.c_contiguous and array.flags.aligned):
            raise ValueError(f"{name} must be C-contiguous and aligned; use .copy()")


def _checked(program: object) -> Term:
    if isinstance(program, Cursor | Failure):
        program = program.unwrap().root
    if not isinstance(program, Term):
        raise CompileError(f"expected a RISE program, not {type(program).__name__}")
    if free := free_variables(program):
        raise CompileError(f"`{min(free)}` is not bound in `{program!r}`")
    return infer(program)


def _dtype(buffer: Buffer) -> str:
    return "float32" if buffer.limit is None else "long"


def _components(
    name: str, value: Any, buffers: tuple[Buffer, ...]
) -> list[tuple[str, Any, Buffer]]:
    if len(buffers) == 1:
        return [(name, value, buffers[0])]
    if not isinstance(value, tuple) or len(value) != len(buffers):
        raise TypeError(f"{name} holds pairs, so it must be a tuple of {len(buffers)} arrays")
    return [(f"part {i + 1} of {name}", value[i], buffer) for i, buffer in enumerate(buffers)]
