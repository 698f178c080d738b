"""Sending a handle to another process together with its labels."""

from __future__ import annotations

from typing import Any

from attrs import frozen

from ...ir import Cursor, Failure, Handle, Op, Value
from ...ir.core.history import Step, Version
from ...ir.core.notices import NOTICES


@frozen(eq=False)
class PortableHandle:
    """A handle that keeps its labels when it is pickled.

    A label refers to a place in an earlier version, and a pickle has no history to track it with.
    So each label is tracked to the current version first, and restored from its address.
    """

    handle: Handle

    def __reduce__(self) -> tuple[Any, ...]:
        found = labels(self.handle).items()
        addresses = {name: _address(place) for name, place in found}
        return _restore, (_without_history(self.handle), addresses)


def labels(here: Handle) -> dict[str, Any]:
    """Each label's place or value in this version, or the reason why it has none."""
    found = {}
    for name, place in sorted(here.ir_version.labels.items(), key=lambda item: item[0]):
        if name != NOTICES:
            now = place if isinstance(place, str) else place.track(here)
            found[name] = now.reason if isinstance(now, Failure) else now
    return found


def _without_history(place: Any) -> Any:
    """Ops and cursors already drop their history when they are pickled. Other handles do not."""
    return place if isinstance(place, Op | Cursor) else place.ir_with_version(Version(Step()))


def _address(place: Any) -> Any:
    """A picklable way to find a place or a value again in a copy of its version."""
    if isinstance(place, Op | Value):
        return type(place), place.ir_slot
    if isinstance(place, Cursor):
        return Cursor, place.ir_position
    return place if isinstance(place, str) else _without_history(place)


def _restore(here: Handle, addresses: dict[str, Any]) -> PortableHandle:
    for name, address in addresses.items():
        if isinstance(address, str):
            here = here.without_label(name, address)
        else:
            here = here.with_label(name, _find(here, address))
    return PortableHandle(here)


def _find(here: Handle, address: Any) -> Any:
    if not isinstance(here, Op | Cursor):
        return address.ir_with_version(here.ir_version)
    kind, position = address
    if isinstance(here, Op):
        return kind(here.ir_version, position)
    return here.ir_at(position)
