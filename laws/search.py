"""The loop that every check runs: generate a case, test it, and shrink it if it fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from ..ir import Handle
from ..ir.core.scalars import from_numpy
from ..ir.tree.splice import RootSpliceError
from ..listeners.diff.source import Show, checked_show
from ..strategies import Diverged, Strategy
from ..strategies.budget import Budget
from ..strategies.core import Result, Steps, primitive
from ..strategies.expression import as_source
from .fuzzer import Fuzzer
from .generator import Generator, Inputs, as_generator
from .handles import as_handle, program_of
from .inspection import RuleInspector
from .reports import Counterexample, Report, Vacuous, show as text_of
from .shrinking import shrink
from .snapshots import Snapshot
from .terms import Term

_MAX_CASES_FACTOR = 10
"""While rules have fired too rarely, a search runs up to this many times `cases`."""

SPLICED_ROOT = "spliced the root"


class CaseFailed(Exception):
    """Raised when a test case fails. Its argument is the `details` of the counterexample.

    A handle among them stands for its whole program.
    """


class TestCase:
    """One test case and its outcome."""

    def __init__(self, program: Any, strategies: Sequence[Strategy], case_seed: int) -> None:
        self.program, self.strategies, self.case_seed = program, strategies, case_seed
        self.start = as_handle(program)
        self.tested: set[str] = set()
        """The names of the rules that fired and for which the claim was tested."""
        self.skipped_because: str | None = None
        """Why part of the case could not be tested. It follows the words "cases that"."""
        self.vacuous_because: str | None = None
        """Why the case passed without being evidence for the claim, in the same form."""
        self._snapshot = Snapshot(self.start)
        self._unchecked: list[tuple[Strategy, Handle, int]] = []
        """The runs since the input was last seen to be unchanged."""

    def rewrites(
        self, rules: Sequence[Strategy], max_steps: int = 1000
    ) -> Iterator[tuple[Strategy, Handle, Handle]]:
        """Yield the rule, the place and the result of each rewrite that `rules` can make."""
        for place in self.start.walk():
            for rule in rules:
                if rule.admits(place.ir_key):
                    result = self.run(rule, place, max_steps)
                    if result and result.ir_version.step is not place.ir_version.step:
                        yield rule, place, result

    def run(self, strategy: Strategy, place: Handle, max_steps: int) -> Result | None:
        """Run `strategy`. Return None if that must be skipped. An exception is a counterexample."""
        self._unchecked.append((strategy, place, max_steps))
        try:
            result = run_bounded(strategy, place, max_steps)
        except Diverged:
            self.skipped_because = "diverged"
            return None
        except RootSpliceError:  # a generated input may be a lone statement
            self.skipped_because = SPLICED_ROOT
            return None
        except Exception as error:
            raise CaseFailed({"running": strategy, "raises": error}) from error
        if result:  # most runs fail, and those are checked together
            self.check_unchanged()
        return result

    def check_unchanged(self) -> None:
        """Fail if a strategy has assigned to the input. Whoever did, undo it."""
        runs, self._unchecked = self._unchecked, []
        for strategy, place, max_steps in runs if self._snapshot.restore() else ():
            with suppress(Exception):
                run_bounded(strategy, place, max_steps)
            if changed := self._snapshot.restore():
                problem = (
                    f"it assigns to its input, at {' and '.join(changed)}. Earlier versions share "
                    "those objects, so a rule must make new ones"
                )
                raise CaseFailed({"running": strategy, "problem": problem})


def run_bounded(strategy: Strategy, place: Handle, max_steps: int) -> Result:
    """Run with limits on both rewrites and work, since each rewrite may double a tree's size."""

    def apply(here: Handle, budget: Budget) -> Steps:
        budget.check_at_work = budget.work + 200 * from_numpy(max_steps) + 1000
        return (yield strategy, here)

    return primitive(apply)(place, max_steps=max_steps)


def search(
    claim: str,
    test: Callable[[TestCase], None],
    rules: Sequence[Strategy],
    inputs: Inputs,
    cases: int,
    seed: int,
    show: Show | None,
    *,
    variables: Sequence[Generator] = (),
    every_rule: bool = True,
) -> Report:
    """Run `test` on inputs that `rules` tend to match, with a strategy from each of `variables`."""
    __tracebackhide__ = True
    cases, seed, show = from_numpy(cases), from_numpy(seed), checked_show(show)
    if not isinstance(cases, int) or cases < 1:
        raise ValueError(f"cases must be an integer, 1 or more, not {cases!r}")
    random, generators = Random(seed), [as_generator(inputs, seed), *variables]
    fuzzer = Fuzzer(generators[0], RuleInspector(rules), random)
    others = [Fuzzer(each, RuleInspector(()), random) for each in variables]
    fired = dict.fromkeys(map(as_source, rules), 0)

    def attempt(terms: Sequence[Term], case_seed: int) -> tuple[TestCase, CaseFailed | None]:
        program, *strategies = (each.build(term) for each, term in zip(generators, terms))
        case = TestCase(program, strategies, case_seed)
        try:
            try:
                test(case)
            finally:  # an assignment explains any other failure, so it takes its place
                case.check_unchanged()
        except CaseFailed as failure:
            return case, failure
        return case, None

    def counterexample(terms: Sequence[Term], case_seed: int) -> Counterexample:
        small = shrink(generators, terms, lambda terms: attempt(terms, case_seed)[1] is not None)
        case, failure = attempt(small, case_seed)
        if failure is None:
            raise RuntimeError(f"a case failed and then passed, so some code is impure: {claim}")
        details = failure.args[0]
        places = {name: it for name, it in details.items() if isinstance(it, Handle)}
        programs = {"input": case.start, **places} if show else {}
        texts = {name: text_of(place, show) for name, place in programs.items()}
        details |= {name: program_of(place) for name, place in places.items()}
        found = Counterexample(claim, case.program, details, seed, texts)
        found.__cause__ = failure.__cause__
        return found

    done = set_aside = 0
    reasons: set[str] = set()
    aggregate = min if every_rule else sum

    def needs_more_cases() -> bool:
        seen = aggregate(fired.values())
        if not seen:  # search thoroughly before reporting the claim as vacuous
            return done < _MAX_CASES_FACTOR * max(cases, 50)
        return done < cases or (done < _MAX_CASES_FACTOR * cases and seen <= cases // 3)

    while done < len(generators[0].listed) or needs_more_cases():
        terms = [fuzzer.propose()]
        terms += [other.generate(other.generator.root, other.rand(5) - 2) for other in others]
        case, failure = attempt(terms, case_seed := random.getrandbits(32))
        if failure:
            raise counterexample(terms, case_seed)
        fuzzer.learn(terms[0], case.start)
        done += 1
        set_aside += case.skipped_because is not None
        reasons.update(filter(None, (case.skipped_because, case.vacuous_because)))
        for name in case.tested:
            fired[name] += 1
    if not aggregate(fired.values()):
        unused = ", ".join(name for name, count in fired.items() if not count)
        why = f", except in cases that {' or '.join(sorted(reasons))}" if reasons else ""
        raise Vacuous(
            f"nothing shows that {claim}: {unused} never fired on {done} inputs from "
            f"{generators[0]}{why} (seed={seed})"
        )
    return Report(claim, done, fired, set_aside, seed)
