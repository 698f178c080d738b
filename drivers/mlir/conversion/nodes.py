"""Conversion of trees. Children come first, as an op's operands do."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum
from numbers import Number
from typing import Any

from ....ir.core.failure import Failure
from ....ir.tree.cursor import Cursor
from ....ir.tree.shapes import SHAPES, is_node
from ....strategies.budget import Budget
from ....strategies.rules import RuleIndex
from .search import Search, Task, report, stuck
from .target import Target


class NodeSearch(Search[Cursor]):
    def __init__(self, target: Target, index: RuleIndex, budget: Budget) -> None:
        super().__init__(target, index, budget)
        self.done: dict[int, tuple[int, Any]] = {}
        """By `id`, each node that has had its turn and stays: its rank, and itself to pin it."""
        self.tried: dict[int, Failure] = {}
        self.first_made = 0
        """The nodes from this rank on were made by the search in hand."""

    def convert(self, scope: Cursor) -> Task:
        latest = yield self._visit(scope, made=False)
        failures, stack = [], [latest]
        while stack:
            place = stack.pop()
            if not self.target.exempts(place):
                if is_node(place.node) and self.target.must_go(
                    verdict := self.target.verdict(place)
                ):
                    failures.append(stuck(place, verdict, self.tried.get(id(place.node))))
                stack += reversed(list(place.children()))
        return report(failures, "node") if failures else latest

    def settle(self, old: Cursor, new: Cursor) -> Task:
        return self._visit(old.ir_revisit(new), made=True)

    def _visit(self, place: Cursor, made: bool) -> Task:
        if id(place.node) in self.done or self.target.exempts(place):
            return place
        latest = place
        for child in place.children():
            if not (latest := (yield self._visit(child.ir_revisit(latest), made))):
                return latest
        place = place.ir_revisit(latest)
        if is_node(place.node) and not (verdict := self.target.verdict(place)):
            if made:
                result = yield self.follow(place, verdict, not self.target.is_closed)
                if result is not place:
                    return result
            else:
                self.first_made = len(self.done)
                if result := (yield self.start(place)):
                    return result
                self.tried[id(place.node)] = result
        self.done.setdefault(id(place.node), (len(self.done), place.node))
        return place

    def likeness(self, place: Cursor) -> Hashable:
        """Its class, data and children, of which those just made count only by class and data."""
        found: list[object] = []
        stack = [(place.node, 0)]
        while stack:
            value, depth = stack.pop()
            shape = SHAPES[type(value)]
            if shape is None:
                found.append(_datum(value))
            elif depth and self.done.get(id(value), (self.first_made,))[0] < self.first_made:
                found.append(id(value))
            else:
                found.append(type(value))
                if depth < 2:
                    stack += [(part, depth + shape.is_node) for part in shape.split(value)]
        return tuple(found)


def _datum(value: object) -> object:
    """Users' objects are never compared, so any but plain data counts only by its class."""
    return repr(value) if isinstance(value, Number | str | bytes | Enum) else type(value)
