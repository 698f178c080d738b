"""Poison values, as in LLVM. Behaviour is undefined only when a poison value is observed."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

from ..errors import UndefinedBehaviour
from .locations import current_instruction, undefined


class Poison:
    """Operators propagate it, so generated code can use plain `a + b`. Observing it raises."""

    __slots__ = ("place", "reason")

    def __init__(self, reason: str) -> None:
        """`reason` is printed after the name of the running op."""
        self.reason = reason
        self.place = current_instruction()

    def _propagate(self, *others: object) -> Any:
        return self

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __abs__ = _propagate
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __rshift__ = _propagate
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __floordiv__ = __mod__ = _propagate

    def _raise(self, *others: object) -> NoReturn:
        error = undefined("depends on a poison value")
        if op := self.place and self.place.op:
            error.add_note(op.location.diagnostic(f"'{op.name}' op {self.reason}", "note"))
        raise error

    __bool__ = __index__ = _raise

    # As a memref: an access raises, and a view or a query returns poison.
    load = store = copy = dealloc = realloc = _raise
    dim = rank = start = stride = cast = reinterpret_cast = subview = transpose = _propagate
    reshape = expand_shape = collapse_shape = view = _propagate

    def escaped(self, how: str) -> UndefinedBehaviour:
        """Return the error for poison that escapes the program, at the op that produced it."""
        op = self.place.op if self.place else None
        return UndefinedBehaviour.at(op, f"{self.reason}, and the resulting poison {how}")


def observed(value: Any) -> Any:
    """Return `value`. Raises `UndefinedBehaviour` if it is poison."""
    if type(value) is Poison:
        bool(value)
    return value


def strict(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function return poison if any argument is poison."""

    @wraps(function)
    def checked(*arguments: Any) -> Any:
        for argument in arguments:
            if type(argument) is Poison:
                return argument
        return function(*arguments)

    return checked


def select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """Poison in the operand that is not selected is ignored."""
    return condition if type(condition) is Poison else chosen if condition else otherwise
