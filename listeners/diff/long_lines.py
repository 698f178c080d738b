"""The text of an op with many operands, kept up to date without printing the op again."""

from __future__ import annotations

import re
from collections import defaultdict

from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.operands import substitutions
from ...ir.mlir.store.version import Program
from .names import StableNames

_MARKED = re.compile(r"\0([0-9]+)\0")  # no op's text has a null character


def marked(slot: int) -> str:
    """What to print in place of an operand's name."""
    return f"\0{slot}\0"


class LongLine:
    """It is for an op whose text depends on its operands only through their names and types."""

    def __init__(self, op: OpNode, marked_text: str, program: Program, names: StableNames) -> None:
        self._op = op
        self._pieces = _MARKED.split(marked_text)
        self._places: defaultdict[int, list[int]] = defaultdict(list)
        for at in range(1, len(self._pieces), 2):
            self._places[slot := int(self._pieces[at])].append(at)
            self._pieces[at] = names.value(slot)
        self._types = {slot: program.node(slot).type for slot in self._places}

    def follow(self, op: OpNode, program: Program, names: StableNames) -> bool:
        """Go to a later version of the op, if its only news is other operands of the same types."""
        pairs = substitutions(self._op.operands, op.operands)
        if pairs is None or op.head is not self._op.head or op.born is not self._op.born:
            return False
        for old, new in pairs:
            places, type_ = self._places.pop(old), self._types.pop(old)
            value = program.node(new)
            if getattr(value, "type", None) is not type_:  # which an erased value does not have
                return False
            self._places[new] += places
            self._types[new], name = type_, names.value(new)
            for at in places:
                self._pieces[at] = name
        self._op = op
        return True

    def __str__(self) -> str:
        return "".join(self._pieces)
