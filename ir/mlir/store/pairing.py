"""Which ops of a program that a tool has rewritten are still the ops that it was given.

A tool keeps an op's location, and gives a new op the location of the op that it came from. So a
location is evidence of origin, and only together with a name or a structure is it one of identity.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping
from typing import Any

from ..attributes import UNKNOWN_LOCATION, Location
from ..attributes.locations import CallSiteLocation
from .nodes import OpNode
from .registry import traits
from .traverse import Get, definer, members, nested_ops, parent_op


def origins_in(location: Location) -> list[Location]:
    """A location and those in it. An inlined op comes from the callee, and not from the call."""
    found, pending = [], [location]
    while pending:
        if (each := pending.pop()) != UNKNOWN_LOCATION:
            found.append(each)
        pending += each.children[:1] if isinstance(each, CallSiteLocation) else each.children[::-1]
    return list(dict.fromkeys(found))


class Pairing:
    """Pairs the nodes below `new_root`, which `new` reads, with those below `old_root`.

    `tags` has the location that the tool knew each old op and block argument by.
    """

    def __init__(
        self, old: Get, old_root: int, new: Get, new_root: int, tags: Mapping[int, Location]
    ) -> None:
        self.old, self.new, self.tags = old, new, tags
        self.old_ops, self.new_ops = nested_ops(old, old_root), nested_ops(new, new_root)
        self.kept: dict[int, int] = {}
        """For each new op, value, block or region that is an old one, the old one's slot."""
        self.taken: set[int] = set()
        self.tagged = defaultdict[Location, list[int]](list)
        """The old ops with each tag."""
        self.heirs = defaultdict[Location, list[int]](list)
        """The new ops that come from each tag."""
        self.namesakes = defaultdict[tuple[Location, str], tuple[list[int], dict[int, int]]](
            lambda: ([], {})
        )
        """For a tag and a name: the old ops, and the new ones with their positions."""
        self._unchanged = defaultdict[Hashable, deque[int]](deque)
        self._index()
        self._keep(new_root, old_root)
        for op in self.new_ops[1:]:
            if was := self._counterpart(op) or self._twin(op):
                self._keep(op, was)

    def _index(self) -> None:
        for op in self.new_ops[1:]:
            for origin in origins_in((node := self.new(op)).location):
                self.heirs[origin].append(op)
                news = self.namesakes[origin, node.head.name][1]
                news[op] = len(news)
        for op in self.old_ops[1:]:
            node, tag = self.old(op), self.tags[op]
            self.tagged[tag].append(op)
            olds, news = self.namesakes[tag, node.head.name]
            olds.append(op)
            key = tag if news else None, node.head, node.operands, _home(self.old, op)
            self._unchanged[key].append(op)

    def _counterpart(self, op: int) -> int:
        """The old op of the same origin, name and types, if the tool has made no more such ops."""
        node = self.new(op)
        for origin in origins_in(node.location):
            olds, news = self.namesakes[origin, node.head.name]
            if len(olds) == len(news) and self._fits(was := olds[news[op]], node):
                return was
        return 0

    def _twin(self, op: int) -> int:
        """An old op that is the same in all but its location, which a constant often loses."""
        node, kept = self.new(op), self.kept.get
        structure = node.head, tuple(map(kept, node.operands)), kept(_home(self.new, op))
        for origin in *origins_in(node.location), None:
            found = self._unchanged.get((origin, *structure))
            while found:
                if self._fits(was := found.popleft(), node):
                    return was
        return 0

    def _fits(self, was: int, node: OpNode) -> bool:
        old: OpNode = self.old(was)
        has_shape = (old.head.types, len(old.regions)) == (node.head.types, len(node.regions))
        return has_shape and was not in self.taken

    def _keep(self, op: int, was: int) -> None:
        node = self.new(op)
        pairs = [(op + n, was + n) for n in range(len(node.head.types) or 1)]
        for region, old_region in zip(node.regions, self.old(was).regions):
            pairs.append((region, old_region))
            free = dict.fromkeys(members(self.old, old_region))
            for block in members(self.new, region):
                old_block, arguments = self._block(block, old_region), self.new(block).arguments
                if old_block in free and len(self.old(old_block).arguments) == len(arguments):
                    del free[old_block]
                    pairs += [(block, old_block), *zip(arguments, self.old(old_block).arguments)]
        self.kept.update(pairs)
        self.taken.update(old for _, old in pairs)

    def _block(self, block: int, old_region: int) -> int:
        """The old block that a new one may be: the entry, or where its first op was."""
        node, entry = self.new(block), self.old(old_region).first
        if not node.previous:
            return int(entry)
        origins = origins_in(self.new(node.first).location) if node.first else []
        found = (self.old(op).parent for origin in origins for op in self.tagged[origin][:1])
        return next((each for each in found if each != entry), 0)

    def candidates(self, gone: int) -> list[int]:
        """The new ops that may stand for an old one that was not kept."""
        tag = self.tags[gone]
        olds, news = self.namesakes[tag, self.old(gone).head.name]
        if news:
            return [*news] if len(olds) == 1 else []
        heirs = dict.fromkeys(self.heirs[tag] if len(self.tagged[tag]) == 1 else ())
        outermost = (op for op in heirs if parent_op(self.new, op) not in heirs)
        found = [op for op in outermost if not traits(self.new(op).head.name).constant]
        is_remnant = len(found) == 1 and self._has_body_outside(gone, found[0])
        return [] if is_remnant else found

    def _has_body_outside(self, gone: int, heir: int) -> bool:
        """Whether the old op's body has outlived it, as a loop's does when it is unrolled."""
        if self.new(heir).regions:
            return False
        inside = nested_ops(self.old, gone)[1:]
        return any(op != heir for each in inside for op in self.heirs[self.tags[each]])

    def substitutes(self, users: Mapping[int, int]) -> dict[int, int]:
        """The new value that stands for each old one that is gone, going by what its users use.

        `users` has the new op for each old op that has one of the same name.
        """
        found: dict[int, int] = {}
        for was, user in users.items():
            before, after = self.old(was).operands, self.new(user).operands
            changed = {(v, w) for v, w in zip(before, after) if self.kept.get(w) != v}
            for v, w in changed if len(before) == len(after) else ():
                is_evident = len(changed) == 1 or self._is_made_from(w, v)
                if v not in self.taken and is_evident and self.old(v).type is self.new(w).type:
                    found[v] = w if found.get(v, w) == w else 0  # its users may disagree
        return found

    def _is_made_from(self, new: int, old: int) -> bool:
        """Whether a value's op is a duplicate of the old value's op, or has its origin there."""
        now, was = self.new(definer(self.new, new)), self.old(source := definer(self.old, old))
        if type(now) is not OpNode or type(was) is not OpNode:
            return bool(self.tags.get(old) == self.new(new).location)
        return now.head == was.head or self.tags[source] in origins_in(now.location)


def _home(get: Get, op: int) -> Any:
    """An op's block. For a constant, which passes move freely, the isolated op around it."""
    if not traits(get(op).head.name).constant:
        return get(op).parent
    while parent_op(get, op) and not traits(get(op := parent_op(get, op)).head.name).isolated:
        pass
    return op
