"""Pass options: their types, and their values in mlir-opt's syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from inspect import Parameter, unwrap
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from ....ir.core.scalars import from_numpy
from ....ir.core.signatures import annotations_of, signature

REQUIRED: Any = Parameter.empty

_KINDS = {bool: "true or false", int: "an integer", float: "a number", str: "a string"}
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}
_CLOSERS = {"{": "}", "(": ")", "[": "]", '"': '"', "'": "'"}


class UnclosedError(ValueError):
    """The bracket or quote at `offset` is never closed."""

    def __init__(self, text: str, offset: int) -> None:
        super().__init__(f"this {text[offset]} is never closed")
        self.offset = offset


class Option(NamedTuple):
    """One parameter of a pass. It prints as `name=default`, or `name=<type>` if it has none."""

    keyword: str
    kind: type
    is_list: bool
    choices: tuple[Any, ...]
    default: Any

    @property
    def name(self) -> str:
        return self.keyword.rstrip("_").replace("_", "-")

    def check(self, value: Any) -> Any:
        """Validate a Python value and return it, with a list converted to a tuple."""
        if value is None and self.default is None:
            return None
        if not self.is_list:
            return self._check_one(value)
        return tuple(map(self._check_one, value if isinstance(value, list | tuple) else [value]))

    def parse(self, text: str) -> Any:
        text = _unwrapped(text)
        if not self.is_list:
            return self._parse_one(text)
        return tuple(self._parse_one(_unwrapped(item)) for item in _items(text))

    def format(self, value: Any) -> str:
        if not self.is_list:
            return f"{self.name}={_format_value(value)}"
        text = ",".join(map(_format_value, value))
        return f"{self.name}={text}" if text[:1] not in "\"'{" else f"{self.name}={{{text}}}"

    def __str__(self) -> str:
        if self.default is not REQUIRED and self.default not in (None, ()):
            return self.format(self.default)
        kind = "|".join(map(_format_value, self.choices)) or self.kind.__name__
        return f"{self.name}=<{kind}>{',...' * self.is_list}"

    def _check_one(self, value: Any) -> Any:
        value = from_numpy(value)
        if self.kind is float and type(value) is int:
            value = float(value)
        if type(value) is not self.kind:
            raise TypeError(self._error_message(value))
        if self.choices and value not in self.choices:
            raise ValueError(self._error_message(value))
        return value

    def _parse_one(self, text: str) -> Any:
        try:
            value = _BOOLEANS[text.lower()] if self.kind is bool else self.kind(text)
            return self._check_one(value)
        except (KeyError, ValueError):
            raise ValueError(self._error_message(text)) from None

    def _error_message(self, value: Any) -> str:
        wanted = " or ".join(map(repr, self.choices)) or _KINDS[self.kind]
        return f"the option '{self.name}' takes {wanted}, not {value!r}"


def options_of(function: Callable[..., Any]) -> Iterator[Option]:
    """The options of a pass function. Each has the type of its annotation, or of its default."""
    for name, parameter in signature(function).parameters.items():
        default, kind = parameter.default, _type_of(parameter, function)
        if get_origin(kind) in (Union, UnionType) and get_args(kind)[1:] == (NoneType,):
            kind = get_args(kind)[0]
        if is_list := get_origin(kind) in (list, tuple, Sequence):
            kind = get_args(kind)[0]
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        kind = type(choices[0]) if choices else kind
        is_named = parameter.kind in (Parameter.KEYWORD_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
        if kind not in _KINDS or not is_named:
            raise TypeError(
                f"the parameter '{name}' of {function.__name__} is an option of the pass, so it "
                "must be a named bool, int, float, str or Literal, or a list of one of those"
            )
        option = Option(name, kind, is_list, choices, default)
        yield option if default is REQUIRED else option._replace(default=option.check(default))


def _type_of(parameter: Parameter, function: Callable[..., Any]) -> Any:
    """Evaluate just this annotation: that of the result may name a type that is not imported."""
    annotation = annotations_of(function).get(parameter.name, type(parameter.default))
    holder = SimpleNamespace(__annotations__={"option": annotation})
    try:
        return get_type_hints(holder, getattr(unwrap(function), "__globals__", {}))["option"]
    except NameError as error:
        where = f"the option '{parameter.name}' of {function.__name__}"
        raise NameError(f"the type of {where} is needed at run time, but {error}") from None


def skip(text: str, at: int, stops: str) -> int:
    """The offset of the next character of `stops` outside brackets and quotes, or `len(text)`."""
    while at < len(text) and text[at] not in stops:
        at = _skip_brackets(text, at) if text[at] in _CLOSERS else at + 1
    return at


def _skip_brackets(text: str, start: int) -> int:
    opened = [start]
    for at in range(start + 1, len(text)):
        last = text[opened[-1]]
        if text[at] == _CLOSERS[last]:
            opened.pop()
            if not opened:
                return at + 1
        elif text[at] in _CLOSERS and last not in "\"'":
            opened.append(at)
    raise UnclosedError(text, opened[-1])


def _unwrapped(text: str) -> str:
    text = text.strip()
    is_wrapped = text and text[0] in "\"'{" and _skip_brackets(text, 0) == len(text)
    return text[1:-1] if is_wrapped else text


def _items(text: str) -> Iterator[str]:
    at = 0
    while at < len(text):
        end = skip(text, at, ",")
        yield text[at:end]
        at = end + 1


def _format_value(value: Any) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if re.fullmatch(r"""[^\s,(){}\[\]"']+""", text):
        return text
    return f'"{text}"' if '"' not in text else f"'{text}'" if "'" not in text else f"{{{text}}}"
