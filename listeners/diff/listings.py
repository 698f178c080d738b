"""`Lines`: listings and diffs for any IR."""

from __future__ import annotations

from typing import Any, Protocol

from ...ir.core.handle import Handle
from ...ir.core.rewrite import Rewrite
from ...ir.detect import is_op
from ...ir.tree.cursor import Cursor
from .hunks import Hunk, Line
from .text import TextLines
from .trees import TreeLines


class _Differ(Protocol):
    def listing(self, place: Any) -> list[Line]: ...
    def diff(self, before: Any, after: Any, limit: int | None) -> list[Hunk]: ...


class Lines:
    """The text of the versions of one run. Value names and line keys are stable across them."""

    def __init__(self) -> None:
        self._differs: dict[type[_Differ], _Differ] = {}

    def listing(self, handle: Handle) -> list[Line]:
        """The lines of the whole program that `handle` is in."""
        return self._differ(handle).listing(handle)

    def diff(self, rewrite: Rewrite, limit: int | None = None) -> list[Hunk]:
        """The hunks that turn the listing before a rewrite into the one after it.

        Their keys are valid if every rewrite since the last `listing` was passed here, in order.
        A `limit` caps the removed lines and the added lines, so the hunks can only be displayed.
        """
        if limit is not None and limit < 0:
            raise ValueError(f"a limit cannot be negative, and this is {limit}")
        return self._differ(rewrite.before).diff(rewrite.before, rewrite.after, limit)

    def _differ(self, handle: Handle) -> _Differ:
        kind: type[_Differ] = TreeLines if isinstance(handle, Cursor) else TextLines
        if is_op(handle):
            from .ssa import ProgramLines  # here, so that other IRs do not load MLIR

            kind = ProgramLines
        return self._differs.get(kind) or self._differs.setdefault(kind, kind())
