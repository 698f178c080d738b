"""`--pdl=FILE`: the strategy that applies a file's PDL patterns."""

from __future__ import annotations

import re
from typing import Any

from ..dialects import pdl
from ..ir import Op, parse
from ..strategies import Strategy, strategy
from . import files
from .errors import CommandError
from .names import Names, stem


def load_patterns(path: str, names: Names, fold: bool) -> Strategy:
    """With `-`, the patterns are read from the program that is being rewritten."""
    known = names.unqualified()
    loaded = {name: value for name, value in known.items() if not _is_built_in(value)}
    steps = {name: value for name, value in loaded.items() if isinstance(value, Strategy)}

    def patterns(source: Op) -> Strategy:
        called = (getattr(op, "native", None) or "" for op in source.walk())
        by_name = {name: loaded.get(re.sub(r"\W", "_", name)) for name in [*loaded, *called]}
        functions = {name: value for name, value in by_name.items() if callable(value)}
        name = None if path == "-" else stem(path)
        group = pdl.load(
            source, name=name, constraints=functions, rewrites=functions, strategies=steps
        )
        if not group.members:
            where = "the input" if path == "-" else f"'{path}'"
            raise CommandError(f"stratagem: error: there is no pdl.pattern in {where}")
        return pdl.apply(names.without_disabled(group), fold=fold)

    return strategy(patterns) if path == "-" else patterns(parse(*files.read(path)))


def _is_built_in(value: Any) -> bool:
    home = str(getattr(value, "__module__", ""))
    return home.startswith("stratagem.") and not isinstance(value, Strategy)
