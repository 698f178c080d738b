"""Packages that import each of their names when it is first used, so that a run starts quickly."""

from __future__ import annotations

import ast
import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def deferred(package: str) -> bool:
    """Take over the imports under `if not deferred(__name__):` in a package's `__init__.py`.

    They are read from its source, so they are written once, where type checkers see them. Without
    the source this is false, and they simply run. Defer no module that registers anything.
    """
    module = sys.modules[package]
    try:
        with open(module.__file__ or "", encoding="utf-8") as file:
            statements = ast.parse(file.read()).body
    except (AttributeError, OSError, SyntaxError, ValueError):  # in an archive, or only bytecode
        return False
    vars(module)["_homes"] = {
        alias.asname or alias.name: ("." * line.level + (line.module or ""), alias.name)
        for statement in statements
        if isinstance(statement, ast.If)
        for line in statement.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }
    module.__class__ = _Package
    return True


class _Package(ModuleType):
    _homes: dict[str, tuple[str, str]]
    """For each deferred name, its module and its name there."""

    def __getattr__(self, name: str) -> Any:
        if name not in self._homes:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        home, original = self._homes[name]
        value = getattr(import_module(home, self.__name__), original)
        super().__setattr__(name, value)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the module `drivers.greedy` binds it here, where it would hide the function.
        if not (name in self._homes and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """`vars` and `dir` show every name, whatever has been used so far."""
        for name in self._homes:
            getattr(self, name)
        return super().__dict__
