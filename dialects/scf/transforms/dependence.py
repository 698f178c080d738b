"""Dependence analysis: whether loop iterations may be reordered.

Each check returns the reason why not, or None. What cannot be analysed counts as a dependence.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations_with_replacement, product
from typing import TypeAlias

from attrs import frozen

from ....ir import Op, Value
from ..rules.regions import terminator
from . import aliasing
from .ranges import body, is_within
from .subscripts import Subscripts

Signs: TypeAlias = tuple[int, ...]


@frozen
class Access:
    op: Op
    memref: Value
    subscripts: Sequence[Value] | None
    """None if the op may access any element."""
    writes: bool


def nest_obstacle(loops: Sequence[Op]) -> str | None:
    """The memory dependence that prevents permuting the loops of a nest, or None.

    That is an element accessed by two iterations, one of which is later in one loop and earlier in
    another.
    """
    found = accesses(loops[0].walk())
    if isinstance(found, str):
        return found
    pairs = combinations_with_replacement(found, 2)
    levels = [[loop] for loop in loops]
    return _conflict(pairs, levels, lambda signs: 1 in signs and -1 in signs)


def fusion_obstacle(first: Op, second: Op, among: Iterable[Op]) -> str | None:
    """Why an iteration of the second loop depends on a later one of the first, or None.

    Of the ops in the first, only those `among` are considered.
    """
    earlier, later = accesses(among), accesses(second.walk())
    if isinstance(earlier, str):
        return earlier
    if isinstance(later, str):
        return later
    return _conflict(product(earlier, later), [[first, second]], lambda signs: -1 in signs)


def accesses(ops: Iterable[Op]) -> list[Access] | str:
    """The memory accesses of these ops, or the reason why they are not known."""
    found = []
    for op in ops:
        operands = op.operands
        match op.name:
            case "memref.load":
                found.append(Access(op, operands[0], operands[1:], writes=False))
            case "memref.store":
                found.append(Access(op, operands[1], operands[2:], writes=True))
            case "memref.copy":
                found += Access(op, operands[0], None, False), Access(op, operands[1], None, True)
            case "memref.dealloc":
                found.append(Access(op, operands[0], None, writes=True))
            case "cf.assert":
                return f"{op.ir_describe()} may stop the program, so the order must be kept"
            case name if name == "scf.while" or op.successors:
                return f"{op.ir_describe()} may never end, so the order must be kept"
            case name if name not in aliasing.ALLOCATIONS and op.traits.effects != frozenset():
                return f"the effects of {op.ir_describe()} are not known"
    return found


def _conflict(
    pairs: Iterable[tuple[Access, Access]],
    levels: Sequence[Sequence[Op]],
    is_reversed: Callable[[Signs], bool],
) -> str | None:
    forms = Subscripts(levels)
    for a, b in pairs:
        if not (a.writes or b.writes) or aliasing.are_disjoint(a.memref, b.memref):
            continue
        buffer = aliasing.origin(a.memref)
        if buffer == aliasing.origin(b.memref) and _is_private(buffer, levels[0]):
            continue
        both = f"two iterations of {a.op.ir_describe()}"
        if a.op != b.op:
            both = f"{a.op.ir_describe()} and {b.op.ir_describe()}"
        if why := _incomparable(a, b, forms):
            return f"{both} may access the same element: {why}"
        if any(map(is_reversed, _directions(a, b, forms, len(levels)))):
            return f"{both} may access the same element, in iterations that would change order"
    return None


def _is_private(buffer: Value, loops: Sequence[Op]) -> bool:
    """Whether a buffer is allocated inside the loops, and so is private to one iteration."""
    return aliasing.is_allocation(buffer) and any(is_within(buffer, loop) for loop in loops)


def _incomparable(a: Access, b: Access, forms: Subscripts) -> str | None:
    """Why the subscripts of two accesses cannot be compared, or None if they can."""
    first, second = aliasing.original(a.memref), aliasing.original(b.memref)
    name = aliasing.global_name(first)
    if not name or name != aliasing.global_name(second):
        if first != second:
            return f"{first.ir_describe()} and {second.ir_describe()} may alias"
        if forms.varies(first):
            return f"{first.ir_describe()} may be a different view in each iteration"
    if a.subscripts is None or b.subscripts is None:
        return f"all of {first.ir_describe()} is involved"
    if not (aliasing.is_one_to_one(a.memref) or aliasing.is_one_to_one(first)):
        return f"the layout of {first.ir_describe()} may map several subscripts to one element"
    return None


def _directions(a: Access, b: Access, forms: Subscripts, depth: int) -> Iterable[Signs]:
    """The direction vectors from `a` to `b` for which they may access the same element."""
    pairs = [(forms.form(x), forms.form(y)) for x, y in zip(a.subscripts or (), b.subscripts or ())]
    stack: list[Signs] = [()]
    while stack:
        signs = stack.pop()
        padded = [*signs, *[None] * (depth - len(signs))]
        if not all(forms.may_equal(x, y, padded) for x, y in pairs):
            continue
        if len(signs) == depth:
            yield signs
        else:
            options = (0, -1, 1) if forms.can_differ(len(signs)) else (0,)
            stack += [(*signs, sign) for sign in options]


_EXACT = frozenset(
    f"arith.{name}"
    for name in ("addi", "muli", "andi", "ori", "xori", "minsi", "minui", "maxsi", "maxui")
)
_FLOATING = frozenset(
    f"arith.{name}" for name in ("addf", "mulf", "minimumf", "maximumf", "minnumf", "maxnumf")
)


def carry_obstacle(loop: Op, position: int) -> str | None:
    """Why a loop-carried value is not a reduction, or None if it is one.

    A reduction flows from the block argument to the yield, through inner loops and through ops of a
    single associative and commutative kind, and has no other uses.
    """
    value: Value = body(loop).arguments[1 + position]
    what = f"what {value.ir_describe()} carries may depend on the order of iterations"
    entered, kind = [(loop, position)], None
    while entered:
        if not value.has_one_use:
            return f"{what}: {value.ir_describe()} is not used exactly once"
        ((user, index),) = value.uses
        if user.block != value.block:
            return f"{what}: it is used in a nested region"
        if user.name == "scf.for" and index >= 3:
            entered.append((user, index - 3))
            value = body(user).arguments[index - 2]
        elif user == terminator(entered[-1][0].body):
            left, expected = entered.pop()
            if index != expected:
                return f"{what}: it changes places with another"
            value = left.results[index]
        elif why := _not_reorderable(user, kind := kind or user.name):
            return f"{what}: {why}"
        else:
            value = user.result
    return None


def _not_reorderable(op: Op, kind: str) -> str | None:
    if op.name not in _EXACT | _FLOATING:
        return f"it is updated by {op.ir_describe()}"
    if op.name != kind:
        return f"it goes through both '{kind}' and '{op.name}'"
    if op.name in _FLOATING and "reassoc" not in op.fastmath:
        return f"{op.ir_describe()} lacks fastmath<reassoc>"
    if op.name in ("arith.addi", "arith.muli") and op.overflow:
        return f"{op.ir_describe()} promises no overflow, which another order may break"
    return None
