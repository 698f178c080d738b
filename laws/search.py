"""The loop that every check runs: propose, try, learn, and shrink what fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from ..ir import Handle
from ..strategies import Diverged, Strategy
from ..strategies.budget import Budget
from ..strategies.core import Result, Steps
from .clues import Clues
from .generator import Generator, Inputs, as_generator
from .handles import as_handle
from .reports import Counterexample, Report, Vacuous
from .shrinking import shrink
from .steering import Steering
from .terms import Term

_PATIENCE = 10
"""A search goes on for so many times its cases while it has seen too little."""


class Refuted(Exception):
    """Ends a trial, with the lines of the counterexample."""

    def __init__(self, details: dict[str, Any]) -> None:
        self.details = details


class Trial:
    """One case, and what came of it."""

    def __init__(self, program: Any, strategies: Sequence[Strategy], salt: int) -> None:
        self.program, self.strategies, self.salt = program, strategies, salt
        self.start = as_handle(program)
        self.tested: set[str] = set()
        """The rules that fired, with the claim put to the test."""
        self.aside: str | None = None
        """Why some of it could not be judged."""
        self.idle: str | None = None
        """Why it showed nothing, though it was judged."""

    def rewrites(
        self, rules: Sequence[Strategy], max_steps: int = 1000
    ) -> Iterator[tuple[Strategy, Handle, Handle]]:
        """Each way for one of `rules` to make an edit: the rule, the place and the result."""
        for place in self.start.walk():
            for rule in rules:
                if rule.admits(place.ir_key):
                    result = self.run(rule, place, max_steps)
                    if result and result.ir_version.step is not place.ir_version.step:
                        yield rule, place, result

    def run(self, strategy: Strategy, place: Handle, max_steps: int) -> Result | None:
        """The outcome, or None if it diverges. Any other exception is a counterexample."""
        try:
            return bounded(strategy, place, max_steps)
        except Diverged:
            self.aside = "diverged"
            return None
        except Exception as error:
            raise Refuted({"running": strategy, "raises": error}) from error


def bounded(strategy: Strategy, place: Handle, max_steps: int) -> Result:
    """Run with a limit on work too: a few rewrites can double a tree again and again."""

    def apply(here: Handle, budget: Budget) -> Steps:
        budget.next_work = budget.work + 200 * max_steps + 1000
        return (yield strategy, here)

    return Strategy(apply)(place, max_steps=max_steps)


def search(
    claim: str,
    test: Callable[[Trial], None],
    rules: Sequence[Strategy],
    inputs: Inputs,
    cases: int,
    seed: int,
    *,
    variables: Sequence[Generator] = (),
    every_rule: bool = True,
) -> Report:
    """Run `test` on inputs steered toward `rules`, and on a strategy from each of `variables`."""
    __tracebackhide__ = True
    if not isinstance(cases, int) or cases < 1:
        raise ValueError(f"cases must be an integer, 1 or more, not {cases!r}")
    random, generators = Random(seed), [as_generator(inputs, seed), *variables]
    steering = Steering(generators[0], Clues(rules), random)
    others = [Steering(each, Clues(()), random) for each in variables]
    fired = dict.fromkeys(map(str, rules), 0)

    def attempt(terms: Sequence[Term], salt: int) -> tuple[Trial, Refuted | None]:
        program, *strategies = (each.build(term) for each, term in zip(generators, terms))
        trial = Trial(program, strategies, salt)
        try:
            test(trial)
        except Refuted as refuted:
            return trial, refuted
        return trial, None

    def counterexample(terms: Sequence[Term], salt: int) -> Counterexample:
        small = shrink(generators, terms, lambda case: attempt(case, salt)[1] is not None)
        trial, refuted = attempt(small, salt)
        if refuted is None:
            raise RuntimeError(f"a case failed and then passed, so something is impure: {claim}")
        found = Counterexample(claim, trial.program, refuted.details, seed)
        found.__cause__ = refuted.__cause__
        return found

    done = set_aside = 0
    reasons: set[str] = set()
    least = min if every_rule else sum

    def wants_more() -> bool:
        seen = least(fired.values())
        if done < len(generators[0].listed):
            return True
        if not seen:  # calling a claim vacuous is a verdict too, so it takes a fair search
            return done < _PATIENCE * max(cases, 50)
        return done < cases or (done < _PATIENCE * cases and seen <= cases // 3)

    while wants_more():
        terms = [steering.propose()]
        terms += [other.grow(other.generator.root, other.dice(5) - 2) for other in others]
        trial, refuted = attempt(terms, salt := random.getrandbits(32))
        if refuted:
            raise counterexample(terms, salt)
        steering.learn(terms[0], trial.start)
        done += 1
        set_aside += trial.aside is not None
        reasons.update(filter(None, (trial.aside, trial.idle)))
        for name in trial.tested:
            fired[name] += 1
    if not least(fired.values()):
        idle = ", ".join(name for name, count in fired.items() if not count)
        why = f", except in cases that {' or '.join(sorted(reasons))}" if reasons else ""
        raise Vacuous(
            f"nothing shows that {claim}: {idle} never fired on {done} inputs from "
            f"{generators[0]}{why} (seed={seed})"
        )
    return Report(claim, done, fired, set_aside, seed)
