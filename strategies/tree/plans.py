"""What a fused loop needs to know of each class, so that one look-up serves for a node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import define

from ...ir.tree.shapes import SHAPES
from ..rules import Rule
from .prefilter import Rules, Sieve

PATIENCE = 1000
"""A sieve takes milliseconds to make, so a class gets one only after this many tries in a run."""


@define
class Plan:
    """The `Shape` of a class, and the rules to try on its instances."""

    open: Callable[[Any], Any]
    join: Callable[[Any, list[Any]], Any]
    is_custom: bool
    rules: Rules
    sole: str | None
    """The field of a record that has one and no rules: with data there, it needs no visit."""
    patience: int
    """The tries that are left until `Run.sift` is due."""
    sieve: Sieve | None = None
    reach: int = 0


def make_plan(cls: type, admitted: Sequence[Rule]) -> Plan:
    rules: Rules = None
    for rule in reversed(admitted):
        rules = rule.function, rule.name, rules
    if (shape := SHAPES[cls]) is None:
        return Plan(lambda data: (), lambda data, parts: data, False, rules, None, PATIENCE)
    sole = None if rules else shape.sole
    return Plan(shape.open, shape.join, shape.is_custom, rules, sole, PATIENCE)
