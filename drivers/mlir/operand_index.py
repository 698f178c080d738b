"""Choosing among an op's rules by the ops that define its operands."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.operands import WIDE
from ...ir.mlir.store.registry import traits
from ...ir.mlir.store.version import Program
from ...strategies.rules import Rule


class Operands(NamedTuple):
    """What the index knows of an op's operands."""

    producers: tuple[str, ...]
    """The name of the op that defines each, or "" unless it is that op's first result."""
    repeats: bool
    """One of them may occur twice, or again as an operand of one of those ops."""


class OperandIndex(dict[tuple[Any, ...], tuple[Rule, ...]]):
    """The rules for one kind of op, indexed by its `Operands`.

    Most of a dialect's rules match a pair of ops, so few of them are called, and often none.
    """

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules

    def for_op(self, version: Program, node: OpNode, is_watched: bool) -> tuple[Rule, ...]:
        """Users who watch attempts are shown the near misses too: only `fed_by` counts then."""
        operands = set(node.operands)
        key: list[Any] = [is_watched, len(operands) < len(node.operands)]
        for slot in node.operands:
            source = version.content(slot)
            if type(source) is OpNode:
                key.append(source.head.name)
                if len(source.operands) > WIDE or not operands.isdisjoint(source.operands):
                    key[1] = True
            else:
                key.append("")
        return self[tuple(key)]

    def __missing__(self, key: tuple[Any, ...]) -> tuple[Rule, ...]:
        operands = Operands(key[2:], repeats=key[1])
        found = self[key] = tuple(rule for rule in self.rules if admits(rule, operands, key[0]))
        return found


def admits(rule: Rule, operands: Operands, is_watched: bool) -> bool:
    if rule.fed_by and not any(map(rule.fed_by, filter(None, operands.producers))):
        return False
    return is_watched or not rule.needs or rule.needs(operands)


def indexed(rules: Iterable[Rule]) -> tuple[Rule, ...] | OperandIndex:
    found = tuple(rules)
    return OperandIndex(found) if any(rule.fed_by or rule.needs for rule in found) else found


def only_if(
    *, fed_by: Callable[[str], bool] | None = None, needs: Callable[[Operands], bool] | None = None
) -> Callable[[Rule], Rule]:
    """Declare where a rule can apply: see `Rule.fed_by` and `Rule.needs`."""

    def promise(rule: Rule) -> Rule:
        vars(rule).update(fed_by=fed_by, needs=needs)
        return rule

    return promise


def is_constant(name: str) -> bool:
    return bool(name) and traits(name).constant


def constants(operands: Operands) -> list[bool]:
    """Which of the operands are constants."""
    return [*map(is_constant, operands.producers)]
