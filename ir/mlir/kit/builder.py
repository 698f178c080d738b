"""Op builders: calling an op's class with one argument per field returns a checked draft."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from ...core.errors import IRError
from ..attributes import Attribute, DictionaryAttr, Type, as_type
from ..ssa.drafts import BlockDraft, Draft, Operand
from ..ssa.structure import Region
from ..store.nodes import Head
from .errors import Mismatch
from .fields import REQUIRED, Arity, Field, OperandField, Property, RegionField, ResultField, Span
from .relations import Inference, as_tuple
from .schema import FieldValues, Schema

_MAX_HEADS = 4096


class Builder:
    """Builds drafts of one op. Most ops are never built, so everything is computed on demand."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    @cached_property
    def given(self) -> list[str]:
        """The fields whose types the caller supplies: operands, and results not inferred."""
        given = [field.name for field in self.schema.operands]
        for field in self.schema.results:
            if all(step.target != field.name for step in self.schema.plan(given)):
                given.append(field.name)
        return given

    @cached_property
    def plan(self) -> list[Inference]:
        return self.schema.plan(self.given)

    @cached_property
    def parameters(self) -> list[Field[Any, Any]]:
        return [
            field
            for field in self.schema.fields.values()
            if isinstance(field, Span | Property)  # other fields are computed from these
            and (not isinstance(field, ResultField) or field.name in self.given)
        ]

    def build(self, draft: Draft, arguments: Mapping[str, Any]) -> None:
        """Fill `draft` from arguments by field name. Raises `IRError` or `TypeError`."""
        schema = self.schema
        parts: dict[str, Any] = {}
        known: FieldValues = {}
        try:
            for field in self.parameters:
                self._add_argument(field, arguments.get(field.name, field.default), parts, known)
            schema.infer(self.plan, known, parts)
            for field in schema.results:  # an op's own builder may override what was inferred
                if field.name not in self.given and arguments.get(field.name) is not None:
                    self._add_argument(field, arguments[field.name], parts, known)
            properties = schema.stored(known)
            head = Head(
                schema.name,
                tuple(schema.results.join(known)),
                DictionaryAttr(properties) if properties else None,
                DictionaryAttr({}),
            )
            schema.check(head, schema.operands.join(known))
        except Mismatch as problem:
            raise IRError(f"'{schema.name}' op {problem}") from None
        draft.ir_fill(
            head,
            tuple(schema.operands.join(parts)),
            tuple(body for field in schema.regions for body in parts[field.name]),
            tuple(schema.successors.join(parts)),
        )

    def _add_argument(
        self, field: Field[Any, Any], given: Any, parts: FieldValues, known: FieldValues
    ) -> None:
        if given is REQUIRED:
            raise TypeError(f"'{self.schema.name}' op needs its {field}")
        if isinstance(field, Property):
            try:
                known[field.name] = field.implied if given is None else field.kind.encode(given)
            except (TypeError, ValueError):
                raise Mismatch(f"{field} must be {field.kind.summary}, not {given!r}") from None
            return
        assert isinstance(field, Span)
        items = parts[field.name] = self._items(field, given)
        what = f"'{self.schema.name}' op {field}"
        if isinstance(field, OperandField):
            known[field.name] = field.pack([type_of(item, what) for item in items])
        elif isinstance(field, ResultField):
            known[field.name] = field.pack([as_type(item) for item in items])
        elif isinstance(field, RegionField):
            parts[field.name] = [_as_region(item, what) for item in items]

    def _items(self, field: Span[Any, Any], given: Any) -> tuple[Any, ...]:
        if field.arity is not Arity.MANY:
            return () if given is None and field.arity is Arity.OPTIONAL else (given,)
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise TypeError(f"'{self.schema.name}' op {field} must be a list, not {given!r}")
        return tuple(given)

    def compile(self) -> Callable[..., None]:
        """Generate an `__init__` with a parameter for each field, so that Python binds arguments.

        If the op has only single operands, its checked head is cached by their types and the other
        arguments.
        """
        scope: dict[str, Any] = {"_build": self.build, "_heads": {}, "_MAX_HEADS": _MAX_HEADS}
        signature, optional = ["self"], False
        for field in self.parameters:
            if field.default is not REQUIRED:
                scope[f"_default_{field.name}"] = field.default
                signature.append(f"{field.name}=_default_{field.name}")
                optional = True
            else:
                signature += ["*"] * (optional and "*" not in signature) + [field.name]
        by_name = ", ".join(f"{field.name!r}: {field.name}" for field in self.parameters)
        key = [_key_part(field) for field in self.parameters]
        source = (_PLAIN if None in key else _CACHED).format(
            signature=", ".join(signature),
            arguments=f"{{{by_name}}}",
            key="".join(f"{part}, " for part in key),
            operands="".join(f"{field.name}, " for field in self.schema.operands),
        )
        exec(compile(source, f"<builder of {self.schema.name}>", "exec"), scope)
        function: Callable[..., None] = scope["__init__"]
        function.__qualname__ = self.schema.name  # shown in Python's errors about arguments
        return function


_PLAIN = """
def __init__({signature}):
    _build(self, {arguments})
"""

_CACHED = """
def __init__({signature}):
    try:
        _key = ({key})
        _head = _heads.get(_key)
    except (AttributeError, TypeError):  # not a value, or not hashable
        _key = _head = None
    if _head is not None:
        self.ir_fill(_head, ({operands}))
        return
    _build(self, {arguments})
    if len(_heads) > _MAX_HEADS:
        _heads.clear()
    if _key is not None:
        _heads[_key] = self.head
"""


def _key_part(field: Field[Any, Any]) -> str | None:
    """The source code of this argument's part of the cache key, or None if it cannot be cached."""
    if isinstance(field, Property):
        # The class distinguishes 1 from True.
        return f"{field.name}, {field.name}.__class__" if field.kind.by_equality else None
    assert isinstance(field, Span)
    if field.arity is not Arity.ONE or not isinstance(field, OperandField | ResultField):
        return None
    return f"{field.name}.type" if isinstance(field, OperandField) else field.name


def type_of(value: Operand, what: str) -> Type:
    """The type of a value or single-result draft. Raises a `TypeError` that names `what`."""
    found = None if isinstance(value, Attribute) else getattr(value, "type", None)
    if not isinstance(found, Type):
        hint = " (make one with arith.constant)" if isinstance(value, int | float) else ""
        raise TypeError(f"{what} must be a value, not {value!r}{hint}")
    return found


def _as_region(given: Any, what: str) -> Any:
    if isinstance(given, Region):
        return given
    blocks = as_tuple(given)
    if not all(isinstance(block, BlockDraft) for block in blocks):
        raise TypeError(f"{what} must be a Region, a BlockDraft or a list of them, not {given!r}")
    return blocks
