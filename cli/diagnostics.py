"""`--verify-diagnostics`: checking errors against the input's `expected-error` comments."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import define, frozen

from ..ir import Location, ParseError, VerifyError
from ..ir.mlir.attributes.locations import SourceLocation
from ..ir.mlir.attributes.source import Source
from ..ir.mlir.tools import ToolDiagnostic, collected_diagnostics
from .errors import CommandError, StepFailed
from .regex import to_python

ExpectedError = ParseError | VerifyError | StepFailed
"""The errors that a comment can expect."""

_COMMENT = re.compile(
    r"expected-(error|note|remark|warning)(-re)? *"
    r"(?:@([+-][0-9]{1,9}|above|below|unknown))? *\{\{(.*)\}\}[ \t]*$"
)


@define
class _Expectation:
    severity: str
    text: str
    pattern: re.Pattern[str]
    comment: Location
    line: int | None = None
    """None for a diagnostic that has no line in this file."""
    matched: bool = False


@frozen
class _Diagnostic:
    severity: str
    text: str
    line: int | None
    unexpected: str
    """The error to report if no comment expects it."""


@contextmanager
def collecting() -> Iterator[list[ToolDiagnostic]]:
    """Collect what `mlir-opt` reports while the steps run."""
    reported: list[ToolDiagnostic] = []
    token = collected_diagnostics.set(reported)
    try:
        yield reported
    finally:
        collected_diagnostics.reset(token)


def check(
    source: Source,
    error: ExpectedError | None,
    reported: Sequence[ToolDiagnostic],
    only_expected: bool,
) -> None:
    """Raise `CommandError` unless `error` and `reported` are the diagnostics that `source` expects.

    Any other diagnostic is an error too, unless `only_expected`.
    """
    expectations = _parse_comments(source)
    errors = []
    for message in _diagnostics(source, error, reported):
        matches = [
            each
            for each in expectations
            if (each.severity, each.line) == (message.severity, message.line)
            and each.pattern.search(message.text)
        ]
        if matches:
            next((each for each in matches if not each.matched), matches[0]).matched = True
        elif not only_expected:
            errors.append(message.unexpected)
    errors += (
        each.comment.diagnostic(f'expected {each.severity} "{each.text}" was not produced')
        for each in expectations
        if not each.matched
    )
    if errors:
        raise CommandError("\n".join(errors))


def _parse_comments(source: Source) -> list[_Expectation]:
    found: list[_Expectation] = []
    below: list[_Expectation] = []
    above = offset = 0  # the last line with no expectation, and this line's offset
    for number, line in enumerate(source.text.split("\n"), 1):
        if comment := _COMMENT.search(line):
            severity, is_pattern, where, text = comment.groups()
            at = SourceLocation(source, offset + comment.start())
            pattern = _pattern(text, at) if is_pattern else re.compile(re.escape(text))
            found.append(expectation := _Expectation(severity, text, pattern, at, number))
            if where == "below":
                below.append(expectation)
            elif where in ("above", "unknown"):
                expectation.line = above if where == "above" else None
            else:
                expectation.line = number + int(where or 0)
        else:
            above = number
            while below:
                below.pop().line = number
        offset += len(line) + 1
    return found


def _pattern(text: str, at: Location) -> re.Pattern[str]:
    """Compile `text`, which is literal except for regular expressions between `{{` and `}}`."""
    parts = re.split(r"\{\{(.*?)\}\}", text)
    if "{{" in parts[-1]:
        raise CommandError(at.diagnostic("found start of regex with no end '}}'"))
    try:
        pieces = (f"(?:{to_python(p)})" if n % 2 else re.escape(p) for n, p in enumerate(parts))
        return re.compile("".join(pieces), re.DOTALL)
    except (re.error, OverflowError, RecursionError) as problem:
        raise CommandError(at.diagnostic(f"invalid regex: {problem}")) from None


def _diagnostics(
    source: Source, error: ExpectedError | None, reported: Sequence[ToolDiagnostic]
) -> Iterator[_Diagnostic]:
    def located(severity: str, location: Location, text: str) -> _Diagnostic:
        place = location.place
        line = place.line if place and place.filename == source.name else None
        unexpected = location.diagnostic(f"unexpected {severity}: {text}")
        return _Diagnostic(severity, text, line or None, unexpected)

    yield from (located(*each) for each in reported)
    if isinstance(error, ParseError):
        prefixed = ParseError(f"unexpected error: {error.message}", *error.args[1:])
        yield _Diagnostic("error", error.message, error.line, str(prefixed))
    elif isinstance(error, StepFailed):
        if all(severity != "error" for severity, _, _ in reported):  # or else the tool has said why
            yield located("error", error.location, error.message)
    elif error is not None:
        for diagnostic in error.diagnostics:
            yield located("error", diagnostic.location, diagnostic.message)
            yield from (located("note", *note) for note in diagnostic.notes)
