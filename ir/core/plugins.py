"""Finding dialects, groups and passes by name, among the built-in ones and then entry points."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from functools import cache, reduce
from importlib import import_module
from types import ModuleType
from typing import Any

DIALECTS = ("arith", "builtin", "cf", "func", "math", "memref", "pdl", "scf", "tensor")
GENERATED_DIALECTS = (
    "affine",
    "bufferization",
    "chlo",
    "complex",
    "index",
    "linalg",
    "stablehlo",
    "transform",
    "ub",
    "vector",
)
OPEN_DIALECTS = (*GENERATED_DIALECTS, "sdy")
"""The built-in dialects that a user's package may replace, and that may have other ops too."""

BUILT_IN: Mapping[str, Mapping[str, str]] = {
    "stratagem.dialects": {name: f"stratagem.dialects.{name}" for name in DIALECTS + OPEN_DIALECTS},
    "stratagem.groups": {
        "arith": "stratagem.dialects.arith:simplify",
        "facts": "stratagem.dialects.facts:facts",
        "stablehlo": "stratagem.dialects.stablehlo:simplify",
    },
    "stratagem.passes": {},
}
"""Our own entry points, which are found without importing the slow `importlib.metadata`."""

_modules = dict(BUILT_IN["stratagem.dialects"])
"""The module of each dialect that is built in or has been asked for."""


def entry_points(group: str) -> dict[str, str]:
    """The `module` or `module:attribute` of each entry point in `group`, sorted by name."""
    from importlib import metadata

    found = dict(BUILT_IN[group])
    for entry in metadata.entry_points(group=group):
        target = ":".join(filter(None, (entry.module, entry.attr)))
        # A package that had one of the open dialects before we did keeps it.
        is_free = entry.name not in BUILT_IN[group] or entry.name in OPEN_DIALECTS
        if is_free and target != BUILT_IN[group].get(entry.name):
            found[entry.name] = target
    return dict(sorted(found.items()))


def load_entry_point(group: str, name: str) -> Any:
    """What the entry point `name` refers to, or None if there is no such entry point."""
    target = BUILT_IN[group].get(name) or entry_points(group).get(name)
    if not target:
        return None
    # `pkgutil.resolve_name` does this too, but would add milliseconds to the command's start-up.
    module, _, attribute = target.partition(":")
    return reduce(getattr, filter(None, attribute.split(".")), import_module(module))


@cache
def installed_dialects() -> dict[str, str]:
    """The entry points of all dialects. It is cached, since each unknown op asks."""
    return entry_points("stratagem.dialects")


def load_dialect(name: str) -> ModuleType | None:
    """Import and return the module of the dialect called `name`, if one is installed."""
    target = (BUILT_IN["stratagem.dialects"] if name in DIALECTS else installed_dialects()).get(
        name
    )
    if not target:
        return None
    module = _modules[name] = target.partition(":")[0]
    return import_module(module)


def wait_for_dialect(name: str) -> bool:
    """Wait for a thread that is importing the dialect. False if that is the caller's thread."""
    module = sys.modules.get(_modules.get(name, ""))
    if module is None:
        return True
    __import__(module.__name__)  # unlike `import_module`, it does not raise on a cycle of waits
    return not getattr(module.__spec__, "_initializing", False)
