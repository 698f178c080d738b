"""The statically known bounds, step and trip count of an `scf.for`."""

from __future__ import annotations

from typing import TypeAlias

from attrs import frozen

from ....ir import Block, Op, Value
from ....ir.mlir.attributes import IntegerType, Type
from ...arith import constant_value

Number: TypeAlias = "int | Value"
"""A constant integer, or a value that is known only at run time."""


@frozen
class Range:
    """`range(lower, upper, step)`. Constants are signed or unsigned, as the loop is."""

    lower: Number
    upper: Number
    step: Number
    type: Type
    unsigned: bool

    @classmethod
    def of(cls, loop: Op) -> Range:
        type_, unsigned = loop.operands[0].type, bool(loop.unsigned)
        lower, upper, step = (number(value, unsigned) for value in loop.operands[:3])
        return cls(lower, upper, step, type_, unsigned)

    @property
    def modulus(self) -> int:
        return 1 << width(self.type)

    @property
    def least(self) -> int:
        return 0 if self.unsigned else -(self.modulus // 2)

    @property
    def most(self) -> int:
        return self.least + self.modulus - 1

    @property
    def no_wrap(self) -> str:
        """The overflow flag that says a sum stays between `least` and `most`."""
        return "nuw" if self.unsigned else "nsw"

    @property
    def minimum(self) -> str:
        """The name of the minimum op with the loop's signedness."""
        return "arith.minui" if self.unsigned else "arith.minsi"

    @property
    def step_error(self) -> str | None:
        if isinstance(self.step, int) and self.step < 1:
            return f"the step is {self.step}, and a loop's step must be positive"
        return "an integer of no bits cannot be a positive step" if self.modulus == 1 else None

    @property
    def span(self) -> int | None:
        """`max(upper - lower, 0)`, if known. That includes a full tile with a dynamic start."""
        lower, upper = self.lower, self.upper
        if isinstance(lower, int) and isinstance(upper, int):
            return max(upper - lower, 0)
        if lower == upper:
            return 0
        end = None if isinstance(upper, int) else upper.op
        if end and end.name == "arith.addi" and self.no_wrap in end.overflow:
            start, length = (number(value, self.unsigned) for value in end.operands)
            if start == lower and isinstance(length, int):
                return max(length, 0)
        return None

    @property
    def trips(self) -> int | None:
        span = self.span
        if span and isinstance(self.step, int):
            return -(-span // self.step)
        return 0 if span == 0 else None

    def stride(self, count: int) -> int | None:
        """The step that covers `count` iterations at once, if that is a valid constant."""
        if isinstance(self.step, int) and self.step * count <= self.most:
            return self.step * count
        return None

    def can_count_by(self, stride: int) -> bool:
        """Whether counting by `stride` is known to reach `upper` without overflow."""
        span = self.span
        if span is not None and span % stride == 0:
            return True
        if span is not None and isinstance(self.lower, int):
            return self.lower + span + -span % stride <= self.most
        return (self.upper if isinstance(self.upper, int) else self.most) - 1 + stride <= self.most


def width(type_: Type) -> int:
    return type_.width if isinstance(type_, IntegerType) else 64


def number(value: Value, unsigned: bool = False) -> Number:
    known = constant_value(value)
    if not isinstance(known, int):
        return value
    return known % (1 << width(value.type)) if unsigned else known


def body(loop: Op) -> Block:
    return loop.regions[0].blocks[0]


def induction_var(loop: Op) -> Value:
    return body(loop).arguments[0]


def is_within(value: Value, op: Op) -> bool:
    """Whether a value is defined inside one of the op's regions."""
    block = value.block
    return block is not None and op.encloses(block.parent)
