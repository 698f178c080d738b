"""What the function of an equation handles in the place of values."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

from .patterns import Rest, Variable


class Call(NamedTuple):
    """A call of `computed` or of `pattern`."""

    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    is_computed: bool


class Placeholder:
    """It can only be stored or unpacked. Any other use would ask about a value that is unknown."""

    __slots__ = ("stands_for",)

    def __init__(self, stands_for: Variable | Rest | Call) -> None:
        self.stands_for = stands_for

    def __repr__(self) -> str:
        if isinstance(held := self.stands_for, Call):
            return f"{'computed' if held.is_computed else 'pattern'}(...)"
        return "*" * isinstance(held, Rest) + held.name

    def __iter__(self) -> Iterator[Placeholder]:
        if not isinstance(held := self.stands_for, Variable):
            _refuse(self, "be unpacked")
        return iter([Placeholder(Rest(held.name))])

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        _refuse(self, f"be asked for .{name}")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """`isinstance` reads this. A constructor that tests its argument may convert it."""
        _refuse(self, "have its class tested")


def _refuse(placeholder: Placeholder, use: str) -> NoReturn:
    raise TypeError(
        f"{placeholder!r} has no value while an equation is being defined, so it cannot {use}. "
        "Put a condition in when=, and a calculation in computed(function, ...)"
    )


def _forbid(use: str, methods: str) -> None:
    for name in methods.split():
        setattr(Placeholder, f"__{name}__", lambda self, *args, **kwargs: _refuse(self, use))


_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_forbid("be an operand", f"{_BINARY} r{_BINARY.replace(' ', ' r')} neg pos abs invert round")
_forbid("be a condition", "bool")
_forbid("be compared", "eq ne lt le gt ge")
_forbid("be a key", "hash")
_forbid("be converted", "int float complex index str bytes format")
_forbid("be looked into", "len getitem contains reversed")
_forbid("be called", "call")


def computed(function: Callable[..., Any], /, *arguments: Any) -> Any:
    """On the right side of an equation: what `function` returns for the values of `arguments`."""
    if issubclass(type(function), Placeholder) or not callable(function):
        raise TypeError(f"computed takes a function and its arguments, not {function!r}")
    return Placeholder(Call(function, arguments, {}, is_computed=True))


def pattern(cls: type, /, *args: Any, **kwargs: Any) -> Any:
    """In an equation: `cls(*args, **kwargs)`, without showing variables to the constructor.

    On the left side, fields that are left out match anything. On the right side, the constructor
    is called when the equation applies.
    """
    if not issubclass(type(cls), type):
        raise TypeError(f"pattern takes a class and its fields, not {cls!r}")
    return Placeholder(Call(cls, args, kwargs, is_computed=False))


def placeholder_in(value: Any) -> Placeholder | None:
    """One that the value is or holds, in whatever kind of object."""
    seen, stack = set(), [value]
    while stack:
        if type(part := stack.pop()) is Placeholder:
            return part
        if id(part) not in seen and not issubclass(type(part), type | ModuleType | FunctionType):
            seen.add(id(part))
            stack += gc.get_referents(part)
    return None
