"""The calls that go from a lower layer of this package to a higher one. `__init__` sets them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .attributes import Attribute, Location, Type

parse_type: Callable[[str], Type]
"""A type may be given as text, and is pickled as text."""
parse_attribute: Callable[[str], Attribute]
parse_location: Callable[[str], Location]
to_text: Callable[[Any], str]
"""For `str(op)`."""
edit_events: Callable[..., Any]
"""The store's editor reports an edit as events, and events hold `Op` handles."""
