"""What goes wrong when a program is compiled or run."""

from __future__ import annotations

from typing import Self

from ..ir import Location, Op
from ..ir.mlir.attributes import UNKNOWN_LOCATION


class ExecutionError(Exception):
    """A program cannot be run, or cannot go on. It prints as a diagnostic at `location`."""

    def __init__(self, message: str, location: Location = UNKNOWN_LOCATION) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    @classmethod
    def at(cls, op: Op | None, message: str) -> Self:
        """The error for an op. The message reads on from "'d.name' op "."""
        return cls(f"'{op.name}' op {message}", op.location) if op else cls(message)

    def __str__(self) -> str:
        return self.location.diagnostic(self.message)


class Unsupported(ExecutionError):
    """The program has an op or a type that cannot be run."""


class ArgumentError(ExecutionError, TypeError):
    """The arguments of a call do not fit the function's type."""


class UndefinedBehaviour(ExecutionError):
    """The program did something that has no meaning, such as dividing by zero."""


class AssertionFailed(ExecutionError):
    """The condition of a `cf.assert` was false."""


class LimitExceeded(ExecutionError):
    """The program used up its fuel, or its calls nest too deeply."""
