"""Large data inside attributes. It is compared by a digest, and becomes text only on demand."""

from functools import cached_property

from .base import Printable


def _digest(data: bytes) -> str:
    from hashlib import sha256  # most programs have no large data, and start sooner without it

    return f"\0{sha256(data).hexdigest()}\0"


class Blob(Printable):
    """Bytes that print as a hex string."""

    def __init__(self, data: bytes) -> None:
        self.data, self._key, self._length = data, _digest(data), 2 * len(data) + 4

    @cached_property
    def _text(self) -> str:
        return f'"0x{self.data.hex().upper()}"'

    def __str__(self) -> str:
        return self._text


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
