"""The parser's fast path: a cache of one-line ops, keyed by their text without value names.

Most ops take one line, and most lines differ from an earlier one only in their value names, their
location or a constant's number, so the earlier result is reused. Anything unusual, and every error,
is left to the parser.
"""

import re
from typing import Any, TypeAlias

from ..attributes import DictionaryAttr, Type
from ..attributes.locations import SourceLocation
from ..store.nodes import Head, OpNode
from .asm_parser import AsmParser
from .assembly import Assembly
from .errors import ParseError
from .numbers import Token, number_of, typed_number
from .parsed import ParsedOp
from .scanner import NAME, SPACE

# A result's name, the rest of the line, and the next token. That token is part of the key, since it
# told the parser that the op had ended.
_LINE = re.compile(
    rf"(?!}})(?:%({NAME}) *+= *+)?+([^\n]{{1,500}}+)\n{SPACE}(?=([\w$.]++|\{{-#|.|\Z))"
)
_VALUE = re.compile(f"%({NAME})")
_NUMBER = re.compile(r" (-?[0-9]++(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?+)?+) : ")
_LOC = " loc("
_MAX_LINES = 20_000

_Line: TypeAlias = tuple[Head, tuple[tuple[int, Type], ...]]
"""A head, and for each operand the index of its name in the split line, and its type."""


class LineCache:
    def __init__(self, scanner: AsmParser, assembly: Assembly) -> None:
        self._scanner = scanner
        self._assembly = assembly
        self._known: dict[tuple[Any, ...], _Line] = {}
        """By the next token and the text between names. The default dialect, if it matters, is
        paired with that key."""
        self._constants: dict[tuple[str, ...], tuple[_Line, Type]] = {}
        """The lines of constants, keyed without their numbers, and the type of the number."""

    def replay(self, dialect: str | None) -> None:
        """Add ops to the program for as long as their lines are in the cache."""
        scanner, assembly, known = self._scanner, self._assembly, self._known
        source, text = scanner.source, scanner.text
        nodes, values, floor = assembly.nodes, assembly.values, assembly.scope.floor
        while line := _LINE.match(text, scanner.position):
            result, code, following = line.groups()
            if _LOC in code:
                code, following, _ = code.partition(_LOC)
            pieces = _VALUE.split(code)
            key = following, *pieces[::2]
            cached = known.get(key) or known.get((dialect, key)) or self._constant(key)
            if cached is None:
                return
            head, wanted = cached
            operands = []
            for piece, expected in wanted:
                node = nodes[slot := values.get(pieces[piece], 0)]
                if slot < floor:
                    return
                if (node.head.types[0] if type(node) is OpNode else node.type) is not expected:
                    return
                operands.append(slot)
            if result and not head.types:
                return
            if following == _LOC:
                scanner.position = line.start(2) + len(code) + 1
                location = scanner.trailing_location(line.start(2))
            else:
                scanner.position = line.end()
                location = SourceLocation(source, line.start(2))
            slot = assembly.add_simple_op(head, tuple(operands), location)
            if result:
                assembly.define(result, slot, line.pos)

    def _constant(self, key: tuple[str, ...]) -> _Line | None:
        """The line of a new constant, made from that of another of its kind."""
        parts = _NUMBER.split(key[-1])
        if not (like := self._constants.get((*key[:-1], *parts[::2]))):
            return None
        ((name, types, _, attributes), operands), type = like
        try:
            value = typed_number(self._scanner, Token(parts[1], 0), type)
        except ParseError:
            return None
        head = Head(name, types, DictionaryAttr({"value": value}), attributes)
        cached = head, operands
        if len(self._known) < _MAX_LINES:
            self._known[key] = cached
        return cached

    def learn(
        self, dialect: str | None, start: int, name_at: int, end: int, head: Head, op: ParsedOp
    ) -> None:
        """Cache an op that ends at `end`, apart from its location, if it takes exactly one line."""
        text, uses = self._scanner.text, op.operands
        line = _LINE.match(text, start)
        if not line or line.start(2) != name_at or len(self._known) > _MAX_LINES:
            return
        code, located, _ = line[2].partition(_LOC)
        if end != (name_at + len(code) + 1 if located else line.end()) or line[3] == "loc":
            return
        places = [found.start() for found in _VALUE.finditer(text, name_at, name_at + len(code))]
        is_simple = len(head.types) < 2 and not any(use.number for use in uses)
        if not is_simple or places != sorted(use.at for use in uses):
            return
        pieces = _VALUE.split(code)
        operands = tuple(zip([2 * places.index(use.at) + 1 for use in uses], op.operand_types))
        key, cached = (located or line[3], *pieces[::2]), (head, operands)
        if not text.startswith(('"', head.name), name_at):
            self._known[dialect, key] = cached
            return
        self._known[key] = cached
        parts = _NUMBER.split(pieces[-1])
        # The number must be the value: not in a comment, nor in a dictionary that it overrides.
        is_plain = len(parts) == 3 and not re.search(r"/|(?<!<)\{", code)
        if is_plain and (number := number_of(head)):
            self._constants[*key[:-1], *parts[::2]] = cached, number.type
