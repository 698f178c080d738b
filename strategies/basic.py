"""The combinators that stay at one place."""

from __future__ import annotations

from collections.abc import Iterator

from ..ir.events import Listener, as_listeners
from ..ir.failure import NO_MATCH, WRONG_HEAD, Failure
from ..ir.handle import Handle, Key
from .budget import Budget, Laps, checked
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
                nearness = result._nearness + 3 * done
                return Failure(f"step {done + 1} of {len(steps)}", None, None, (result,), nearness)
            here = result
        return here

    heads = steps[0].heads if steps else None
    return Strategy(apply, heads, _all_local(*steps), all(step._sure for step in steps))


@combinator
def choice(*strategies: StrategyLike) -> Strategy:
    """Run the first that succeeds, each on the original: `a | b`."""
    options = tuple(map(as_strategy, strategies))
    index: dict[Key, tuple[Strategy, ...]] = {}

    def apply(here: Handle, budget: Budget) -> Steps:
        key = here._key
        if key not in index:
            index[key] = tuple(option for option in options if option._admits(key))
        failures = []
        for option in index[key]:
            if result := (yield option, here):
                return result
            failures.append(result)

        def causes() -> Iterator[Failure]:
            tried = iter(failures)
            for option in options:
                yield next(tried) if option._admits(key) else option._mismatch(here)

        nearness = max([failure._nearness for failure in failures], default=WRONG_HEAD)
        return Failure("no alternative applies", None, None, causes, nearness)

    plain = all(option._rules is not None for option in options)
    rules = tuple(rule for option in options for rule in option._rules or ()) if plain else None
    sure = any(option._sure for option in options)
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

    return Strategy(apply, _any_head(c, e), _all_local(c, t, e), t._sure and e._sure)


@combinator
def where(s: StrategyLike) -> Strategy:
    """Succeed if `s` does, but drop what it did."""
    test = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        return (yield test, here) and here

    return Strategy(apply, test.heads, test._local)


@combinator
def not_(s: StrategyLike) -> Strategy:
    """Succeed, changing nothing, exactly when `s` fails."""
    test = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        return Failure("what it negates succeeded") if (yield test, here) else here

    return Strategy(apply, local=test._local)


@combinator
def progress(s: StrategyLike) -> Strategy:
    """Like `s`, but fail if it makes no edit."""
    inner = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        result = yield inner, here
        if result and result._version.step is here._version.step:
            return Failure("it made no edit", nearness=NO_MATCH)
        return result

    return Strategy(apply, inner.heads, inner._local)


@combinator
def repeat(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`try_(progress(s) >> repeat(s))`: run `s` until it fails or makes no edit."""
    step = progress(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        laps = Laps(budget)
        while result := (yield step, here):
            laps.add(here := result)
        return here

    return limited(Strategy(apply, local=step._local, sure=True), max_steps)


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
                return Failure(f"round {done + 1} of {n}", None, None, (result,), result._nearness)
            here = result
        return here

    return Strategy(apply, step.heads if n > 0 else None, step._local, step._sure)


@combinator
def apply_until(s: StrategyLike, done: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`where(done) | progress(s) >> apply_until(s, done)`: it fails if `s` gives out first."""
    step, test = progress(s), where(done)

    def apply(here: Handle, budget: Budget) -> Steps:
        laps = Laps(budget)
        while not (unmet := (yield test, here)):
            result = yield step, here
            if not result:
                return Failure("it stopped short", None, None, (unmet, result), result._nearness)
            laps.add(here := result)
        return here

    return limited(Strategy(apply, local=_all_local(step, test)), max_steps)


@combinator
def observe(s: StrategyLike, *listeners: Listener) -> Strategy:
    """Like `s`, with `listeners` hearing those of its edits that the whole run keeps."""
    inner, listeners = as_strategy(s), as_listeners(listeners)

    def apply(here: Handle, budget: Budget) -> Steps:
        audience = here._version.audience
        assert audience is not None
        result = yield inner, here._heard_by(audience.joined_by(listeners))
        return result and result._heard_by(audience)

    return Strategy(apply, inner.heads, inner._local, inner._sure)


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

    return Strategy(apply, inner.heads, inner._local, inner._sure)


def _all_local(*strategies: Strategy) -> bool:
    return all(strategy._local for strategy in strategies)


def _any_head(*strategies: Strategy) -> Heads:
    if any(strategy.heads is None for strategy in strategies):
        return None
    return frozenset(head for strategy in strategies for head in strategy.heads or ())
