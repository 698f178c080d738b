"""A dialect whose axes have kinds, and one symbolic function specialised for several sizes.

The command can use the dialect too: `stratagem opt FILE --load=examples/axes.py ...`.
"""

from typing import Any

from stratagem.dialects import arith, builtin, func, tensor
from stratagem.ir import IRError, build, kit, to_text
from stratagem.ir.kit import AxisKind


class AxesOp(kit.OpDef, traits=kit.PARTIAL):
    """Ops whose result must not contradict their shape rule."""

    @classmethod
    def verify(cls, op: Any) -> None:
        types: Any = cls.infer_types(op)
        (found,) = types
        if found.element is not op.type.element or not kit.shapes_agree(found, op.type):
            raise kit.Mismatch(f"gives {found}, not {op.type}")

    @classmethod
    def with_types(cls, op: Any, operands, types):
        """Sizes can contradict each other even where the result has nothing left to fill in."""
        cls.verify(op.set_operands(operands))
        return super().with_types(op, operands, types)


class resize(
    AxesOp,
    name="axes.resize",
    syntax="$source `by` ` ` `[` $amounts `]` attr-dict `:` type($source) `to` type($result)",
):
    """Pads each axis with zeros, before and after. A negative amount slices instead."""

    source = kit.operand(kit.KINDED_TENSOR)
    amounts = kit.operands(kit.INDEX)
    result = kit.result(kit.KINDED_TENSOR)

    def __new__(cls, source, *pairs, kinds=None):
        """`resize(x, (1, n), (0, 0))`: a pair for each axis. By (0, 0) alone it is `x` itself."""
        amounts = [
            arith.constant(amount, "index") if isinstance(amount, int) else amount
            for before, after in pairs
            for amount in (before, after)
        ]
        try:
            type_ = kit.resized_type(kit.type_of(source, "the source"), _known(amounts))
            if kinds is not None:
                type_ = kit.with_axis_kinds(type_, kinds)
            if _all_zero(amounts):
                _check_kinds_kept(source.type, type_)
                return source
        except kit.Mismatch as problem:
            raise IRError(f"'{cls.op_name}' op {problem}") from None
        draft = super().__new__(cls)
        draft.ir_build(source=source, amounts=amounts, result=type_)
        return draft

    def __init__(self, *arguments, **named):
        """Nothing is left to do, and what `__new__` gave may be an earlier resize."""

    @classmethod
    def infer_types(cls, op: Any):
        if len(op.amounts) % 2:
            raise kit.Mismatch("needs its amounts in pairs")
        found = kit.resized_type(op.source.type, _known(op.amounts))
        if _all_zero(op.amounts):
            _check_kinds_kept(op.source.type, op.type)
        return [found]

    @classmethod
    def fold(cls, op: Any):
        """resize(x, (0, 0), ...) => x"""
        return op.source if _all_zero(op.amounts) and op.source.type is op.type else None


class add(
    AxesOp,
    name="axes.add",
    syntax="$inputs attr-dict `:` functional-type($inputs, $result)",
    relations=[
        kit.require(
            lambda inputs: len({each.element for each in inputs}) == 1,
            "inputs",
            summary="there are inputs, all of one element type",
        )
    ],
):
    """The elementwise sum of one or more tensors, whose broadcast axes stretch."""

    inputs = kit.operands(kit.KINDED_TENSOR)
    result = kit.result(kit.KINDED_TENSOR)

    def __init__(self, first, *others):
        inputs = [first, *others]
        try:
            type_ = kit.broadcast_type(*(kit.type_of(each, "an input") for each in inputs))
        except kit.Mismatch as problem:
            raise IRError(f"'{self.op_name}' op {problem}") from None
        self.ir_build(inputs=inputs, result=type_)

    @classmethod
    def infer_types(cls, op: Any):
        return [kit.broadcast_type(*(each.type for each in op.inputs))]


def _known(amounts):
    numbers: list[Any] = [arith.constant_value(amount) for amount in amounts]
    return list(zip(numbers[::2], numbers[1::2]))


def _all_zero(amounts):
    return all(arith.constant_value(amount) == 0 for amount in amounts)


def _check_kinds_kept(source, result):
    for axis, kinds in enumerate(zip(kit.axis_kinds(source), kit.axis_kinds(result))):
        if set(kinds) == {AxisKind.BROADCAST, AxisKind.ITERATION}:
            raise kit.Mismatch(
                f"changes nothing, so axis {axis} is {kinds[0]} and cannot be {kinds[1]}"
            )


def crop_and_add(x, window, y):
    """Pad or slice `x` to the length of `window`, and add `y`."""
    growth = arith.subi(tensor.dim(window, 0), tensor.dim(x, 0))
    return add(resize(x, (0, growth)), y)


if __name__ == "__main__":
    from stratagem.drivers import specialize

    row = kit.with_axis_kinds("tensor<?xf32>", ["symbolic"])
    symbolic = build(builtin.module([func.func("crop_and_add", [row] * 3, body=crop_and_add)]))
    print(to_text(symbolic))
    for story, sizes in {
        "sliced to one element, which is broadcast": (8, 1, 6),
        "a broadcast axis padded to five is ordinary": (1, 5, 1),
        "already of that length, so the resize is gone": (4, 4, 4),
    }.items():
        print(f"// {sizes}: {story}")
        special = specialize("crop_and_add", *([size] for size in sizes))(symbolic)
        print(to_text(special.unwrap()))
