"""From a lowered program to C, and from C to a function on NumPy arrays."""

from .errors import CompileError
from .kernels import Kernel, compile_c, to_c

__all__ = ["CompileError", "Kernel", "compile_c", "to_c"]
