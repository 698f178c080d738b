"""The regular expressions of `expected-error-re`: POSIX's, as in mlir-opt, or Python's."""

import re
import warnings
from contextlib import suppress

_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_NAMED = r"\[(?P<kind>[:.=])(?P<name>.+?)(?P=kind)\]"
_TOKEN = re.compile(rf"\\(?P<escaped>.)|\[(?P<not>\^?+)(?P<set>\]?+(?:{_NAMED}|[^\]])*+)\]?")
_MEMBER = re.compile(rf"{_NAMED}|(?P<range>(?<=.)-(?=.))|.")


def to_python(pattern: str) -> str:
    """Return `pattern` if it is plain Python, and otherwise translate it. Raises `re.error`."""
    if not re.search(_NAMED, pattern):
        with suppress(re.error, FutureWarning), warnings.catch_warnings(action="error"):
            return re.compile(pattern).pattern
    return _TOKEN.sub(_token, pattern)


def _token(found: re.Match[str]) -> str:
    if escaped := found["escaped"]:
        return found[0] if escaped in "123456789bBdDsSwW" else re.escape(escaped)
    if found.end("set") == found.end():
        raise re.error("brackets ([ ]) not balanced")
    if found[0] in ("[[:<:]]", "[[:>:]]"):
        return r"\b(?=\w)" if "<" in found[0] else r"\b(?<=\w)"
    return f"[{found['not']}{_MEMBER.sub(_member, found['set'])}]"


def _member(found: re.Match[str]) -> str:
    kind, name = found["kind"], found["name"]
    if kind is None:
        return found["range"] or re.escape(found[0])
    if kind == ":" and name in _CLASSES:
        return _CLASSES[name]
    if kind == ":" or len(name) > 1:
        raise re.error(f"invalid character class {found[0]}")
    return re.escape(name)
