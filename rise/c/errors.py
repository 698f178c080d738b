"""What can go wrong on the way to C."""


class CompileError(Exception):
    """A program could not be turned into C, or the C could not be built."""
