"""The algebraic laws of the strategy combinators."""

from __future__ import annotations

from attrs import frozen

from ..drivers.options import Rules
from ..ir import Cursor
from ..listeners.diff.source import Show
from ..strategies import (
    all_,
    all_bottomup,
    all_topdown,
    alltd,
    apply_once,
    bottomup,
    child,
    choice,
    fail,
    identity,
    if_then_else,
    innermost,
    normalize,
    not_,
    one,
    progress,
    repeat,
    seq,
    some,
    somebu,
    sometd,
    stay,
    topdown,
    try_,
    try_all,
    where,
)
from .equations import Equation, format_equation, search_equation
from .generator import Inputs, as_generator
from .handles import Key, as_handle
from .reports import Report
from .strategy_generator import nonempty_rules


@frozen(repr=False)
class Law:
    """An equation that holds for all pure, terminating strategies. It prints as the equation."""

    equation: Equation
    on_ssa: bool = True
    """False if the law needs a rewrite to leave its siblings alone, which only trees guarantee."""
    with_splices: bool = True
    """False if it needs a child to stay one child. Then `check` sets aside what splices."""

    def check(
        self,
        rules: Rules,
        inputs: Inputs,
        *,
        key: Key | None = None,
        show: Show | None = None,
        cases: int = 100,
        seed: int = 0,
    ) -> Report:
        """Check this law as `check_equation` does."""
        __tracebackhide__ = True
        options = key, show, cases, seed
        return search_equation(
            self.equation, rules, inputs, *options, with_splices=self.with_splices
        )

    @property
    def __name__(self) -> str:  # pytest uses this as the ID of a test parameter
        return repr(self)

    def __repr__(self) -> str:
        return format_equation(self.equation)


def laws_for(inputs: Inputs) -> list[Law]:
    """Return the laws that hold in the IR of `inputs`."""
    generator = as_generator(inputs, 0)
    sample = generator.build(generator.smallest(generator.forms[generator.root][0]))
    return [law for law in _LAWS if law.on_ssa or isinstance(as_handle(sample), Cursor)]


def check_laws(
    rules: Rules,
    inputs: Inputs,
    *,
    key: Key | None = None,
    show: Show | None = None,
    cases: int = 100,
    seed: int = 0,
) -> list[Report]:
    """Check each law in `laws_for(inputs)`, using strategies built from `rules`."""
    __tracebackhide__ = True
    rule_list, generator = nonempty_rules(rules), as_generator(inputs, seed)
    return [
        law.check(rule_list, generator, key=key, show=show, cases=cases, seed=seed)
        for law in laws_for(generator)
    ]


_LAWS = (
    # Sequence
    Law(lambda s, t, u: (seq(seq(s, t), u), seq(s, seq(t, u)))),
    Law(lambda s: (identity >> s, s)),
    Law(lambda s: (s >> identity, s)),
    Law(lambda s: (fail >> s, fail)),
    Law(lambda s: (s >> fail, fail)),
    # Choice
    Law(lambda s, t, u: (choice(choice(s, t), u), choice(s, choice(t, u)))),
    Law(lambda s: (fail | s, s)),
    Law(lambda s: (s | fail, s)),
    Law(lambda s: (identity | s, identity)),
    Law(lambda s: (s | s, s)),
    Law(lambda s, t: (s | t | s, s | t)),
    Law(lambda s, t, u: (s >> (t | u), s >> t | s >> u)),
    Law(lambda s, t, u: ((s | t) >> u, s >> u | not_(s) >> t >> u)),
    Law(lambda s, t: (if_then_else(s, identity, t), s | t)),
    Law(lambda s: (try_(try_(s)), try_(s))),
    Law(lambda s, t: (try_(s) | t, try_(s))),
    Law(lambda s, t: (try_(s | t), s | try_(t))),
    # Repetition, which stops when there is no progress
    Law(lambda s: (repeat(s) >> repeat(s), repeat(s))),
    Law(lambda: (repeat(fail), identity)),
    Law(lambda s: (repeat(s) >> progress(s), fail)),
    Law(lambda s: (repeat(try_(s)), repeat(s))),
    # Predicates
    Law(lambda s: (not_(not_(s)), where(s))),
    Law(lambda s, t: (not_(s | t), not_(s) >> not_(t))),
    Law(lambda s: (where(s) >> s, s)),
    Law(lambda s: (not_(s) >> s, fail)),
    Law(lambda s, t: (where(s) >> where(t), where(t) >> where(s))),
    # One-level traversals
    Law(lambda: (all_(identity), identity)),
    Law(lambda: (one(fail), fail)),
    Law(lambda: (some(fail), fail)),
    Law(lambda: (all_(fail), not_(child(0, identity)))),
    Law(lambda: (one(identity), child(0, identity))),
    Law(lambda s, t: (all_(s) >> all_(t), all_(stay(s) >> t)), on_ssa=False, with_splices=False),
    Law(
        lambda s, t: (child(0, s) >> child(0, t), child(0, stay(s) >> t)),
        on_ssa=False,
        with_splices=False,
    ),
    Law(lambda s, t: (child(0, s) | child(0, t), child(0, s | t))),
    Law(lambda s: (not_(one(s)), all_(not_(s)))),
    Law(lambda s: (not_(all_(s)), one(not_(s))), on_ssa=False),
    Law(lambda s: (not_(all_(where(s))), one(not_(s)))),
    Law(lambda s: (not_(some(s)), not_(one(s)))),
    Law(lambda s: (some(s), where(one(s)) >> all_(try_(s)))),
    Law(lambda s: (try_(some(s)), all_(try_(s)))),
    # Traversals
    Law(lambda s: (try_(sometd(s)), alltd(s))),
    Law(lambda s: (topdown(s), stay(apply_once(s)))),
    Law(lambda s: (topdown(topdown(s)), topdown(s))),
    Law(lambda s: (bottomup(bottomup(s)), bottomup(s))),
    Law(lambda: (topdown(identity), identity)),
    Law(lambda: (bottomup(identity), identity)),
    Law(lambda: (alltd(fail), identity)),
    Law(lambda s: (where(bottomup(s)), where(topdown(s)))),
    Law(lambda s: (where(sometd(s)), where(topdown(s)))),
    Law(lambda s: (where(somebu(s)), where(topdown(s)))),
    Law(lambda s: (not_(topdown(s)), all_topdown(not_(s)))),
    Law(lambda s: (try_all(s), all_bottomup(try_(s)))),
    # Normal forms
    Law(lambda s: (innermost(s), repeat(bottomup(progress(s))))),
    Law(lambda s: (normalize(s), repeat(topdown(progress(s))))),
    Law(lambda s: (normalize(s) >> normalize(s), normalize(s))),
    Law(lambda s: (normalize(topdown(progress(s))), normalize(s))),
    Law(lambda s: (normalize(s) >> topdown(progress(s)), fail)),
    Law(lambda s: (innermost(s) >> topdown(progress(s)), fail)),
)
