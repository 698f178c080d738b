"""The combinators that do not move to another place."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..ir.core.events import Listener, as_listeners
from ..ir.core.failure import NO_MATCH, WRONG_HEAD, Failure
from ..ir.core.handle import Handle
from .budget import Budget, CycleDetector, checked
from .core import (
    Guarantees,
    Steps,
    Strategy,
    StrategyLike,
    all_local,
    as_strategy,
    combinator,
    constant,
    primitive,
    strategy,
)
from .heads import Heads
from .rules import RuleIndex


@constant
def identity() -> Strategy:
    """Succeed, and change nothing."""
    return primitive(lambda here, budget: here, Guarantees(local=True, infallible=True))


@constant
def fail() -> Strategy:
    """Never succeed."""
    failure = Failure("it always does", nearness=WRONG_HEAD)
    return primitive(lambda here, budget: failure, Guarantees(frozenset(), local=True))


@combinator
def seq(*strategies: StrategyLike) -> Strategy:
    """`a >> b`: run each on the result of the one before, and fail if any fails."""
    parts = tuple(map(as_strategy, strategies))

    def steps(here: Handle) -> Steps:
        for done, part in enumerate(parts):
            result = yield part, here
            if not result:
                return failed_step(result, done, len(parts))
            here = result
        return here

    heads = parts[0].heads if parts else None
    infallible = all(part.guarantees.infallible for part in parts)
    return strategy(steps, Guarantees(heads, all_local(*parts), infallible))


def failed_step(cause: Failure, done: int, count: int) -> Failure:
    nearness = cause.nearness + 3 * done  # a later part is a nearer miss
    return Failure(f"step {done + 1} of {count}", None, None, (cause,), nearness)


@combinator
def choice(*strategies: StrategyLike) -> Strategy:
    """`a | b`: try each on the original program, and return the first result that succeeds."""
    options = tuple(map(as_strategy, strategies))
    index = RuleIndex(options)

    def steps(here: Handle, budget: Budget) -> Steps:
        key, failures = here.ir_key, []
        for option in index[key]:
            if result := (yield option, here):
                return result
            failures.append(result)

        def causes() -> Iterator[Failure]:
            tried = iter(failures)
            for option in options:
                yield next(tried) if option.admits(key) else option.mismatch(here)

        nearness = max([failure.nearness for failure in failures], default=WRONG_HEAD)
        return Failure("no alternative applies", None, None, causes, nearness)

    plain = all(option.plain_rules is not None for option in options)
    rules = tuple(rule for each in options for rule in each.plain_rules or ()) if plain else None
    infallible = any(option.guarantees.infallible for option in options)
    return primitive(steps, Guarantees(any_head(*options), all_local(*options), infallible), rules)


@combinator
def try_(s: StrategyLike) -> Strategy:
    """`s | identity`."""
    return choice(s, identity)


@combinator
def if_then_else(condition: StrategyLike, then: StrategyLike, otherwise: StrategyLike) -> Strategy:
    """Run `then` on the result of `condition`, or run `otherwise` if `condition` fails.

    Unlike in `(condition >> then) | otherwise`, a failure of `then` is final.
    """
    c, t, e = map(as_strategy, (condition, then, otherwise))

    def steps(here: Handle) -> Steps:
        result = yield c, here
        return (yield (t, result) if result else (e, here))

    infallible = t.guarantees.infallible and e.guarantees.infallible
    return strategy(steps, Guarantees(any_head(c, e), all_local(c, t, e), infallible))


@combinator
def where(s: StrategyLike) -> Strategy:
    """Succeed if `s` does, but drop its edits."""
    test = as_strategy(s)

    def steps(here: Handle) -> Steps:
        return (yield test, here) and here

    return strategy(steps, Guarantees(test.heads, all_local(test)))


@combinator
def not_(s: StrategyLike) -> Strategy:
    """Succeed, changing nothing, exactly when `s` fails."""
    test = as_strategy(s)

    def steps(here: Handle) -> Steps:
        return Failure("what it negates succeeded") if (yield test, here) else here

    return strategy(steps, Guarantees(local=all_local(test)))


@combinator
def progress(s: StrategyLike) -> Strategy:
    """Like `s`, but fail if it makes no edit."""
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        result = yield inner, here
        if result and result.ir_version.step is here.ir_version.step:
            return Failure("it made no edit", nearness=NO_MATCH)
        return result

    return strategy(steps, Guarantees(inner.heads, all_local(inner)))


@combinator
def repeat(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`try_(progress(s) >> repeat(s))`: run `s` until it fails or makes no edit."""
    step = progress(s)
    guarantees = Guarantees(local=all_local(step), infallible=True)
    return limited(primitive(partial(_iterate, step, None), guarantees), max_steps)


@combinator
def repeat1(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`s >> repeat(s)`: like `repeat`, but fail if the first run of `s` fails."""
    return limited(seq(s, repeat(s)), max_steps)


@combinator
def apply_until(s: StrategyLike, done: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`where(done) | progress(s) >> apply_until(s, done)`: run `s` until `done` succeeds.

    It fails if `s` fails or makes no edit before that.
    """
    step, test = progress(s), where(done)
    guarantees = Guarantees(local=all_local(step, test))
    return limited(primitive(partial(_iterate, step, test), guarantees), max_steps)


def _iterate(step: Strategy, goal: Strategy | None, here: Handle, budget: Budget) -> Steps:
    """Run `step` until `goal` succeeds or, without a goal, until `step` fails."""
    cycles = CycleDetector(budget)
    unmet: Any = None
    while goal is None or not (unmet := (yield goal, here)):
        result = yield step, here
        if not result:
            if unmet is None:
                break
            return Failure("it stopped short", None, None, (unmet, result), result.nearness)
        cycles.add(here := result)
    return here


@combinator
def apply_n(s: StrategyLike, n: int) -> Strategy:
    """`s >> s >> ...`, n times. It fails if any of them fails."""
    if isinstance(s, int) or not isinstance(n, int):
        raise TypeError("apply_n takes a strategy and then a count, as in apply_n(s, 3)")
    step = as_strategy(s)

    def steps(here: Handle) -> Steps:
        for done in range(n):
            result = yield step, here
            if not result:
                return Failure(f"round {done + 1} of {n}", None, None, (result,), result.nearness)
            here = result
        return here

    return strategy(steps, step.guarantees if n > 0 else identity.guarantees)


@combinator
def observe(s: StrategyLike, *listeners: Listener) -> Strategy:
    """Like `s`, but `listeners` receive those of its edits that the whole run keeps."""
    inner, listeners = as_strategy(s), as_listeners(listeners)

    def steps(here: Handle) -> Steps:
        outer = here.ir_version.listeners
        assert outer is not None
        joined = outer.joined_by(listeners)
        for instrument in joined.instruments[len(outer.instruments) :]:
            instrument.before_run(here.ir_with_listeners(None))
        result = yield inner, here.ir_with_listeners(joined)
        return result and result.ir_with_listeners(outer)

    return strategy(steps, inner.guarantees)


def limited(inner: Strategy, max_steps: int | None) -> Strategy:
    """Like `inner`, but raise `Diverged` if it needs more than `max_steps` rewrites."""
    if max_steps is None:
        return inner
    checked(max_steps)

    def steps(here: Handle, budget: Budget) -> Steps:
        outer, rewrites, work = budget.limit, budget.rewrites, budget.work
        mine = (rewrites + max_steps, max_steps)
        budget.set_limit(min(outer, mine) if outer else mine)
        result = yield inner, here
        if not outer:  # towards the default limits, this whole run counts as one rewrite
            budget.rewrites, budget.work = rewrites + (budget.rewrites > rewrites), work
        budget.set_limit(outer)
        return result

    return primitive(steps, inner.guarantees)


def any_head(*strategies: Strategy) -> Heads:
    """The union of the strategies' heads."""
    if any(each.heads is None for each in strategies):
        return None
    return frozenset(head for each in strategies for head in each.heads or ())
