"""The combinators that stay at one place."""

from __future__ import annotations

from collections.abc import Iterator

from ..ir.core.events import Listener, as_listeners
from ..ir.core.failure import NO_MATCH, WRONG_HEAD, Failure
from ..ir.core.handle import Handle, Key
from .budget import Budget, CycleDetector, checked
from .core import Heads, Steps, Strategy, StrategyLike, as_strategy, combinator, constant


@constant
def identity() -> Strategy:
    """Succeed, and change nothing."""
    return Strategy(lambda here, budget: here, sure=True)


@constant
def fail() -> Strategy:
    """Never succeed."""
    return Strategy(
        lambda here, budget: Failure("it always does", nearness=WRONG_HEAD), frozenset()
    )


@combinator
def seq(*strategies: StrategyLike) -> Strategy:
    """Run each on the result of the one before, and fail if any does: `a >> b`."""
    steps = tuple(map(as_strategy, strategies))

    def apply(here: Handle, budget: Budget) -> Steps:
        for done, step in enumerate(steps):
            result = yield step, here
            if not result:
                nearness = result.nearness + 3 * done
                return Failure(f"step {done + 1} of {len(steps)}", None, None, (result,), nearness)
            here = result
        return here

    heads = steps[0].heads if steps else None
    return Strategy(
        apply, heads, _all_local(*steps), all(step.guarantees.infallible for step in steps)
    )


@combinator
def choice(*strategies: StrategyLike) -> Strategy:
    """Run the first that succeeds, each on the original: `a | b`."""
    options = tuple(map(as_strategy, strategies))
    index: dict[Key, tuple[Strategy, ...]] = {}

    def apply(here: Handle, budget: Budget) -> Steps:
        key = here.ir_key
        if key not in index:
            index[key] = tuple(option for option in options if option.admits(key))
        failures = []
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
    rules = (
        tuple(rule for option in options for rule in option.plain_rules or ()) if plain else None
    )
    sure = any(option.guarantees.infallible for option in options)
    return Strategy(apply, _any_head(*options), _all_local(*options), sure, rules)


@combinator
def try_(s: StrategyLike) -> Strategy:
    """`s | identity`."""
    return choice(s, identity)


@combinator
def if_then_else(condition: StrategyLike, then: StrategyLike, otherwise: StrategyLike) -> Strategy:
    """Run `then` on the result of `condition`, or `otherwise` if that fails.

    Unlike in `(condition >> then) | otherwise`, a failure of `then` is final.
    """
    c, t, e = map(as_strategy, (condition, then, otherwise))

    def apply(here: Handle, budget: Budget) -> Steps:
        result = yield c, here
        return (yield (t, result) if result else (e, here))

    return Strategy(
        apply,
        _any_head(c, e),
        _all_local(c, t, e),
        t.guarantees.infallible and e.guarantees.infallible,
    )


@combinator
def where(s: StrategyLike) -> Strategy:
    """Succeed if `s` does, but drop what it did."""
    test = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        return (yield test, here) and here

    return Strategy(apply, test.heads, test.guarantees.local)


@combinator
def not_(s: StrategyLike) -> Strategy:
    """Succeed, changing nothing, exactly when `s` fails."""
    test = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        return Failure("what it negates succeeded") if (yield test, here) else here

    return Strategy(apply, local=test.guarantees.local)


@combinator
def progress(s: StrategyLike) -> Strategy:
    """Like `s`, but fail if it makes no edit."""
    inner = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        result = yield inner, here
        if result and result.ir_version.step is here.ir_version.step:
            return Failure("it made no edit", nearness=NO_MATCH)
        return result

    return Strategy(apply, inner.heads, inner.guarantees.local)


@combinator
def repeat(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`try_(progress(s) >> repeat(s))`: run `s` until it fails or makes no edit."""
    step = progress(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        cycles = CycleDetector(budget)
        while result := (yield step, here):
            cycles.add(here := result)
        return here

    return limited(Strategy(apply, local=step.guarantees.local, sure=True), max_steps)


@combinator
def repeat1(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`s >> repeat(s)`: like `repeat`, but fail if `s` does at once."""
    return limited(seq(s, repeat(s)), max_steps)


@combinator
def apply_n(s: StrategyLike, n: int) -> Strategy:
    """`s >> s >> ...`, n times over. It fails if any of them does."""
    if isinstance(s, int) or not isinstance(n, int):
        raise TypeError("apply_n takes a strategy and then a count, as in apply_n(s, 3)")
    step = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        for done in range(n):
            result = yield step, here
            if not result:
                return Failure(f"round {done + 1} of {n}", None, None, (result,), result.nearness)
            here = result
        return here

    return Strategy(
        apply, step.heads if n > 0 else None, step.guarantees.local, step.guarantees.infallible
    )


@combinator
def apply_until(s: StrategyLike, done: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`where(done) | progress(s) >> apply_until(s, done)`: it fails if `s` gives out first."""
    step, test = progress(s), where(done)

    def apply(here: Handle, budget: Budget) -> Steps:
        cycles = CycleDetector(budget)
        while not (unmet := (yield test, here)):
            result = yield step, here
            if not result:
                return Failure("it stopped short", None, None, (unmet, result), result.nearness)
            cycles.add(here := result)
        return here

    return limited(Strategy(apply, local=_all_local(step, test)), max_steps)


@combinator
def observe(s: StrategyLike, *listeners: Listener) -> Strategy:
    """Like `s`, with `listeners` hearing those of its edits that the whole run keeps."""
    inner, listeners = as_strategy(s), as_listeners(listeners)

    def apply(here: Handle, budget: Budget) -> Steps:
        listener_set = here.ir_version.listeners
        assert listener_set is not None
        result = yield inner, here.ir_with_listeners(listener_set.joined_by(listeners))
        return result and result.ir_with_listeners(listener_set)

    return Strategy(apply, inner.heads, inner.guarantees.local, inner.guarantees.infallible)


def limited(inner: Strategy, max_steps: int | None) -> Strategy:
    """`inner`, raising `Diverged` if it needs more than `max_steps` rewrites."""
    if max_steps is None:
        return inner
    checked(max_steps)

    def apply(here: Handle, budget: Budget) -> Steps:
        outer, fired, work = budget.limit, budget.fired, budget.work
        mine = (fired + max_steps, max_steps)
        budget.set_limit(min(outer, mine) if outer else mine)
        result = yield inner, here
        if not outer:  # what was allowed for here is not held against the rest of the run
            budget.fired, budget.work = fired + (budget.fired > fired), work
        budget.set_limit(outer)
        return result

    return Strategy(apply, inner.heads, inner.guarantees.local, inner.guarantees.infallible)


def _all_local(*strategies: Strategy) -> bool:
    return all(strategy.guarantees.local for strategy in strategies)


def _any_head(*strategies: Strategy) -> Heads:
    if any(strategy.heads is None for strategy in strategies):
        return None
    return frozenset(head for strategy in strategies for head in strategy.heads or ())
