"""What installed packages offer: dialects, groups and passes.

`importlib.metadata` takes longer to import than a small program takes to rewrite. So packages that
lie in plain folders, as nearly all do, are read here, and it is asked only if there may be others.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from importlib import import_module
from importlib.machinery import PathFinder
from typing import Any


class EntryPoint:
    """What `module:attribute [extras]` refers to."""

    def __init__(self, value: str) -> None:
        module, _, attribute = value.partition("[")[0].partition(":")
        self.module, self.attribute = module.strip(), attribute.strip()

    def load(self) -> Any:
        return reduce(getattr, filter(None, self.attribute.split(".")), import_module(self.module))


def entry_points(group: str) -> dict[str, EntryPoint]:
    """The entry points of one group, by name."""
    if _only_folders():
        return {name: EntryPoint(value) for path in _records() for name, value in _in(path, group)}
    from importlib import metadata

    return {entry.name: EntryPoint(entry.value) for entry in metadata.entry_points(group=group)}


def _only_folders() -> bool:
    finders = [each for each in sys.meta_path if hasattr(each, "find_distributions")]
    return finders == [PathFinder] and not any(
        os.path.isfile(entry) or str(entry).lower().endswith(".egg") for entry in sys.path
    )


def _records() -> list[str]:
    """The folder of metadata of each installed package. One hides its namesakes further on."""
    found: dict[str, str] = {}
    for entry in sys.path:
        with suppress(OSError):
            for child in os.listdir(entry or "."):
                stem, _, suffix = child.lower().rpartition(".")
                if suffix in ("dist-info", "egg-info"):
                    name = re.sub(r"[-_.]+", "_", stem.partition("-")[0])
                    found.setdefault(name, os.path.join(entry, child))
    return list(found.values())


def _in(record: str, group: str) -> Iterator[tuple[str, str]]:
    try:
        with open(os.path.join(record, "entry_points.txt"), "rb") as file:
            text = file.read().decode(errors="replace")
    except OSError:
        return
    is_wanted = False
    for line in map(str.strip, text.splitlines() if group in text else ()):
        if line.startswith("[") and line.endswith("]"):
            is_wanted = line[1:-1] == group
        elif is_wanted and "=" in line and not line.startswith("#"):
            name, _, value = line.partition("=")
            yield name.strip(), value
