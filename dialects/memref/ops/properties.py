"""Traits and properties shared by several memref ops."""

from typing import Any

from attrs import evolve

from ....ir.mlir.attributes import IntegerAttr, i1, i64
from ....ir.mlir.kit import PARTIAL, Integer, Traits
from ....ir.mlir.store.registry import Effect


def with_effects(*effects: Effect) -> Traits:
    return evolve(PARTIAL, effects=frozenset(effects))


def is_power_of_two(number: int) -> bool:
    return number > 0 and number.bit_count() == 1


class _Alignment(Integer):
    def accepts(self, attribute: Any) -> bool:
        return super().accepts(attribute) and is_power_of_two(attribute.value)


class _Bool(Integer):
    absent = False
    elided = IntegerAttr(False, i1)

    def from_python(self, value: Any) -> IntegerAttr:
        return IntegerAttr(bool(value), i1)


ALIGNMENT = _Alignment(i64)
ALIGNMENT.summary = "a positive power of two of type i64"
BOOL_ATTRIBUTE: Any = _Bool(i1)
