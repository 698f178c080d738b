"""Named sets of rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .basic import choice
from .core import Strategy, StrategyLike, as_strategy
from .expression import Expression


class Group(Strategy):
    """Rules under one name. As a strategy it is their `choice`; a driver takes them one by one."""

    name: str
    members: tuple[Strategy, ...]

    def __init__(self, name: str, *members: StrategyLike) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a group's first argument is its name, not {name!r}")
        strategies = tuple(map(as_strategy, members))
        any_of, made = choice(*strategies), Expression(Group, "Group", (name, *strategies))
        super().__init__(
            any_of._apply,
            any_of.heads,
            any_of._local,
            any_of._sure,
            any_of._rules,
            any_of._level,
            made,
        )
        vars(self).update(name=name, members=strategies)

    def __iter__(self) -> Iterator[Strategy]:
        return iter(self.members)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return Group, (self.name, *self.members)
