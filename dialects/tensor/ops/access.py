"""Reading and replacing single elements."""

from collections.abc import Iterable, Sequence
from typing import Any

from ....ir import Op
from ....ir.mlir.attributes import Type
from ....ir.mlir.kit import INDEX, PARTIAL, Many, Single, operand, operands, result, same_type
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import TENSOR, CheckedOp, element_type, ensure, shape_of
from ...shaped_common.constants import attribute_of, element_at, position_in
from ...shaped_common.mixed import Index, as_values, same
from .creation import from_elements, splat


class extract(
    CheckedOp,
    name="tensor.extract",
    traits=PARTIAL,
    syntax="$source `[` $indices `]` attr-dict `:` type($source)",
    relations=[element_type("result", "source")],
):
    """Reads one element: `tensor.extract(t, [i, 0])`."""

    source: Single = operand(TENSOR)
    indices: Many = operands(INDEX)
    result = result()

    def __init__(self, source: Operand, indices: Iterable[Index] = ()) -> None:
        self.ir_build(source=source, indices=as_values(indices))

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(
            len(op.indices) == len(shape_of(op.source)),
            "incorrect number of indices for extract_element",
        )

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return position_in(shape_of(op.source), op.indices) is None

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """The element of a constant, a `splat` or `from_elements`, or the one just inserted."""
        source: Any = op.source
        found: Any = None
        if isinstance(source, splat) or (
            isinstance(source, insert) and same(source.indices, op.indices)
        ):
            found = source.value
        elif isinstance(source, from_elements):
            position = position_in(shape_of(source), op.indices)
            if position is not None:  # `elements` would make a handle for each of them
                found = op.ir_value_at(op.source.op.ir_node.operands[position])
        return element_at(attribute_of(source), op.indices) if found is None else found


class insert(
    CheckedOp,
    name="tensor.insert",
    traits=PARTIAL,
    syntax="$value `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
    relations=[element_type("value", "dest"), same_type("dest", "result")],
):
    """`dest` with one element replaced: `tensor.insert(x, t, [i, 0])`."""

    value: Single = operand()
    dest: Single = operand(TENSOR)
    indices: Many = operands(INDEX)
    result = result(TENSOR)

    def __init__(self, value: Operand, dest: Operand, indices: Iterable[Index] = ()) -> None:
        self.ir_build(value=value, dest=dest, indices=as_values(indices))

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(len(op.indices) == len(shape_of(op.dest)), "incorrect number of indices")

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return position_in(shape_of(op.dest), op.indices) is None

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """insert(x, t, i) => t, if t[i] is already x"""
        value: Any = op.value
        dest: Any = op.dest
        if isinstance(value, extract) and value.source == dest and same(value.indices, op.indices):
            return op.operands[1]
        if isinstance(dest, splat) and dest.value == value:
            return op.operands[1]
        there = element_at(attribute_of(dest), op.indices)
        is_there = there is not None and attribute_of(there) is attribute_of(value)
        return op.operands[1] if is_there else None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [op.dest.type]
