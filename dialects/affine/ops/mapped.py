"""What the ops that apply a map or a set have in common."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

from ....ir import Draft, IRError, Op, kit
from ....ir.mlir.attributes import (
    AffineMapAttr,
    DictionaryAttr,
    IntegerSetAttr,
    index,
)
from ....ir.mlir.ssa.drafts import Operand
from ... import arith
from ...placement import Role, misplaced_operand
from ..maps import Index, expressions, may_trap

MapLike: TypeAlias = AffineMapAttr | str | Callable[..., Any]
"""A map, its text such as `"(i)[n] -> (i + n)"`, or a function such as `lambda i: i + 1`."""


class Mapped(kit.GeneratedOp):
    """The ops that apply maps or a set to some of their operands."""

    ir_maps: ClassVar[tuple[str, ...]] = ("map",)
    """The keys of its maps, in the order of their operands."""
    ir_gap: ClassVar[int] = 0
    """How many other operands come before those of each map."""
    ir_roles: ClassVar[tuple[Role, Role] | None] = Role.DIM, Role.SYMBOL
    """What its dimensions and its symbols must be valid as."""

    @classmethod
    def applications(cls, op: Op | Draft) -> list[tuple[Any, int, tuple[Any, ...]]]:
        """Each map, with the position of its first operand, and its operands."""
        found, end, properties = [], 0, op.head.properties
        stored = properties if isinstance(properties, DictionaryAttr) else op.head.attributes
        for key in cls.ir_maps:
            if not isinstance(map := stored.get(key), AffineMapAttr | IntegerSetAttr):
                raise kit.Mismatch(f"requires the affine map '{key}'")
            start = end + cls.ir_gap
            end = start + map.num_inputs
            found.append((map, start, op.operands[start:end]))
        spare = cls.spare_operands(op)
        if len(op.operands) - end not in spare:
            raise kit.Mismatch(f"requires {end + spare[0]} operands, but has {len(op.operands)}")
        return found

    @classmethod
    def spare_operands(cls, op: Op | Draft) -> tuple[int, ...]:
        """How many operands may follow those of the maps."""
        return (0,)

    @classmethod
    def check(cls, op: Op | Draft) -> None:
        """The checks that do not depend on where the op is, so that builders can make them too."""
        if not all(expressions(map) for map, _, _ in cls.applications(op)):
            raise kit.Mismatch("requires a map with at least one result")

    @classmethod
    def verify(cls, op: Op) -> None:
        cls.check(op)
        if why := misplaced_operand(op, trusting=True):
            raise kit.Mismatch(why)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return any(may_trap(map) for map, _, _ in cls.applications(op))

    def ir_build(self, **arguments: Any) -> None:
        super().ir_build(**arguments)
        try:
            self.check(self)
        except kit.Mismatch as problem:
            raise IRError(f"'{self.op_name}' op {problem}") from None


def as_map(given: MapLike) -> AffineMapAttr:
    if isinstance(given, str):
        return AffineMapAttr(given.strip().removeprefix("affine_map<").removesuffix(">"))
    if not isinstance(given, AffineMapAttr) and not inspect.isroutine(given):
        raise TypeError(f"expected an affine map, its text or a function, not {given!r}")
    return given if isinstance(given, AffineMapAttr) else AffineMapAttr.from_callable(given)


def as_value(given: Index) -> Operand:
    """A number as an `arith.constant` of type index. A value stays as it is."""
    return arith.constant(given, index) if isinstance(given, int) else given
