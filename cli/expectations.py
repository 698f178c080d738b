"""`--verify-diagnostics`: holding what goes wrong against a text's `expected-error` comments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from attrs import define, frozen

from ..ir import Location, ParseError, VerifyError
from ..ir.mlir.attributes.locations import SourceLocation
from ..ir.mlir.attributes.source import Source
from .problems import Problem, StepFailed

Reported = ParseError | VerifyError | StepFailed
"""What a comment can expect."""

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
    """None for a message that has no place in this file."""
    met: bool = False


@frozen
class _Message:
    severity: str
    text: str
    line: int | None
    shown: str
    """What to say if nobody expected it."""


def check(source: Source, error: Reported | None) -> None:
    """Raise `Problem` unless `error` says just what the comments in `source` expect."""
    expectations = _read(source)
    complaints = []
    for message in _messages(source, error):
        matches = [
            each
            for each in expectations
            if (each.severity, each.line) == (message.severity, message.line)
            and each.pattern.search(message.text)
        ]
        if matches:
            next((each for each in matches if not each.met), matches[0]).met = True
        else:
            complaints.append(message.shown)
    complaints += (
        each.comment.diagnostic(f'expected {each.severity} "{each.text}" was not produced')
        for each in expectations
        if not each.met
    )
    if complaints:
        raise Problem("\n".join(complaints))


def _read(source: Source) -> list[_Expectation]:
    found: list[_Expectation] = []
    below: list[_Expectation] = []
    above = offset = 0  # the last line that expects nothing, and where this line starts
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
    """`text` is literal, except between `{{` and `}}`."""
    parts = re.split(r"\{\{(.*?)\}\}", text)
    if "{{" in parts[-1]:
        raise Problem(at.diagnostic("found start of regex with no end '}}'"))
    try:
        return re.compile(
            "".join(f"(?:{p})" if n % 2 else re.escape(p) for n, p in enumerate(parts))
        )
    except (re.error, OverflowError, RecursionError) as problem:
        raise Problem(at.diagnostic(f"invalid regex: {problem}")) from None


def _messages(source: Source, error: Reported | None) -> Iterator[_Message]:
    def located(severity: str, location: Location, text: str) -> _Message:
        place = location.place
        line = place.line if place and place.filename == source.name else None
        shown = location.diagnostic(f"unexpected {severity}: {text}")
        return _Message(severity, text, line or None, shown)

    if isinstance(error, ParseError):
        reworded = ParseError(f"unexpected error: {error.message}", *error.args[1:])
        yield _Message("error", error.message, error.line, str(reworded))
    elif isinstance(error, StepFailed):
        yield located("error", error.location, error.message)
    elif error is not None:
        for diagnostic in error.diagnostics:
            yield located("error", diagnostic.location, diagnostic.message)
            yield from (located("note", *note) for note in diagnostic.notes)
