"""Combinators of your own. Each is a generator, so it works on any IR and at any depth."""

from collections.abc import Callable
from typing import Any

from attrs import frozen
from stratagem.ir import Failure, Handle
from stratagem.strategies import (
    Guarantees,
    Steps,
    Strategy,
    StrategyLike,
    as_strategy,
    combinator,
    count,
    identity,
    innermost,
    normalize,
    rule,
    strategy,
)


@combinator
def cheapest(cost: Callable[[Any], float], *options: StrategyLike) -> StrategyLike:
    """Run each option on the original program, and keep the result with the lowest cost."""
    parts = [as_strategy(option) for option in options]

    def steps(here: Handle) -> Steps:
        results = []
        for part in parts:
            if result := (yield part, here):
                results.append(result)
        if not results:
            return Failure("no option applies")
        return min(results, key=lambda result: cost(result.root))

    return steps  # with no guarantees, since `cost` looks at the whole program


@combinator
def at_leaves(s: StrategyLike) -> Strategy:
    """Run `s` at each leaf where it succeeds."""
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        latest, children = here, list(here.children())
        if not children:
            latest = (yield inner, here) or here
        for child in children:
            # The child is from before the edits to its siblings, so find it in the latest version.
            latest = (yield traversal, child.ir_revisit(latest)).unwrap()
        return here.ir_revisit(latest)

    traversal = strategy(steps, Guarantees(local=inner.guarantees.local, infallible=True))
    return traversal


@frozen
class Num:
    value: int


@frozen
class Add:
    lhs: object
    rhs: object


@rule(Num)
def increment(e: Num) -> Num:
    return Num(e.value + 1)


@rule(Add)
def add_numbers(e: Add) -> Num | None:
    match e:
        case Add(Num(a), Num(b)):
            return Num(a + b)
    return None


def size(tree: object) -> int:
    return count(identity, tree)


if __name__ == "__main__":
    best = cheapest(size, at_leaves(increment), normalize(add_numbers))
    print(best, "returns", best(Add(Num(1), Add(Num(2), Num(3)))).unwrap().root)

    deep: object = Num(0)
    for _ in range(20_000):  # twenty times Python's recursion limit
        deep = Add(Num(0), deep)
    total = at_leaves(increment) >> innermost(add_numbers)
    print(total, "returns", total(deep).unwrap().root)
