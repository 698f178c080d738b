"""Naming values and blocks for the printer: keep the user's names, and make them unique.

A name is reserved from its first appearance to the end of its value's region, so sibling regions
can each have their own `%i`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..attributes.regexes import regex
from ..store.nodes import OpNode
from ..store.version import Program
from .scanner import NAME

_LEGAL = re.compile(NAME).fullmatch
_ILLEGAL_CHARACTER = regex(r"[^A-Za-z0-9_$.\-]")


def linked(program: Program, first: int) -> Iterator[tuple[int, Any]]:
    """The slot and node of each op of a block, or each block of a region."""
    while first:
        node = program.node(first)
        yield first, node
        first = node.next


def _is_legal(name: str) -> bool:
    return (name.isascii() and (name.isdigit() or name.isidentifier())) or bool(_LEGAL(name))


def legalize_name(name: str) -> str:
    if _is_legal(name):
        return name
    name = _ILLEGAL_CHARACTER.sub("_", name)
    return name if _is_legal(name) else f"_{name}"


class Names:
    def __init__(self, program: Program, root: int) -> None:
        self._program = program
        self._root = root
        self.values: dict[int, str] = {}
        """The text of a use of each value that has a name so far."""
        self._groups: dict[int, str] = {}
        self._taken: set[str] = set()
        self._by_block: defaultdict[int, list[str]] = defaultdict(list)
        self._counters: defaultdict[str, int] = defaultdict(int)
        self._labels: dict[int, str] = {}
        self._taken_labels: defaultdict[int, set[str]] = defaultdict(set)

    def value(self, slot: int) -> str:
        if slot not in self.values:
            node = self._program.node(slot)
            owner = slot if isinstance(node, OpNode) else node.owner
            if isinstance(op := self._program.node(owner), OpNode):
                self.results(owner, op)
            else:
                self.values[slot] = f"%{self._claim(slot, node.name, owner, 'arg')}"
        return self.values[slot]

    def results(self, slot: int, op: OpNode) -> str:
        """The text before the `=` of an op that has results."""
        count = len(op.head.types)
        if count == 1:
            name = self.values.get(slot)
            if name is None:
                name = self.values[slot] = f"%{self._claim(slot, op.name, op.parent)}"
            return name
        if slot not in self._groups:
            node = self._program.node
            starts = [at for at in range(slot, slot + count) if at == slot or node(at).name]
            groups = map(range, starts, [*starts[1:], slot + count])
            self._groups[slot] = ", ".join(self._group(group, op.parent) for group in groups)
        return self._groups[slot]

    def _group(self, slots: range, block: int) -> str:
        name = f"%{self._claim(slots[0], self._program.node(slots[0]).name, block)}"
        for number, slot in enumerate(slots):
            self.values[slot] = f"{name}#{number}" if len(slots) > 1 else name
        return f"{name}:{len(slots)}" if len(slots) > 1 else name

    def _claim(self, slot: int, name: str | None, block: int, stem: str = "") -> str:
        """Choose the name of a value of `block`, or of the group of results that it starts."""
        if not name:
            name = self._fresh(stem)
        elif name in self._taken or not _is_legal(name):
            name = legalize_name(name)
            if name in self._taken or name in self._existing:
                name = self._fresh(stem if name.isdigit() else f"{name}_")
        self._taken.add(name)
        self._by_block[block].append(name)
        return name

    def _fresh(self, stem: str) -> str:
        while True:
            name = f"{stem}{self._counters[stem]}"
            self._counters[stem] += 1
            if name not in self._taken and name not in self._existing:
                return name

    @cached_property
    def _existing(self) -> set[str | None]:
        """Every name in the op being printed, so that a fresh name never takes a later one."""
        program, node = self._program, self._program.node
        found: set[str | None] = set()
        pending = [self._root]
        while pending:
            if not (slot := pending.pop()):
                continue
            op = node(slot)
            found.add(op.name)
            if len(op.head.types) > 1:
                found.update([node(slot + n).name for n in range(1, len(op.head.types))])
            pending.append(0 if slot == self._root else op.next)
            for region in op.regions:
                for _, block in linked(program, node(region).first):
                    found.update([node(argument).name for argument in block.arguments])
                    pending.append(block.first)
        return found

    def release(self, block: int) -> None:
        """Free the names of a block's values, at the end of its region."""
        self._taken.difference_update(self._by_block.pop(block, ()))

    def label(self, slot: int) -> str:
        if slot not in self._labels:
            block = self._program.node(slot)
            taken = self._taken_labels[block.parent]
            number = len(taken)
            name = legalize_name(block.name) if block.name else f"bb{number}"
            while name in taken:
                name = f"bb{number}"
                number += 1
            taken.add(name)
            self._labels[slot] = f"^{name}"
        return self._labels[slot]
