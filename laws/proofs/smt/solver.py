"""Asking Z3 for a model."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import z3

from ..results import Deadline, Undecided
from .terms import Condition, Term


class TooHard(Undecided):
    """The solver has used the effort that it was allowed."""


class Model:
    def __init__(self, model: Any) -> None:
        self._model = model

    def value(self, term: Term) -> Term:
        found = self._model.eval(term.translate(self._model.ctx), model_completion=True)
        return found.translate(term.ctx)

    def holds(self, condition: Condition) -> bool:
        return condition if isinstance(condition, bool) else z3.is_true(self.value(condition))

    def substitution(self, variables: Sequence[Term]) -> list[tuple[Term, Term]]:
        return [(each, self.value(each)) for each in variables]


def solve(formula: Condition, deadline: Deadline, effort: int = 0) -> Model | None:
    """A model, or None if there is none. `effort` limits Z3's count of its steps, unless it is 0.

    Each query has a context of its own, so that its answer does not depend on earlier ones.
    """
    if formula is False:
        return None
    with suppress(z3.Z3Exception):  # a context costs more than most queries
        if formula is not True and z3.is_false(z3.simplify(formula, max_steps=10_000)):
            return None
    context = z3.Context()
    solver = z3.Solver(ctx=context)
    if formula is not True:
        solver.add(formula.translate(context))
    solver.set(timeout=int(min(1000 * deadline.left() + 1, 2**31)), rlimit=effort)
    answer = solver.check()
    if answer != z3.unknown:
        return Model(solver.model()) if answer == z3.sat else None
    reason = solver.reason_unknown()
    if "keyboard" in reason:  # Z3 catches the signal
        raise KeyboardInterrupt
    deadline.left()
    if effort:
        raise TooHard(f"the solver gave up: {reason}")
    is_late = "timeout" in reason or "canceled" in reason
    raise deadline.missed() if is_late else Undecided(f"the solver gave up: {reason}")


def substituted(formula: Condition, pairs: Sequence[tuple[Term, Term]]) -> Condition:
    return formula if isinstance(formula, bool) or not pairs else z3.substitute(formula, *pairs)
