"""The errors of compiling and running a program."""

from __future__ import annotations

from typing import Self

from ..ir import Location, Op
from ..ir.mlir.attributes import UNKNOWN_LOCATION


class ExecutionError(Exception):
    """A program cannot be compiled, or failed while running. Prints as a located diagnostic."""

    def __init__(self, message: str, location: Location = UNKNOWN_LOCATION) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    @classmethod
    def at(cls, op: Op | None, message: str) -> Self:
        """Return an error at `op`. `message` is prefixed with "'dialect.name' op ", as in MLIR."""
        return cls(f"'{op.name}' op {message}", op.location) if op else cls(message)

    def __str__(self) -> str:
        return self.location.diagnostic(self.message)


class Unsupported(ExecutionError):
    """The program has an op or a type that cannot be run."""


class ArgumentError(ExecutionError, TypeError):
    """The arguments of a call do not fit the function's type."""


class UndefinedBehaviour(ExecutionError):
    """The program has undefined behaviour, such as a division by zero."""


class AssertionFailed(ExecutionError):
    """The condition of a `cf.assert` was false."""


class LimitExceeded(ExecutionError):
    """The program ran out of fuel, or its calls nest too deeply."""
