"""Turning functions into strategies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from inspect import Parameter, signature
from itertools import pairwise
from types import UnionType
from typing import Any, Concatenate, ParamSpec, Protocol, TypedDict, Unpack, get_args, overload

from ..ir.core.errors import IRError
from ..ir.core.events import Instrument
from ..ir.core.failure import NO_MATCH, Failure
from ..ir.core.handle import Handle, Key
from ..ir.core.history import MID_REWRITE, MID_RULE, Step
from .budget import Budget, Diverged
from .commutative import InAnyOrder
from .core import Admitted, Heads, Result, Steps, Strategy, frozen_argument
from .expression import Expression, pickles_by_name

P = ParamSpec("P")

_Head = type | str | UnionType


class Rule(Strategy):
    """A strategy that is one function of a node or an op. Make one with `rule`."""

    name: str
    function: Callable[[Any], Any]
    benefit: int
    """A driver or a group tries rules of a higher benefit first."""
    produces: frozenset[str] | None
    """The dialects of the ops that it makes, if it says."""
    _known: Admitted
    fed_by: Callable[[str], bool] | None = None
    """A promise to fail unless an op whose name passes this test defines an operand."""

    def __init__(
        self,
        function: Callable[[Any], Any],
        heads: Heads,
        made: Expression,
        benefit: int = 0,
        produces: frozenset[str] | None = None,
    ) -> None:
        super().__init__(self._run, heads, True, False, (self,), 0, made)
        vars(self).update(name=str(made), function=function, benefit=benefit, produces=produces)
        vars(self).update(__doc__=made.function.__doc__, _known=Admitted(self))

    def with_benefit(self, benefit: int) -> Rule:
        """This rule, under the same name, with another benefit."""
        return _Reweighed(self, _as_benefit(benefit))

    def admits(self, key: Key) -> bool:
        return key is not None and super().admits(key)

    def _run(self, here: Handle, budget: Budget) -> Result:
        if not self._known[here.ir_key]:
            return self.mismatch(here)
        outcome = self.attempt(here, budget)
        return outcome or self._failure(outcome, here)

    def attempt(self, here: Handle, budget: Budget) -> Result | None:
        """Call the function at a place that it admits. A miss is returned as it came."""
        listeners = here.ir_version.listeners
        if watchers := listeners and listeners.watchers:
            for watcher in watchers:
                watcher.on_attempt(self.name, here.ir_with_listeners(None))
        try:
            outcome = self.function(here.ir_subject)
            if outcome is not None and type(outcome) is not Failure:
                outcome = record(self.name, here, here.ir_replace(outcome), budget)
        except Exception as error:
            blame(error, self.name, here)
            raise
        if watchers:
            for watcher in watchers:
                if outcome and isinstance(watcher, Instrument):
                    watcher.after_rule(self, here, outcome)
                elif outcome:
                    watcher.on_success(self.name, outcome.ir_with_listeners(None))
                else:
                    watcher.on_failure(self.name, self._failure(outcome, here))
        return outcome  # type: ignore[no-any-return]

    def _failure(self, miss: Failure | None, here: Handle) -> Failure:
        if miss is None:
            return Failure("no match", self, here, (), NO_MATCH)
        return miss.attributed_to(self, here)

    def __reduce__(self) -> tuple[Any, ...]:
        made = self.expression
        if made.args is not None or pickles_by_name(self, made.function):
            return super().__reduce__()
        made = Expression(made.function, made.name)
        return Rule, (self.function, self.heads, made, self.benefit, self.produces)


class _Reweighed(Rule):
    _original: Rule

    def __init__(self, original: Rule, benefit: int) -> None:
        made = Expression(Rule.with_benefit, "with_benefit", (original, benefit))
        super().__init__(original.function, original.heads, made, benefit, original.produces)
        vars(self).update(name=original.name, __doc__=original.__doc__, _original=original)

    def __repr__(self) -> str:
        return f"{self._original}.with_benefit({self.benefit})"


class RuleIndex(dict[Key, tuple[Any, ...]]):
    """Those of some rules that admit each key, in their order."""

    def __init__(self, rules: Sequence[Strategy]) -> None:
        self.rules = rules

    def __missing__(self, key: Key) -> tuple[Any, ...]:
        found = self[key] = tuple(rule for rule in self.rules if rule.admits(key))
        return found


class _Options(TypedDict, total=False):
    name: str | None
    commutative: bool
    benefit: int
    produces: Iterable[str] | None


class _Decorator(Protocol):
    @overload
    def __call__(self, function: Callable[[Any], Any], /) -> Rule: ...
    @overload
    def __call__(self, function: Callable[Concatenate[Any, P], Any], /) -> Callable[P, Rule]: ...  # type: ignore[overload-cannot-match]


@overload
def rule(*heads: _Head, **options: Unpack[_Options]) -> _Decorator: ...  # type: ignore[overload-overlap]
@overload
def rule(function: Callable[[Any], Any], /, **options: Unpack[_Options]) -> Rule: ...
def rule(
    *heads: Any,
    name: str | None = None,
    commutative: bool = False,
    benefit: int = 0,
    produces: Iterable[str] | None = None,
) -> Any:
    """Make a function a rule for nodes of these classes, or ops of these names; or for any.

    The function gets the node or the `Op`. It returns the new node or the edited `Op`, or else
    None or `Failure("why")`. It must be pure.

    A function with further parameters gives a family of rules: after `@rule("scf.for")` on
    `def tile(op, size)`, `tile(32)` is a rule.

    With `commutative`, a rule for ops is tried in each order of the operands of the commutative
    ops that it looks at, until it applies.

    Drivers and groups try rules by falling `benefit`. `produces` names the dialects whose ops it
    makes, which drivers load and `--verify-each` holds it to.
    """
    if len(heads) == 1 and callable(heads[0]) and not isinstance(heads[0], type):
        bare = rule(name=name, commutative=commutative, benefit=benefit, produces=produces)
        return bare(heads[0])
    keys = as_heads(heads)
    declared = _as_benefit(benefit), _as_dialects(produces)

    def decorate(function: Callable[..., Any]) -> Any:
        if isinstance(function, Strategy):
            raise TypeError(f"{function} is a strategy already")
        title = name or getattr(function, "__name__", type(function).__name__)
        if commutative:
            function = InAnyOrder(function)
        if not _has_parameters(function):
            return Rule(function, keys, Expression(function, title), *declared)

        @wraps(function)
        def family(*args: Any, **kwargs: Any) -> Rule:
            args = tuple(map(frozen_argument, args))
            kwargs = {key: frozen_argument(value) for key, value in kwargs.items()}
            try:
                signature(function).bind(None, *args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{title}(): {error}") from None
            made = Expression(family, title, args, tuple(kwargs.items()))
            return Rule(lambda subject: function(subject, *args, **kwargs), keys, made, *declared)

        family.makes_strategies = True  # type: ignore[attr-defined]
        return family

    return decorate


def strategy(function: Callable[[Any], Any]) -> Strategy:
    """Make a function of a handle a strategy, for a rule that needs its context.

    It returns a handle, None or a `Failure`; or a strategy, which is then run at the same place.
    """
    name = getattr(function, "__name__", type(function).__name__)

    def apply(here: Handle, budget: Budget) -> Steps:
        try:
            outcome = function(here)
            if isinstance(outcome, Handle):
                return record(name, here, here.ir_confine(outcome), budget)
            if not (outcome is None or isinstance(outcome, Failure | Strategy)):
                raise TypeError(
                    f"a function of a handle returns a handle, a strategy, None or a Failure, not "
                    f"{type(outcome).__name__}. For a function of a node, use @rule"
                )
        except Exception as error:
            blame(error, name, here)
            raise
        if isinstance(outcome, Strategy):
            return (yield outcome, here)
        return Failure("no match", nearness=NO_MATCH) if outcome is None else outcome

    return Strategy(apply, local=False, expression=Expression(function, name))


def record(name: str, here: Handle, result: Handle, budget: Budget) -> Handle:
    """Sign the edits that led from `here` to `result`, and count them as one rewrite."""
    start, step = here.ir_version.step, result.ir_version.step
    if step is not start:
        if step.previous is not start:
            result = here.ir_finish_rewrite(result)
        if (listeners := here.ir_version.listeners) and listeners.finish:
            result = listeners.finish(here, result)
        step = result.ir_version.step
        if step.previous is start:
            step.rule = step.rule or name
        else:
            _sign(name, list(step.back_to(start)))
        budget.fired += 1
        if budget.fired > budget.next_fired:
            budget.review(here)
    return result


def _sign(name: str, steps: list[Step]) -> None:
    """The steps come latest first. Those that are signed already are by rules that it called."""
    for later, step in pairwise(steps):
        is_own = step.rule is None and later.rule is None
        step.pending = MID_REWRITE if is_own else step.pending or MID_RULE
    for step in steps:
        step.rule = step.rule or name


def blame(error: Exception, name: str, here: Handle) -> None:
    """Make an exception say which rule raised it, and where."""
    if isinstance(error, IRError):
        error.rule = error.rule or name
    if not isinstance(error, Diverged):
        error.add_note(f"in rule '{name}' at {here.ir_describe()}")


def _as_benefit(benefit: int) -> int:
    if type(benefit) is not int:
        raise TypeError(f"a benefit is an integer, not {benefit!r}")
    return benefit


def _as_dialects(names: Iterable[str] | None) -> frozenset[str] | None:
    found = None if names is None else frozenset([names] if isinstance(names, str) else names)
    if not all(isinstance(name, str) and "." not in name for name in found or ()):
        raise TypeError(f"produces= takes the names of dialects, such as 'arith', not {names!r}")
    return found


def as_heads(heads: Sequence[Any]) -> Heads:
    return frozenset(_keys(heads)) if heads else None


def _keys(heads: Any) -> Iterator[type | str]:
    for head in heads:
        if isinstance(head, UnionType | tuple):
            yield from _keys(get_args(head) or head)
        elif isinstance(head, type) and hasattr(head, "has_syntax"):
            # An op's definition, or a base of several, stands for their names.
            yield from filter(None, [getattr(head, "op_name", None)])
            yield from _keys(type.__subclasses__(head))
        elif isinstance(head, str) or (isinstance(head, type) and not issubclass(head, Handle)):
            yield head
        else:
            raise TypeError(f"the head of a rule is a node's class or an op's name, not {head!r}")


def _has_parameters(function: Callable[..., Any]) -> bool:
    try:
        _, *others = signature(function).parameters.values()
    except ValueError:  # a built-in without a signature, or a function of nothing
        return False
    return any(each.default is Parameter.empty and each.kind != each.VAR_KEYWORD for each in others)
