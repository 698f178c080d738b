"""Which entries a trace shows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ...ir.core.handle import Key
from ...ir.core.rewrite import Rewrite
from .live import Miss


class Filter:
    """Admits what one of `rules` did to one of `ops`. None stands for any."""

    def __init__(self, rules: Any, ops: Any) -> None:
        self._rules = None if rules is None else {_rule_name(each) for each in _several(rules)}
        self._ops = None if ops is None else [_head(each) for each in _several(ops)]

    def admits(self, item: Rewrite | Miss) -> bool:
        rules, ops = self._rules, self._ops
        # The name of a family, `tile`, stands for each of its rules, such as `tile(32)`.
        if rules is not None and rules.isdisjoint((item.rule, item.rule.partition("(")[0])):
            return False
        return ops is None or any(_is_a(item.before.ir_key, head) for head in ops)


def name_of(key: Key) -> str:
    return key.__name__ if isinstance(key, type) else key or ""


def _is_a(key: Key, head: type | str) -> bool:
    if isinstance(head, str):
        return name_of(key) == head
    return isinstance(key, type) and issubclass(key, head)


def _several(given: Any) -> Iterable[Any]:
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
