"""`--pdl=FILE`: the step that applies a file's declarative patterns."""

from __future__ import annotations

import re
from typing import Any

from ..ir import Op, parse
from ..strategies import Strategy, strategy
from . import files
from .names import Names, stem
from .problems import Problem


def read_patterns(path: str, names: Names, fold: bool = True) -> Strategy:
    """With `-`, the patterns are those of whatever program the step is given."""
    from ..dialects import pdl  # most runs never need it

    known = names.unqualified()
    loaded = {name: value for name, value in known.items() if not _is_built_in(value)}
    strategies = {name: value for name, value in loaded.items() if isinstance(value, Strategy)}

    def patterns(source: Op) -> Strategy:
        called = (getattr(op, "native", None) or "" for op in source.walk())
        spelt = {name: loaded.get(re.sub(r"\W", "_", name)) for name in [*loaded, *called]}
        functions = {name: value for name, value in spelt.items() if callable(value)}
        name = None if path == "-" else stem(path)
        group = pdl.load(
            source, name=name, constraints=functions, rewrites=functions, strategies=strategies
        )
        if not group.members:
            where = "the input" if path == "-" else f"'{path}'"
            raise Problem(f"stratagem: error: there is no pdl.pattern in {where}")
        return pdl.apply(names.enabled(group), fold=fold)

    names.files_read.append(path)
    return strategy(patterns) if path == "-" else patterns(parse(*files.read(path)))


def _is_built_in(value: Any) -> bool:
    home = str(getattr(value, "__module__", ""))
    return home.startswith("stratagem.") and not isinstance(value, Strategy)
