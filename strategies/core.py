"""`Strategy`, and the two ways to define one that is not a rule: `strategy` and `combinator`."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial, wraps
from inspect import isgeneratorfunction
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar, overload

from attrs import evolve, field, frozen

from ..ir import tree
from ..ir.core.events import Listener
from ..ir.core.failure import NO_MATCH, WRONG_HEAD, Failure as Failure
from ..ir.core.handle import Handle, Key
from ..ir.core.scalars import from_numpy
from ..ir.detect import is_cursor
from ..ir.tree.registry import register_data
from .budget import Budget
from .expression import Expression
from .heads import Heads, as_heads
from .machine import call
from .pickling import PickledByName, Recipe
from .rewrites import note_rule, record

if TYPE_CHECKING:
    from ..ir import Cursor, Op
    from .rules import Rule

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])
H = TypeVar("H", bound=Handle)

Result: TypeAlias = Handle | Failure
Steps: TypeAlias = "Generator[tuple[Strategy, Handle], Result, Result]"
"""The type of a combinator's generator, which runs a part by `result = yield part, place`."""
Apply: TypeAlias = "Callable[[Handle, Budget], Result | Steps]"


@frozen
class Guarantees:
    """What the engine may assume of a strategy. The defaults assume nothing, and are always safe.

    Guarantees are not checked. A false one can make `normalize` stop early, or a listener receive
    an edit that is then dropped.
    """

    heads: Heads = field(default=None, converter=as_heads)
    """It can succeed only at nodes of these classes and ops of these names. None: anywhere."""
    local: bool = False
    """It reads no labels, and in a tree nothing outside its subtree, so failures can be cached."""
    infallible: bool = False
    """It never fails and keeps what its parts do, so their events can be delivered at once."""


@register_data
@frozen(eq=False, repr=False, init=False)
class Strategy(PickledByName):
    """A function from a handle to a new handle or a `Failure`. `a >> b` is `seq`, `a | b` `choice`.

    It is a frozen value, which prints as the expression that built it, compares and pickles. Make
    one with `rule`, `strategy` or a combinator.
    """

    _apply: Apply
    guarantees: Guarantees
    """What the engine may assume of it."""
    plain_rules: tuple[Rule, ...] | None
    """If it is just a choice among rules, those rules."""
    _level: int
    """How deeply `fix` nests inside it."""
    expression: Expression

    infallible_once_begun = False
    """It may fail before it runs any part, but not afterwards."""

    def __init__(
        self,
        apply: Apply,
        heads: Heads = None,
        local: bool = True,
        sure: bool = False,
        rules: tuple[Rule, ...] | None = None,
        level: int = 0,
        expression: Expression | None = None,
    ) -> None:
        expression = expression or Expression(apply, "strategy")
        self.__attrs_init__(apply, Guarantees(heads, local, sure), rules, level, expression)

    @overload
    def __call__(
        self,
        subject: Op | Failure,
        /,
        *,
        listeners: Iterable[Listener] = (),
        max_steps: int | None = None,
    ) -> Op | Failure: ...
    @overload
    def __call__(
        self, subject: H, /, *, listeners: Iterable[Listener] = (), max_steps: int | None = None
    ) -> H | Failure: ...
    @overload
    def __call__(
        self, subject: Any, /, *, listeners: Iterable[Listener] = (), max_steps: int | None = None
    ) -> Cursor | Failure: ...
    def __call__(
        self, subject: Any, /, *, listeners: Iterable[Listener] = (), max_steps: int | None = None
    ) -> Result:
        """Run on a handle, or at the root of a bare tree. A `Failure` passes through.

        A run raises `Diverged` rather than make more than `max_steps` rewrites. Without that
        limit, it raises `Diverged` when it is clearly not converging.
        """
        if isinstance(subject, Failure):
            return subject
        start = subject if isinstance(subject, Handle) else tree.Cursor(subject)
        if not is_cursor(start) or start.ir_frame is not None:
            return call(self, start, listeners, max_steps)
        from .dead_heads import warn_of_dead_heads  # late, since MLIR does not need it

        warn_of_dead_heads(self, start)
        result = call(self, start, listeners, max_steps)
        if not start.ir_version.input.is_intact:
            problem = "a rule changed a node in place, which may be lost or outlive a failure"
            warnings.warn(f"in {self}, {problem}. Return a changed copy instead", stacklevel=2)
        return result

    def __rshift__(self, other: StrategyLike) -> Strategy:
        return self._infix(">>", other)

    def __or__(self, other: StrategyLike) -> Strategy:
        return self._infix("|", other)

    def __rrshift__(self, other: StrategyLike) -> Strategy:
        return as_strategy(other) >> self

    def __ror__(self, other: StrategyLike) -> Strategy:
        return as_strategy(other) | self

    def _infix(self, operator: str, other: StrategyLike) -> Strategy:
        from .basic import choice, seq  # late, since they are built on this class

        mine = self.expression
        parts = mine.args if mine.args and mine.operator == operator else (self,)
        join = seq if operator == ">>" else choice
        return _call(join, (*parts, as_strategy(other)), (), operator)

    @property
    def heads(self) -> Heads:
        """The classes of nodes and the names of ops where it could succeed. None: anywhere."""
        return self.guarantees.heads

    def admits(self, key: Key) -> bool:
        """Whether it could succeed at a place whose `ir_key` is `key`."""
        heads = self.guarantees.heads
        if heads is None or key in heads:
            return True
        return isinstance(key, type) and any(
            isinstance(head, type) and issubclass(key, head) for head in heads
        )

    def mismatch(self, here: Handle) -> Failure:
        """The failure that it returns at a place that does not match its heads."""
        reason = self._wrong_head_reason if here.ir_key else "the place is vacant"
        return Failure(reason, self, here, (), WRONG_HEAD)

    def _wrong_head_reason(self) -> str:
        names = sorted(getattr(head, "__name__", None) or repr(head) for head in self.heads or ())
        return f"it is for {' or '.join(names)}" if names else "it always does"

    @property
    def is_connector(self) -> bool:
        """Whether `Event.within` leaves it out: it is a choice of rules, or `seq` or the like."""
        connectors = ("seq", "choice", "try_", "progress", "stay", "observe", "keeping")
        return self.plain_rules is not None or self.expression.name in connectors

    def __repr__(self) -> str:
        return str(self.expression)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython and Hypothesis would otherwise list the attrs fields."""
        printer.text(repr(self))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Strategy)
            and self.heads == other.heads
            and self.expression == other.expression
        )

    def __hash__(self) -> int:
        return hash(self.expression)

    def _named_after(self) -> Callable[..., Any] | None:
        return self.expression.function if self.expression.args is None else None

    def _recipe(self) -> Recipe:
        made = self.expression
        if made.args is not None:
            return _call, (made.function, made.args, made.kwargs, made.operator)
        build = primitive if made.function is self._apply else strategy
        return build, (made.function, self.guarantees)


StrategyLike: TypeAlias = Strategy | Callable[[Any], Any]
"""A strategy, or a function of a handle, which `as_strategy` converts."""

_NO_GUARANTEES = Guarantees()


def strategy(function: Callable[[Any], Any], guarantees: Guarantees = _NO_GUARANTEES) -> Strategy:
    """Make a function of a handle a strategy.

    A plain function is a rule that needs its context. It returns a handle, None or a `Failure`; or
    else a strategy, which is then run at the same place.

    A generator function is the body of a combinator. It runs a strategy by `result = yield part,
    place`, which is safe at any depth, and returns a `Failure` or a handle at or below its place.
    """
    if not isinstance(guarantees, Guarantees):
        raise TypeError(f"expected Guarantees, not {guarantees!r}")
    name = getattr(function, "__name__", type(function).__name__)
    made = Expression(function, name)
    if isgeneratorfunction(function):
        return primitive(lambda here, budget: function(here), guarantees, expression=made)

    def steps(here: Handle, budget: Budget) -> Steps:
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
            note_rule(error, name, here)
            raise
        if isinstance(outcome, Strategy):
            return (yield outcome, here)
        return Failure("no match", nearness=NO_MATCH) if outcome is None else outcome

    return primitive(steps, guarantees, expression=made)


def primitive(
    apply: Apply,
    guarantees: Guarantees = _NO_GUARANTEES,
    rules: tuple[Rule, ...] | None = None,
    level: int = 0,
    expression: Expression | None = None,
) -> Strategy:
    """Like `strategy`, for the library's own functions that also take the run's `Budget`."""
    made = object.__new__(Strategy)
    made.__attrs_init__(
        apply, guarantees, rules, level, expression or Expression(apply, "strategy")
    )
    return made


def as_strategy(value: Any) -> Strategy:
    """A strategy as it is, or `strategy(value)` for a function. Anything else is a `TypeError`."""
    if isinstance(value, Strategy):
        return value
    if hasattr(value, "makes_strategies"):
        raise TypeError(f"{value.__name__} is not a strategy until it is given its arguments")
    if not callable(value) or isinstance(value, type):
        raise TypeError(f"expected a strategy, not {value!r}")
    return strategy(value)


def combinator(function: Callable[P, StrategyLike]) -> Callable[P, Strategy]:
    """Make the strategies that `function` returns print, compare and pickle as calls of it.

    It may return a composition of other strategies, or a generator function: see `strategy`.
    """
    build = partial(_build_combinator, function)
    return family(function, function.__name__, build)  # type: ignore[no-any-return]


def _build_combinator(function: Callable[..., StrategyLike], made: Expression) -> Strategy:
    arguments, named = made.args or (), dict(made.kwargs)
    body = as_strategy(function(*arguments, **named))
    level = max(body._level, _level((*arguments, *named.values())))
    built = primitive(body._apply, body.guarantees, body.plain_rules, level, made)
    vars(built).update(_body=body)  # it may have rules that are not among the arguments
    return built


def family(function: Callable[..., Any], name: str, build: Callable[[Expression], Any]) -> Any:
    """Wrap `function` so that each call is recorded as an `Expression` and passed to `build`."""

    # A user's function gets its NumPy scalars as they are, since it may put them in a tree.
    is_built_in = str(getattr(function, "__module__", "")).startswith("stratagem.")
    prepare = _frozen_numbers if is_built_in else _frozen

    @wraps(function)
    def make(*args: Any, **kwargs: Any) -> Any:
        named = tuple((key, prepare(value)) for key, value in kwargs.items())
        return build(Expression(make, name, tuple(map(prepare, args)), named))

    return makes_strategies(make)


def makes_strategies(function: F) -> F:
    """Mark a function that returns strategies, so that the command offers it by name."""
    function.makes_strategies = True  # type: ignore[attr-defined]
    return function


def constant(function: Callable[[], Strategy]) -> Strategy:
    """The strategy that `function` returns, under the function's name."""
    body, made = function(), Expression(function, function.__name__)
    named = primitive(body._apply, body.guarantees, body.plain_rules, 0, made)
    vars(named).update(__doc__=function.__doc__)
    return named


def all_local(*strategies: Strategy) -> bool:
    return all(each.guarantees.local for each in strategies)


class Admitted(dict[Key, bool]):
    """A cache of `strategy.admits`."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy

    def __missing__(self, key: Key) -> bool:
        found = self[key] = self.strategy.admits(key)
        return found


def _frozen(value: Any) -> Any:
    """A list or an iterator as a tuple, so that the argument cannot change later."""
    return tuple(value) if type(value) is list or isinstance(value, Iterator) else value


def _frozen_numbers(value: Any) -> Any:
    value = _frozen(value)
    return tuple(map(from_numpy, value)) if type(value) is tuple else from_numpy(value)


def _level(value: Any) -> int:
    if type(value) is tuple:
        return max(map(_level, value), default=0)
    return value._level if isinstance(value, Strategy) else 0


def _call(function: Any, args: Any, kwargs: Any, operator: str) -> Strategy:
    """`function(*args, **kwargs)`, printed with an infix `operator` if one is given."""
    made: Strategy = function(*args, **dict(kwargs))
    if not operator:
        return made
    infix = evolve(made.expression, operator=operator)
    return primitive(made._apply, made.guarantees, made.plain_rules, made._level, infix)
