"""Deciding whether one function refines another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from random import Random
from threading import RLock
from typing import Any, TypeAlias

import z3

from ....ir import Op
from ....ir.mlir.attributes import FloatType, TensorType
from ...literals import numbers
from ..elements import lanes, reached, scalar_function
from ..replay import confirm
from ..results import Deadline, OutOfTime, Proof, Undecided
from .encoder import Run
from .fastmath import Choices, Mirrored, Open
from .solver import Model, TooHard, solve, substituted
from .terms import Condition, all_of, any_of, equal, from_bits, not_, sort_of, width_of

_BOUNDS = 4, 16
"""How far a loop is unrolled if its trip count is not a constant: first a little, then more."""
_QUICK = 300_000
"""The effort for a query that is only worth a short try."""
_SAMPLES = 12
_COSTLY = re.compile(r"\w+\.(\w*(mul|div|rem)\w*|addf|subf|.itofp|fpto.i|extf|truncf|fma|r?sqrt)")

_LOCK = RLock()
"""Terms are built in Z3's main context, which only one thread may use at a time."""

Claim: TypeAlias = Callable[[Run, Run], Condition]
Confirm: TypeAlias = Callable[[Sequence[int | None]], Proof | None]


def _differ(before: Run, after: Run) -> Condition:
    """When both runs end within the bound, and the second does not refine the first."""
    results = (
        all_of(not_(old.poison), any_of(new.poison, not_(equal(old.term, new.term))))
        for old, new in zip(before.results, after.results)
    )
    if_returned = any_of(after.failed, *results)
    differs = any_of(
        all_of(before.failed, not_(after.failed)), all_of(not_(before.failed), if_returned)
    )
    ended = not_(before.undefined), not_(before.unfinished), not_(after.unfinished)
    return all_of(*ended, any_of(after.undefined, differs))


def _may_differ(before: Run, after: Run) -> Condition:
    unfinished = all_of(not_(before.undefined), any_of(before.unfinished, after.unfinished))
    return any_of(unfinished, _differ(before, after))


class _Query:
    """Two functions on scalars, run on the same symbolic arguments."""

    def __init__(
        self,
        functions: Sequence[Op],
        may_be_poison: Sequence[bool],
        bound: int,
        deadline: Deadline,
        opaque: Collection[str] = (),
    ) -> None:
        self.first, self.deadline = functions[0], deadline
        self.types = self.first.function_type.inputs
        sorts = [sort_of(each, self.first) for each in self.types]
        self.bits = [z3.BitVec(f"argument {n}", width_of(each)) for n, each in enumerate(sorts)]
        self.poison = [may and z3.Bool(f"poison {n}") for n, may in enumerate(may_be_poison)]
        arguments = list(map(from_bits, self.bits, sorts, self.poison))
        self._run = partial(Run, arguments=arguments, bound=bound, opaque=opaque, deadline=deadline)
        self.after = self._run(functions[1], choices=(chosen := Choices()))
        self.before = self._run(self.first, choices=(guess := Mirrored(chosen)))
        self.has_choices = guess.has_choices
        self.is_plain = all_of(*map(not_, [*chosen.flips, *chosen.approximations]))
        """When the second function makes the choices that the Python backend does."""

    @cached_property
    def _open(self) -> Run:
        return self._run(self.first, choices=Open(self.after.choices))

    def _fixed(self, formula: Condition, model: Model) -> Condition:
        """The formula with the model's arguments, and its choices for the second function."""
        chosen, poison = self.after.choices, [x for x in self.poison if x is not False]
        variables = *self.bits, *poison, *chosen.flips, *chosen.approximations, *chosen.values
        return substituted(formula, model.substitution(variables))

    def find(self, claim: Claim, hint: Condition = True, effort: int = 0) -> Model | None:
        """A model of `claim` that no choice of zeros' signs in the first function would undo.

        Each such choice that undoes a model becomes one more condition on the next. None means that
        for all arguments, one of those choices falsifies the claim.
        """
        formula, seen = all_of(hint, claim(self.before, self.after)), set()
        while (model := solve(formula, self.deadline, effort)) and self.has_choices:
            choices = self._open.choices
            exact = [(each, z3.BoolVal(False)) for each in choices.approximations]
            general = substituted(claim(self._open, self.after), exact)
            excuse = solve(not_(self._fixed(general, model)), self.deadline, effort)
            if excuse is None:
                break
            flips = excuse.substitution(choices.flips)
            if (key := tuple(z3.is_true(value) for _, value in flips)) in seen:
                break  # the excuse relies on an uninterpreted function
            seen.add(key)
            formula = all_of(formula, substituted(general, flips))
        return model

    def is_excused(self, model: Model) -> bool:
        """Whether the first function's fast-math flags might allow what the second does."""
        if not self.has_choices:
            return False
        agree = not_(self._fixed(_differ(self._open, self.after), model))
        return solve(agree, self.deadline) is not None

    def counterexamples(self, first: Model) -> Iterator[Model]:
        """Models in which the functions differ. One without poison is the easiest to try."""
        no_poison = all_of(*map(not_, self.poison))
        tame = all_of(self.is_plain, no_poison)
        is_usable = first.holds(all_of(self.is_plain, _differ(self.before, self.after)))
        if not (is_usable and first.holds(no_poison)):
            yield from self._tried(tame, 5 * _QUICK)
        if is_usable:
            yield first
        elif model := self.find(_differ, self.is_plain):
            yield model
        else:
            return
        yield from self.samples()

    def samples(self) -> Iterator[Model]:
        """Models on ordinary numbers, where real library functions are likelier to differ."""
        random = Random(0)
        for _ in range(_SAMPLES):
            pins = []
            for bits, type_ in zip(self.bits, self.types):
                value = numbers(type_).draw(random.randrange)
                pins.append(
                    bits == (type_.to_bits(value) if isinstance(type_, FloatType) else value)
                )
            yield from self._tried(all_of(self.is_plain, *pins, *map(not_, self.poison)), _QUICK)

    def _tried(self, hint: Condition, effort: int) -> Iterator[Model]:
        with suppress(TooHard):
            if model := self.find(_differ, hint, effort):
                yield model

    def arguments(self, model: Model) -> list[int | None]:
        pairs = zip(self.bits, self.poison)
        return [None if model.holds(p) else model.value(bits).as_long() for bits, p in pairs]


def decide(name: str, before: Op, after: Op, poison: bool, deadline: Deadline) -> Proof:
    """A proof or a refutation, for functions of the same type. Otherwise it raises `Undecided`."""
    deadline.left()
    ops = (op for function in (before, after) for op in reached(function))
    is_stablehlo = any(op.name.startswith("stablehlo.") for op in ops)
    inputs = before.function_type.inputs
    marks: Any = before.properties.get("arg_attrs") or [{}] * len(inputs)
    may_be_poison = [
        poison
        and "llvm.noundef" not in mark
        and not (is_stablehlo and isinstance(type_, TensorType))
        for mark, type_ in zip(marks, inputs)
    ]
    undecided, all_lanes = None, lanes(before, after)
    for lane in all_lanes:
        functions = [scalar_function(each, lane) for each in (before, after)]
        run = partial(confirm, name, before, after, lane=lane, lanes=all_lanes, deadline=deadline)
        try:
            with _LOCK:
                refutation = _refute(functions, may_be_poison, run, deadline)
        except z3.Z3Exception as error:
            raise Undecided(f"the solver failed: {error}") from None
        except _Unconfirmed as reason:
            undecided = undecided or str(reason)
        else:
            if refutation is not None:
                return refutation
    if undecided:
        raise Undecided(undecided)
    return Proof("proved", name)


class _Unconfirmed(Undecided):
    """There is no proof, and no counterexample either."""


def _refute(
    functions: Sequence[Op], may_be_poison: Sequence[bool], run: Confirm, deadline: Deadline
) -> Proof | None:
    """A refutation, or None for a proof."""
    reason = ""
    try:
        for bound in _BOUNDS:
            make = partial(_Query, functions, may_be_poison, bound, deadline)
            query = make()
            try:
                first = query.find(_may_differ, effort=_QUICK)
            except TooHard:
                # The hard part is often an op that the rewrite left alone, and need not be known.
                with suppress(TooHard):
                    opaque = _unchanged(functions)
                    if opaque and not make(opaque).find(_may_differ, effort=10 * _QUICK):
                        return None
                first = query.find(_may_differ)
            if first is None:
                return None
            for model in query.counterexamples(first):
                found = None if query.is_excused(model) else run(query.arguments(model))
                if found is not None:
                    return found
            loop = query.before.unrolled or query.after.unrolled
            if not loop or not first.holds(any_of(query.before.unfinished, query.after.unfinished)):
                raise _Unconfirmed(_why_unconfirmed(query))
            reason = f"{loop.ir_describe()} may repeat over {bound} times; no shorter run differs"
    except OutOfTime as late:
        raise OutOfTime(f"{reason}, and then {late}" if reason else str(late)) from None
    raise _Unconfirmed(reason)


def _unchanged(functions: Sequence[Op]) -> set[str]:
    """The costly ops of which both functions have equally many."""
    old, new = (Counter(op.name for op in reached(each)) for each in functions)
    return {name for name in old if old[name] == new[name] and _COSTLY.fullmatch(name)}


def _why_unconfirmed(query: _Query) -> str:
    if query.has_choices or query.after.choices.uses:
        return "the results may differ, but only in ways that depend on fast-math flags"
    return (
        "the solver's counterexamples do not differ when they are run: they may depend on a "
        "library function, an unspecified result or the bits of a NaN"
    )
