"""What a fused loop needs to know of each class, so that one look-up serves for a node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import define

from ...ir.tree.shape import Shape
from ..rules import Rule
from .prefilter import Prefilter, Rules

WARM_UP = 1000
"""A prefilter takes milliseconds to make, so a class gets one only after this many attempts."""


@define
class Plan:
    """The `Shape` of a class, and the rules to try on its instances."""

    open: Callable[[Any], Any]
    join: Callable[[Any, list[Any]], Any]
    is_custom: bool
    adopts: bool
    rules: Rules
    sole: str | None
    """The only field of a record that has no rules. If it holds data, the record is skipped."""
    warm_up: int
    """How many attempts are left until the prefilter is made."""
    prefilter: Prefilter | None = None
    looks_far: Callable[[Any], bool] | None = None
    reach: int = 0
    height: int = 1
    """How many levels of `reach` an instance counts as."""


def make_plan(shape: Shape | None, admitted: Sequence[Rule]) -> Plan:
    rules: Rules = None
    for rule in reversed(admitted):
        rules = rule.function, rule.name, rules
    if shape is None:
        return Plan(lambda data: (), lambda data, parts: data, False, False, rules, None, WARM_UP)
    sole = None if rules else shape.sole
    return Plan(shape.open, shape.join, shape.is_custom, bool(shape.adopt), rules, sole, WARM_UP)
