"""The `specialize` strategy, and the checks of its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import TypeAlias

from ....ir.core.failure import Failure
from ....ir.core.handle import Handle
from ....ir.core.trampoline import finish
from ....ir.mlir.attributes import ShapedType, Type
from ....ir.mlir.attributes.shaped import merged_shape
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.ssa.symbols import lookup
from ....ir.mlir.verification.diagnostics import VerifyError, op_error
from ....strategies.budget import Budget
from ....strategies.core import Result, Strategy, combinator, primitive
from .functions import redirect_callers, references, refine_function, shape_text
from .walk import Walk

Sizes: TypeAlias = Sequence[int | None] | ShapedType | None


@combinator
def specialize(function: str, *sizes: Sizes) -> Strategy:
    """Set the shapes of a function's arguments, and refine every type that depends on them.

    Each of `sizes` is a shape or a whole shaped type. None leaves an argument or a dimension
    unchanged. Existing callers are redirected to a private copy that keeps the dynamic shapes. The
    strategy fails if there is no such function, and raises `VerifyError` if the sizes contradict
    code that always runs.
    """
    if not isinstance(function, str):
        raise TypeError(f"specialize takes a function's name, not {function!r}")
    wanted = [_checked_sizes(each) for each in sizes]

    def apply(here: Handle, budget: Budget) -> Result:
        found = lookup(here, function) if isinstance(here, Op) and not here.is_vacant else None
        if not isinstance(here, Op) or found is None or found.name != "func.func":
            return Failure(f"there is no function @{function}")
        if not here.encloses(found):
            return Failure(f"@{function} is not inside this op")
        walk, inputs = Walk(here, budget), _input_types(found, wanted)
        is_shared = bool(references(found))
        if is_shared and inputs != list(found.function_type.inputs):
            redirect_callers(walk, found)
            is_shared = False
        walk.active.add(found.ir_slot)
        if conflict := finish(refine_function(walk, found, inputs, results=not is_shared)):
            raise VerifyError([conflict])
        return walk.latest

    return primitive(apply)


def _checked_sizes(sizes: Sizes) -> Sizes:
    if sizes is None or isinstance(sizes, ShapedType):
        return sizes
    try:
        return tuple(None if size is None else index(size) for size in sizes)
    except TypeError:
        raise TypeError(f"a shape lists numbers or None, as in (4, None), not {sizes!r}") from None


def _input_types(function: Op, wanted: Sequence[Sizes]) -> list[Type]:
    def error(message: str) -> VerifyError:
        return VerifyError([op_error(function, message)])

    types: list[Type] = list(function.function_type.inputs)
    if function.body.entry is None:
        raise error("has no body to specialise")
    if len(wanted) != len(types):
        raise error(f"needs a shape for each of its {len(types)} arguments, not {len(wanted)}")
    for at, (old, sizes) in enumerate(zip(types, wanted)):
        if sizes is None:
            continue
        try:
            types[at] = _refined(old, sizes)
        except ValueError as problem:
            shown = sizes if isinstance(sizes, ShapedType) else shape_text(sizes) or "of rank 0"
            raise error(f"argument #{at} of type '{old}' cannot be {shown}: {problem}") from None
    return types


def _refined(old: Type, sizes: Sequence[int | None] | ShapedType) -> Type:
    if not isinstance(old, ShapedType):
        raise ValueError("it has no shape")
    if isinstance(sizes, ShapedType):
        if type(sizes) is not type(old) or sizes.element is not old.element:
            raise ValueError("that is a different kind of type")
        return old.refined(sizes)
    if not all(size is None or 0 <= size < 1 << 63 for size in sizes):
        raise ValueError("an extent must be at least 0, and fit in 63 bits")
    shape = merged_shape(old.shape, tuple(sizes))
    return old.refined(old if shape == old.shape else old.with_shape(shape))
