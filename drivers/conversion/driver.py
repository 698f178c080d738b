"""The driver that converts a program until only what is legal is left."""

from __future__ import annotations

from collections.abc import Iterable

from ...ir.events import Listener
from ...ir.handle import Handle
from ...ir.ssa.op import Op
from ...ir.tree.cursor import Cursor
from ...strategies.budget import Budget
from ...strategies.core import Steps, Strategy, combinator
from ...strategies.rules import RuleIndex
from ..choosing import Rules, finished, flatten
from ..propagation import Keep
from .nodes import NodeSearch
from .ops import OpSearch
from .search import run
from .target import Entries, Target


@combinator
def convert(
    rules: Rules,
    *,
    legal: Entries = (),
    illegal: Entries = (),
    recursive: Entries = (),
    full: bool = False,
    keep: Keep | None = None,
    max_steps: int | None = None,
    listeners: Iterable[Listener] = (),
) -> Strategy:
    """Rewrite what is not legal, here and below, or fail and name all that stays illegal."""
    target, index = Target(legal, illegal, recursive, full), RuleIndex(flatten(rules))

    def apply(here: Handle, budget: Budget) -> Steps:
        if isinstance(here, Cursor):
            return run(NodeSearch(target, index, budget).convert(here))
        assert isinstance(here, Op)
        return run(OpSearch(target, index, budget, None).convert(here))

    return finished(
        Strategy(apply, local=False), listeners=listeners, keep=keep, max_steps=max_steps
    )
