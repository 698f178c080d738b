"""Rules whose functions take a handle, and so may look outside their node."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import update_wrapper
from inspect import Parameter, Signature
from typing import Any

from ..ir.core.signatures import signature


class WithPlace:
    """A rule's function, marked as one that takes the handle.

    It gets the handle in place of the node, or after it if a later parameter is called `place`.
    """

    takes_place = sees_context = True

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function, self._position = function, 0
        with suppress(ValueError):  # there is no such parameter, or no signature
            parameters = list(signature(function).parameters.values())
            self._position = [each.name for each in parameters].index("place", 1)
            self._is_keyword = parameters.pop(self._position).kind is Parameter.KEYWORD_ONLY
            self.__signature__ = Signature(parameters)

    def __call__(self, place: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not (at := self._position):
            return self.function(place, *args, **kwargs)
        if self._is_keyword or len(args) < at - 1:
            return self.function(place.ir_subject, *args, place=place, **kwargs)
        return self.function(place.ir_subject, *args[: at - 1], place, *args[at - 1 :], **kwargs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WithPlace) and self.function == other.function

    def __hash__(self) -> int:
        return hash(self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return WithPlace, (self.function,)
