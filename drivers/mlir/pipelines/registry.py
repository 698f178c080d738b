"""Registering passes, and finding them by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property, update_wrapper
from inspect import getdoc
from typing import Any, TypeAlias, overload

from ....ir.core.plugins import entry_points, load_entry_point
from ....strategies.core import Strategy, StrategyLike, as_strategy
from ....strategies.expression import Expression
from ....strategies.groups import unknown
from ....strategies.pickling import find, is_findable
from .options import REQUIRED, Option, options_of
from .stages import Pass

NAME = re.compile(r"[\w.$-]+")

_Factory: TypeAlias = Callable[..., StrategyLike]

_registered: dict[str, PassDefinition] = {}


class PassDefinition:
    """A registered pass. Call it with options to get a `Pass`. It prints as its usage line."""

    makes_strategies = True

    def __init__(self, function: _Factory, name: str, on: tuple[str, ...], title: str) -> None:
        if not NAME.fullmatch(name):
            raise ValueError(f"a pass's name has only letters, digits and _-.$, not {name!r}")
        update_wrapper(self, function)
        self.function = function
        self.name = name
        self.on = on
        self.title = title
        self.summary = (getdoc(function) or "").partition("\n")[0]
        if not str(getattr(function, "__module__", "")).startswith("stratagem."):
            _ = self.options  # a user's may be wrong

    @cached_property
    def options(self) -> tuple[Option, ...]:
        return tuple(options_of(self.function))

    def __call__(self, /, **given: Any) -> Pass:
        keywords = [option.keyword for option in self.options]
        for keyword in given:
            if keyword not in keywords:
                raise TypeError(unknown(f"option of '{self.name}'", keyword, keywords))
        values, chosen = {}, []
        for option in self.options:
            value = given.get(option.keyword, option.default)
            if value is REQUIRED:
                raise TypeError(f"the pass '{self.name}' needs the option {option}")
            value = values[option.keyword] = option.check(value)
            if value != option.default:
                chosen.append((option, value))
        printed = " ".join(option.format(value) for option, value in chosen)
        text = f"{self.name}{{{printed}}}" if printed else self.name
        arguments = tuple((option.keyword, value) for option, value in chosen)
        made = Expression(self, self.function.__name__, (), arguments)
        strategy = as_strategy(self.function(**values))
        return Pass(self.name, strategy, made, text, self.title, frozenset(self.on) or None)

    def __str__(self) -> str:
        options = " ".join(map(str, self.options))
        return f"{self.name}{{{options}}}" if options else self.name

    def __repr__(self) -> str:
        return f"<pass {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if is_findable(self, self.function):
            return find, (self.function.__module__, self.function.__qualname__)
        if _registered.get(self.name) is self:
            return find_pass, (self.name,)
        return PassDefinition, (self.function, self.name, self.on, self.title)


@overload
def register_pass(function: _Factory, /) -> PassDefinition: ...
@overload
def register_pass(
    name: str | None = None, /, *, on: str | Iterable[str] = (), title: str | None = None
) -> Callable[[_Factory], PassDefinition]: ...
def register_pass(
    name: Any = None, /, *, on: str | Iterable[str] = (), title: str | None = None
) -> Any:
    """Register a function that takes options and returns a strategy, as a pass for pipelines.

    The default name is the function's, with hyphens, and replaces any earlier pass of that name.
    `on` restricts the pass to these ops, and `title` is its name in IR dumps and timing reports.
    """
    if name is not None and not isinstance(name, str):
        return register_pass(on=on, title=title)(name)
    ops = (on,) if isinstance(on, str) else tuple(on)

    def decorate(function: _Factory) -> PassDefinition:
        if isinstance(function, Strategy) or not callable(function):
            raise TypeError(f"a pass is a function that returns a strategy, not {function!r}")
        pass_name = name or function.__name__.replace("_", "-")
        made = _registered[pass_name] = PassDefinition(function, pass_name, ops, title or pass_name)
        return made

    return decorate


def find_pass(name: str) -> PassDefinition:
    """The pass of this name, from the registry or from the `stratagem.passes` entry points."""
    if name in _registered:
        return _registered[name]
    if (found := load_entry_point("stratagem.passes", name)) is None:
        raise LookupError(unknown("pass", name, [*_registered, *entry_points("stratagem.passes")]))
    if not isinstance(found, PassDefinition):
        raise TypeError(f"the entry point '{name}' must name a pass, not {found!r}")
    return found


def known_passes() -> list[PassDefinition]:
    """Every available pass, sorted by name. Each has `name`, `options` and `summary`."""
    return [find_pass(name) for name in sorted({*_registered, *entry_points("stratagem.passes")})]
