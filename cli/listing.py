"""`stratagem list`: the groups, rules and passes that the command knows."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from inspect import getdoc
from typing import Any

from .. import drivers
from ..strategies import Group, Rule, Strategy
from ..strategies.groups import title
from . import files
from .names import Names, add_load_flag, built_in


def add_command(commands: Any) -> None:
    parser = commands.add_parser("list", help="show groups, rules and passes", allow_abbrev=False)
    parser.set_defaults(run=run)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="show only these groups")
    add_load_flag(parser.add_argument)


def run(options: Namespace) -> int:
    names = Names(options.load)
    if options.groups:
        lines = [line for name in options.groups for line in _entry(name, names[name], "")]
    else:
        lines = list(_everything(names))
    files.write("-", "\n".join([*lines, ""]))
    return 0


def _everything(names: Names) -> Iterator[str]:
    known = names.everything()
    groups = {each.name: each for each in known.values() if isinstance(each, Group)}
    shown = {id(rule) for group in groups.values() for rule in group}
    shown |= {id(each) for each in built_in().values()}
    others = {n: v for n, v in known.items() if id(v) not in shown and not isinstance(v, Group)}
    for heading, entries in ("groups", groups), ("other rules and strategies", others):
        yield f"{heading}:"
        for name in sorted(entries):
            yield from _entry(name, entries[name], "  ")
        yield ""
    yield "passes:"
    for each in drivers.known_passes():
        yield _row(f"  {each}", each.summary)


def _entry(name: str, value: Any, indent: str) -> Iterator[str]:
    notes = []
    if isinstance(value, Rule) and value.benefit:
        notes.append(f"benefit {value.benefit}")
    if produces := isinstance(value, Rule | Group) and value.produces:
        notes.append(f"produces {', '.join(sorted(produces))}")
    head = indent + name + (f" ({'; '.join(notes)})" if notes else "")
    yield _row(head, "" if isinstance(value, Group | list | tuple) else _summary(value))
    for member in value.members if isinstance(value, Group) else ():
        yield from _entry(title(member), member, indent + "  ")


def _summary(value: Any) -> str:
    source = value.expression.function if isinstance(value, Strategy) else value
    text = value.__doc__ if isinstance(value, Rule) else getdoc(source)
    return (text or "").strip().partition("\n")[0]


def _row(name: str, summary: str) -> str:
    return f"{name:<34} {summary}".rstrip()
