"""The results and exceptions of the checks."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import indent
from typing import Any

from attrs import frozen

from ..ir import Cursor, Failure, Handle, Op
from ..listeners.diff.source import Show, shown_text, source_text
from ..listeners.diff.trees import outline_text


@frozen
class Report:
    """The statistics of a check that passed."""

    claim: str
    cases: int
    fired: Mapping[str, int]
    """For each rule, the number of cases in which it fired and the claim was tested."""
    set_aside: int
    """The number of cases skipped because they diverged, were undefined or were invalid."""
    seed: int | None
    """None if nothing was random. The cases are then critical pairs."""

    def __str__(self) -> str:
        if self.seed is None:
            return f"{self.claim}: {self.cases} critical pair{'s' * (self.cases != 1)}"
        counts = ", ".join(f"{name} on {count}" for name, count in self.fired.items())
        skipped = f", {self.set_aside} set aside" if self.set_aside else ""
        return f"{self.claim}: {self.cases} cases{skipped}; fired: {counts} (seed={self.seed})"


class Counterexample(AssertionError):
    """A claim is false. `input` is the shrunk program, and `details` the rest of the message."""

    def __init__(
        self,
        claim: str,
        input: Any,
        details: Mapping[str, Any],
        seed: int | None,
        texts: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(claim, input, details, seed, texts)
        self.claim, self.input, self.details, self.seed = claim, input, details, seed
        self._texts = texts or {}

    def __str__(self) -> str:
        seed = "" if self.seed is None else f" (seed={self.seed})"
        lines = [f"it is false that {self.claim}{seed}"]
        for name, value in {"input": self.input, **self.details}.items():
            text = (self._texts[name] if name in self._texts else show(value)).rstrip()
            lines.append(f"{name}:\n{indent(text, '  ')}" if "\n" in text else f"{name}: {text}")
        return "\n  ".join("\n".join(lines).splitlines())


class Vacuous(AssertionError):
    """A check found no counterexample, but none of its cases tested the claim."""


class Undefined(Exception):
    """Raise this in an evaluator if a program has no defined value, as on division by zero."""


def show(value: Any, printer: Show | None = None) -> str:
    """The text of a value in a message. A `printer` is only for programs."""
    if isinstance(value, Handle) and (printer or isinstance(value, Cursor)):
        value = value.root
    if printer:
        return _or_outline(shown_text(value, printer), value)
    if isinstance(value, Failure):
        return "fails"
    if isinstance(value, Op | str):
        return str(value)
    if isinstance(value, Handle):
        return value.ir_text()
    if (text := source_text(value)) is not None:
        return text
    text = shown_text(value, repr)
    # An address says nothing about a node, and differs from run to run.
    return _or_outline(None if text and " object at 0x" in text else text, value)


def _or_outline(text: str | None, tree: Any) -> str:
    return outline_text(tree) if text is None else text
