"""How the types of an op's fields depend on each other.

A relation's functions get, for each field that it names: a `Type` for a single operand or result,
a `Type` or None for an optional one, a tuple for a variadic one, and an `Attribute` or None for a
property. They are called only on values that meet their fields' own constraints.
"""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from attrs import frozen

from ..attributes import ShapedType, Type, VectorType


class Inference(NamedTuple):
    """A way to work out one field's types from other fields."""

    target: str
    sources: tuple[str, ...]
    compute: Callable[..., Any]
    spread: bool = False
    """It takes single types, and gives the one type that all of the target's values have."""


@frozen(eq=False)
class Relation:
    """A condition on several fields. The summary reads on from "requires that "."""

    summary: str
    names: tuple[str, ...]
    holds: Callable[..., bool]
    inferences: tuple[Inference, ...] = ()
    is_of_sizes: bool = False
    """It binds run-time sizes too, so no cast to a vaguer type can make up for breaking it."""


def same_type(*names: str) -> Relation:
    """All the values of these fields have one type, so any single one gives the others'."""
    return Relation(
        f"{_have(names)} one type",
        names,
        lambda *fields: len({type_ for field in fields for type_ in as_tuple(field)}) <= 1,
        tuple(Inference(a, (b,), _itself, spread=True) for a, b in permutations(names, 2)),
    )


def same_shape(*names: str) -> Relation:
    """All the values of these fields are shaped, and have equal extents wherever both are static.

    So `?x16` agrees with `?x16` and `3x16`, but not with `?x8`. That two `?` agree does not make
    them equal at run time, so nothing is inferred. Containers and elements may differ.
    """

    def holds(*fields: Any) -> bool:
        types = [type_ for field in fields for type_ in as_tuple(field)]
        if not all(isinstance(type_, ShapedType) for type_ in types):
            return False
        ranked = [_extents(type_) for type_ in types if type_.shape is not None]
        one_rank = len({len(extents) for extents in ranked}) <= 1
        return one_rank and all(len({*axis} - {None}) <= 1 for axis in zip(*ranked))

    return Relation(f"{_have(names)} one shape", names, holds, is_of_sizes=True)


def derived(target: str, compute: Callable[..., Any], *sources: str, summary: str) -> Relation:
    """The type of `target` (a tuple, if it is variadic) is `compute(*sources)`."""
    return Relation(
        summary,
        (target, *sources),
        lambda actual, *given: as_tuple(actual) == as_tuple(compute(*given)),
        (Inference(target, sources, compute),),
    )


def require(holds: Callable[..., bool], *names: str, summary: str) -> Relation:
    """A condition that is checked, and from which nothing is inferred."""
    return Relation(summary, names, holds)


def fixed(target: str, type_: Type) -> Inference:
    return Inference(target, (), lambda: type_, spread=True)


def as_tuple(field: Any) -> tuple[Any, ...]:
    """The items of a single, optional or variadic field."""
    if isinstance(field, tuple | list):
        return tuple(field)
    return () if field is None else (field,)


def _itself(type_: Type) -> Type:
    return type_


def _have(names: tuple[str, ...]) -> str:
    listed = ", ".join(f"'{name}'" for name in names[:-1])
    return f"{listed} and '{names[-1]}' have" if listed else f"'{names[0]}' has"


def _extents(type_: ShapedType) -> Sequence[object]:
    """Its shape, in which a vector's scalable `[4]` is not `4`."""
    if isinstance(type_, VectorType):
        return [f"[{n}]" if scales else n for n, scales in zip(type_.shape, type_.scalable)]
    return type_.shape or ()
