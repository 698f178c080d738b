"""Rewriting a shared node once, however many places it is at."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ...ir.core.history import Step
from ...ir.tree.paths import Path

holders: Callable[[Any], int] = getattr(sys, "getrefcount", lambda value: sys.maxsize)
"""Remembering every result would cost time and memory on trees that share nothing. So, as in
`marshal`, only a value with more references than `UNSHARED` is remembered. Too many do no harm."""


def _unshared() -> int:
    parent = [object()]
    # A debugger that traces this call holds on to its variables, which must not be counted.
    most = holders(parent[0]) + 2
    parts = parent.copy()
    part = parts[0]
    return min(holders(part), most) if hasattr(sys, "getrefcount") else 0


UNSHARED = _unshared()
"""The references to a part that a loop is at: from its parent, `parts` and a variable."""


class Known(NamedTuple):
    """At `source`, the edits after `since` and up to `until` turned `found` into `result`."""

    found: Any
    result: Any
    source: Path
    since: Step
    until: Step
    is_whole: bool
    """False if `result` was then spliced. That depends on the place, so the rule runs again."""
