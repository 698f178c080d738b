"""Rules: strategies that are one function of a node or an op."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from inspect import Parameter
from types import UnionType
from typing import Any, Concatenate, ParamSpec, Protocol, TypedDict, Unpack, overload

from ..ir.core.events import Instrument
from ..ir.core.failure import NO_MATCH, Failure
from ..ir.core.handle import Handle, Key
from ..ir.core.scalars import from_numpy
from ..ir.core.signatures import signature
from .budget import Budget, checked
from .commutative import InAnyOrder
from .core import Admitted, Result, Strategy, family
from .expression import Expression
from .heads import Heads, as_heads
from .pickling import Recipe
from .rewrites import conclude, note_rule

P = ParamSpec("P")
_Head = type | str | UnionType


class Rule(Strategy):
    """A strategy that is one function of a node or an op. Make one with `rule`."""

    name: str
    """What events, traces and groups call it."""
    function: Callable[[Any], Any]
    """The function that it was made from."""
    benefit: int
    """A driver or a group tries rules of a higher benefit first."""
    produces: frozenset[str] | None
    """The dialects of the ops that it makes, if it declares them."""
    depth: int | None
    """How many levels of nodes below its own it reads in a tree, if it declares that."""
    takes_place: bool
    """Its function takes the handle and not the node, as those of `Binders.rule` do."""
    fed_by: Callable[[str], bool] | None = None
    """If set, the rule fails unless an op whose name passes this test defines an operand."""
    needs: Callable[[Any], bool] | None = None
    """If set, the rule fails unless the op's `operand_index.Operands` pass this test."""
    _admitted: Admitted

    def __init__(
        self,
        function: Callable[[Any], Any],
        heads: Heads,
        made: Expression,
        benefit: int = 0,
        produces: frozenset[str] | None = None,
        depth: int | None = None,
    ) -> None:
        local = not hasattr(function, "sees_context")
        super().__init__(self.run, heads, local, rules=(self,), expression=made)
        vars(self).update(name=str(made), function=function, benefit=benefit, produces=produces)
        vars(self).update(__doc__=made.function.__doc__, _admitted=Admitted(self))
        vars(self).update(takes_place=hasattr(function, "takes_place"), depth=depth)

    def with_benefit(self, benefit: int) -> Rule:
        """This rule, under the same name, with another benefit."""
        return _WithBenefit(self, as_benefit(benefit))

    def admits(self, key: Key) -> bool:
        return key is not None and super().admits(key)

    def run(self, here: Handle, budget: Budget) -> Result:
        """Apply the rule at `here`. It runs no other strategy, so it is not a generator."""
        if not self._admitted[here.ir_key]:
            return self.mismatch(here)
        outcome = self.attempt(here, budget)
        return outcome or self._failure(outcome, here)

    def attempt(self, here: Handle, budget: Budget) -> Result | None:
        """Like `run`, but assume that the heads match, and return a None or `Failure` as it is."""
        listeners = here.ir_version.listeners
        if watchers := listeners and listeners.watchers:
            for watcher in watchers:
                watcher.on_attempt(self.name, here.ir_with_listeners(None))
        try:
            subject = here.ir_subject
            outcome = self.function(here if self.takes_place else subject)
            if outcome is not None and type(outcome) is not Failure:
                outcome = conclude(self.name, here, subject, outcome, budget)
        except Exception as error:
            note_rule(error, self.name, here)
            raise
        if watchers:
            for watcher in watchers:
                if not outcome:
                    watcher.on_failure(self.name, self._failure(outcome, here))
                elif isinstance(watcher, Instrument):
                    watcher.after_rule(self, here, outcome)
                else:
                    watcher.on_success(self.name, outcome.ir_with_listeners(None))
        return outcome  # type: ignore[no-any-return]

    def _failure(self, miss: Failure | None, here: Handle) -> Failure:
        if miss is None:
            return Failure("no match", self, here, (), NO_MATCH)
        return miss.attributed_to(self, here)

    def _recipe(self) -> Recipe:
        if self.expression.args is not None:
            return super()._recipe()
        declared = self.benefit, self.produces, self.depth
        return Rule, (self.function, self.heads, self.expression, *declared)


class _WithBenefit(Rule):
    _original: Rule

    def __init__(self, original: Rule, benefit: int) -> None:
        made = Expression(Rule.with_benefit, "with_benefit", (original, benefit))
        declared = benefit, original.produces, original.depth
        super().__init__(original.function, original.heads, made, *declared)
        vars(self).update(name=original.name, __doc__=original.__doc__, _original=original)

    def __repr__(self) -> str:
        return f"{self._original}.with_benefit({self.benefit})"


class RuleIndex(dict[Key, tuple[Any, ...]]):
    """For each key, the rules that admit it, in their original order."""

    def __init__(self, rules: Sequence[Strategy]) -> None:
        self.rules = rules

    def __missing__(self, key: Key) -> tuple[Any, ...]:
        found = self[key] = tuple(rule for rule in self.rules if rule.admits(key))
        return found


class RuleOptions(TypedDict, total=False):
    name: str | None
    place: bool
    commutative: bool
    benefit: int
    produces: Iterable[str] | None
    depth: int | None


class _Decorator(Protocol):
    @overload
    def __call__(self, function: Callable[[Any], Any], /) -> Rule: ...
    @overload
    def __call__(self, function: Callable[Concatenate[Any, P], Any], /) -> Callable[P, Rule]: ...  # type: ignore[overload-cannot-match]


@overload
def rule(*heads: _Head, **options: Unpack[RuleOptions]) -> _Decorator: ...  # type: ignore[overload-overlap]
@overload
def rule(function: Callable[[Any], Any], /, **options: Unpack[RuleOptions]) -> Rule: ...
def rule(
    *heads: Any,
    name: str | None = None,
    place: bool = False,
    commutative: bool = False,
    benefit: int = 0,
    produces: Iterable[str] | None = None,
    depth: int | None = None,
) -> Any:
    """Make a function a rule for nodes of these classes or ops of these names, or for any.

    The function is called with the node or the `Op`. It returns the new node or the edited `Op`,
    or else None or `Failure("why")`. It must be pure.

    In a tree, it may also return a `Splice`. With `place`, it is called with the `Cursor` instead
    of the node, or with both if a later parameter is called `place`, and may return a cursor too.

    A function with further parameters makes a family of rules: after `@rule("scf.for")` on
    `def tile(op, size)`, `tile(32)` is a rule.

    With `commutative`, a rule for ops is tried with each order of the operands of the commutative
    ops that it looks at, until it applies.

    Drivers and groups try rules in order of decreasing `benefit`. `produces` names the dialects
    whose ops the rule makes: drivers load those dialects, and `--verify-each` checks the claim.

    `depth` promises that a rule on trees reads only the fields of its node, and of the nodes up to
    that many levels below. `normalize` then does not try it again after an edit further down.
    """
    if len(heads) == 1 and callable(heads[0]) and not isinstance(heads[0], type):
        bare = rule(
            name=name,
            place=place,
            commutative=commutative,
            benefit=benefit,
            produces=produces,
            depth=depth,
        )
        return bare(heads[0])
    keys = as_heads(heads)
    declared = as_benefit(benefit), _as_dialects(produces), as_depth(depth)

    def decorate(function: Callable[..., Any]) -> Any:
        if isinstance(function, Strategy):
            raise TypeError(f"{function} is a strategy already")
        title = name or getattr(function, "__name__", type(function).__name__)
        if place:
            from .with_place import WithPlace  # late, since few programs need it

            function = WithPlace(function)
        if commutative:
            function = InAnyOrder(function)
        if _has_parameters(function):
            return family(function, title, partial(_member, function, keys, declared))
        return Rule(function, keys, Expression(function, title), *declared)

    return decorate


def _member(function: Callable[..., Any], heads: Heads, declared: Any, made: Expression) -> Rule:
    """The rule of a family for the arguments in `made`."""
    args, kwargs = made.args or (), dict(made.kwargs)
    try:
        signature(function).bind(None, *args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{made.name}(): {error}") from None

    def bound(subject: Any) -> Any:
        return function(subject, *args, **kwargs)

    vars(bound).update(
        {mark: True for mark in ("takes_place", "sees_context") if hasattr(function, mark)}
    )
    return Rule(bound, heads, made, *declared)


def as_benefit(benefit: int) -> int:
    benefit = from_numpy(benefit)
    if type(benefit) is not int:
        raise TypeError(f"a benefit is an integer, not {benefit!r}")
    return benefit


def as_depth(depth: int | None) -> int | None:
    return None if depth is None else checked(depth, "depth")


def _as_dialects(names: Iterable[str] | None) -> frozenset[str] | None:
    found = None if names is None else frozenset([names] if isinstance(names, str) else names)
    if not all(isinstance(name, str) and "." not in name for name in found or ()):
        raise TypeError(f"produces= takes the names of dialects, such as 'arith', not {names!r}")
    return found


def _has_parameters(function: Callable[..., Any]) -> bool:
    """Whether it needs more arguments than the node."""
    try:
        _, *others = signature(function).parameters.values()
    except ValueError:  # a built-in without a signature, or a function without parameters
        return False
    return any(each.default is Parameter.empty and each.kind != each.VAR_KEYWORD for each in others)
