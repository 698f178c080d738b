"""Pickling a value that a decorator made of a function, and that took over the function's name."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cached_property, reduce
from importlib import import_module
from typing import Any, TypeAlias

Recipe: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function, and the arguments with which it builds a value again."""


class PickledByName:
    """A value that pickles as the name of its function if that name leads to it."""

    def _named_after(self) -> Callable[..., Any] | None:
        raise NotImplementedError

    def _recipe(self) -> Recipe:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        function = self._named_after()
        if function is None or not is_findable(self, function):
            return self._recipe()
        if function.__module__ == "__main__":
            return self._rebuild, ()
        return find, (function.__module__, function.__qualname__)

    @cached_property
    def _rebuild(self) -> Callable[[], Any]:
        """A function of `__main__` that builds this value.

        A cluster's workers have another `__main__`, so they need the code and not the name. For a
        function of `__main__`, cloudpickle sends the code, and pickle sends the name set here.
        """
        (build, arguments), function = self._recipe(), self._named_after()
        assert function is not None

        def rebuild() -> Any:
            return build(*arguments)

        rebuild.__module__, rebuild.__qualname__ = "__main__", f"{function.__qualname__}._rebuild"
        return rebuild


def find(module: str, name: str) -> Any:
    """The object with a qualified name."""
    return reduce(getattr, name.split("."), import_module(module))


def is_findable(value: object, function: Callable[..., Any]) -> bool:
    """Whether the qualified name of `function` leads to `value`, as it does after a decorator."""
    found: Any = sys.modules.get(getattr(function, "__module__", ""))
    for part in getattr(function, "__qualname__", "<").split("."):
        found = getattr(found, part, None)
    return found is value
