"""The parser's fast path: a cache of one-line ops, keyed by their text without value names.

Most ops take one line, and most lines differ from an earlier one only in their value names, or in a
constant's number, so the earlier result is reused. Anything unusual, and every error, is left to
the parser.
"""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from ..attributes import DictionaryAttr, Type
from ..attributes.locations import SourceLocation
from ..store.nodes import Head
from .assembly import Assembly
from .errors import ParseError
from .numbers import Token, number_of, typed_number
from .parsed import Use
from .reader import Reader
from .scanner import NAME, SPACE

# The next line's first token is part of the key, since it told the parser that the op had ended.
_LINE = re.compile(rf"([^\n]{{1,500}}+)\n{SPACE}(?=([\w$.]++|\{{-#|.|\Z))")
_VALUE = re.compile(f"%({NAME})")
_NUMBER = re.compile(r" (-?[0-9]++(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?+)?+) : ")
_MAX_LINES = 20_000

_Line: TypeAlias = tuple[Head, tuple[tuple[int, Type], ...], int | None]
"""A head. For each operand, the index of its name in the split line, and its type. Then the op
name's offset in the line, less the length of the result's name, or None without a result.

It is not a named tuple, since those are slow to unpack."""


class LineCache:
    def __init__(self, scanner: Reader, assembly: Assembly) -> None:
        self._scanner = scanner
        self._assembly = assembly
        self._known: dict[tuple[str | None, ...], _Line] = {}
        self._constants: dict[tuple[str | None, ...], tuple[_Line, Type]] = {}
        """The lines of constants, keyed without their numbers, and the type of the number."""

    def replay(self, dialect: str | None) -> None:
        """Add ops to the program for as long as their lines are in the cache."""
        scanner, assembly, known = self._scanner, self._assembly, self._known
        source, text, at = scanner.source, scanner.text, scanner.position
        nodes, values, floor = assembly.nodes, assembly.values, assembly.scope.floor
        while line := _LINE.match(text, at):
            pieces = _VALUE.split(line[1])
            cached = known.get(key := (dialect, line[2], *pieces[::2])) or self._constant(key)
            if cached is None:
                break
            head, wanted, gap = cached
            operands = []
            for piece, type in wanted:
                slot = values.get(pieces[piece], -1)
                if slot < floor or nodes[slot].type is not type:
                    scanner.position = at
                    return
                operands.append(slot)
            if gap is None:
                assembly.add_op(head, tuple(operands), SourceLocation(source, at))
            else:
                location = SourceLocation(source, at + len(pieces[1]) + gap)
                assembly.define(pieces[1], assembly.add_op(head, tuple(operands), location), at)
            at = line.end()
        scanner.position = at

    def _constant(self, key: tuple[Any, ...]) -> _Line | None:
        """The line of a new constant, made from that of another of its kind."""
        parts = _NUMBER.split(key[-1])
        if not (like := self._constants.get((*key[:-1], *parts[::2]))):
            return None
        ((name, types, _, attributes), operands, gap), type = like
        try:
            value = typed_number(self._scanner, Token(parts[1], 0), type)
        except ParseError:
            return None
        head = Head(name, types, DictionaryAttr({"value": value}), attributes)
        cached = head, operands, gap
        if len(self._known) < _MAX_LINES:
            self._known[key] = cached
        return cached

    def learn(
        self,
        dialect: str | None,
        start: int,
        name_at: int,
        head: Head,
        uses: Sequence[Use],
        types: Sequence[Type],
    ) -> None:
        """Cache the op that was just parsed from `start`, if it takes exactly one line."""
        text = self._scanner.text
        line = _LINE.match(text, start)
        if line is None or line.end() != self._scanner.position or len(self._known) > _MAX_LINES:
            return
        places = [found.start() for found in _VALUE.finditer(text, start, line.end(1))]
        expected = [start] * (name_at > start) + sorted(use.at for use in uses)
        if places != expected or len(head.types) > 1 or any(use.number for use in uses):
            return
        pieces = _VALUE.split(line[1])
        operands = tuple((2 * places.index(use.at) + 1, type) for use, type in zip(uses, types))
        gap = name_at - start - len(pieces[1]) if name_at > start else None
        key = dialect, line[2], *pieces[::2]
        cached = self._known[key] = head, operands, gap
        parts = _NUMBER.split(pieces[-1])
        # The number must be the value: not in a comment, nor in a dictionary that it overrides.
        is_plain = len(parts) == 3 and not re.search(r"/|(?<!<)\{", line[1])
        if is_plain and (number := number_of(head)):
            self._constants[*key[:-1], *parts[::2]] = cached, number.type
