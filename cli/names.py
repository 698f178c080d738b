"""The names that the command line can use: built-in ones, dialects' and loaded files'."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

from .. import drivers, strategies
from ..ir.core.plugins import installed_dialects, load_dialect
from ..ir.mlir.text.files import read_bounded
from ..strategies import Group, Rule, Strategy, register
from ..strategies.groups import find_group, group_names, is_group, names_in, unknown
from .errors import FileError, UsageError


class Names:
    """Looks up strategies, lists of strategies and functions that build them, and nothing else."""

    def __init__(self, paths: Iterable[str] = (), disabled: Iterable[str] = ()) -> None:
        """Load `paths`. The `disabled` rules are removed from every group that is looked up."""
        self.loaded: dict[str, Any] = {}
        self.disabled = dict.fromkeys(disabled, False)
        """For each disabled rule, whether it has been found in a group."""
        self.rule_names: list[str] = []
        for path in paths:
            self.load(path)

    def load(self, path: str) -> None:
        """Run a Python file as a module, and add its names."""
        try:
            with open(path, "rb") as file:
                source = read_bounded(file, path)
        except OSError as error:
            raise FileError("read", path, error) from None
        name = stem(path)
        while name in sys.modules or name in sys.stdlib_module_names:
            name += "_"
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=path, __stratagem_loaded__=True)
        sys.path.append(os.path.dirname(os.path.realpath(path)))  # so it can import its siblings
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        self.loaded |= (found := _usable_names(vars(module), home=name))
        for group in found.values():
            if isinstance(group, Group):
                register(group)

    def __getitem__(self, name: str) -> Any:
        found = self._find(name)
        if self.disabled and isinstance(found, Rule | list | tuple):
            found = Group(name, found)
        return self.without_disabled(found)

    def without_disabled(self, found: Any) -> Any:
        """Remove the disabled rules from a group. Anything else is returned unchanged."""
        if self.disabled and isinstance(found, Group):
            self.rule_names += (inside := names_in(found.members))
            gone = [each for each in self.disabled if each in inside]
            self.disabled.update(dict.fromkeys(gone, True))
            return found.without(*gone)
        return found

    def check_disabled(self) -> None:
        """Raise if a disabled rule was in no group. Call this after the last lookup."""
        for name, is_found in self.disabled.items():
            if not is_found:
                raise UsageError(unknown("rule in the groups given", name, self.rule_names))

    def _find(self, name: str) -> Any:
        """Try the likely sources first, since listing every name imports every dialect."""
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
        """The names that need no dialect prefix: combinators, drivers and loaded names."""
        return built_in() | self.loaded

    def everything(self) -> dict[str, Any]:
        found = dict(entry for dialect in installed_dialects() for entry in _dialect_names(dialect))
        return found | {name: find_group(name) for name in group_names()} | self.unqualified()


def add_load_flag(add: Callable[..., object]) -> None:
    help = "first run this Python file, and use the rules, passes and dialects that it defines"
    add("--load", action="append", default=[], metavar="FILE.py", help=help)


def built_in() -> dict[str, Any]:
    return _usable_names({n: getattr(p, n) for p in (strategies, drivers) for n in p.__all__})


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _dialect_names(dialect: str) -> Iterator[tuple[str, Any]]:
    module = load_dialect(dialect)
    for name in dir(module):
        value = getattr(module, name)
        if not name.startswith("_") and _is_usable(value):
            yield f"{dialect}.{name}", value
        if isinstance(value, Group):
            yield value.name, value
            yield from ((f"{dialect}.{member}", member) for member in value)


def _usable_names(members: Mapping[str, Any], home: str | None = None) -> dict[str, Any]:
    found = {}
    for name, value in members.items():
        # A user's plain function may take a handle or return a strategy, so it is usable too.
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
