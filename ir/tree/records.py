"""Splitting and copying records, by functions that are generated once for each class.

As with the methods of a dataclass, the generated code has no loop over the fields, so it is fast.
"""

from __future__ import annotations

import ast
from collections import namedtuple
from collections.abc import Callable
from keyword import iskeyword
from types import FunctionType, MemberDescriptorType, NoneType
from typing import Any

from .instances import CACHED_HASH, caches, contents, has_contents, members, slots, with_contents

UNSET: Any = object()
"""The part for a field with no value: one with `init=False`, or an optional one of `ast`."""

_UNCOMPILED = eval("lambda *arguments: first_call(*arguments)").__code__
_STORES = MemberDescriptorType, type(vars(namedtuple("_", "field"))["field"])
_PLAIN_LOOKUPS = [
    cls.__getattribute__ for cls in (object, ast.AST, NoneType, int, float, str, tuple, list, dict)
]


def splitter(names: list[str], data: set[type] | None = None) -> Callable[[Any], Any]:
    """A function that lists these fields. It returns `()` if all their classes are in `data`."""
    if not names:
        return lambda node: ()
    lines = ["try:", *(f"    part{at} = {read(name)}" for at, name in enumerate(names))]
    lines += ["except AttributeError:", "    return with_gaps(node)"]
    if data is not None:
        lines += [f"if {' and '.join(f'type(part{at}) in data' for at in range(len(names)))}:"]
        lines += ["    return ()"]
    lines += [f"return [{_parts(names)}]"]

    def with_gaps(node: Any) -> list[Any]:
        return [getattr(node, name, UNSET) for name in names]

    return compile_function("split(node)", lines, with_gaps=with_gaps, data=data)


def joiner(cls: type, names: list[str]) -> Callable[[Any, list[Any]], Any]:
    """A function that copies a record, with other values in these fields.

    It copies the state by hand, since `__init__` would convert, validate and reset again.
    """
    stored, dropped = slots(cls), sorted(caches(cls) - {CACHED_HASH})
    setters: dict[str, Any] = {}

    def write(name: str, value: str) -> str:
        if name in stored:
            setters[setter := f"set{len(setters)}"] = stored[name].__set__
            return f"{setter}(made, {value})"
        return f"put(made, {name!r}, {value})"

    def copy_state(node: Any, made: Any) -> None:
        state = made.__dict__
        state.update(node.__dict__)
        for name in dropped:
            state.pop(name, None)
        if CACHED_HASH in state:
            state[CACHED_HASH] = None

    lines = [f"[{_parts(names)}] = parts", "made = new(cls)"]
    if has_contents(cls):
        lines[-1] = "made = with_contents(cls, *contents(node))"
    if cls.__dictoffset__:
        lines += ["if not fields.issuperset(node.__dict__): copy_state(node, made)"]
    for name in stored:
        if name == CACHED_HASH:
            lines += [write(name, "None")]
        elif name not in (*names, *dropped):
            lines += [f"if hasattr(node, {name!r}): {write(name, read(name))}"]
    for at, name in enumerate(names):
        lines += [f"if part{at} is not UNSET: {write(name, f'part{at}')}"]
    new = cls.__new__ if issubclass(cls, ast.AST) else object.__new__
    return compile_function(
        "join(node, parts)",
        [*lines, "return made"],
        cls=cls,
        new=new,
        contents=contents,
        with_contents=with_contents,
        put=object.__setattr__,
        fields=frozenset(names),
        copy_state=copy_state,
        **setters,
    )


def is_transparent(cls: type) -> bool:
    """Whether the class overrides neither `__getattribute__` nor `__class__`."""
    found = members(cls)
    has_plain_class = found["__class__"] is vars(object)["__class__"]
    return has_plain_class and found["__getattribute__"] in _PLAIN_LOOKUPS


def is_stored(cls: type, name: str) -> bool:
    """Whether reading this attribute of a transparent class runs none of the user's code."""
    found = members(cls)
    kind = type(found.get(name))
    return "__getattr__" not in found and (kind in _STORES or not hasattr(kind, "__get__"))


def _parts(names: list[str]) -> str:
    return ", ".join(f"part{at}" for at in range(len(names)))


def read(name: str, subject: str = "node") -> str:
    """Source that reads a field, whose name need not be an ASCII identifier."""
    is_plain = name.isascii() and name.isidentifier() and not iskeyword(name)
    return f"{subject}.{name}" if is_plain else f"getattr({subject}, {name!r})"


def compile_function(head: str, body: list[str], **scope: Any) -> Callable[..., Any]:
    """A function that is compiled at its first call, since most of a large grammar's get none."""

    def first_call(*arguments: Any) -> Any:
        exec(compile("\n    ".join([f"def {head}:", *body]), "<stratagem record>", "exec"), scope)
        function.__code__ = scope[head.partition("(")[0]].__code__
        return function(*arguments)

    scope.update(UNSET=UNSET, first_call=first_call)
    function = FunctionType(_UNCOMPILED, scope)
    return function
