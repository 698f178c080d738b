"""The names that the command line can use: built in, from dialects, and from loaded files."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

from .. import drivers, strategies
from ..ir.core.plugins import installed_dialects, load_dialect
from ..strategies import Group, Rule, Strategy, register
from ..strategies.groups import find_group, group_names, is_group, names_in, unknown
from .problems import UsageError, cannot


class Names:
    """Only strategies, lists of them and functions that make them are ever reachable."""

    def __init__(self, paths: Iterable[str] = (), disabled: Iterable[str] = ()) -> None:
        """The groups that are looked up lack the `disabled` rules."""
        self.loaded: dict[str, Any] = {}
        self.disabled = dict.fromkeys(disabled, False)
        """For each, whether it has been found."""
        self.offered: list[str] = []
        self.files_read: list[str] = []
        for path in paths:
            self.load(path)

    def load(self, path: str) -> None:
        """Run a Python file as a module, and take its names."""
        self.files_read.append(path)
        try:
            with open(path, "rb") as file:
                source = file.read()
        except OSError as error:
            raise cannot("read", path, error) from None
        name = stem(path)
        while name in sys.modules or name in sys.stdlib_module_names:
            name += "_"
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=path, __stratagem_loaded__=True)
        sys.path.append(os.path.dirname(os.path.realpath(path)))  # for its neighbours
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        self.loaded |= (found := _offered(vars(module), home=name))
        for group in found.values():
            if isinstance(group, Group):
                register(group)

    def __getitem__(self, name: str) -> Any:
        found = self._find(name)
        if self.disabled and isinstance(found, Rule | list | tuple):
            found = Group(name, found)
        return self.enabled(found)

    def enabled(self, found: Any) -> Any:
        """A group less its disabled rules, or anything else as it is."""
        if self.disabled and isinstance(found, Group):
            self.offered += (inside := names_in(found.members))
            gone = [each for each in self.disabled if each in inside]
            self.disabled.update(dict.fromkeys(gone, True))
            return found.without(*gone)
        return found

    def check_disabled(self) -> None:
        """Call it once every name has been looked up."""
        for name, is_found in self.disabled.items():
            if not is_found:
                raise UsageError(unknown("rule in the groups given", name, self.offered))

    def _find(self, name: str) -> Any:
        """The likely places come first, since to know every name is to import everything."""
        if name in self.loaded:
            return self.loaded[name]
        for package in strategies, drivers:
            if name in package.__all__ and _is_usable(found := getattr(package, name)):
                return found
        dialect, _, member = name.partition(".")
        if not member and is_group(name):
            return find_group(name)
        if member and not member.startswith("_"):
            found = getattr(load_dialect(dialect), member, None)
            if _is_usable(found):
                return found
        known = self.everything()
        if name not in known:
            what = "group, rule or strategy"
            raise UsageError(unknown(what, name, known, otherwise="is a --load missing?"))
        return known[name]

    def unqualified(self) -> dict[str, Any]:
        """The combinators, the drivers and what was loaded."""
        return built_in() | self.loaded

    def everything(self) -> dict[str, Any]:
        found = dict(entry for dialect in installed_dialects() for entry in _of(dialect))
        return found | {name: find_group(name) for name in group_names()} | self.unqualified()


def built_in() -> dict[str, Any]:
    return _offered({n: getattr(p, n) for p in (strategies, drivers) for n in p.__all__})


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _of(dialect: str) -> Iterator[tuple[str, Any]]:
    module = load_dialect(dialect)
    for name in dir(module):
        value = getattr(module, name)
        if not name.startswith("_") and _is_usable(value):
            yield f"{dialect}.{name}", value
        if isinstance(value, Group):
            yield value.name, value
            yield from ((f"{dialect}.{member}", member) for member in value)


def _offered(members: Mapping[str, Any], home: str | None = None) -> dict[str, Any]:
    found = {}
    for name, value in members.items():
        # A user's own function may be a function of a handle, or return a strategy.
        is_own = callable(value) and getattr(value, "__module__", None) == home
        if not name.startswith("_") and (
            _is_usable(value) or (is_own and not isinstance(value, type))
        ):
            found[name] = value
            if isinstance(value, Group):
                found[value.name] = value
    return found


def _is_usable(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(member, Strategy) for member in value)
    return isinstance(value, Strategy) or hasattr(value, "makes_strategies")
