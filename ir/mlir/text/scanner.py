"""Scanning on demand. MLIR's tokens depend on context, as in `0x4xf32` or a dialect's body."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeVar

from ..attributes.escaping import IDENTIFIER, unquote
from ..attributes.regexes import regex
from ..attributes.source import Source
from .decoding import error_at
from .errors import MAX_DIGITS, clipped

T = TypeVar("T")

SPACE = r"[ \t\n\r]*+(?://[^\n]*+[ \t\n\r]*+)*+"
NAME = r"[0-9]++|[A-Za-z_$.\-][A-Za-z0-9_$.\-]*+"
"""The name after a `%`, `^`, `#` or `!`."""

_OPEN_STRING = r'"(?:[^"\\\n\v\f]++|\\[nt"\\]|\\[0-9A-Fa-f]{2})*+'
_STRING_START = regex(_OPEN_STRING)
_UNSPLITTABLE = re.compile(rf"{IDENTIFIER.pattern}|\{{-#")  # `peek` must not match a prefix
_MARKS = frozenset([*'()[]<>},:=%^#!@"', "->"])  # these are never such a prefix
_space: Any = re.compile(SPACE).match  # it matches anywhere
_INTEGER = regex(r"-?(?:0x[0-9A-Fa-f]+|[0-9]++(?!\.))")
_BRACKET = regex(r'->|[<>()\[\]{}"\0]')
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
_TOKEN = regex(r"[%^#!@]?[\w$.]{1,40}|.", re.DOTALL)


class Scanner:
    """A position in the text. The `optional_...` methods consume nothing if they return None."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.position = 0
        """The offset of the next token."""
        self.move_to(0)

    def move_to(self, offset: int) -> None:
        """Move to the first token at or after `offset`."""
        self.position = _space(self.text, offset).end()

    @property
    def at_end(self) -> bool:
        """Whether all the text has been read."""
        return self.position >= len(self.text)

    def error(self, message: str, at: int | None = None) -> NoReturn:
        """Raise a `ParseError` at the offset `at`, or else at the next token."""
        raise error_at(self.source, self.position if at is None else at, message) from None

    def expected(self, what: str) -> NoReturn:
        """Raise a `ParseError` that says that `what` was expected, and what was found."""
        token = _TOKEN.match(self.text, self.position)
        if token is None:
            self.error(f"expected {what}, but the input ends", len(self.text.rstrip()))
        found = "a terminal colour code" if token[0] == "\x1b" else repr(token[0])
        self.error(f"expected {what}, but found {found}")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume and return a match of `pattern` at this position, if there is one."""
        found = pattern.match(self.text, self.position)
        if found:
            self.position = _space(self.text, found.end()).end()
        return found

    def peek(self, literal: str) -> bool:
        """Whether this punctuation or whole keyword comes next. It consumes nothing."""
        at = self.position
        if self.text[at : at + len(literal)] != literal:
            return False
        word = literal not in _MARKS and _UNSPLITTABLE.match(self.text, at)
        return not word or word[0] == literal

    def accept(self, literal: str) -> bool:
        """Consume this punctuation or keyword if it comes next, and return whether it did."""
        end = self.position + len(literal)
        if self.text[self.position : end] != literal:
            return False
        if literal not in _MARKS and not self.peek(literal):
            return False
        self.position = _space(self.text, end).end()
        return True

    def expect(self, literal: str) -> None:
        """Consume this punctuation or keyword, or raise a `ParseError`."""
        if not self.accept(literal):
            self.expected(f"'{literal}'")

    def optional_keyword(self) -> str | None:
        """Read a bare identifier, or return None if there is none here."""
        found = self.match(IDENTIFIER)
        return found[0] if found else None

    def keyword(self) -> str:
        """Parse a bare identifier."""
        return self.optional_keyword() or self.expected("a keyword")

    def optional_integer(self) -> int | None:
        """Read an integer, or return None if there is none here."""
        found = self.match(_INTEGER)
        return self.to_integer(found[0], found.start()) if found else None

    def integer(self) -> int:
        """Parse a decimal or hexadecimal integer."""
        value = self.optional_integer()
        return self.expected("an integer") if value is None else value

    def bounded_integer(self, low: int, high: int, what: str) -> int:
        """Parse an integer in `range(low, high)`. `what` names it in the error."""
        at, value = self.position, self.integer()
        if not low <= value < high:
            self.error(f"{what} is out of range", at)
        return value

    def to_integer(self, literal: str, at: int) -> int:
        if "x" in literal:
            return int(literal, 16)
        if len(literal) > MAX_DIGITS:
            self.error(f"a decimal integer is limited to {MAX_DIGITS:,} digits: use hex", at)
        return int(literal)

    def string(self) -> str:
        """Parse a string literal, and return its value."""
        start, end = self.skip_string()
        return unquote(self.text[start:end])

    def skip_string(self) -> tuple[int, int]:
        """Consume a string literal, and return the offsets of its start and end."""
        if not self.peek('"'):
            self.expected("a string")
        start, end = self.position, self._string_end(self.position)
        self.move_to(end)
        return start, end

    def _string_end(self, start: int) -> int:
        end = self.text.find('"', start + 1)
        if end - start > 1000 and all(self.text.find(c, start, end) < 0 for c in "\\\n\v\f"):
            return end + 1  # `find` is many times faster than a pattern on megabytes of hex
        found = _STRING_START.match(self.text, start)
        assert found is not None
        if self.text.startswith("\\", found.end()):
            self.error("unknown escape in string literal", found.end())
        if not self.text.startswith('"', found.end()):
            self.error("this string does not end on its line", start)
        return found.end() + 1

    def name(self, what: str) -> str:
        """Parse a bare identifier or a quoted name. `what` names it in the error."""
        return self.string() if self.peek('"') else self.optional_keyword() or self.expected(what)

    def optional_symbol(self) -> str | None:
        """Read `@name`, or return None if there is no `@` here."""
        if not self.peek("@"):
            return None
        self.position += 1
        return self.name("a symbol's name")

    def symbol(self) -> str:
        """Parse `@name` or `@"name"`, and return the name."""
        name = self.optional_symbol()
        return self.expected("a symbol such as '@name'") if name is None else name

    def items(self, close: str) -> Iterator[None]:
        """Yield before each item of a comma-separated list, then consume `close`."""
        if self.accept(close):
            return
        yield
        while self.accept(","):
            yield
        if not self.accept(close):
            self.expected(f"',' or '{close}'")

    def separated(self, item: Callable[[], T], open: str = "", close: str = "") -> list[T]:
        """Parse a comma-separated list of `item`. It may be empty only if it has brackets."""
        if open:
            self.expect(open)
        if close and self.accept(close):
            return []
        found = [item()]
        while self.accept(","):
            found.append(item())
        if close and not self.accept(close):
            self.expected(f"',' or '{close}'")
        return found

    def raw_brackets(self) -> str:
        """Consume and return a balanced `<...>`. Strings and `->` do not count as brackets."""
        start = offset = self.position
        opened: list[int] = []
        while found := _BRACKET.search(self.text, offset):
            mark, offset = found[0], found.end()
            if mark == '"':
                offset = self._string_end(found.start())
            elif mark in _CLOSERS:
                opened.append(found.start())
            elif mark != "->":
                wanted = _CLOSERS[self.text[opened.pop()]]
                if mark != wanted:
                    self.error(f"expected '{wanted}', but found {mark!r}", found.start())
                if not opened:
                    self.move_to(offset)
                    return self.text[start:offset]
        self.error(f"this {clipped(self.text[opened[-1]])} is never closed", opened[-1])
