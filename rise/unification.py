"""Unification of types that contain type variables.

An *open* type is a concrete `Type`, a `Hole` (a type variable), or a tuple of a type's class and
its open fields, such as `(Array, Hole(), f32)`. An open size is an int or a `Hole`. Concrete types
have a separate representation, so they are never copied or searched.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from attrs import define, fields

from .types import Array, Function, Index, Pair, Scalar, Vector

Open: TypeAlias = Any
Kind: TypeAlias = frozenset[type]
"""The classes of the types that a variable may stand for."""

SIZE: Kind = frozenset({int})
SCALAR: Kind = frozenset({Scalar})
NUMBER: Kind = SCALAR | {Vector}
LITERAL: Kind = SCALAR | {Index}
DATA: Kind = NUMBER | {Index, Array, Pair}
ANY: Kind = DATA | {Function}

_KINDS = {SCALAR: "scalar", NUMBER: "scalar-or-vector", LITERAL: "scalar-or-index", DATA: "data"}
_FIELDS = {c: [f.name for f in fields(c)] for c in (Index, Array, Pair, Vector, Function)}


@define(eq=False)
class Hole:
    """A unification variable for a type or a size. `value` is set when it is solved."""

    kind: Kind = ANY
    value: Open = None


class Unsolved(Exception):
    """A type still contains an unsolved variable."""


def follow(t: Open) -> Open:
    while type(t) is Hole and t.value is not None:
        t = t.value
    return t


def class_of(t: Open) -> type:
    """Return the class of the type `t`, or `Hole` if it is unsolved."""
    t = follow(t)
    return t[0] if type(t) is tuple else type(t)


def parts(t: Open) -> Open:
    """Return the fields of a type that is not a variable."""
    return t[1:] if type(t) is tuple else [getattr(t, name) for name in _FIELDS[type(t)]]


def unify(a: Open, b: Open) -> bool:
    """Bind variables so that `a` and `b` are equal. Return False if that is impossible."""
    a, b = follow(a), follow(b)
    if a is b:
        return True
    if type(a) is Hole:
        return _bind(a, b)
    if type(b) is Hole:
        return _bind(b, a)
    if type(a) is not tuple and type(b) is not tuple:
        return bool(a == b)
    return class_of(a) is class_of(b) and all(map(unify, parts(a), parts(b)))


def _bind(hole: Hole, t: Open) -> bool:
    if type(t) is Hole:
        if not (kind := hole.kind & t.kind):
            return False
        t.kind = kind
    elif class_of(t) not in hole.kind or _occurs(hole, t):
        return False
    hole.value = t
    return True


def _occurs(hole: Hole, t: Open) -> bool:
    t = follow(t)
    return t is hole or (type(t) is tuple and any(_occurs(hole, part) for part in t[1:]))


def resolve(t: Open) -> Any:
    """Return the concrete `Type` or int that `t` stands for. Raises `Unsolved`."""
    if type(t) is tuple:
        return t[0](*map(resolve, t[1:]))
    if type(t) is not Hole:
        return t
    if t.value is None:
        raise Unsolved
    t.value = resolve(t.value)
    return t.value


def describe(t: Open) -> str:
    """Print an open type for a message: `?.f32`, or `?data -> f32`."""
    t = follow(t)
    if type(t) is Hole:
        return "?" + _KINDS.get(t.kind, "")
    if type(t) is not tuple:
        return str(t)
    if t[0] is Function:
        form = "({}) -> {}" if class_of(t[1]) is Function else "{} -> {}"
    else:
        form = {Index: "idx[{}]", Array: "{}.{}", Pair: "({}, {})", Vector: "<{}>{}"}[t[0]]
    return form.format(*map(describe, t[1:]))
