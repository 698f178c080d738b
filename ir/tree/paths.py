"""Paths from the root of a tree, and following one through the edits that move it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

from ..core.history import Step
from ..core.trampoline import Task, finish

Path: TypeAlias = tuple[Any, int, int]
"""(the parent's path, the index among the parent's parts, the depth). `==` on one would recurse.

A path is true of one version. A place that moves gets a new path object, so two cursors with the
very same one are at the same place, whatever their versions.
"""

TOP: Path = (None, 0, 0)


def path_indices(path: Path) -> list[int]:
    indices = []
    while path is not TOP:
        indices.append(path[1])
        path = path[0]
    return indices[::-1]


def path_to(indices: Iterable[int], near: Path = TOP) -> Path:
    """The path with these indices. It reuses the prefix that it has in common with `near`."""
    prefixes, path = [], TOP
    while near is not TOP:
        prefixes.append(near)
        near = near[0]
    for index in indices:
        known = prefixes.pop() if prefixes else TOP
        path = known if known[0] is path and known[1] == index else (path, index, path[2] + 1)
    return path


def is_prefix(path: Path, indices: list[int], known: dict[int, bool]) -> bool:
    """Whether `path` is a prefix of `indices`. Paths share prefixes, so `known` caches answers."""
    unknown = []
    while id(path) not in known:
        unknown.append(path)
        path = path[0]
    answer = known[id(path)]
    for path in reversed(unknown):
        answer = known[id(path)] = answer and indices[path[2] - 1] == path[1]
    return answer


class SpliceStep(Step):
    """An edit that put `added` nodes where a sequence had `removed` (1, or 0 at a vacant place).

    The place goes on at `landing`: at the old node if it `is_kept`, or else at the last new one.
    """

    __slots__ = ("added", "is_emptied", "is_kept", "landing", "removed")

    def __init__(
        self, previous: Step, path: Path, old: Any, nodes: tuple[Any, ...], removed: int = 1
    ) -> None:
        super().__init__(previous, path)
        kept = [at for at, node in enumerate(nodes) if node is old]
        offset = kept[0] if kept else max(len(nodes) - 1, 0)
        self.removed, self.added, self.is_kept = removed, len(nodes), bool(kept)
        self.landing: Path = (path[0], path[1] + offset, path[2]) if offset else path
        self.is_emptied = False
        """The node was erased because the last item of its essential sequence was."""


class SharedStep(Step):
    """The edits after `since` and up to `until`, made at `source`, were made here too."""

    __slots__ = ("since", "source", "until")

    def __init__(self, previous: Step, path: Path, source: Path, since: Step, until: Step) -> None:
        super().__init__(previous, path)
        self.source, self.since, self.until, self.rule = source, since, until, until.rule


class Trail:
    """Where a place is after some edits, or with `backwards`, where it was before them."""

    def __init__(self, indices: list[int], is_vacant: bool, backwards: bool = False) -> None:
        self.indices, self.is_vacant, self.backwards = indices, is_vacant, backwards
        self.erased: Step | None = None
        """The edit that erased the node here."""
        self.lost: Step | None = None
        """The edit that replaced or erased a node above."""

    def through(self, since: Step, until: Step) -> Trail:
        finish(self._follow(since, until))
        return self

    def _follow(self, since: Step, until: Step) -> Task[None]:
        steps = list(until.back_to(since))
        indices, known = self.indices, {id(TOP): True}
        for step in steps if self.backwards else reversed(steps):
            depth = step.where[2]
            if type(step) is SpliceStep:
                if depth <= len(indices) and is_prefix(step.where[0], indices, known):
                    self._shift(step)
                    known = {id(TOP): True}
            elif depth < len(indices) and is_prefix(step.where, indices, known):
                if type(step) is not SharedStep:
                    self.lost = self.lost or step
                    continue
                self.indices = path_indices(step.source) + indices[depth:]
                yield self._follow(step.since, step.until)
                indices[depth:] = self.indices[step.source[2] :]
                self.indices, known = indices, {id(TOP): True}

    def _shift(self, step: SpliceStep) -> None:
        indices, (_, at, depth) = self.indices, step.where
        index, is_below = indices[depth - 1], depth < len(indices)
        sides = [(step.removed, at), (step.added, step.landing[1])]
        (old, before), (new, after) = sides[::-1] if self.backwards else sides
        if self.is_vacant and not is_below:  # it is the gap before the item at `index`
            if index > at:
                indices[-1] += new - old
            elif index == at and not old:
                indices[-1], self.is_vacant, self.erased = after, False, None
        elif index >= at + old:
            indices[depth - 1] += new - old
        elif index == before and new:
            indices[depth - 1] = after
            if is_below and not step.is_kept:
                self.lost = self.lost or step
        elif index >= at:
            indices[depth - 1 :], self.is_vacant, self.erased = [at], True, step
            if is_below and not step.is_emptied:
                self.lost = self.lost or step
