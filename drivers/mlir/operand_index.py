"""Choosing among an op's rules by the ops that define its operands."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.registry import traits
from ...ir.mlir.store.version import Program
from ...strategies.rules import Rule

_Producers: TypeAlias = tuple[str | None, ...]


class OperandIndex(dict[_Producers, tuple[Rule, ...]]):
    """The rules for one kind of op, indexed by the names of the ops that define its operands.

    Most of a dialect's rules match a pair of ops, so only one or two of them are called.
    """

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules

    def for_op(self, version: Program, node: OpNode) -> tuple[Rule, ...]:
        names = []
        for slot in node.operands:
            source = version.content(slot)
            names.append(source.head.name if type(source) is OpNode else None)
        return self[tuple(names)]

    def __missing__(self, producers: _Producers) -> tuple[Rule, ...]:
        found = self[producers] = tuple(rule for rule in self.rules if admits(rule, producers))
        return found


def admits(rule: Rule, producers: _Producers) -> bool:
    test = rule.fed_by
    return test is None or any(name is not None and test(name) for name in producers)


def indexed(rules: Iterable[Rule]) -> tuple[Rule, ...] | OperandIndex:
    found = tuple(rules)
    return OperandIndex(found) if any(rule.fed_by for rule in found) else found


def fed_by(test: Callable[[str], bool]) -> Callable[[Rule], Rule]:
    """Declare that a rule fails unless an op whose name passes `test` defines some operand."""

    def promise(rule: Rule) -> Rule:
        vars(rule).update(fed_by=test)
        return rule

    return promise


def is_constant(name: str) -> bool:
    return traits(name).constant
