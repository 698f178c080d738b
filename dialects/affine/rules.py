"""The canonicalization rules of affine. Importing this module registers them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...drivers.mlir.batch import REPAIRS
from ...drivers.mlir.folding import simplifies
from ...drivers.one_shot import one_shot
from ...ir import Draft, Op, Value
from ...ir.mlir.attributes import AffineConstant, AffineMapAttr, DenseArrayAttr, i32
from ...ir.mlir.ssa.cfg_edit import CfgEdit
from ...ir.mlir.store.registry import definition
from ...strategies.rules import rule
from ..ordering import follows_operands
from ..placement import is_only_allocation_scope, misplaced_operand
from .maps import Mapping, compose, extreme, number_in
from .ops import arithmetic, memory
from .ops.arithmetic import apply, delinearize_index, folded, linearize_index
from .ops.control import for_, if_, parallel
from .ops.mapped import as_value

_SIGNS = {"lowerBoundMap": 1, "upperBoundMap": -1}
_DIFFERENCE = AffineMapAttr.from_callable(lambda a, b: a - b)
_ACCESSES = memory.load, memory.store, memory.vector_load, memory.vector_store, memory.prefetch


def _is_simpler(new: Mapping, given: Sequence[Any], old: Mapping, values: Sequence[Any]) -> bool:
    """Another order of the operands does not count, so that the rules reach a fixed point."""
    is_same = [*given] == [*values] or Counter(given) == Counter(values)
    return not is_same or new.num_dims != old.num_dims or len(new.body) < len(old.body)


@simplifies(apply, arithmetic.min, arithmetic.max)
def fold_map(op: Op) -> Op | None:
    """apply f (apply g x) => apply (f . g) x, and likewise for min and max: see `folded`"""
    if not follows_operands(op):
        return None
    kind: Any = definition(op.name)
    new: Any = folded(kind, op.map, op.operands)
    if isinstance(new, int | Value):
        return op.replace(as_value(new))
    if new.name == op.name and not _is_simpler(new.map, new.operands, op.map, op.operands):
        return None
    return op.replace(new.but(attributes=op.attributes))


@rule(apply)
def demote_symbols(op: Op) -> Op | None:
    """apply ()[s] => apply (d), if `s` is now only a dimension

    A hoisted value is a symbol, so its sum with an induction variable has become a dimension.
    """
    if not misplaced_operand(op):
        return None
    new: Any = folded(apply, op.map, op.operands)
    is_existing = isinstance(new, int | Value)
    return op.replace(as_value(new) if is_existing else new.but(attributes=op.attributes))


REPAIRS.append(one_shot(demote_symbols))


@simplifies(*_ACCESSES, for_, parallel, if_)
def compose_maps(op: Op) -> Op | None:
    """Move constants and applies into an op's maps, and drop unused and repeated operands."""
    kind: Any = definition(op.name)
    operands: list[Any] = list(op.operands)
    changes: dict[str, Any] = {}
    for key, (map, start, values) in reversed([*zip(kind.ir_maps, kind.applications(op))]):
        new, given = compose(map, values, op, by_use=not isinstance(op, for_ | if_))
        if key in _SIGNS:
            new, given = compose(extreme(new, _SIGNS[key]), given, op)
        if _is_simpler(new, given, map, values):
            changes[key], operands[start : start + len(values)] = new, given
    if not changes:
        return None
    properties: dict[str, Any] = {**op.properties, **changes}
    if isinstance(op, for_):
        sizes = [properties[key].num_inputs for key in _SIGNS]
        properties["operandSegmentSizes"] = DenseArrayAttr(i32, [*sizes, len(op.results)])
    edit = CfgEdit(op)
    edit.reshape(op, Draft(op.name, operands, op.head.types, properties=properties))
    return edit.finish()


def _uses_itself(op: Op) -> bool:
    """That is possible in a graph region."""
    return any(map(op.encloses, op.users))


@simplifies(for_)
def short_affine_loop(op: Op) -> Op | None:
    """A loop with no iterations => its initial values; one with a single iteration => its body"""
    (lower, _, lows), (upper, _, highs) = for_.applications(op)
    if len(lower.results) + len(upper.results) != 2 or set(lows) != set(highs):
        return None
    span = folded(apply, _DIFFERENCE, [apply(upper, highs), apply(lower, lows)])
    if not isinstance(span, int) or span > op.step or _uses_itself(op):
        return None
    if span <= 0:
        return op.replace(op.inits)
    if is_only_allocation_scope(op):
        return None
    return op.inline(op.body.entry, [as_value(folded(apply, lower, lows)), *op.inits])


@simplifies(if_)
def constant_affine_if(op: Op) -> Op | None:
    """if c { a } else { b } => a if every constraint is a true constant, or b if one is false"""
    pairs = [*zip(op.condition.constraints, op.condition.equalities)]
    known = [
        each.value == 0 if is_equality else each.value >= 0
        for each, is_equality in pairs
        if isinstance(each, AffineConstant)
    ]
    if (all(known) and len(known) < len(pairs)) or _uses_itself(op):
        return None
    taken = op.regions[not all(known)].entry
    return op.inline(taken) if taken else op.erase()


@simplifies(delinearize_index)
def fold_delinearize(op: Op) -> Op | None:
    """The digits of a constant in a constant, positive basis => constants; one digit => x"""
    if len(op.results) == 1 and follows_operands(op):
        return op.replace(op.linear_index)
    rest, radices = number_in(op.linear_index), [number_in(each) or 0 for each in op.radices]
    if rest is None or min(radices, default=0) <= 0:
        return None
    digits = []
    for radix in reversed(radices):
        rest, digit = divmod(rest, radix)
        digits.append(digit)
    return op.replace(map(as_value, [rest, *reversed(digits)]))


@simplifies(linearize_index)
def fold_linearize(op: Op) -> Op | None:
    """The number with constant digits in a constant basis => a constant; with one digit => it"""
    if len(op.multi_index) == 1 and follows_operands(op):
        return op.replace(op.multi_index)
    total = 0
    for digit, radix in zip(map(number_in, op.multi_index), map(number_in, [0, *op.radices])):
        if digit is None or radix is None:
            return None
        total = total * radix + digit
    return op.replace(as_value(total))
