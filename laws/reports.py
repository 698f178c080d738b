"""The results and exceptions of the checks."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import indent
from typing import Any

from attrs import frozen

from ..ir import Cursor, Failure, Handle, Op


@frozen
class Report:
    """The statistics of a check that passed."""

    claim: str
    cases: int
    fired: Mapping[str, int]
    """For each rule, the number of cases in which it fired and the claim was tested."""
    set_aside: int
    """The number of cases skipped because they diverged, were undefined or were invalid."""
    seed: int

    def __str__(self) -> str:
        counts = ", ".join(f"{name} on {count}" for name, count in self.fired.items())
        skipped = f", {self.set_aside} set aside" if self.set_aside else ""
        return f"{self.claim}: {self.cases} cases{skipped}; fired: {counts} (seed={self.seed})"


class Counterexample(AssertionError):
    """A claim is false. `input` is the shrunk program, and `details` the rest of the message."""

    def __init__(self, claim: str, input: Any, details: Mapping[str, Any], seed: int) -> None:
        super().__init__(claim, input, details, seed)
        self.claim, self.input, self.details, self.seed = claim, input, details, seed

    def __str__(self) -> str:
        lines = [f"it is false that {self.claim} (seed={self.seed})"]
        for name, value in {"input": self.input, **self.details}.items():
            text = show(value).rstrip()
            lines.append(f"{name}:\n{indent(text, '  ')}" if "\n" in text else f"{name}: {text}")
        return "\n  ".join("\n".join(lines).splitlines())


class Vacuous(AssertionError):
    """A check found no counterexample, but none of its cases tested the claim."""


class Undefined(Exception):
    """Raise this in an evaluator if a program has no defined value, as on division by zero."""


def show(value: Any) -> str:
    if isinstance(value, Failure):
        return "fails"
    if isinstance(value, Cursor):
        return repr(value.root)
    if isinstance(value, Op | str):
        return str(value)
    return value.ir_text() if isinstance(value, Handle) else repr(value)
