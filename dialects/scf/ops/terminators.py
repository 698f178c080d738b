"""The terminators of scf's regions."""

from collections.abc import Iterable

from attrs import evolve

from ....ir import IRError, Op
from ....ir.mlir.kit import (
    BOOL,
    TERMINATOR,
    Many,
    Mismatch,
    OpDef,
    Single,
    operand,
    operands,
    region,
    regions,
    type_of,
)
from ....ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types
from ....ir.mlir.ssa.drafts import BlockDraft, Draft, Operand
from ....ir.mlir.store.registry import definition
from .checks import expect_terminator, only_block
from .syntax import types_of


class yield_(
    OpDef,
    name="scf.yield",
    traits=TERMINATOR,
    syntax="attr-dict ($values^ `:` type($values))?",
    parents=["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"],
):
    """Returns values to the enclosing op."""

    values: Many = operands(default=())


class condition(
    OpDef,
    name="scf.condition",
    traits=TERMINATOR,
    syntax="`(` $condition `)` attr-dict ($values^ `:` type($values))?",
    parents="scf.while",
):
    """Passes values to a `while_`'s second region if `condition` holds, or else to its results."""

    condition: Single = operand(BOOL)
    values: Many = operands(default=())


class reduce_return(
    OpDef,
    name="scf.reduce.return",
    traits=TERMINATOR,
    syntax="$reduced attr-dict `:` type($reduced)",
    parents="scf.reduce",
):
    """Returns the combined value from a region of a `reduce`."""

    reduced: Single = operand()

    @classmethod
    def verify(cls, op: Op) -> None:
        for argument in op.block.arguments[:1] if op.block else ():
            if argument.type is not op.reduced.type:
                raise Mismatch(
                    f"must have type '{argument.type}' (the type of the reduction inputs)"
                )


class reduce(
    OpDef,
    name="scf.reduce",
    traits=evolve(TERMINATOR, recursive=True),
    syntax="(`(` $values^ `:` type($values) `)`)? $reductions attr-dict",
    parents="scf.parallel",
):
    """Reduces one iteration's values into a `parallel`: `scf.reduce([x], [arith.addi])`."""

    values: Many = operands()
    reductions = regions(single_block=True)

    def __init__(self, values: Iterable[Operand] = (), reductions: Iterable[BodyLike] = ()) -> None:
        values, reductions = tuple(values), tuple(reductions)
        if len(values) != len(reductions):
            raise IRError(
                f"'scf.reduce' op has {len(values)} values, but {len(reductions)} regions"
            )
        bodies = []
        for value, reduction in zip(values, reductions):
            type_ = type_of(value, "'scf.reduce' op operand 'values'")
            bodies.append(build_body(reduction, [type_] * 2, lambda given: reduce_return(*given)))
            check_yielded_types("scf.reduce", bodies[-1], "scf.reduce.return", [type_])
        self.ir_build(values=values, reductions=bodies)

    @classmethod
    def verify(cls, op: Op) -> None:
        if len(op.regions) != len(op.operands):
            raise Mismatch(
                f"expects number of reduction regions: {len(op.regions)} "
                f"to be the same as number of reduction operands: {len(op.operands)}"
            )
        for number, (value, body) in enumerate(zip(op.operands, op.regions)):
            if types_of(only_block(body).arguments) != [value.type] * 2:
                raise Mismatch(
                    f"expected two block arguments with type '{value.type}' "
                    f"in the {number}-th reduction region"
                )
            message = "reduction bodies must be terminated with an 'scf.reduce.return' op"
            expect_terminator(body, "scf.reduce.return", message)


class in_parallel(
    OpDef,
    name="scf.forall.in_parallel",
    # Not recursive: its ops only describe how to assemble the results of the `forall`.
    traits=evolve(TERMINATOR, graph=True),
    syntax="$body attr-dict",
    parents="scf.forall",
):
    """Ends a `forall` with the ops that write one iteration's part of the results."""

    body = region(single_block=True)

    def __init__(self, *ops: Draft) -> None:
        self.ir_build(body=BlockDraft(ops))

    @classmethod
    def verify(cls, op: Op) -> None:
        only_block(op.body)
        shared = op.block.arguments if op.block else ()
        for inner in op.children():
            if inner.name == "tensor.parallel_insert_slice":
                if inner.operands[1] not in shared:
                    raise Mismatch("may only insert into an output block argument")
            elif inner.traits.effects is not None and definition(
                inner.name
            ):  # an unknown op may do
                raise Mismatch("expected only ParallelCombiningOpInterface ops")
