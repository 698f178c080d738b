"""Pickling what a decorator such as `rule` returns, which hides its function from pickle."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cached_property, reduce, update_wrapper
from importlib import import_module
from types import FunctionType
from typing import Any, Self, TypeAlias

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
        if function.__module__ != "__main__":
            return find, (function.__module__, function.__qualname__)
        build, arguments = self._recipe()
        return build, tuple(map(self._portable, arguments))

    def __copy__(self) -> Self:
        return self

    def _portable(self, part: Any) -> Any:
        """A part of the recipe, which refers to the user's function through `_alias`."""
        if part is vars(self._alias)["__wrapped__"]:
            # If the function refers to its own rule, cloudpickle sets `__wrapped__` too late.
            return _Call(getattr, (self._alias, "__wrapped__", self._alias))
        if _is_wrapper(part):
            build, arguments = part.__reduce__()
            return _Call(build, tuple(map(self._portable, arguments)))
        return part

    @cached_property
    def _alias(self) -> Callable[..., Any]:
        """A copy of the user's function in `__main__`, under a name that leads to that copy.

        A cluster's workers have another `__main__`, so they need the code and not the name. For a
        function of `__main__`, cloudpickle sends the code, and pickle sends the name set here.
        """
        function: Any = self._named_after()
        while _is_wrapper(function):
            function = function.function
        f = function if isinstance(function, FunctionType) else lambda *a, **k: function(*a, **k)
        alias = FunctionType(f.__code__, f.__globals__, None, f.__defaults__, f.__closure__)
        alias.__kwdefaults__ = f.__kwdefaults__
        update_wrapper(alias, function)
        alias.__qualname__ += "._alias"
        return alias


class _Call:
    """It is unpickled as `function(*arguments)`."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments = function, arguments

    def __reduce__(self) -> Recipe:
        return self.function, self.arguments


def _is_wrapper(value: object) -> bool:
    """Whether it holds a function and pickles as a recipe, as `Expression` and `InAnyOrder` do."""
    is_holder = hasattr(value, "function") and not isinstance(value, PickledByName)
    return is_holder and "__reduce__" in vars(type(value))


def find(module: str, name: str) -> Any:
    """The object with a qualified name."""
    return reduce(getattr, name.split("."), import_module(module))


def is_findable(value: object, function: Callable[..., Any]) -> bool:
    """Whether the qualified name of `function` leads to `value`, as it does after a decorator."""
    found: Any = sys.modules.get(getattr(function, "__module__", ""))
    for part in getattr(function, "__qualname__", "<").split("."):
        found = getattr(found, part, None)
    return found is value
