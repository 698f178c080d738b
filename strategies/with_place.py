"""Rules whose functions take a handle, and so may look outside their node."""

from __future__ import annotations

from collections.abc import Callable
from functools import update_wrapper
from typing import Any


class WithPlace:
    """A rule's function, marked as one that takes the handle."""

    takes_place = sees_context = True

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WithPlace) and self.function == other.function

    def __hash__(self) -> int:
        return hash(self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return WithPlace, (self.function,)
