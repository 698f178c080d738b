"""Restricting a driver to some parts of a program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from ..ir.core.errors import IRError
from ..ir.core.handle import Handle
from ..strategies.core import Guarantees, Result, Steps, Strategy, strategy

Scope: TypeAlias = Handle | str | Iterable[Handle | str]
"""Places, each with all that is below it: handles of this or an earlier version, or labels."""


def places_of(scope: Scope) -> tuple[Handle | str, ...]:
    places = (scope,) if isinstance(scope, Handle | str) else tuple(scope)
    if not all(isinstance(place, Handle | str) for place in places):
        raise TypeError(f"a scope is a handle, a label or a list of them, not {scope!r}")
    return places


def within(places: tuple[Handle | str, ...], driver: Strategy) -> Strategy:
    """Run `driver`, which never fails, at each place in order. A place that is gone is skipped."""

    def steps(here: Handle) -> Steps:
        latest: Result = here
        for each in places:
            if latest and (place := _find(each, latest)):
                latest = yield driver, place
        return latest and here.ir_revisit(latest)

    return strategy(steps, Guarantees(infallible=True))


def _find(place: Handle | str, latest: Handle) -> Result:
    if isinstance(place, str):
        if place not in latest.ir_version.labels:
            raise IRError(f"in a driver's scope: {latest.labelled(place).reason}")  # type: ignore[union-attr]
        return latest.labelled(place)
    if not latest.ir_version.step.descends_from(place.ir_version.step):
        raise IRError(
            f"the scope {place.ir_describe()} is from an unrelated version of the program"
        )
    # Not `track`, which would follow a replaced op to the op that defines its replacement value.
    return place.ir_return(latest)
