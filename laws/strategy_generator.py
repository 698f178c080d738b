"""`strategies`: a generator of strategies, built from given rules."""

from __future__ import annotations

from functools import partial
from operator import or_, rshift
from typing import Any

from .. import strategies as s
from ..drivers.options import Rules, flatten
from .generator import Generator
from .terms import Form

_UNARY: tuple[Any, ...] = (
    *(s.try_, s.not_, s.where, s.progress, s.repeat, s.stay, s.one, s.some, s.all_),
    *(s.topdown, s.bottomup, s.apply_once, s.try_all, s.all_topdown, s.all_bottomup),
    *(s.alltd, s.sometd, s.somebu, s.normalize, s.innermost),
)


def strategies(rules: Rules, *, depth: int = 3) -> Generator:
    """Generate strategies from `rules`, `identity`, `fail` and the combinators. Some diverge."""
    rule_list = nonempty_rules(rules)
    leaves = [(f"rule {n}", each) for n, each in enumerate(rule_list * (1 + 4 // len(rule_list)))]
    leaves += [("identity", s.identity), ("fail", s.fail)]
    one, two = ("strategy",), ("strategy",) * 2
    forms = [Form(name, (), lambda leaf=each: leaf) for name, each in leaves]
    forms += [Form(each.__name__, one, each) for each in _UNARY]
    forms += [Form("child", one, partial(s.child, n), variant=n) for n in (0, 1, -1)]
    # All names are equally likely, so `|` and `>>` get several names to make them more frequent.
    forms += [Form(f"{op.__name__} {n}", two, op) for op in (or_, rshift) for n in range(6)]
    forms += [Form("if_then_else", one * 3, s.if_then_else)]
    return Generator("strategies(...)", "strategy", {"strategy": forms}, depth)


def nonempty_rules(rules: Rules) -> list[s.Strategy]:
    found = flatten(rules)
    if not found:
        raise ValueError("there are no rules to check")
    return found
