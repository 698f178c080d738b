"""Strategies as values."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, overload

from attrs import evolve, field, frozen

from ..ir.core.events import Listener
from ..ir.core.failure import WRONG_HEAD, Failure as Failure
from ..ir.core.handle import Handle, Key
from ..ir.tree.cursor import Cursor
from ..ir.tree.shapes import register_data
from .budget import Budget
from .expression import Expression, find, pickles_by_name
from .machine import call

if TYPE_CHECKING:
    from ..ir import Op
    from .rules import Rule

P = ParamSpec("P")

Result: TypeAlias = Handle | Failure
Steps: TypeAlias = "Generator[tuple[Strategy, Handle], Result, Result]"
"""How a combinator runs its parts off Python's stack: `result = yield part, place`."""

Heads: TypeAlias = frozenset[type | str] | None


_UNNAMED = Expression(lambda: None, "strategy")  # until `combinator` gives it its name


@frozen
class Guarantees:
    heads: Heads = None
    local: bool = False
    infallible: bool = False


@register_data
@frozen(eq=False, repr=False)
class Strategy:
    """A function from a handle to a new handle or a `Failure`. `a >> b` is `seq`, `a | b` `choice`.

    It is a frozen value, which prints as the expression that built it, compares and pickles.
    """

    _apply: Callable[[Handle, Budget], Result | Steps]
    heads: Heads = None
    """The classes of nodes and the names of ops where it could succeed. None: anywhere."""
    _local: bool = True
    """It sees no labels, and of a tree only the node, so a failure there can be remembered."""
    _sure: bool = False
    """It never fails, and keeps what its parts do, so their edits can be announced at once."""
    plain_rules: tuple[Rule, ...] | None = field(default=None, alias="rules")
    """The rules that it is a plain choice among, if it is."""
    _level: int = 0
    """How deeply `fix` nests inside it."""
    expression: Expression = _UNNAMED
    infallible_once_begun = False
    """It may refuse a place at once, but if it runs any part, it is as good as `_sure`."""

    @cached_property
    def guarantees(self) -> Guarantees:
        return Guarantees(self.heads, self._local, self._sure)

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
        self, subject: Any, /, *, listeners: Iterable[Listener] = (), max_steps: int | None = None
    ) -> Cursor | Failure: ...
    def __call__(
        self, subject: Any, /, *, listeners: Iterable[Listener] = (), max_steps: int | None = None
    ) -> Result:
        """Run on a handle, or at the root of a bare tree. A `Failure` passes through.

        A run raises `Diverged` rather than make more than `max_steps` rewrites. Without that
        limit, it does so when it is evidently going nowhere.
        """
        if isinstance(subject, Failure):
            return subject
        start = subject if isinstance(subject, Handle) else Cursor(subject)
        return call(self, start, listeners, max_steps)

    def __rshift__(self, other: StrategyLike) -> Strategy:
        from .basic import seq

        return self._infix(">>", seq, other)

    def __or__(self, other: StrategyLike) -> Strategy:
        from .basic import choice

        return self._infix("|", choice, other)

    def __rrshift__(self, other: StrategyLike) -> Strategy:
        return as_strategy(other) >> self

    def __ror__(self, other: StrategyLike) -> Strategy:
        return as_strategy(other) | self

    def _infix(self, operator: str, join: Callable[..., Strategy], other: Any) -> Strategy:
        mine = self.expression
        parts = mine.args if mine.args and mine.operator == operator else (self,)
        made = join(*parts, as_strategy(other))
        return evolve(made, expression=evolve(made.expression, operator=operator))

    @property
    def is_plumbing(self) -> bool:
        """It is no use as a heading for edits: it is rules, or only joins other strategies up."""
        joins = ("seq", "choice", "try_", "progress", "stay", "observe", "keeping")
        return self.plain_rules is not None or self.expression.name in joins

    def admits(self, key: Key) -> bool:
        """Could it succeed on a node of this class, or an op of this name?"""
        heads = self.heads
        if heads is None or key in heads:
            return True
        return isinstance(key, type) and any(
            isinstance(head, type) and issubclass(key, head) for head in heads
        )

    def mismatch(self, here: Handle) -> Failure:
        """Its failure at a place that it does not admit."""
        return Failure(
            self._wants if here.ir_key else "the place is vacant", self, here, (), WRONG_HEAD
        )

    def _wants(self) -> str:
        names = sorted(getattr(head, "__name__", None) or repr(head) for head in self.heads or ())
        return f"it is for {' or '.join(names)}" if names else "it always does"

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

    def __reduce__(self) -> tuple[Any, ...]:
        made = self.expression
        if made.args is not None:
            return _build, (made.function, made.args, made.kwargs, made.operator)
        if pickles_by_name(self, made.function):
            return find, (made.function.__module__, made.function.__qualname__)
        return as_strategy, (made.function,)


StrategyLike: TypeAlias = Strategy | Callable[[Any], Any]
"""A strategy, or a function of a handle, which `strategy` makes one."""


class Admitted(dict[Key, bool]):
    """`strategy.admits`, worked out once for each key."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy

    def __missing__(self, key: Key) -> bool:
        found = self[key] = self.strategy.admits(key)
        return found


def as_strategy(value: Any) -> Strategy:
    if isinstance(value, Strategy):
        return value
    if hasattr(value, "makes_strategies"):
        raise TypeError(f"{value.__name__} is not a strategy until it is given its arguments")
    if not callable(value) or isinstance(value, type):
        raise TypeError(f"expected a strategy, not {value!r}")
    from .rules import strategy

    return strategy(value)


def combinator(function: Callable[P, Strategy]) -> Callable[P, Strategy]:
    """Make the strategies that `function` returns print, compare and pickle as calls of it."""

    @wraps(function)
    def make(*args: Any, **kwargs: Any) -> Strategy:
        args, kwargs = (
            tuple(map(frozen_argument, args)),
            {name: frozen_argument(value) for name, value in kwargs.items()},
        )
        made = as_strategy(function(*args, **kwargs))
        level = max(made._level, *map(_level, (0, *args, *kwargs.values())))
        expression = Expression(make, function.__name__, args, tuple(kwargs.items()))
        return Strategy(
            made._apply,
            made.heads,
            made.guarantees.local,
            made.guarantees.infallible,
            made.plain_rules,
            level,
            expression,
        )

    make.makes_strategies = True  # type: ignore[attr-defined]
    return make


def constant(function: Callable[[], Strategy]) -> Strategy:
    """The strategy that `function` returns, known by the function's name."""
    made = function()
    expression = Expression(function, function.__name__)
    return Strategy(
        made._apply,
        made.heads,
        made.guarantees.local,
        made.guarantees.infallible,
        made.plain_rules,
        0,
        expression,
    )


def frozen_argument(value: Any) -> Any:
    """An argument that no later change to a list, and no use of an iterator, can alter."""
    return tuple(value) if type(value) is list or isinstance(value, Iterator) else value


def _level(value: Any) -> int:
    if type(value) is tuple:
        return max(map(_level, value), default=0)
    return value._level if isinstance(value, Strategy) else 0


def _build(function: Any, args: Any, kwargs: Any, operator: str) -> Strategy:
    made: Strategy = function(*args, **dict(kwargs))
    if operator:
        return evolve(made, expression=evolve(made.expression, operator=operator))
    return made
