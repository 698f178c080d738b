"""Tokens, read on demand: MLIR has no one token stream, as `0x4xf32` and dialects' bodies show."""

import re
from collections.abc import Callable, Iterator
from typing import NoReturn, TypeVar

from ..attributes.source import Source
from ..attributes.spelling import IDENTIFIER, unquote
from .decoding import error_at
from .errors import MAX_DIGITS, clipped

T = TypeVar("T")

SPACE = r"[ \t\n\r]*+(?://[^\n]*+[ \t\n\r]*+)*+"
NAME = r"[0-9]++|[A-Za-z_$.\-][A-Za-z0-9_$.\-]*+"
"""What follows a `%`, `^`, `#` or `!`."""

_OPEN_STRING = r'"(?:[^"\\\n\v\f]++|\\[nt"\\]|\\[0-9A-Fa-f]{2})*+'
_STRING_START = re.compile(_OPEN_STRING)
_WHOLE = re.compile(rf"{IDENTIFIER.pattern}|\{{-#")  # tokens whose start is not one too
_SPACE = re.compile(SPACE)
_INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|[0-9]++(?!\.))")
_BRACKET = re.compile(r'->|[<>()\[\]{}"\0]')
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(r"[%^#!@]?[\w$.]{1,40}|.", re.DOTALL)


class Scanner:
    """A place in the text. Methods called `optional_...` consume nothing when they give None."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.position = 0
        """The offset of the next token."""
        self.move_to(0)

    def move_to(self, offset: int) -> None:
        """Go to the first token at or after `offset`."""
        space = _SPACE.match(self.text, offset)
        assert space is not None
        self.position = space.end()

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.text)

    def error(self, message: str, at: int | None = None) -> NoReturn:
        """Raise a `ParseError` at an earlier `position`, or else at the next token."""
        raise error_at(self.source, self.position if at is None else at, message) from None

    def expected(self, what: str) -> NoReturn:
        token = _TOKEN.match(self.text, self.position)
        if token is None:
            self.error(f"expected {what}, but the input ends", len(self.text.rstrip()))
        self.error(f"expected {what}, but found {token[0]!r}")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume what `pattern` matches here, if it does."""
        found = pattern.match(self.text, self.position)
        if found:
            self.move_to(found.end())
        return found

    def peek(self, literal: str) -> bool:
        """Whether this punctuation, or this whole keyword, comes next."""
        if not self.text.startswith(literal, self.position):
            return False
        word = _WHOLE.match(self.text, self.position)
        return word is None or word[0] == literal

    def accept(self, literal: str) -> bool:
        if not self.peek(literal):
            return False
        self.move_to(self.position + len(literal))
        return True

    def expect(self, literal: str) -> None:
        if not self.accept(literal):
            self.expected(f"'{literal}'")

    def optional_keyword(self) -> str | None:
        found = self.match(IDENTIFIER)
        return found[0] if found else None

    def keyword(self) -> str:
        return self.optional_keyword() or self.expected("a keyword")

    def optional_integer(self) -> int | None:
        found = self.match(_INTEGER)
        return self.to_integer(found[0], found.start()) if found else None

    def integer(self) -> int:
        value = self.optional_integer()
        return self.expected("an integer") if value is None else value

    def bounded_integer(self, low: int, high: int, what: str) -> int:
        """An integer in `range(low, high)`."""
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
        if not self.peek('"'):
            self.expected("a string")
        start, end = self.position, self._string_end(self.position)
        self.move_to(end)
        return unquote(self.text[start:end])

    def _string_end(self, start: int) -> int:
        found = _STRING_START.match(self.text, start)
        assert found is not None
        if self.text.startswith("\\", found.end()):
            self.error("unknown escape in string literal", found.end())
        if not self.text.startswith('"', found.end()):
            self.error("this string does not end on its line", start)
        return found.end() + 1

    def name(self, what: str) -> str:
        """A keyword, or any name in quotes."""
        return self.string() if self.peek('"') else self.optional_keyword() or self.expected(what)

    def optional_symbol(self) -> str | None:
        """The name in `@name` or `@"name"`."""
        if not self.peek("@"):
            return None
        self.position += 1
        return self.name("a symbol's name")

    def symbol(self) -> str:
        name = self.optional_symbol()
        return self.expected("a symbol such as '@name'") if name is None else name

    def items(self, close: str) -> Iterator[None]:
        """Yield once for each item of a comma list, for the caller to read; consume `close`."""
        if self.accept(close):
            return
        yield
        while self.accept(","):
            yield
        if not self.accept(close):
            self.expected(f"',' or '{close}'")

    def separated(self, item: Callable[[], T], open: str = "", close: str = "") -> list[T]:
        """A comma list in brackets, which may be empty; or without them, of at least one."""
        if open:
            self.expect(open)
        if close:
            return [item() for _ in self.items(close)]
        found = [item()]
        while self.accept(","):
            found.append(item())
        return found

    def raw_brackets(self) -> str:
        """The text from the `<` that is next to its `>`. Only strings and `->` hide a bracket."""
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
