"""The `{-# ... #-}` sections of a file, which hold the data of `dense_resource` attributes."""

import re
from binascii import a2b_hex
from collections.abc import Iterator
from contextlib import suppress

from ..attributes.escaping import bare_or_quoted
from ..attributes.source import Source
from ..store.version import Preamble
from .errors import ParseError
from .reader import Reader
from .scanner import Scanner

_PIECE = 1 << 16
_MARK = re.compile(r'"|//[^\n]*|\{-#')
_USE = re.compile(r'dense_resource<\s*("(?:[^"\\]|\\.)*"|[^\s>]*)')
_EMPTY = re.compile(r"\{-#\s*dialect_resources\s*:\s*\{\s*builtin\s*:\s*\{\s*\}\s*\}\s*#-\}")


def section(
    scanner: Scanner,
    blobs: dict[str, bytes] | None = None,
    groups: list[dict[str, slice]] | None = None,
) -> slice:
    """Check `{-# dialect_resources: {group: {key: "value"}} #-}`, and return where it is.

    The builtin dialect's blobs are added to `blobs`, and the places of their entries to `groups`.
    """

    def key() -> str:
        name = scanner.name("a key")
        scanner.expect(":")
        return name

    def group(kind: str) -> None:
        is_builtin = (kind, key()) == ("dialect_resources", "builtin")
        scanner.expect("{")
        entries: dict[str, slice] = {}
        if groups is not None and is_builtin:
            groups.append(entries)
        for _ in scanner.items("}"):
            at, name = scanner.position, key()
            if not scanner.peek('"0x'):
                scanner.name("a resource's value")
                entries[name] = slice(at, scanner.position)
                continue
            start, end = scanner.skip_string()
            entries[name] = slice(at, end)
            if blobs is not None and is_builtin:
                with suppress(ValueError):  # reported if the data is asked for
                    blobs[name] = _from_hex(scanner.text, start + 3, end - 1)

    def part() -> None:
        if not (scanner.peek("dialect_resources") or scanner.peek("external_resources")):
            scanner.expected("'dialect_resources' or 'external_resources'")
        kind = key()
        scanner.separated(lambda: group(kind), "{", "}")

    start = scanner.position
    scanner.expect("{-#")
    if not scanner.peek("#-}"):
        scanner.separated(part)
    end = scanner.position
    scanner.expect("#-}")
    return slice(start, end + 3)


def _from_hex(text: str, start: int, end: int) -> bytes:
    """Decoded in pieces, which is twice as fast as copying all the digits first."""
    starts = range(start, end, _PIECE)
    return b"".join([a2b_hex(text[at : min(at + _PIECE, end)]) for at in starts])


def blob(reader: Reader, name: str) -> bytes | None:
    """The data of a resource. The first call searches the whole file, as blobs come at its end."""
    if reader.blobs is None:
        reader.blobs, scanner = {}, Scanner(reader.source)
        with suppress(ParseError):  # The parser reports errors in order, when it gets there.
            while found := _MARK.search(scanner.text, scanner.position):
                scanner.position = found.end() if found[0][0] == "/" else found.start()
                if found[0] == '"':
                    scanner.skip_string()
                elif found[0] == "{-#":
                    section(scanner, reader.blobs)
    reader.used_blobs.add(name)
    return reader.blobs.get(name)


def printed_sections(preamble: Preamble, body: str) -> Iterator[str]:
    """The sections of a file, less each blob that it used and that `body` no longer does."""
    used = set(_USE.findall(body)) if preamble.resources else set()
    unused = {name for name in preamble.resources if bare_or_quoted(name) not in used}
    for text, start, end in preamble.metadata.ranges:
        groups: list[dict[str, slice]] = []
        if unused:
            (scanner := Scanner(Source("", text))).move_to(start)
            section(scanner, groups=groups)
        pieces: list[str] = []
        for group in (group for group in groups if unused & group.keys()):
            kept = (text[at] for name, at in group.items() if name not in unused)
            pieces += text[start : min(at.start for at in group.values())], ",\n      ".join(kept)
            start = max(at.stop for at in group.values())
        printed = "".join([*pieces, text[start:end]])
        if not (pieces and _EMPTY.fullmatch(printed)):
            yield from (printed, "\n")
