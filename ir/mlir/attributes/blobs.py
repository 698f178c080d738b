"""Large data inside attributes. It is compared by a digest, and becomes text only on demand."""

from collections.abc import Callable, Iterator
from hashlib import sha256

from .base import Printable, clear_caches

_PIECE = 1 << 15
"""Hex is made this many bytes at a time, so that only the whole attribute's text is large."""


def _digest(data: bytes) -> str:
    if len(data) > _PIECE:
        clear_caches()
    return f"\0{sha256(data).hexdigest()}\0"


class Blob(Printable):
    """Bytes that print as a hex string, or as the text that `spell` returns."""

    def __init__(self, data: bytes, spell: Callable[[], str] | None = None) -> None:
        self.data, self._spell = data, spell
        self._key, self._length = _digest(data), 2 * len(data) + 4

    @property
    def parts(self) -> Iterator[str]:
        if self._spell:
            yield self._spell()
            return
        yield '"0x'
        for start in range(0, len(self.data), _PIECE):
            yield self.data[start : start + _PIECE].hex().upper()
        yield '"'

    def __str__(self) -> str:
        return "".join(self.parts)


class Resource(Printable):
    """A blob in a file's `{-# ... #-}` section. It prints as its name, which is not unique."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data, self._key = name, data, name + _digest(data)

    @property
    def _section(self) -> str:
        """The text that defines it, which is pickled with an attribute."""
        return f'{{-# dialect_resources: {{builtin: {{{self.name}: "0x{self.data.hex()}"}}}} #-}}'

    def __str__(self) -> str:
        return self.name
