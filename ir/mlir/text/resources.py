"""The `{-# ... #-}` sections of a file, which hold the data of `dense_resource` attributes."""

import re
from binascii import a2b_hex
from contextlib import suppress

from .errors import ParseError
from .reader import Reader
from .scanner import Scanner

_MARK = re.compile(r'"|//[^\n]*|\{-#')


def section(scanner: Scanner, blobs: dict[str, bytes] | None = None) -> slice:
    """Check `{-# dialect_resources: {group: {key: "value"}} #-}`, and return where it is.

    The builtin dialect's blobs are added to `blobs`.
    """

    def key() -> str:
        name = scanner.name("a key")
        scanner.expect(":")
        return name

    def group(kind: str) -> None:
        is_builtin = (kind, key()) == ("dialect_resources", "builtin")
        scanner.expect("{")
        for _ in scanner.items("}"):
            name = key()
            if not scanner.peek('"0x'):
                scanner.name("a resource's value")
                continue
            start, end = scanner.skip_string()
            if blobs is not None and is_builtin:
                with suppress(ValueError):  # reported if the data is asked for
                    blobs[name] = a2b_hex(scanner.text[start + 3 : end - 1])

    def groups() -> None:
        if not (scanner.peek("dialect_resources") or scanner.peek("external_resources")):
            scanner.expected("'dialect_resources' or 'external_resources'")
        kind = key()
        scanner.separated(lambda: group(kind), "{", "}")

    start = scanner.position
    scanner.expect("{-#")
    if not scanner.peek("#-}"):
        scanner.separated(groups)
    end = scanner.position
    scanner.expect("#-}")
    return slice(start, end + 3)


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
    return reader.blobs.get(name)
