"""Converting a verified `pdl.pattern` op to a `Pattern`, choosing its root and search order."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from ....ir import Op, Value, to_text
from ..ops.checks import replaced_by
from ..ops.types import VALUE, pdl_type
from .model import Instruction, Pattern, PatternError

_SELECTIONS = ("result", "results")


def read_pattern(op: Op, name: str) -> Pattern:
    *matched, ending = op.children()
    if op.body.entry.arguments:
        raise PatternError(op.location, name, "a pattern's block takes no arguments")
    ops = [*matched, *(ending.children() if ending.native is None else [ending])]
    values = [value for each in ops for value in each.results]
    numbers = {value: number for number, value in enumerate(values)}
    insts = [_instruction(each, numbers) for each in ops]
    sources = tuple(inst for inst in insts for _ in inst.outputs)
    match, rewrite = tuple(insts[: len(matched)]), tuple(insts[len(matched) :])
    root = _best_root(match, sources) if ending.root_op is None else numbers[ending.root_op]
    pdl_types = tuple(pdl_type(value.type) or value.type for value in values)
    upward_steps, bound = _search(root, match, sources, [kind is VALUE for kind in pdl_types])
    variable_names = tuple(f"%{value.name or number}" for number, value in enumerate(values))
    pattern = Pattern(
        name,
        op.benefit,
        root,
        match,
        rewrite,
        upward_steps,
        pdl_types,
        sources,
        variable_names,
        to_text(op),
    )
    _check_bound(pattern, bound)
    return pattern


def _instruction(op: Op, numbers: dict[Value, int]) -> Instruction:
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
    return Instruction(kind, op.location, variables(op.results), variables(inputs), **details)


def _replaced(new: Op, old: Op, numbers: dict[Value, int]) -> int:
    """The variable of `old` that is replaced. A native rewrite may return several ops."""
    replaced = (user.operands[0] for user in new.users if user.name == "pdl.replace")
    return next(numbers[value] for value in replaced if value.op == old)


def _depths(root: int, sources: Sequence[Instruction]) -> dict[int, int]:
    """The variables reachable from an op through operands, each with its distance."""
    found: dict[int, int] = {}
    queue = deque([(root, 0)])
    while queue:
        variable, depth = queue.popleft()
        if variable not in found:
            found[variable], inst = depth, sources[variable]
            if inst.kind in ("operation", *_SELECTIONS):
                queue += ((each, depth + (inst.kind == "operation")) for each in inst.inputs)
    return found


def _best_root(match: Sequence[Instruction], sources: Sequence[Instruction]) -> int:
    """Among the ops with no user, the first that reaches the rest in the fewest upward steps."""
    ops = [inst for inst in match if inst.kind == "operation"]
    operands = (sources[each] for inst in ops for each in inst.inputs)
    used = {inst.inputs[0] for inst in operands if inst.kind in _SELECTIONS}
    below = {top: _depths(top, sources) for inst in ops if (top := inst.outputs[0]) not in used}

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
    root: int,
    match: Sequence[Instruction],
    sources: Sequence[Instruction],
    is_single: Sequence[bool],
) -> tuple[tuple[tuple[int, int], ...], set[int]]:
    """The value-to-user steps that reach the remaining ops, and all the variables reached."""
    reached, upward_steps = set(_depths(root, sources)), []

    def is_reached(variable: int) -> bool:
        inst = sources[variable]
        if inst.kind in _SELECTIONS:
            return inst.inputs[0] in reached
        return variable in reached

    while candidates := [
        (inst.outputs[0], operand)
        for inst in match
        if inst.kind == "operation" and inst.outputs[0] not in reached
        for operand in inst.inputs
        if is_reached(operand)
    ]:
        # A range may be empty, and then has no users to try.
        upward_steps.append(min(candidates, key=lambda step: not is_single[step[1]]))
        reached.update(_depths(upward_steps[-1][0], sources))
    for inst in reversed(match):
        if inst.kind != "apply_native_constraint" and inst.outputs[0] in reached:
            reached.update(inst.uses)
    return tuple(upward_steps), reached


def _check_bound(pattern: Pattern, bound: set[int]) -> None:
    for inst in pattern.match:
        is_derived = inst.kind in (*_SELECTIONS, "apply_native_constraint")
        if inst.constant is None and not is_derived and inst.outputs[0] not in bound:
            free, root = (pattern.variable_names[each] for each in (inst.outputs[0], pattern.root))
            raise pattern.error(inst, f"nothing connects {free} to the root, {root}")
