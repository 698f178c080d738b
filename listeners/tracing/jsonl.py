"""Traces as JSON Lines. docs/listeners.md defines the format."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from typing import Any, TextIO, get_args

from .entry import Status, TraceEntry
from .output import Sink

FORMAT, VERSION = "stratagem-trace", 1


def to_jsonl(file: TextIO) -> Sink:
    """Write the header and return a sink. Each line is flushed, in case the run is killed."""

    def write(record: dict[str, Any]) -> None:
        file.write(json.dumps(record) + "\n")
        file.flush()

    write({"format": FORMAT, "version": VERSION})
    return lambda entry: write(entry._asdict())


def read_trace(path: str | os.PathLike[str]) -> Iterator[TraceEntry]:
    """The entries of a file that `Trace(jsonl=...)` or `--trace-file` wrote, one at a time.

    A broken line or a newer version raises a `ValueError` that names the file and the line.
    """
    number = 0
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = _record(line)
                if number == 1 or "format" in record:
                    _check_header(record)
                    continue
                entry = _entry(record)
            except ValueError as error:
                raise ValueError(f"{os.fspath(path)}:{number}: error: {error}") from None
            yield entry
    if not number:
        raise ValueError(f"{os.fspath(path)}:1: error: this is not a trace: the file is empty")


def _record(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line.decode("utf-8-sig").rstrip())
    except UnicodeDecodeError:
        raise ValueError("the line is not UTF-8") from None
    except RecursionError:
        raise ValueError("the line is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"the line is not JSON (column {error.colno}: {error.msg})") from None
    if not isinstance(record, dict):
        raise ValueError("the line is not a JSON object")
    return record


def _check_header(record: dict[str, Any]) -> None:
    version = record.get("version")
    if record.get("format") != FORMAT or type(version) is not int or version < 1:
        raise ValueError(f'this is not a trace: expected the format "{FORMAT}" and a version')
    if version > VERSION:
        raise ValueError(
            f"the trace has version {version}, and this Stratagem reads up to {VERSION}: upgrade it"
        )


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_texts(value: Any, prefix: str | tuple[str, ...] = "") -> bool:
    return isinstance(value, list) and all(_is_text(it) and it.startswith(prefix) for it in value)


_FIELDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "status": (get_args(Status).__contains__, '"kept", "dropped" or "failed"'),
    "number": (lambda value: value is None or type(value) is int, "an integer or null"),
    "rule": (_is_text, "a string"),
    "within": (_is_texts, "a list of strings"),
    "op": (_is_text, "a string"),
    "location": (_is_text, "a string"),
    "diff": (lambda it: _is_texts(it, ("-", "+")), "a list of strings that start with - or +"),
    "reason": (_is_text, "a string"),
}


def _entry(record: dict[str, Any]) -> TraceEntry:
    fields: dict[str, Any] = {}
    for name, (is_valid, expected) in _FIELDS.items():
        if name not in record or not is_valid(value := record[name]):
            raise ValueError(f'"{name}" must be {expected}')
        fields[name] = tuple(value) if isinstance(value, list) else value
    return TraceEntry(**fields)
