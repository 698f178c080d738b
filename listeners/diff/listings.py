"""`Lines`: listings and diffs for any IR."""

from __future__ import annotations

from typing import Any

from ...ir.core.handle import Handle
from ...ir.core.rewrite import Rewrite
from ...ir.detect import is_op
from ...ir.tree.cursor import Cursor
from .hunks import Hunk, Line
from .text import TextLines
from .trees import TreeLines


class Lines:
    """The text of the versions of one run. Value names and line keys are stable across them."""

    def __init__(self) -> None:
        self._differs: dict[type, Any] = {}

    def listing(self, handle: Handle) -> list[Line]:
        """The lines of the whole program that `handle` is in."""
        return list(self._differ(handle).listing(handle))

    def diff(self, rewrite: Rewrite) -> list[Hunk]:
        """The hunks that turn the listing before a rewrite into the one after it.

        Their keys are valid if every rewrite since the last `listing` was passed here, in order.
        """
        return list(self._differ(rewrite.before).diff(rewrite.before, rewrite.after))

    def _differ(self, handle: Handle) -> Any:
        kind: type = TreeLines if isinstance(handle, Cursor) else TextLines
        if is_op(handle):
            from .ssa import ProgramLines  # here, so that other IRs do not load MLIR

            kind = ProgramLines
        return self._differs.get(kind) or self._differs.setdefault(kind, kind())
