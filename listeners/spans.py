"""What has begun and not yet ended, for listeners with a clock."""

from __future__ import annotations

from typing import Any


class Span:
    """An attempt, a pass or other work that is under way."""

    __slots__ = ("began", "inner", "is_parent", "key", "kind", "name")

    def __init__(self, key: Any, kind: str, name: str, began: float) -> None:
        self.key, self.kind, self.name, self.began = key, kind, name, began
        self.inner = 0.0
        """The time of the spans that have ended inside it."""
        self.is_parent = False


def unwind(spans: list[Span], key: Any) -> list[Span]:
    """Take off the innermost span with this key, and those after it, which an exception ended.

    Nothing tells a listener of an exception. So if it left the run, its spans stay at the bottom of
    the stack, where they are never answered and do no harm.
    """
    for depth in range(len(spans) - 1, -1, -1):
        if (found := spans[depth].key) is key or (type(key) is str and found == key):
            ended = spans[depth:]
            del spans[depth:]
            return ended
    return []
