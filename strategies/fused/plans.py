"""What a fused loop needs to know of each class, so that one look-up serves for a node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from attrs import frozen

from ...ir.tree.shapes import SHAPES
from ..rules import Rule

Rules: TypeAlias = "tuple[Callable[[Any], Any], str, Rules] | None"
"""A cons list, which takes no iterator to go through: a rule's function, its name, and the rest."""


@frozen
class Plan:
    """The `Shape` of a class, and the rules to try on its instances."""

    open: Callable[[Any], Any]
    join: Callable[[Any, list[Any]], Any]
    is_custom: bool
    rules: Rules
    sole: str | None = None
    """The field of a record that has one and no rules: with data there, it needs no visit."""


def make_plan(cls: type, admitted: Sequence[Rule]) -> Plan:
    rules: Rules = None
    for rule in reversed(admitted):
        rules = rule.function, rule.name, rules
    if (shape := SHAPES[cls]) is None:
        return Plan(lambda data: (), lambda data, parts: data, False, rules)
    return Plan(shape.open, shape.join, shape.is_custom, rules, None if rules else shape.sole)
