"""Converting a verified `pdl.pattern` op to a `Pattern`, choosing its root and search order."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from ....ir import Op, Value, to_text
from ..ops.checks import replaced_by
from ..ops.types import VALUE, sort_of
from .model import Line, Pattern, PatternError

_SELECTIONS = ("result", "results")


def read_pattern(op: Op, name: str) -> Pattern:
    *matched, ending = op.children()
    if op.body.entry.arguments:
        raise PatternError(op.location, name, "a pattern's block takes no arguments")
    ops = [*matched, *(ending.children() if ending.native is None else [ending])]
    values = [value for each in ops for value in each.results]
    numbers = {value: number for number, value in enumerate(values)}
    lines = [_line(each, numbers) for each in ops]
    sources = tuple(line for line in lines for _ in line.outputs)
    match, rewrite = tuple(lines[: len(matched)]), tuple(lines[len(matched) :])
    root = _best_root(match, sources) if ending.root_op is None else numbers[ending.root_op]
    sorts = tuple(sort_of(value.type) or value.type for value in values)
    climbs, bound = _search(root, match, sources, [sort is VALUE for sort in sorts])
    spellings = tuple(f"%{value.name or number}" for number, value in enumerate(values))
    pattern = Pattern(
        name, op.benefit, root, match, rewrite, climbs, sorts, sources, spellings, to_text(op)
    )
    _check_bound(pattern, bound)
    return pattern


def _line(op: Op, numbers: dict[Value, int]) -> Line:
    def variables(values: Sequence[Value]) -> tuple[int, ...]:
        return tuple(numbers[value] for value in values)

    kind, inputs = op.name.removeprefix("pdl."), op.operands
    details: dict[str, Any] = {}
    match kind:
        case "operation":
            inputs, old = op.operand_values, replaced_by(op)
            names = (each.value for each in op.attribute_names)
            details = {
                "name": op.made_name,
                "attributes": tuple(zip(names, variables(op.attribute_values))),
                "types": variables(op.type_values),
                "replaces": None if old is None else _replaced(op, old, numbers),
            }
        case "attribute":
            details = {"constant": op.properties.get("value")}
        case "type":
            details = {"constant": op.constant_type}
        case "types" if op.constant_types is not None:
            details = {"constant": tuple(each.type for each in op.constant_types)}
        case "result" | "results":
            details = {"constant": op.position}
        case "apply_native_constraint":
            details = {"name": op.native, "negated": op.negated}
        case "apply_native_rewrite" | "rewrite":
            details = {"name": op.native}
    return Line(kind, op.location, variables(op.results), variables(inputs), **details)


def _replaced(new: Op, old: Op, numbers: dict[Value, int]) -> int:
    """The variable of `old` that is replaced. A native rewrite may return several ops."""
    replaced = (user.operands[0] for user in new.users if user.name == "pdl.replace")
    return next(numbers[value] for value in replaced if value.op == old)


def _depths(root: int, sources: Sequence[Line]) -> dict[int, int]:
    """The variables reachable from an op through operands, each with its distance."""
    found: dict[int, int] = {}
    queue = deque([(root, 0)])
    while queue:
        variable, depth = queue.popleft()
        if variable not in found:
            found[variable], line = depth, sources[variable]
            if line.kind in ("operation", *_SELECTIONS):
                queue += ((each, depth + (line.kind == "operation")) for each in line.inputs)
    return found


def _best_root(match: Sequence[Line], sources: Sequence[Line]) -> int:
    """Among the ops with no user, the first that reaches the rest in the fewest upward steps."""
    ops = [line for line in match if line.kind == "operation"]
    operands = (sources[each] for line in ops for each in line.inputs)
    used = {line.inputs[0] for line in operands if line.kind in _SELECTIONS}
    below = {top: _depths(top, sources) for line in ops if (top := line.outputs[0]) not in used}

    def cost(root: int) -> int:
        seen, left, total = set(below[root]), [top for top in below if top != root], 0
        while steps := [(below[top][v], top) for top in left for v in seen & below[top].keys()]:
            depth, top = min(steps)
            total += depth
            seen.update(below[top])
            left.remove(top)
        return total

    return min(below, key=cost)


def _search(
    root: int, match: Sequence[Line], sources: Sequence[Line], is_single: Sequence[bool]
) -> tuple[tuple[tuple[int, int], ...], set[int]]:
    """The value-to-user steps that reach the remaining ops, and all the variables reached."""
    reached, climbs = set(_depths(root, sources)), []

    def is_at_hand(variable: int) -> bool:
        line = sources[variable]
        if line.kind in _SELECTIONS:
            return line.inputs[0] in reached
        return variable in reached

    while ways := [
        (line.outputs[0], operand)
        for line in match
        if line.kind == "operation" and line.outputs[0] not in reached
        for operand in line.inputs
        if is_at_hand(operand)
    ]:
        # A range may be empty, and then has no users to try.
        climbs.append(min(ways, key=lambda way: not is_single[way[1]]))
        reached.update(_depths(climbs[-1][0], sources))
    for line in reversed(match):
        if line.kind != "apply_native_constraint" and line.outputs[0] in reached:
            reached.update(line.uses)
    return tuple(climbs), reached


def _check_bound(pattern: Pattern, bound: set[int]) -> None:
    for line in pattern.match:
        is_free = line.constant is None and line.kind not in (
            *_SELECTIONS,
            "apply_native_constraint",
        )
        if is_free and line.outputs[0] not in bound:
            free, root = (pattern.spellings[each] for each in (line.outputs[0], pattern.root))
            raise pattern.error(line, f"nothing connects {free} to the root, {root}")
