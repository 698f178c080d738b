"""`equation`: a rule that is two patterns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from inspect import Parameter
from typing import Any, TypedDict, Unpack, overload

from attrs import evolve, frozen

from ...ir.core.failure import NO_MATCH, Failure
from ...ir.core.handle import Handle
from ...ir.core.signatures import signature
from ...ir.tree.preview import preview
from ..core import Strategy
from ..expression import Expression, as_source
from ..heads import Heads
from ..pickling import find, is_findable
from ..rules import Rule, as_benefit, as_depth
from .building import build
from .compiling import compiled
from .conditions import variants
from .matching import match, mismatch
from .operations import prepared
from .patterns import (
    Bindings,
    Computed,
    Entries,
    Items,
    Literal,
    Node,
    Pattern,
    Rest,
    Variable,
    show,
    variables,
)
from .placeholders import Placeholder
from .reading import read_sides


@frozen
class Definition:
    """All that makes an equation what it is."""

    name: str | None
    sides: tuple[Pattern, Pattern]
    other_way: tuple[Pattern, Pattern] | str
    """The sides of its reverse, or why it has none."""
    guard: Computed | None
    commutative: tuple[type, ...]
    associative: tuple[type, ...]
    benefit: int
    depth: int | None = None

    def __str__(self) -> str:
        text = " -> ".join(map(show, self.sides))
        if (guard := self.guard) is not None:
            text += f" when {as_source(guard.function)}({', '.join(variables(guard))})"
        for kind, classes in ("commutative", self.commutative), ("associative", self.associative):
            text += f", {kind} in {' and '.join(map(as_source, classes))}" if classes else ""
        return text


class Equation(Rule):
    """A rule that rewrites what matches `left` to `right`. Make one with `equation`."""

    left: Pattern
    right: Pattern
    guard: Computed | None
    """Its arguments are variables. The equation applies only where its value is true."""
    commutative: tuple[type, ...]
    associative: tuple[type, ...]
    prepared: Any
    """`left`, as `match` takes it."""
    definition: Definition
    _origin: tuple[Any, ...] | None
    """A call that makes it from another equation, which may pickle by name."""

    def __init__(
        self,
        definition: Definition,
        source: Callable[..., Any] | None = None,
        origin: tuple[Any, ...] | None = None,
    ) -> None:
        left, right = definition.sides
        made = Expression(source or equation, definition.name or str(definition))
        super().__init__(
            self.rewrite, _heads(left), made, definition.benefit, None, definition.depth
        )
        del vars(self)["function"]  # it is compiled when it is first needed
        commutative, associative = definition.commutative, definition.associative
        vars(self).update(left=left, right=right, guard=definition.guard, _origin=origin)
        vars(self).update(commutative=commutative, associative=associative, definition=definition)
        vars(self).update(__doc__=(source and source.__doc__) or str(definition))
        vars(self).update(prepared=prepared(left, commutative, associative))

    @cached_property
    def function(self) -> Callable[[Any], Any]:  # type: ignore[override]
        """`rewrite`, compiled. Of several matches, it may take another."""
        return compiled(self)

    @cached_property
    def variants(self) -> list[Any]:
        """`prepared`, once for each order of its commutative pairs."""
        return variants(self.prepared)

    def matches(self, node: Any) -> Iterator[Bindings]:
        """Each way in which the left side matches and the guard holds."""
        for bound in match(self.prepared, node, {}):
            if self.guard is None or build(self.guard, bound):
                yield bound

    def rewrite(self, node: Any) -> Any:
        """The right side for the first match, or None."""
        bound = next(self.matches(node), None)
        return None if bound is None else build(self.right, bound)

    @cached_property
    def reversed(self) -> Equation:
        """The equation from right to left, with the same guard."""
        old = self.definition
        if isinstance(old.other_way, str):
            raise ValueError(f"equation '{self.name}' cannot be reversed: {old.other_way}")
        name = old.name and f"{old.name}.reversed".removesuffix(".reversed.reversed")
        new = evolve(old, name=name, sides=old.other_way, other_way=old.sides, depth=None)
        return Equation(new, origin=(getattr, (self, "reversed")))

    def with_benefit(self, benefit: int) -> Equation:
        new = evolve(self.definition, benefit=as_benefit(benefit))
        return Equation(new, self.expression.function, (Equation.with_benefit, (self, benefit)))

    def _failure(self, miss: Failure | None, here: Handle) -> Failure:
        if miss is not None:
            return super()._failure(miss, here)
        return Failure(lambda: self._reason(here.ir_subject), self, here, (), NO_MATCH)

    def _reason(self, node: Any) -> str:
        if (bound := next(match(self.prepared, node, {}), None)) is None:
            return mismatch(self.prepared, node)
        if self.guard is None or next(self.matches(node), None) is not None:
            return f"{show(self.right)} is None"
        if isinstance(verdict := build(self.guard, bound), Failure):
            return verdict.reason
        values = ", ".join(f"{name} = {preview(bound[name])}" for name in variables(self.guard))
        return f"its guard is false{values and f' for {values}'}"

    def __repr__(self) -> str:
        return f"{self.name}: {self.definition}" if self.definition.name else self.name

    @property
    def as_operand(self) -> str:
        """How it prints inside another strategy."""
        return self.name

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Equation) and self.definition == other.definition
        )

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        source = self.expression.function
        if not is_findable(self, source):
            return self._origin or (Equation, (self.definition,))
        if source.__module__ != "__main__":
            return find, (source.__module__, source.__qualname__)
        return self._remake, ()

    @cached_property
    def _remake(self) -> Callable[[], Equation]:
        """As with `_alias`, pickle sends this by its name, and cloudpickle with what it holds."""
        definition = self.definition

        def remake() -> Equation:
            return Equation(definition)

        remake.__module__ = "__main__"
        remake.__qualname__ = f"{self.expression.function.__qualname__}._remake"
        return remake


class EquationOptions(TypedDict, total=False):
    when: Callable[..., Any] | None
    commutative: Iterable[type]
    associative: Iterable[type]
    name: str | None
    benefit: int
    depth: int | None


@overload
def equation(function: Callable[..., Any], /, **options: Unpack[EquationOptions]) -> Equation: ...
@overload
def equation(**options: Unpack[EquationOptions]) -> Callable[[Callable[..., Any]], Equation]: ...
def equation(
    function: Callable[..., Any] | None = None,
    /,
    *,
    when: Callable[..., Any] | None = None,
    commutative: Iterable[type] = (),
    associative: Iterable[type] = (),
    name: str | None = None,
    benefit: int = 0,
    depth: int | None = None,
) -> Any:
    """Make a rule on trees from a function that returns its left side and its right side.

    The function is called once, with a variable for each parameter. In a tuple or a list, `*rest`
    stands for any number of items. See also `computed` and `pattern`.

    `when` is a guard, whose parameters name the variables that it is given. The operands of the
    classes in `commutative` match in any order, and those in `associative` in any grouping.

    `name`, `benefit` and `depth` are as for `rule`. `depth` is needed only for what a guard reads.
    """
    declared = _classes(commutative, "commutative"), _classes(associative, "associative")

    def decorate(function: Callable[..., Any]) -> Equation:
        if not callable(function) or isinstance(function, type | Strategy):
            raise TypeError(f"equation takes a function that returns two sides, not {function!r}")
        own = getattr(function, "__name__", "<lambda>")
        title = name or (None if own == "<lambda>" else own)
        try:
            names, left, right = _call(function)
            sides, guard = read_sides(left, right), _guard(when, names)
            if unused := [each for each in names if each not in variables(sides[0])]:
                raise ValueError(f"the variable {unused[0]} is not on the left side")
            other_way, options = _other_way(left, right), (as_benefit(benefit), as_depth(depth))
            made = Definition(title, sides, other_way, guard, *declared, *options)
            return Equation(made, function)
        except Exception as error:
            error.add_note(f"in equation '{title or own}'")
            raise

    return decorate if function is None else decorate(function)


def _call(function: Callable[..., Any]) -> tuple[list[str], Any, Any]:
    """The variables, and the two sides."""
    names, args, kwargs = [], [], {}
    for name, each in signature(function).parameters.items():
        if each.default is Parameter.empty and each.kind != each.VAR_KEYWORD:
            names.append(name)
            variable = Placeholder((Rest if each.kind == each.VAR_POSITIONAL else Variable)(name))
            if each.kind == each.KEYWORD_ONLY:
                kwargs[name] = variable
            else:
                args.append(variable)
    try:
        sides = function(*args, **kwargs)
    except Exception as error:
        error.add_note("If a constructor refuses variables, write pattern(its class, fields...)")
        raise
    if type(sides) is not tuple or len(sides) != 2:
        raise TypeError(f"an equation returns a pair, of its left and right sides, not {sides!r}")
    return names, *sides


def _other_way(left: Any, right: Any) -> tuple[Pattern, Pattern] | str:
    try:
        return read_sides(right, left)
    except (TypeError, ValueError) as error:
        return f"the other way round, {error}"


def _guard(when: Callable[..., Any] | None, names: list[str]) -> Computed | None:
    if when is None:
        return None
    if not callable(when):
        raise TypeError(f"when= takes a function of some of the variables, not {when!r}")
    taken: list[Pattern] = []
    for at, (name, each) in enumerate(signature(when).parameters.items()):
        if name in names and at == len(taken) and each.kind < each.KEYWORD_ONLY:
            taken.append(Rest(name) if each.kind == each.VAR_POSITIONAL else Variable(name))
        elif name in names or each.default is Parameter.empty:
            raise TypeError(
                f"the guard takes {name}, but its first parameters must be named after variables, "
                f"and any others need defaults. The variables are: {', '.join(names) or 'none'}"
            )
    return Computed(when, tuple(taken))


def _classes(classes: Any, option: str) -> tuple[type, ...]:
    is_several = isinstance(classes, Iterable) and not isinstance(classes, type)
    found = list(classes) if is_several else [classes]
    if not all(isinstance(cls, type) for cls in found):
        raise TypeError(f"{option}= takes classes, such as [Add, Mul], not {classes!r}")
    return tuple(sorted(dict.fromkeys(found), key=lambda cls: cls.__name__))


def _heads(left: Pattern) -> Heads:
    match left:
        case Node(cls) | Items(type() as cls) | Entries(type() as cls):
            return frozenset([cls])
        case Literal(value):
            return frozenset([type(value)])
    return None
