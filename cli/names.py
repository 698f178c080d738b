"""The names that the command line can use: built in, from dialects, and from loaded files."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .. import drivers, strategies
from ..ir.ssa.registry import installed_dialects
from ..strategies import Group, Rule, Strategy, register
from ..strategies.groups import group_names, names_in, unknown
from .problems import UsageError, cannot


class Names:
    """Only strategies, lists of them and functions that make them are ever reachable."""

    def __init__(self, paths: Iterable[str] = (), disabled: Iterable[str] = ()) -> None:
        """The groups that are looked up lack the `disabled` rules."""
        self.known = {**_offered(vars(strategies)), **_offered(vars(drivers))}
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
            source = Path(path).read_bytes()
        except OSError as error:
            raise cannot("read", path, error) from None
        name = Path(path).stem
        while name in sys.modules or name in sys.stdlib_module_names:
            name += "_"
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=path, __stratagem_loaded__=True)
        sys.path.append(str(Path(path).resolve().parent))  # so that it can import its neighbours
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        self.known |= (found := _offered(vars(module), home=name))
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
        if name in self.known:
            return self.known[name]
        if "." not in name and name in group_names():
            return Group.named(name)
        dialect = name.partition(".")[0]
        found = dict(self._of(dialect)) if dialect in installed_dialects() else {}
        if name not in found:
            found = self.everything()
        if name not in found:
            near = get_close_matches(name, found, 1)
            hint = f"did you mean '{near[0]}'?" if near else "is a --load missing?"
            raise UsageError(f"there is no group, rule or strategy called '{name}': {hint}")
        return found[name]

    def everything(self) -> dict[str, Any]:
        found = dict(entry for d in installed_dialects() for entry in self._of(d))
        return found | {name: Group.named(name) for name in group_names()} | self.known

    def _of(self, dialect: str) -> Iterator[tuple[str, Any]]:
        module = import_module(installed_dialects()[dialect])
        for name, value in vars(module).items():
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
    return isinstance(value, Strategy) or hasattr(value, "_makes_strategies")
