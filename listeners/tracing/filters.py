"""Filtering the entries of a trace by rule and by op."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ...ir.core.handle import Key
from ...ir.core.rewrite import Rewrite
from .pending import FailedAttempt


class Filter:
    """Accepts the entries of one of `rules` on one of `ops`. None means any rule, or any op."""

    def __init__(self, rules: Any, ops: Any) -> None:
        self._rules = None if rules is None else {_rule_name(each) for each in _as_iterable(rules)}
        self._ops = None if ops is None else [_head(each) for each in _as_iterable(ops)]

    def accepts(self, item: Rewrite | FailedAttempt) -> bool:
        rules, ops = self._rules, self._ops
        # A family's name, such as `tile`, matches each of its rules, such as `tile(32)`.
        if rules is not None and rules.isdisjoint((item.rule, item.rule.partition("(")[0])):
            return False
        return ops is None or any(_matches(item.place.ir_key, head) for head in ops)


def name_of(key: Key) -> str:
    return key.__name__ if isinstance(key, type) else key or ""


def _matches(key: Key, head: type | str) -> bool:
    if isinstance(head, str):
        return name_of(key) == head
    return isinstance(key, type) and issubclass(key, head)


def _as_iterable(given: Any) -> Iterable[Any]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _rule_name(rule: Any) -> str:
    for name in rule, getattr(rule, "name", None), getattr(rule, "__name__", None):
        if isinstance(name, str):
            return name
    raise TypeError(f"rules= takes rules or their names, not {rule!r}")


def _head(op: Any) -> type | str:
    head = getattr(op, "op_name", None) or op
    if not isinstance(head, type | str):
        raise TypeError(f"ops= takes the names or the classes of ops or nodes, not {op!r}")
    return head
