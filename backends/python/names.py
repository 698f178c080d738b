"""Python identifiers for MLIR's names, which may be any text and need not be unique."""

from __future__ import annotations

import builtins
import keyword
import re

from .. import runtime

_RESERVED = frozenset([*keyword.kwlist, *dir(builtins), *runtime.NAMES, "fuel", "index"])
_TYPE_NAME = re.compile(r"(i|f|bf|tf)\d+(E\w+)?")


class Names:
    """Allocates identifiers that differ from each other and from those of the outer scope."""

    def __init__(self, outer: Names | None = None) -> None:
        self._outer = outer
        self._taken: dict[str, int] = {}

    def fresh(self, hint: str | None) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", hint or "")[:40].strip("_")
        name = stem = stem if stem[:1].isalpha() else f"v{stem}"
        while name in self:
            self._taken[stem] = self._taken.get(stem, 0) + 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 0
        return name

    def __contains__(self, name: str) -> bool:
        if name in self._taken or name in _RESERVED or _TYPE_NAME.fullmatch(name):
            return True
        return self._outer is not None and name in self._outer
