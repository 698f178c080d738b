"""Loop unrolling."""

from __future__ import annotations

from ....ir import Failure, Op
from ....ir.mlir.ssa.drafts import Draft, Operand
from ....strategies import Rule, rule
from ... import arith
from .arithmetic import Arithmetic
from .edits import Edits
from .families import check_positive, family, member
from .peeling import split
from .ranges import Number, Range, body, counter, ending

LIMIT = 10_000
"""The default limit on the number of ops in an unrolled body."""


@family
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
    options = {} if limit == LIMIT else {"limit": limit}
    return member(lambda loop: _unroll(loop, factor, limit), unroll, factor, **options)


@rule("scf.for")
def unroll_fully(loop: Op) -> Op | Failure:
    """for i in a..b by s { B(i) } => B(a); B(a + s); ...

    if the trip count is a constant, and the copies have at most 10,000 ops.
    """
    range_, edits = Range.of(loop), Edits(loop)
    if range_.flaw:
        return Failure(range_.flaw)
    trips = range_.trips
    if trips is None:
        return Failure("the trip count is not a constant")
    if why := _excess(loop, trips, LIMIT):
        return Failure(why)
    if trips == 0:
        edits.latest = loop.replace(loop.operands[3:])
    else:
        math = Arithmetic(edits, loop, loop)
        _repeat(math, loop, trips, range_.lower)
        edits.dissolve(loop, loop.operands[0])
    why = "the loop was unrolled fully"
    return edits.latest.without_label("main", why).without_label("remainder", why)


def _unroll(loop: Op, factor: int, limit: int) -> Op | Failure:
    range_, edits = Range.of(loop), Edits(loop)
    if why := range_.flaw or _excess(loop, factor, limit):
        return Failure(why)
    remainder: Op | str = f"{factor} divides the trip count"
    if factor == 1:
        return edits.finish(loop, main=loop, remainder=remainder)
    if factor > (range_.modulus - 1 if range_.trips is None else range_.trips):
        why = f"the loop has fewer than {factor} iterations"
        return edits.finish(loop, main=why, remainder=loop)

    math = Arithmetic(edits, loop, loop)
    trips = math.trips()
    rest = math.remainder(trips, factor)
    if rest != 0:
        remainder = split(edits, loop, math.value(_middle(math, trips, rest)))
    _repeat(math, loop, factor, counter(loop))
    if stride := range_.stride(factor):
        step = math.value(stride)
        edits.latest = edits[loop].set_operand(2, step)
    else:
        _count_groups(math, loop, math.divide(trips, factor), math.multiply(range_.step, factor))
    return edits.finish(loop, main=loop, remainder=remainder)


def _excess(loop: Op, copies: int, limit: int) -> str | None:
    size = copies * max(sum(1 for _ in loop.walk()) - 2, 1)
    if size > limit:
        return f"{copies:,} copies of the body would have {size:,} ops, and the limit is {limit:,}"
    return None


def _middle(math: Arithmetic, trips: Number, rest: Number) -> Number:
    """The induction variable when `rest` iterations remain, or the upper bound if none do."""
    range_ = math.range
    if range_.step == 1 and not isinstance(rest, int):
        return math.subtract(range_.upper, rest)
    covered = math.multiply(math.subtract(trips, rest), range_.step)
    if isinstance(rest, int):
        return math.add(range_.lower, covered, exact=True)
    return math.select(math.compare("eq", rest, 0), range_.upper, math.add(range_.lower, covered))


def _shifted(math: Arithmetic, start: Number, turns: int) -> Draft:
    offset = math.multiply(math.range.step, turns)
    if isinstance(start, int) and isinstance(offset, int):
        return arith.constant((start + offset) % math.range.modulus, math.range.type)
    return arith.addi(*math.values(start, offset))


def _repeat(math: Arithmetic, loop: Op, turns: int, start: Number) -> None:
    """Repeat the body `turns` times. `start` is the induction variable of the first copy."""
    edits = math.edits
    block, index = body(edits[loop]), counter(edits[loop])
    carried: list[Operand] = list(ending(edits[loop]).operands)
    drafts: list[Draft] = []
    for turn in range(1, turns):
        shifted = _shifted(math, start, turn) if index.is_used else None
        copy, carried = block.clone([shifted or index, *carried])
        drafts += [shifted, *copy] if shifted else copy
    # One edit places both, so that the new operands are the results of these very drafts.
    last = edits[ending(loop)]
    end = Draft(last.name, carried, attributes=last.attributes)
    edits.latest = last.replace(before=[*drafts, end])


def _count_groups(math: Arithmetic, loop: Op, groups: Number, stride: Number) -> None:
    """Count groups of iterations from 0 by 1, as their stride may not fit in a step."""
    edits = math.edits
    edits.set_range(loop, math.values(0, groups, 1), math.needs_unsigned(groups))
    index = counter(edits[loop])
    if index.is_used:
        start: Draft = arith.muli(index, math.value(stride))
        if math.range.lower != 0:
            start = arith.addi(start, math.value(math.range.lower))
        edits.redirect(index, start)
