"""The error of compiling to C."""


class CompileError(Exception):
    """A program could not be translated to C, or the C could not be compiled."""
