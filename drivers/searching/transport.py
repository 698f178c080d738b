"""Handles that keep their labels on the way to another process."""

from __future__ import annotations

from typing import Any

from attrs import frozen

from ...ir import Cursor, Failure, Handle
from ...ir.core.notices import NOTICES
from ...ir.tree.cursor import path_indices


@frozen(eq=False)
class Parcel:
    """A label is a place in an old version, and a pickle has no history to track it through.

    So each is tracked before the journey, and put back by its address afterwards.
    """

    handle: Handle

    def __reduce__(self) -> tuple[Any, ...]:
        found = labels(self.handle).items()
        return _unpack, (self.handle, {n: p if type(p) is str else address(p) for n, p in found})


def labels(here: Handle) -> dict[str, Any]:
    """Each label's place or value in this version, or else the reason that it has none."""
    found = {}
    for name, place in sorted(here.ir_version.labels.items(), key=lambda item: item[0]):
        if name != NOTICES:
            now = place if isinstance(place, str) else place.track(here)
            found[name] = now.reason if isinstance(now, Failure) else now
    return found


def address(place: Any) -> tuple[type, Any]:
    """Where a place or a value is, in terms that hold in a pickled copy of its version."""
    return type(place), tuple(path_indices(place.ir_path)) if type(
        place
    ) is Cursor else place.ir_slot


def _unpack(here: Handle, addresses: dict[str, Any]) -> Parcel:
    for name, where in addresses.items():
        if isinstance(where, str):
            here = here.without_label(name, where)
        else:
            here = here.with_label(name, _find(here, *where))
    return Parcel(here)


def _find(here: Handle, kind: type, where: Any) -> Any:
    if not isinstance(here, Cursor):
        return kind(here.ir_version, where)
    place = Cursor(here.root, _version=here.ir_version)
    for index in where:
        place = place.ir_down((place.ir_path, index, place.ir_path[2] + 1))
    return place
