"""Legalizing trees. Children are converted before their parent."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from enum import Enum
from numbers import Number
from typing import Any

from attrs import Factory, define

from ....ir.core.failure import Failure
from ....ir.tree.cursor import Cursor
from .legalizer import Legalizer, Task, conversion_failure, not_legalized


@define(eq=False)
class NodeLegalizer(Legalizer[Cursor]):
    done: dict[int, tuple[int, Any]] = Factory(dict)
    """By `id`, each node that was visited and kept: its rank, and the node to keep it alive."""
    tried: dict[int, Failure] = Factory(dict)

    def convert(self, scope: Cursor) -> Task:
        latest = yield self._visit(scope, created=False)
        failures, stack = [], [latest]
        while stack:
            place = stack.pop()
            if not self.target.is_recursively_legal(place):
                legality = (
                    self.target.legality(place) if place.ir_shapes.is_node(place.node) else True
                )
                if self.target.must_convert(legality):
                    failures.append(not_legalized(place, legality, self.tried.get(id(place.node))))
                stack += reversed(list(place.children()))
        return conversion_failure(failures, "node") if failures else latest

    def legalize_results(self, old: Cursor, new: Cursor) -> Task:
        made = old.ir_spliced(new)
        return self._visit_each([old.ir_revisit(new)] if made is None else made, old, new, True)

    def _visit_each(
        self, places: Iterable[Cursor], start: Cursor, latest: Any, created: bool
    ) -> Task:
        for each in places:
            place = each.ir_revisit_child(latest)
            if place and not (latest := (yield self._visit(place, created))):
                return latest
        return start.ir_revisit(latest)

    def _visit(self, place: Cursor, created: bool) -> Task:
        if id(place.node) in self.done or self.target.is_recursively_legal(place):
            return place
        if not (place := (yield self._visit_each(place.children(), place, place, created))):
            return place
        if place.ir_shapes.is_node(place.node) and not (legality := self.target.legality(place)):
            if created:
                may_stay = not self.target.has_legal_list
                result = yield self.legalize_created(place, legality, may_stay)
                if result is not place:
                    return result
            else:
                self.first_created = len(self.done)
                if result := (yield self.legalize(place)):
                    return result
                self.tried[id(place.node)] = result
        self.done.setdefault(id(place.node), (len(self.done), place.node))
        return place

    def signature(self, place: Cursor) -> Hashable:
        """The node's class, data and children. New children count only by their class and data."""
        found: list[object] = []
        stack = [(place.node, 0)]
        while stack:
            value, depth = stack.pop()
            shape = place.ir_shapes[type(value)]
            if shape is None:
                found.append(_data_signature(value))
            elif depth and self.done.get(id(value), (self.first_created,))[0] < self.first_created:
                found.append(id(value))
            else:
                found.append(type(value))
                if depth < 2:
                    stack += [(part, depth + shape.is_node) for part in shape.split(value)]
        return tuple(found)


def _data_signature(value: object) -> object:
    """Plain data counts by its value. Other objects count by class, so `==` is never called."""
    return repr(value) if isinstance(value, Number | str | bytes | Enum) else type(value)
