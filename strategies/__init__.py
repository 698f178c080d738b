"""Rules, and the combinators that say where and in what order to apply them."""

from ..ir.exports import deferred

if not deferred(__name__):
    from ..ir.failure import Failure
    from .basic import (
        apply_n,
        apply_until,
        choice,
        fail,
        identity,
        if_then_else,
        not_,
        observe,
        progress,
        repeat,
        repeat1,
        seq,
        try_,
        where,
    )
    from .budget import Diverged
    from .children import all_, child, congruence, one, some
    from .core import Strategy, combinator
    from .environments import Binders, binders
    from .everywhere import all_bottomup, all_topdown, alltd, downup, somebu, sometd, try_all
    from .groups import Group, register
    from .normal_forms import innermost, normalize
    from .places import at, label, stay
    from .recursion import fix
    from .rules import Rule, rule, strategy
    from .search import apply_once, bottomup, collect, count, matches, nth, topdown

__all__ = [
    "Binders",
    "Diverged",
    "Failure",
    "Group",
    "Rule",
    "Strategy",
    "all_",
    "all_bottomup",
    "all_topdown",
    "alltd",
    "apply_n",
    "apply_once",
    "apply_until",
    "at",
    "binders",
    "bottomup",
    "child",
    "choice",
    "collect",
    "combinator",
    "congruence",
    "count",
    "downup",
    "fail",
    "fix",
    "identity",
    "if_then_else",
    "innermost",
    "label",
    "matches",
    "normalize",
    "not_",
    "nth",
    "observe",
    "one",
    "progress",
    "register",
    "repeat",
    "repeat1",
    "rule",
    "seq",
    "some",
    "somebu",
    "sometd",
    "stay",
    "strategy",
    "topdown",
    "try_",
    "try_all",
    "where",
]
