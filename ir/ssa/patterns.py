"""What `match` sees of an op or a value: `case arith.addi(x, arith.constant(0))`."""

from __future__ import annotations

import struct
from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from ..attributes import DictionaryAttr, FloatAttr, IntegerAttr
from .registry import definition

if TYPE_CHECKING:
    from .op import Op


class _Integer(int):
    """Equal to no float, so that `case constant(1.0)` does not match the integer 1."""

    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int) and int(self) == int(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class _Bit(_Integer):
    """An `i1`. As a signed integer its one bit is -1, but it is also 1 and `True`."""

    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int) and int(other) in (int(self), -int(self))


class _Float(float):
    """Equal by its bits, so that `case constant(0.0)` matches neither -0.0 nor the integer 0."""

    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float) and struct.pack("d", self) == struct.pack("d", other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Matchable:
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

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and not name.startswith("_operand"):
            raise AttributeError(name)
        op = self._matched
        if op is not None:
            if name.startswith("_operand"):
                index, operands = int(name.removeprefix("_operand")), op.operands
                if index < len(operands):
                    return operands[index]
            elif (known := definition(op.name)) and name in known.fields:
                return known.fields[name].read(op)
        raise AttributeError(f"{self!r} has no attribute {name!r}")
