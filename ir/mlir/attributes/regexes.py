"""Regular expressions that are compiled on first use, since a short run needs few of them."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, text: str, flags: int) -> None:
        self._arguments = text, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._arguments), name)
        setattr(self, name, found)
        return found


def regex(text: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. Use the result's methods: the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Lazy(text, flags))
