"""Relations between the types of an op's fields.

A relation's functions receive one argument for each field that it names: a `Type` for a single
operand or result, a `Type` or None for an optional one, a tuple for a variadic one, and an
`Attribute` or None for a property. Each argument already meets its field's own constraint.
"""

from collections.abc import Callable, Sequence
from itertools import permutations, product
from typing import Any, NamedTuple

from attrs import frozen

from ..attributes import ShapedType, Type, VectorType, i1
from ..attributes.types import DialectType
from .constraints import element_of, shapes_agree, with_element


class Inference(NamedTuple):
    """A way to infer one field's types from other fields."""

    target: str
    sources: tuple[str, ...]
    compute: Callable[..., Any]
    spread: bool = False
    """Whether it takes single types, and returns one type for all of the target's values."""
    is_required: bool = True
    """Whether every valid op has the inferred types. If not, they are only a default."""


@frozen(eq=False)
class Relation:
    """A condition on several fields. `summary` completes "requires that ..."."""

    summary: str
    names: tuple[str, ...]
    holds: Callable[..., bool]
    inferences: tuple[Inference, ...] = ()
    is_of_sizes: bool = False
    """Whether it constrains run-time sizes too, so that no relaxing cast can satisfy it."""


def same_type(*names: str) -> Relation:
    """Require one type for all values of these fields. Any single one determines the others."""
    return Relation(
        f"{_have(names)} one type",
        names,
        lambda *fields: len({type_ for field in fields for type_ in as_tuple(field)}) <= 1,
        tuple(
            Inference(a, (b,), lambda type_: type_, spread=True) for a, b in permutations(names, 2)
        ),
    )


def compatible_types(*names: str) -> Relation:
    """Like `same_type`, but the types may differ in dynamic sizes and in quantization."""

    def holds(*fields: Any) -> bool:
        first, *others = [type_ for field in fields for type_ in as_tuple(field)] or [i1]
        return _one_element_type(*fields) and all(shapes_agree(first, each) for each in others)

    pairs = permutations(names, 2)
    inferences = tuple(Inference(a, (b,), lambda type_: type_, True, False) for a, b in pairs)
    return Relation(f"{_have(names)} compatible types", names, holds, inferences)


def same_element_type(*names: str) -> Relation:
    """Require one element type, unless it is a dialect's type. A scalar is its own element."""
    return Relation(f"{_have(names)} one element type", names, _one_element_type)


def _one_element_type(*fields: Any) -> bool:
    elements = {element_of(type_) for field in fields for type_ in as_tuple(field)}
    return len(elements) <= 1 or any(isinstance(each, DialectType) for each in elements)


def same_shape(*names: str) -> Relation:
    """Require shaped types whose extents are equal wherever they are static.

    So `?x16` agrees with `?x16` and `3x16`, but not with `?x8`. Two `?` may still differ at run
    time, so nothing is inferred. The classes and element types may differ.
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
    """Infer and check the type of `target` (a tuple if it is variadic) as `compute(*sources)`."""
    return Relation(
        summary,
        (target, *sources),
        lambda actual, *given: as_tuple(actual) == as_tuple(compute(*given)),
        (Inference(target, sources, compute),),
    )


def inferred(target: str, compute: Callable[..., Any], *sources: str) -> Relation:
    """Infer the type of `target` as `compute(*sources)`, but allow an op to have another.

    If `target` is a property, that is its default, which `attr-dict` leaves out.
    """
    inference = Inference(target, sources, compute, is_required=False)
    return Relation("", (target, *sources), lambda *_: True, (inference,))


def element_type(target: str, source: str) -> Relation:
    """`target` has the element type of `source`, which is a shaped or complex type."""
    summary = f"'{target}' has the element type of '{source}'"
    return for_each(target, lambda type_: getattr(type_, "element", type_), source, summary=summary)


def mask_type(target: str, source: str) -> Relation:
    """`target` has the shape of `source`, with elements of type `i1`."""
    summary = f"'{target}' has the shape of '{source}' and elements of type i1"
    return for_each(target, lambda type_: with_element(type_, i1), source, summary=summary)


def property_type(target: str, source: str) -> Relation:
    """`target` has the type of the attribute in the property `source`."""
    summary = f"'{target}' has the type of '{source}'"
    return derived(target, lambda value: getattr(value, "type", None), source, summary=summary)


def for_each(target: str, compute: Callable[..., Any], *sources: str, summary: str) -> Relation:
    """Like `derived`, for each value of `target`. Any field may be optional or variadic."""

    def holds(targets: Any, *given: Any) -> bool:
        cases = product(as_tuple(targets), *map(as_tuple, given))
        return all(actual is compute(*rest) for actual, *rest in cases)

    return Relation(
        summary, (target, *sources), holds, (Inference(target, sources, compute, True),)
    )


def require(holds: Callable[..., bool], *names: str, summary: str) -> Relation:
    """Require `holds(*names)`. Nothing is inferred from it."""
    return Relation(summary, names, holds)


def fixed(target: str, type_: Type) -> Inference:
    return Inference(target, (), lambda: type_, spread=True)


def as_tuple(field: Any) -> tuple[Any, ...]:
    """The items of a single, optional or variadic field."""
    if isinstance(field, tuple | list):
        return tuple(field)
    return () if field is None else (field,)


def _have(names: tuple[str, ...]) -> str:
    listed = ", ".join(f"'{name}'" for name in names[:-1])
    return f"{listed} and '{names[-1]}' have" if listed else f"'{names[0]}' has"


def _extents(type_: ShapedType) -> Sequence[object]:
    """The shape, with a vector's scalable `[4]` distinct from `4`."""
    if isinstance(type_, VectorType):
        return [f"[{n}]" if scales else n for n, scales in zip(type_.shape, type_.scalable)]
    return type_.shape or ()
