"""Quick ways to tell that two values are not `equivalent`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

from ...ir.tree.compare import same_tree
from ...ir.tree.records import splitter
from ...ir.tree.shapes import ALL_SHAPES, fields

NEAR = 3
"""How many levels `look_alike` goes down."""
_SAMPLE = 32


def same(a: Any, b: Any) -> bool:
    """`same_tree`, with the common cases first."""
    if a is b or type(a) is not type(b):
        return a is b
    return a == b if type(a) is int or type(a) is str else same_tree(a, b)


def look_alike(a: Any, b: Any, levels: int = NEAR) -> bool:
    """False only if they differ within so many levels, which no edit further down can change."""
    if a is b or (cls := type(a)) is not type(b):
        return a is b
    if cls is int or cls is str:
        return bool(a == b)
    if not levels:
        return True
    mine, theirs = _compared(a), _compared(b)
    return len(mine) == len(theirs) and all(map(look_alike, mine, theirs, repeat(levels - 1)))


def fingerprint(value: Any) -> tuple[Any, ...]:
    """A key that equivalent values have in common, made from their first few parts."""
    queue = [value]
    for part in queue:
        if len(queue) < _SAMPLE and type(part) is not str:
            queue += _compared(part)[:_SAMPLE]
    return tuple([part if (cls := type(part)) is str or cls is int else cls for part in queue])


def _compared(value: Any) -> Sequence[Any]:
    """Parts that `same_tree` compares, position by position."""
    cls: type = type(value)
    if cls is tuple or cls is list:
        return value  # type: ignore[no-any-return]
    if (shape := ALL_SHAPES[cls]) is None:
        return ()
    if shape.state is not None:
        return shape.state(value, False)
    if shape.is_custom:
        return shape.split(value)
    return _reader(cls)(value)


@lru_cache(maxsize=1024)
def _reader(cls: type) -> Callable[[Any], Sequence[Any]]:
    return splitter([name for name, _, is_compared in fields(cls) or () if is_compared])
