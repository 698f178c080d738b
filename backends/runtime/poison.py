"""Poison: the result of an op that has no right answer. It does harm only when it is observed."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

from ..errors import UndefinedBehaviour
from .places import here, undefined


class Poison:
    """It absorbs every operator, so generated code can say `a + b`. Asking for its value raises."""

    __slots__ = ("place", "reason")

    def __init__(self, reason: str) -> None:
        """`reason` reads on from the name of the running op."""
        self.reason = reason
        self.place = here()

    def _absorb(self, *others: object) -> Any:
        return self

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __abs__ = _absorb
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __rshift__ = _absorb
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _absorb

    def _raise(self, *others: object) -> NoReturn:
        error = undefined("depends on a poison value")
        if op := self.place and self.place.op:
            error.add_note(op.location.diagnostic(f"'{op.name}' op {self.reason}", "note"))
        raise error

    __bool__ = __index__ = _raise

    # As a memref: an access raises, and a view or a query is poison.
    load = store = copy = dealloc = realloc = _raise
    dim = rank = start = stride = cast = reinterpret_cast = subview = transpose = _absorb
    reshape = expand_shape = collapse_shape = view = _absorb

    def escaped(self, how: str) -> UndefinedBehaviour:
        """The error for poison that leaves the program, at the op that made it."""
        op = self.place.op if self.place else None
        return UndefinedBehaviour.at(op, f"{self.reason}, and the poison that it gives {how}")


def observed(value: Any) -> Any:
    """The value, which must not be poison."""
    if type(value) is Poison:
        bool(value)
    return value


def strict(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function give poison when any argument is poison."""

    @wraps(function)
    def checked(*arguments: Any) -> Any:
        for argument in arguments:
            if type(argument) is Poison:
                return argument
        return function(*arguments)

    return checked


def select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """Poison in the value that is not chosen does no harm."""
    return condition if type(condition) is Poison else chosen if condition else otherwise
