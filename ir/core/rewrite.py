"""One application of a rule, as listeners receive it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .events import Event
    from .handle import AnyHandle
    from .history import PendingEvents


class Rewrite:
    """The edits that one rule made in one application, or one edit by a pass such as `cse`.

    If the rule calls other rules, their edits are separate rewrites, and those that it makes itself
    before and after such a call are separate too.
    """

    __slots__ = ("ir_edits", "is_whole", "rule", "within")

    def __init__(self, rule: str, edits: Sequence[PendingEvents], is_whole: bool) -> None:
        self.rule = rule
        """The name of the rule."""
        self.within: tuple[str, ...] = edits[-1].listeners.within
        """The strategy and the passes that were running, outermost first."""
        self.is_whole = is_whole
        """No rule was still running afterwards, so the program should be valid."""
        self.ir_edits = edits

    @property
    def place(self) -> AnyHandle:
        """What the rule matched. For an edit by a pass such as `cse`, it is `before`."""
        return self.ir_edits[0].matched or self.before

    @property
    def before(self) -> AnyHandle:
        """Where the first edit was made, in the program as it was."""
        return self.ir_edits[0].before

    @property
    def after(self) -> AnyHandle:
        """Where the last edit was made, in the program after it. It may be vacant."""
        return self.ir_edits[-1].after

    @property
    def events(self) -> list[Event]:
        """The events of its edits, in order."""
        return [event for edit in self.ir_edits for event in edit.events_of(self.rule)]

    def __repr__(self) -> str:
        return f"<Rewrite {self.rule} at {self.place.ir_describe()}>"
