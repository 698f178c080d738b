"""Ops that were generated from TableGen, and attaching hand-written parts to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeVar

from ..ssa.op import Op
from .errors import DeclarationError
from .index_lists import INDEX_LISTS
from .opdef import OpDef
from .syntax import Syntax

Family = TypeVar("Family", bound="type[GeneratedOp]")


class GeneratedOp(OpDef, directives=INDEX_LISTS):
    """The base class of the ops that `stratagem dialect` writes.

    Add to one such op by deriving a class from it, which takes over its name. Add to several with
    `attach`. An op has only the generic syntax until all that its `syntax` needs has been added.
    It may have properties that it does not declare, since those change between versions of MLIR.
    """

    ir_is_open: ClassVar[bool] = True
    ir_syntax_error: ClassVar[str] = ""
    """Why its `syntax` cannot be used yet."""

    @classmethod
    def _compile_syntax(cls, text: str) -> Syntax | None:
        try:
            syntax, cls.ir_syntax_error = super()._compile_syntax(text), ""
        except DeclarationError as error:
            syntax, cls.ir_syntax_error = None, str(error)
        return syntax

    @classmethod
    def printable(cls, op: Op) -> bool:
        return op.properties.keys() <= cls.ir_schema.keys and super().printable(op)


def attach(*ops: type[GeneratedOp]) -> Callable[[Family], Family]:
    """A class decorator that makes generated ops members of a family, which has no `name`.

    The ops inherit the family's methods, such as `parse`, `print`, `fold` and `verify`. Its
    `relations` and `directives` are added to theirs, and its other options replace theirs.
    """
    if not ops or not all(isinstance(op, type) and issubclass(op, GeneratedOp) for op in ops):
        raise TypeError("attach takes the classes of generated ops, as in @attach(tosa.add)")

    def decorate(family: Family) -> Family:
        if not issubclass(family, GeneratedOp) or family.op_name:
            raise DeclarationError(f"{family.__name__} must derive from GeneratedOp, with no name")
        options: dict[str, Any] = {}
        for base in reversed(family.__mro__[: family.__mro__.index(GeneratedOp)]):
            options = _merged(options, base._options)  # type: ignore[attr-defined]
        for op in ops:
            op.__bases__ = (
                family,
                *(base for base in op.__bases__ if not issubclass(family, base)),
            )
            for each in _with_subclasses(op):
                each.fields = {**each.fields, **family.fields}
                each._configure(each.op_name, **options)
        return family

    return decorate


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    relations = (*old.get("relations", ()), *new.get("relations", ()))
    directives = {**old.get("directives", {}), **new.get("directives", {})}
    return old | new | {"relations": relations, "directives": directives}


def _with_subclasses(op: type[GeneratedOp]) -> Iterator[type[GeneratedOp]]:
    yield op
    for subclass in type.__subclasses__(op):
        yield from _with_subclasses(subclass)
