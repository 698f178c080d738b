"""What `match` sees of an op or a value: `case arith.addi(x, arith.constant(0))`."""

from __future__ import annotations

import struct
from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from ...core.scalars import from_numpy
from ..attributes import DictionaryAttr, FloatAttr, IntegerAttr
from ..store.nodes import OpNode
from ..store.registry import definition

if TYPE_CHECKING:
    from .field_names import BuiltInFields
    from .op import Op
else:
    BuiltInFields = object


class _Integer(int):
    """An int that equals no float, so that `case constant(1.0)` does not match the integer 1."""

    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other := from_numpy(other), int) and int(self) == int(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class _Bit(_Integer):
    """An `i1`. As a signed integer its one bit is -1, but it is also 1 and `True`."""

    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other := from_numpy(other), int) and int(other) in (int(self), -int(self))


class _Float(float):
    """A float that compares by its bits: `case constant(0.0)` matches neither -0.0 nor 0."""

    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        other = from_numpy(other)
        return isinstance(other, float) and struct.pack("d", self) == struct.pack("d", other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Matchable(BuiltInFields):
    """The fields that an op's definition declares, read from the op or from one of its results."""

    __slots__ = ()

    @property
    @abstractmethod
    def _matched(self) -> Op | None: ...

    @property
    def _constant(self) -> Any:
        op = self._matched
        properties = op and op.head.properties
        value = properties.get("value") if isinstance(properties, DictionaryAttr) else None
        if isinstance(value, IntegerAttr):
            return (_Bit if str(value.type) == "i1" else _Integer)(value.value)
        return _Float(value.value) if isinstance(value, FloatAttr) else value


class _Field:
    """A descriptor for the field of one name, in whichever op's definition has one."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, subject: Matchable | None, owner: type) -> Any:
        op = None if subject is None else subject._matched
        if op is not None and (known := definition(op.name)) and self.name in known.fields:
            return known.fields[self.name].read(op)
        raise AttributeError(
            f"{owner if subject is None else subject!r} has no field {self.name!r}"
        )


def expose_field(name: str) -> None:
    if name not in vars(Matchable):
        setattr(Matchable, name, _Field(name))


def _operand(index: int) -> property:
    def read(subject: Any) -> Any:
        node = subject.ir_version.content(subject.ir_slot)
        node = node if type(node) is OpNode else subject._matched.ir_node
        if index >= len(node.operands):
            raise AttributeError(f"{subject!r} has no operand {index}")
        return subject.ir_value_at(node.operands[index])

    return property(read)


QUICK_OPERANDS = 8
"""Ops and values have `_operand0` and so on up to here, which are faster to read than a field."""

for _index in range(QUICK_OPERANDS):
    setattr(Matchable, f"_operand{_index}", _operand(_index))
