"""A listener that keeps what it hears."""

from typing import TextIO

from ..ir.events import Event, Listener
from ..ir.rewrites import Rewrite


class Trace(Listener):
    """Lists replacements, erasures, insertions and modifications in `events`.

    Given a `file`, it also writes a line for each as it arrives. With `keep=False` it only writes.
    """

    def __init__(self, file: TextIO | None = None, *, keep: bool = True) -> None:
        self.events: list[Event] = []
        self.rewrites: list[Rewrite] = []
        self._file = file
        self._keep = keep

    def _record(self, event: Event) -> None:
        if self._keep:
            self.events.append(event)
        if self._file is not None:
            print(event, file=self._file)

    on_replace = on_erase = on_insert = on_modify = _record

    def on_rewrite(self, rewrite: Rewrite) -> None:
        if self._keep:
            self.rewrites.append(rewrite)

    def __str__(self) -> str:
        return "\n".join(map(str, self.events))
