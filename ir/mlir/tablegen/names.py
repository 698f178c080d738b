"""Python names for what TableGen declares, and a module's shared constants."""

from __future__ import annotations

import re
from collections.abc import Callable
from keyword import iskeyword

USED_BY_MODULES = frozenset(
    {
        "Any",
        "Attribute",
        "Type",
        "attributes",
        "bool",
        "float",
        "frozenset",
        "int",
        "kit",
        "str",
        "tuple",
    }
)
"""The names in a generated module's annotations and expressions, which nothing may hide."""


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def identifier(name: str, is_taken: Callable[[str], bool]) -> str:
    """`name` with only the characters that Python allows, and with `_` added until it is free."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", name).lstrip("_")
    name = name if name[:1].isalpha() else f"n{name}"
    while iskeyword(name) or name in USED_BY_MODULES or is_taken(name):
        name += "_"
    return name


def literal(value: object) -> str:
    """Python source for a plain value. Text from the input reaches the module only through this."""
    text = ascii(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in text else text


def call(function: str, *arguments: str, **named: str | None) -> str:
    """The source of a call, without the named arguments that are None."""
    given = [f"{key}={value}" for key, value in named.items() if value is not None]
    return f"{function}({', '.join([*arguments, *given])})"


class Constants:
    """Names for the long expressions of a module, so that each is written once."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def name(self, expression: str, hint: str) -> str:
        if len(expression) > 32 and expression not in self.names:
            base = "_" + identifier(snake_case(hint), lambda _: False).upper()
            taken = set(self.names.values())
            numbered = (base + f"_{n}" * (n > 1) for n in range(1, len(taken) + 2))
            self.names[expression] = next(name for name in numbered if name not in taken)
        return self.names.get(expression, expression)
