"""Named sets of rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..ir.core.plugins import entry_points, load_entry_point
from .basic import choice
from .core import Strategy, StrategyLike, as_strategy
from .expression import Expression
from .rules import Rule

_registered: dict[str, Group] = {}
_filter: ContextVar[Callable[[Group], Group] | None] = ContextVar("group filter", default=None)


class Group(Strategy):
    """Rules, and other groups, under one name. No two different rules in it may share a name.

    Iteration yields each rule once, in order of decreasing benefit and then in the order given. As
    a strategy, a group is the `choice` of its rules. A driver treats it as a list of them.
    """

    name: str
    members: tuple[Strategy, ...]
    """The rules and groups that it was made of. Groups are not flattened here."""
    _flat: tuple[Strategy, ...]

    def __init__(self, name: str, *members: StrategyLike | Iterable[StrategyLike]) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a group's first argument is its name, not {name!r}")
        given = tuple(_strategies(members))
        flat = by_benefit(_unique(name, given))
        s, made = choice(*flat), Expression(Group, "Group", (name, *given))
        self.__attrs_init__(s._apply, s.guarantees, s.plain_rules, s._level, made)
        vars(self).update(name=name, members=given, _flat=tuple(flat))

    @staticmethod
    def named(name: str) -> Group:
        """The group given to `register`, or that a package offers under `stratagem.groups`."""
        found, transform = find_group(name), _filter.get()
        return found if transform is None else transform(found)

    @property
    def produces(self) -> frozenset[str]:
        """The dialects that its rules declare that they produce."""
        return produced_by(self)

    def without(self, *names: str) -> Group:
        """This group without some rules or inner groups. `"tile"` stands for every `tile(...)`."""
        known = names_in(self.members)
        for name in names:
            if name not in known:
                raise LookupError(unknown(f"rule in '{self.name}'", name, known))
        named = (each for each in _nested(self.members) if {*names} & {*_names(each)})
        return self._excluding({title(rule) for each in named for rule in _rules(each)})

    def _excluding(self, gone: set[str]) -> Group:
        kept = (m._excluding(gone) if isinstance(m, Group) else m for m in self.members)
        return Group(self.name, *(m for m in kept if isinstance(m, Group) or title(m) not in gone))

    def __add__(self, other: StrategyLike) -> Group:
        return Group(f"{self.name}+{title(as_strategy(other))}", self, other)

    def __getitem__(self, name: str) -> Strategy:
        found = {title(each): each for each in _nested(self.members)}
        if name not in found:
            raise KeyError(unknown(f"rule in '{self.name}'", name, found))
        return found[name]

    def __iter__(self) -> Iterator[Strategy]:
        return iter(self._flat)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return Group, (self.name, *self.members)


def register(group: Group) -> Group:
    """Let `Group.named`, pipelines and the command find a group by name. The latest wins."""
    if not isinstance(group, Group):
        raise TypeError(f"only a Group can be registered, not {group!r}")
    _registered[group.name] = group
    return group


def find_group(name: str) -> Group:
    if name in _registered:
        return _registered[name]
    if (found := load_entry_point("stratagem.groups", name)) is None:
        raise LookupError(unknown("group", name, [*_registered, *entry_points("stratagem.groups")]))
    if not isinstance(found, Group):
        raise TypeError(f"the entry point '{name}' must name a Group, not {found!r}")
    return found


@contextmanager
def filtering_groups(transform: Callable[[Group], Group]) -> Iterator[None]:
    """A context in which `Group.named` applies `transform` to each group that it returns."""
    token = _filter.set(transform)
    try:
        yield
    finally:
        _filter.reset(token)


def is_group(name: str) -> bool:
    return name in _registered or load_entry_point("stratagem.groups", name) is not None


def group_names() -> list[str]:
    return sorted({*_registered, *entry_points("stratagem.groups")})


def by_benefit(strategies: Iterable[Strategy]) -> list[Strategy]:
    return sorted(strategies, key=lambda each: -each.benefit if isinstance(each, Rule) else 0)


def produced_by(strategies: Iterable[Strategy]) -> frozenset[str]:
    rules = (rule for each in strategies for rule in each.plain_rules or ())
    return frozenset(dialect for rule in rules for dialect in rule.produces or ())


def title(strategy: Strategy) -> str:
    return strategy.name if isinstance(strategy, Rule | Group) else str(strategy)


def names_in(strategies: Iterable[Strategy]) -> list[str]:
    """All the names that `Group.without` would accept."""
    return [name for each in _nested(strategies) for name in _names(each)]


def unknown(what: str, name: str, known: Iterable[str], otherwise: str = "") -> str:
    """The message for an unknown name. It suggests the nearest known one, or else `otherwise`."""
    from difflib import get_close_matches  # late, since only errors need it

    near = get_close_matches(name, sorted(set(known)), 1)
    advice = f"did you mean '{near[0]}'?" if near else otherwise
    return f"there is no {what} called '{name}'" + (advice and f": {advice}")


def _names(strategy: Strategy) -> list[str]:
    full = title(strategy)
    return [full, full.partition("(")[0]] if isinstance(strategy, Rule) else [full]


def _rules(strategy: Strategy) -> Iterable[Strategy]:
    return strategy if isinstance(strategy, Group) else [strategy]


def _nested(strategies: Iterable[Strategy]) -> Iterator[Strategy]:
    for each in strategies:
        yield each
        yield from _nested(each.members) if isinstance(each, Group) else ()


def _strategies(given: Iterable[Any]) -> Iterator[Strategy]:
    for each in given:
        if isinstance(each, list | tuple):
            yield from _strategies(each)
        elif isinstance(each, Strategy) and not isinstance(each, Group) and each.plain_rules:
            yield from each.plain_rules  # so that the rules of `a | b` can be switched off too
        else:
            yield as_strategy(each)


def _unique(group: str, members: Iterable[Strategy]) -> Iterable[Strategy]:
    found: dict[str, Strategy] = {}
    for each in (rule for member in members for rule in _rules(member)):
        first = found.setdefault(title(each), each)
        if first != each and getattr(first, "function", 0) is not getattr(each, "function", 1):
            raise ValueError(f"the group '{group}' has two different rules called '{title(each)}'")
    return found.values()
