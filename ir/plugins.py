"""What installed packages offer: dialects, groups and passes."""

from typing import Any


def entry_points(group: str) -> dict[str, Any]:
    """The entry points of one group, by name."""
    from importlib import metadata  # slow to import, and trees never need it

    return {entry.name: entry for entry in metadata.entry_points(group=group)}
