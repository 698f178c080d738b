"""Loop unrolling."""

from ....ir import Failure, Op
from ....ir.mlir.ssa.drafts import Draft, Operand
from ....strategies import Rule, rule
from ....strategies.core import makes_strategies
from ... import arith
from ...placement import is_only_allocation_scope
from ..rules.regions import terminator
from .arguments import check_positive
from .arithmetic import BoundsBuilder
from .edits import LoopEditor
from .peeling import split
from .ranges import Number, Range, body, induction_var

LIMIT = 10_000
"""The default limit on the number of ops in an unrolled body."""


@makes_strategies
def unroll(factor: int, *, limit: int = LIMIT) -> Rule:
    """for i by s { B(i) } => for i by n*s { B(i); ...; B(i + (n-1)*s) }; for the rest { B(i) }

    The loops are labelled "main" and "remainder". It fails if the main loop's body would have more
    than `limit` ops.

    Both loops keep the attributes, the location and the variable's name. Handles into the body
    track to its first copy. If the larger step might overflow, as when the step is unknown, the
    main loop counts groups from 0 by 1. A loop that is shorter than the factor is only labelled.
    """
    check_positive("the factor of unroll()", factor)
    check_positive("the limit of unroll()", limit)
    return _unroll(factor) if limit == LIMIT else _unroll(factor, limit=limit)


@rule("scf.for")
def unroll_fully(loop: Op) -> Op | Failure:
    """for i in a..b by s { B(i) } => B(a); B(a + s); ...

    if the trip count is a constant, and the copies have at most 10,000 ops.
    """
    range_, editor = Range.of(loop), LoopEditor(loop)
    if range_.step_error:
        return Failure(range_.step_error)
    trips = range_.trips
    if trips is None:
        return Failure("the trip count is not a constant")
    if why := _size_error(loop, trips, LIMIT):
        return Failure(why)
    if trips and is_only_allocation_scope(loop):
        return Failure("its stack allocations would be outside any function")
    if trips == 0:
        editor.latest = loop.replace(loop.operands[3:])
    else:
        builder = BoundsBuilder(editor, loop, loop)
        _repeat(builder, loop, trips, range_.lower)
        editor.inline_body(loop, loop.operands[0])
    why = "the loop was unrolled fully"
    return editor.latest.without_label("main", why).without_label("remainder", why)


@rule("scf.for", name="unroll")
def _unroll(loop: Op, factor: int, limit: int = LIMIT) -> Op | Failure:
    """Unroll a loop by this factor: see `unroll`."""
    range_, editor = Range.of(loop), LoopEditor(loop)
    if why := range_.step_error or _size_error(loop, factor, limit):
        return Failure(why)
    remainder: Op | str = f"{factor} divides the trip count"
    if factor == 1:
        return editor.finish(loop, main=loop, remainder=remainder)
    if factor > (range_.modulus - 1 if range_.trips is None else range_.trips):
        why = f"the loop has fewer than {factor} iterations"
        return editor.finish(loop, main=why, remainder=loop)

    builder = BoundsBuilder(editor, loop, loop)
    trips = builder.trips()
    rest = builder.remainder(trips, factor)
    if rest != 0:
        remainder = split(editor, loop, builder.value(_middle(builder, trips, rest)))
    _repeat(builder, loop, factor, induction_var(loop))
    if stride := range_.stride(factor):
        step = builder.value(stride)
        editor.latest = editor[loop].set_operand(2, step)
    else:
        _count_groups(
            builder, loop, builder.divide(trips, factor), builder.multiply(range_.step, factor)
        )
    return editor.finish(loop, main=loop, remainder=remainder)


def _size_error(loop: Op, copies: int, limit: int) -> str | None:
    size = copies * max(sum(1 for _ in loop.walk()) - 2, 1)
    if size > limit:
        return f"{copies:,} copies of the body would have {size:,} ops, and the limit is {limit:,}"
    return None


def _middle(builder: BoundsBuilder, trips: Number, rest: Number) -> Number:
    """The induction variable when `rest` iterations remain, or the upper bound if none do."""
    range_ = builder.range
    if range_.step == 1 and not isinstance(rest, int):
        return builder.subtract(range_.upper, rest)
    covered = builder.multiply(builder.subtract(trips, rest), range_.step)
    if isinstance(rest, int):
        return builder.add(range_.lower, covered, exact=True)
    return builder.select(
        builder.compare("eq", rest, 0), range_.upper, builder.add(range_.lower, covered)
    )


def _shifted(builder: BoundsBuilder, start: Number, count: int) -> Draft:
    offset = builder.multiply(builder.range.step, count)
    if isinstance(start, int) and isinstance(offset, int):
        return arith.constant((start + offset) % builder.range.modulus, builder.range.type)
    return arith.addi(*builder.values(start, offset))


def _repeat(builder: BoundsBuilder, loop: Op, count: int, start: Number) -> None:
    """Repeat the body `count` times. `start` is the induction variable of the first copy."""
    editor = builder.editor
    block, index = body(editor[loop]), induction_var(editor[loop])
    carried: list[Operand] = list(terminator(editor[loop].body).operands)
    drafts: list[Draft] = []
    for iteration in range(1, count):
        shifted = _shifted(builder, start, iteration) if index.is_used else None
        copy, carried = block.clone([shifted or index, *carried])
        drafts += [shifted, *copy] if shifted else copy
    # One edit places both, so that the new operands are the results of these very drafts.
    old = editor[terminator(loop.body)]
    end = Draft(old.name, carried, attributes=old.attributes)
    editor.latest = old.replace(before=[*drafts, end])


def _count_groups(builder: BoundsBuilder, loop: Op, groups: Number, stride: Number) -> None:
    """Count groups of iterations from 0 by 1, as their stride may not fit in a step."""
    editor = builder.editor
    editor.set_range(loop, builder.values(0, groups, 1), builder.needs_unsigned(groups))
    index = induction_var(editor[loop])
    if index.is_used:
        start: Draft = arith.muli(index, builder.value(stride))
        if builder.range.lower != 0:
            start = arith.addi(start, builder.value(builder.range.lower))
        editor.redirect(index, start)
