"""A listener that counts and times rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any

from attrs import define

from ..ir.core.events import Instrument
from ..ir.core.failure import Failure
from ..ir.core.handle import Handle
from ..ir.core.history import Step
from ..ir.core.rewrite import Rewrite
from .spans import Span, unwind

_HEADINGS = "rule", "attempts", "matches", "kept", "ms"


@define
class Tally:
    """The counts for one rule. A pass that has no rules, such as `cse`, has only `kept`."""

    attempts: int = 0
    matches: int = 0
    kept: int = 0
    """How many matches made an edit that backtracking did not discard."""
    seconds: float = 0.0
    """The time in this rule, excluding the rules that it called."""


class Statistics(Instrument):
    """Attempts, matches, kept rewrites and time for each rule, as a table when printed.

    If you pass it rules, groups or strategies, it also lists their rules that were never tried.
    `canonicalize` looks up its rules op by op, so only those that it tried are listed.

    An attempt that raises is counted, but not timed. If another rule catches the exception, the
    time counts for that rule. Rows are ordered by the counts, so only the times vary between runs.
    One `Statistics` can be attached to many runs in one thread, and adds them up.
    """

    def __init__(self, *expected: Any, clock: Callable[[], float] = perf_counter) -> None:
        self.rules: dict[str, Tally] = {name: Tally() for name in sorted({*_names(expected)})}
        self._clock = clock
        self._open: list[Span] = []
        self._credits: dict[Step, list[str]] = {}
        """For nested rules: the rules whose `kept` count goes up if an edit is kept."""

    @property
    def never_fired(self) -> list[str]:
        """The names of the rules that never matched, whether or not they were tried."""
        return sorted(name for name, it in self.rules.items() if not (it.matches or it.kept))

    def on_attempt(self, rule: str, place: Handle) -> None:
        self._tally(rule).attempts += 1
        self._open.append(Span(rule, "rule", rule, self._clock()))

    def on_failure(self, rule: str, failure: Failure) -> None:
        self._stop(rule)

    def after_rule(self, rule: Any, place: Handle, result: Handle) -> None:
        name = rule.name
        is_nested = self._stop(name)
        self.rules[name].matches += 1
        steps = list(result.ir_version.step.back_to(place.ir_version.step))
        if steps and (is_nested or any(step.rule != name for step in steps)):
            self._credit_once(name, steps)
        super().after_rule(rule, place, result)

    def on_rewrite(self, rewrite: Rewrite) -> None:
        names = self._credits.pop(rewrite.after.ir_version.step, None) if self._credits else None
        for name in [rewrite.rule] if names is None else names:
            self._tally(name).kept += 1

    def _tally(self, name: str) -> Tally:
        return self.rules.get(name) or self.rules.setdefault(name, Tally())

    def _stop(self, name: str) -> bool:
        """End an attempt. Return whether it called another rule, or was called by one."""
        now = self._clock()
        ended = unwind(self._open, name)
        elapsed = now - ended[0].began
        self.rules[name].seconds += elapsed - sum(span.inner for span in ended)
        if self._open:
            self._open[-1].inner += elapsed
            self._open[-1].is_parent = True
        return bool(self._open) or any(span.is_parent for span in ended)

    def _credit_once(self, name: str, steps: list[Step]) -> None:
        """Count a rule that calls others once, at its last edit, however many rewrites it made."""
        for step in steps:
            if step.rule == name:
                self._credits.setdefault(step, [])
        self._credits.setdefault(steps[0], [str(steps[0].rule)]).append(name)

    def _rows(self) -> list[tuple[str, ...]]:
        """The order does not depend on times, so it is the same on every run."""
        used = [(name, it) for name, it in self.rules.items() if it.attempts or it.kept]
        used.sort(key=lambda row: (-row[1].kept, -row[1].matches, -row[1].attempts, row[0]))
        return [
            (name, str(it.attempts), str(it.matches), str(it.kept), f"{it.seconds * 1e3:.3f}")
            if it.attempts
            else (name, "-", "-", str(it.kept), "-")
            for name, it in used
        ]

    def _notes(self) -> list[str]:
        idle = self.never_fired
        kinds = {
            "never fired, though tried": [name for name in idle if self.rules[name].attempts],
            "never tried": [name for name in idle if not self.rules[name].attempts],
        }
        return [f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names]

    def __str__(self) -> str:
        rows = [_HEADINGS, *self._rows()]
        first, *widths = (max(map(len, column)) for column in zip(*rows))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
        return "\n".join([*lines, *self._notes()])

    def __repr__(self) -> str:
        attempts = sum(it.attempts for it in self.rules.values())
        kept = sum(it.kept for it in self.rules.values())
        return f"<Statistics rules={len(self.rules)} attempts={attempts} kept={kept}>"

    def _repr_html_(self) -> str:
        from html import escape  # slow to import, and only notebooks need it

        def row(tag: str, cells: Iterable[str]) -> str:
            name, *figures = map(escape, cells)
            rest = "".join(f'<{tag} style="text-align:right">{it}</{tag}>' for it in figures)
            return f'<tr><{tag} style="text-align:left">{name}</{tag}>{rest}</tr>'

        body = "".join(row("td", cells) for cells in self._rows())
        notes = "".join(f"<p>{escape(note)}</p>" for note in self._notes())
        return f"<table><thead>{row('th', _HEADINGS)}</thead><tbody>{body}</tbody></table>{notes}"


def _names(given: Iterable[Any]) -> Iterator[str]:
    """The rule names in some strategies, by duck typing: `strategies` is a higher layer."""
    stack = list(_strategies(given))
    seen: dict[int, Any] = {}
    while stack:
        if id(value := stack.pop()) in seen:
            continue
        seen[id(value)] = value
        if type(value) in (list, tuple, set, frozenset):
            stack += value
        elif made := getattr(value, "expression", None):
            if hasattr(value, "benefit"):
                yield value.name
            # A combinator or a pass may have rules that were not among its arguments.
            stack += made.args, made.kwargs, value.plain_rules, getattr(value, "strategy", None)


def _strategies(given: Iterable[Any]) -> Iterator[Any]:
    for value in given:
        if hasattr(value, "expression"):
            yield value
        elif isinstance(value, Iterable) and not isinstance(value, str):
            yield from _strategies(value)
        elif not callable(value) or hasattr(value, "makes_strategies"):
            raise TypeError(f"Statistics takes rules, groups and strategies, not {value!r}")
