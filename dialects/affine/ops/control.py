"""The loops and the conditional."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from attrs import evolve

from ....ir import BlockDraft, Draft, IRError, Op, Value, kit
from ....ir.mlir.attributes import (
    AffineDim,
    AffineExpr,
    AffineMapAttr,
    AffineSymbol,
    FloatType,
    IntegerSetAttr,
    IntegerType,
    Type,
    index,
)
from ....ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types, yielded_types
from ....ir.mlir.ssa.drafts import Argument, DraftResult, Operand
from ...placement import is_dimension
from ...shaped_common.checks import Computed
from .. import generated
from ..maps import Index, compose
from ..syntax import DIRECTIVES, are_groups, group_sizes
from .arithmetic import apply
from .mapped import MapLike, Mapped, as_map, as_value

Bound: TypeAlias = "Index | tuple[MapLike, Sequence[Index]] | list[Index]"
"""A number, a value, a map with its operands, or a list whose maximum or minimum is taken."""


class _Counter(Argument):
    """The induction variable of a loop that is being built."""


def _loop_body(body: BodyLike, counters: int, carried: Sequence[Type] = ()) -> Any:
    if not callable(body):
        return build_body(body, (), generated.yield_)
    arguments = [*(_Counter(index) for _ in range(counters)), *map(Argument, carried)]
    (block,) = build_body(lambda: body(*arguments), (), generated.yield_)  # type: ignore[misc]
    return (BlockDraft(block.ops, arguments),)


def _varies(value: Any) -> bool:
    """Whether a bound depends on an induction variable, and so cannot be a symbol."""
    found = [value]
    for each in found:
        if isinstance(each, _Counter) or (isinstance(each, Value) and is_dimension(each)):
            return True
        if isinstance(each, Op | DraftResult):
            found.append(each.result if isinstance(each, Op) else each.draft)
        elif isinstance(each, Draft):
            found += [operand for operand in each.operands if operand not in found]
    return False


def _bounds(
    bounds: Iterable[Bound], by_use: bool
) -> tuple[AffineMapAttr, list[Operand], list[int]]:
    """One map for all of these bounds, its operands, and the number of results of each bound."""
    groups: list[list[Index]] = []
    for bound in bounds:
        if isinstance(bound, tuple):
            map, values = as_map(bound[0]), bound[1]
            each_map = (map.get(map.num_dims, map.num_symbols, [each]) for each in map.results)
            bound = [apply(each, values) for each in each_map]
        groups.append(bound if isinstance(bound, list) else [bound])
    entries = [each for group in groups for each in group]
    order = sorted(range(len(entries)), key=lambda at: not _varies(entries[at]))
    dims = sum(_varies(each) for each in entries)
    inputs: list[AffineExpr] = [AffineDim(at) for at in range(dims)]
    inputs += [AffineSymbol(at) for at in range(len(entries) - dims)]
    map = AffineMapAttr.get(dims, len(inputs) - dims, [e for _, e in sorted(zip(order, inputs))])
    found = compose(map, [entries[at] for at in order], by_use=by_use)
    return *found, [len(group) for group in groups]


def _check_yields(op: Op, counters: int, carried: Sequence[Type] = ()) -> None:
    """Check the arguments and the terminator of each block."""
    if op.regions[0].entry is None or (op.results and op.regions[-1].entry is None):
        raise kit.Mismatch("requires a block in its region")
    for block in (block for region in op.regions for block in region.blocks):
        if [each.type for each in block.arguments] != [*[index] * counters, *carried]:
            raise kit.Mismatch(
                f"requires {counters} induction variables and {len(carried)} iter_args"
            )
        last = block.terminator
        if last and tuple(each.type for each in last.operands) != op.head.types:
            raise kit.Mismatch("types mismatch between yield op and its parent", op=last)


def _constant_bound(map: AffineMapAttr, pick: Callable[..., int]) -> int | None:
    return pick(map.constants) if map.constants else None


class for_(
    generated.for_,
    Mapped,
    syntax="custom<For>($lower_bound_map, $lower_bound_operands, $upper_bound_map, "
    "$upper_bound_operands, $step, $inits, type($inits), $region) attr-dict",
    directives=DIRECTIVES,
    relations=[
        kit.derived("results_", tuple, "inits", summary="its results have its iter_args' types")
    ],
):
    """`affine.for_(0, n, step=4, inits=[x], body=lambda i, acc: [new_acc])`

    `lower_bound` and `upper_bound` read as numbers, or as None unless they are constant.
    """

    ir_maps = "lowerBoundMap", "upperBoundMap"
    body = Computed(lambda op: op.regions[0])
    lower_bound = Computed(lambda op: _constant_bound(for_.lower_bound_map.read(op), builtins.max))
    upper_bound = Computed(lambda op: _constant_bound(for_.upper_bound_map.read(op), builtins.min))
    __match_args__ = ("lower_bound", "upper_bound", "step", "inits")

    def __init__(
        self,
        lower_bound: Bound,
        upper_bound: Bound,
        step: int = 1,
        inits: Iterable[Operand] = (),
        *,
        body: BodyLike,
    ) -> None:
        inits = tuple(inits)
        carried = [kit.type_of(init, "'affine.for' op operand 'inits'") for init in inits]
        blocks = _loop_body(body, 1, carried)
        check_yielded_types("affine.for", blocks, "affine.yield", carried)
        (lower, lows, _), (upper, highs, _) = (
            _bounds([b], False) for b in (lower_bound, upper_bound)
        )
        self.ir_build(
            lower_bound_map=lower,
            lower_bound_operands=lows,
            upper_bound_map=upper,
            upper_bound_operands=highs,
            step=_positive(step),
            inits=inits,
            region=blocks,
        )

    @classmethod
    def spare_operands(cls, op: Op | Draft) -> tuple[int, ...]:
        return (len(op.head.types),)

    @classmethod
    def verify(cls, op: Op) -> None:
        super().verify(op)
        _check_yields(op, 1, op.head.types)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return op.step <= 0 or super().can_trap(op)


def _positive(step: int) -> int:
    if not isinstance(step, int) or step <= 0:
        raise IRError(f"the step of an affine loop must be a positive number, not {step!r}")
    return step


class parallel(
    generated.parallel,
    Mapped,
    traits=evolve(generated.parallel.traits, may_trap=True),
    syntax="custom<Parallel>($lower_bounds_groups, $lower_bounds_map, $upper_bounds_groups, "
    "$upper_bounds_map, $map_operands, $steps, $reductions, type($results_), $region) attr-dict",
    directives=DIRECTIVES,
):
    """`affine.parallel([0, 0], [n, 8], reductions=["addf"], body=lambda i, j: [x])`"""

    ir_maps = "lowerBoundsMap", "upperBoundsMap"
    body = Computed(lambda op: op.regions[0])

    def __init__(
        self,
        lower_bounds: Sequence[Bound],
        upper_bounds: Sequence[Bound],
        steps: Sequence[int] = (),
        reductions: Sequence[str] = (),
        *,
        body: BodyLike,
    ) -> None:
        blocks = _loop_body(body, len(lower_bounds))
        lower, lows, lower_sizes = _bounds(lower_bounds, True)
        upper, highs, upper_sizes = _bounds(upper_bounds, True)
        self.ir_build(
            map_operands=lows + highs,
            lower_bounds_map=lower,
            lower_bounds_groups=group_sizes(lower_sizes),
            upper_bounds_map=upper,
            upper_bounds_groups=group_sizes(upper_sizes),
            steps=[_positive(step) for step in steps] or [1] * len(lower_bounds),
            reductions=list(reductions),
            results_=yielded_types(blocks, "affine.yield") or [],
            region=blocks,
        )

    @classmethod
    def applications(cls, op: Any) -> list[tuple[Any, int, tuple[Any, ...]]]:
        """MLIR does not check the number of operands. If it is wrong, the maps are left alone."""
        wanted = op.lower_bounds_map.num_inputs + op.upper_bounds_map.num_inputs
        return super().applications(op) if len(op.operands) == wanted else []

    @classmethod
    def printable(cls, op: Op) -> bool:
        return super().printable(op) and bool(cls.applications(op))

    @classmethod
    def check(cls, op: Any) -> None:
        groups = op.lower_bounds_groups, op.upper_bounds_groups
        for sizes, (map, _, _) in zip(groups, cls.applications(op)):
            if not are_groups(sizes, map, len(op.steps)):
                raise kit.Mismatch("requires a lower bound and an upper bound for each step")
        if len(op.reductions) != len(op.head.types):
            raise kit.Mismatch("a reduction must be specified for each output")
        for kind, type_ in zip(op.reductions, op.head.types):
            needed = FloatType if kind.endswith("f") else IntegerType
            if kind != "assign" and not isinstance(type_, needed):
                raise kit.Mismatch(f"cannot reduce the type '{type_}' with '{kind}'")

    @classmethod
    def verify(cls, op: Op) -> None:
        super().verify(op)
        _check_yields(op, len(op.steps))

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return any(step <= 0 for step in op.steps) or super().can_trap(op)


class if_(
    generated.if_,
    Mapped,
    traits=evolve(generated.if_.traits, may_trap=True),
    syntax="custom<Set>($condition, $operand0) `` custom<Arrow>(type($results_)) "
    "$then_region (`else` $else_region^)? attr-dict",
    directives=DIRECTIVES,
):
    """`affine.if_("(i)[n] : (i <= n)", [i, n], lambda: x, lambda: y)`"""

    ir_maps = ("condition",)
    operand0: kit.Many = kit.operands(index)
    then = Computed(lambda op: op.regions[0])
    otherwise = Computed(lambda op: op.regions[1])

    def __init__(
        self,
        condition: IntegerSetAttr | str,
        operands: Iterable[Index],
        then: BodyLike,
        otherwise: BodyLike | None = None,
    ) -> None:
        if isinstance(condition, str):
            condition = IntegerSetAttr(
                condition.strip().removeprefix("affine_set<").removesuffix(">")
            )
        first = _loop_body(then, 0)
        second = () if otherwise is None else _loop_body(otherwise, 0)
        types = yielded_types(first, "affine.yield") or []
        if types and otherwise is None:
            raise IRError("'affine.if' op has results, so it needs `otherwise`")
        check_yielded_types("affine.if", second, "affine.yield", types)
        self.ir_build(
            condition=condition,
            operand0=[as_value(each) for each in operands],
            results_=types,
            then_region=first,
            else_region=second,
        )

    @classmethod
    def verify(cls, op: Op) -> None:
        super().verify(op)
        _check_yields(op, 0)


class yield_(generated.yield_, parents=("affine.for", "affine.if", "affine.parallel")):
    """Ends the region of an affine op. Builders add it for you."""
