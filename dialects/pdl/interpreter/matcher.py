"""Matching a pattern at an op: first through operands, then through users, then constraints."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from ....ir import Failure, Op, Value
from ....ir.mlir.attributes import NoneType, StringAttr, TypeAttr
from . import natives
from .model import Instruction, Pattern, attribute_of, types_of

Bindings: TypeAlias = dict[int, Any]


def match(pattern: Pattern, root: Op, constraints: natives.Natives) -> Bindings | Failure:
    """The bindings of the first match, or the failure of the attempt that got furthest."""
    choices: list[Iterator[tuple[Bindings, int, Op]]] = [iter([({}, pattern.root, root)])]
    nearest, furthest = Failure(), -1
    while choices:
        if (choice := next(choices[-1], None)) is None:
            choices.pop()
            continue
        bound, depth = dict(choice[0]), len(choices)
        failure = _bind(pattern, bound, choice[1], choice[2])
        if failure is None and depth > len(pattern.upward_steps):
            if (failure := _finish(pattern, bound, constraints)) is None:
                return bound
        elif failure is None:
            user, used = pattern.upward_steps[depth - 1]
            users = _users(pattern, bound, used)
            choices.append(iter([(bound, user, each) for each in users]))
            failure = _failure(
                pattern, user, "is not found, since nothing uses {}", pattern.variable_names[used]
            )
        if len(bound) >= furthest:
            nearest, furthest = failure, len(bound)
    return nearest


def _users(pattern: Pattern, bound: Bindings, variable: int) -> tuple[Op, ...]:
    """The users of a variable, newest first as in MLIR. For a range, those of its first value."""
    inst = pattern.sources[variable]
    used = bound[variable] if variable in bound else pattern.selected(inst, bound[inst.inputs[0]])
    first = _first(used)
    return () if first is None else first.users[::-1]


def _first(values: Any) -> Value | None:
    return next(iter(values), None) if type(values) is tuple else values


def _bind(pattern: Pattern, bound: Bindings, variable: int, found: Any) -> Failure | None:
    """Bind a variable to `found`, and recursively bind the variables in its definition."""
    stack = [(variable, found)]
    while stack:
        variable, found = stack.pop()
        if variable in bound:
            if bound[variable] != found:
                return _failure(
                    pattern, variable, "cannot be both {} and {}", bound[variable], found
                )
            continue
        bound[variable], inst = found, pattern.sources[variable]
        if inst.kind == "operation":
            parts = _parts(pattern, inst, found)
            if isinstance(parts, Failure):
                return parts
            stack += reversed(parts)
        elif inst.kind in ("result", "results"):
            first = _first(found)
            producer = None if first is None else first.op
            if producer is None or pattern.selected(inst, producer) != found:
                which = "the results" if inst.constant is None else f"result {inst.constant}"
                return _failure(pattern, variable, "is {}, not {} of an op", found, which)
            stack.append((inst.inputs[0], producer))
        elif inst.constant is not None:
            if found != inst.constant:
                return _failure(pattern, variable, "is {}, not {}", found, inst.constant)
        elif inst.inputs and inst.kind != "apply_native_constraint":
            typed = _attribute_type(found) if inst.kind == "attribute" else types_of(found)
            stack.append((inst.inputs[0], typed))
    return None


def _parts(pattern: Pattern, inst: Instruction, op: Op) -> list[tuple[int, Any]] | Failure:
    """The operands, attributes and result types of an op, each with its variable."""
    own, parts = inst.outputs[0], list[tuple[int, Any]]()
    if inst.name is not None and op.name != inst.name:
        return _failure(pattern, own, "is '{}', not '{}'", op.name, inst.name)
    for noun, variables in ("operand", inst.inputs), ("result", inst.types):
        count = len(op.operands if noun == "operand" else op.head.types)
        least = sum(not pattern.is_range(each) for each in variables)
        if count < least or count > least == len(variables):
            wanted = f"{least} or more" if least < len(variables) else least
            return _failure(
                pattern, own, "has {} {}{}, not {}", count, noun, "s" * (count != 1), wanted
            )
        for index, part in enumerate(pattern.partition(variables, op, noun)):
            if part is None:
                return _failure(pattern, own, "has no {} group {} of the right size", noun, index)
            parts.append((variables[index], part if noun == "operand" else types_of(part)))
    for name, variable in inst.attributes:
        if (found := attribute_of(op, name)) is None:
            return _failure(pattern, own, "has no attribute '{}'", name)
        parts.append((variable, found))
    return parts


def _attribute_type(attribute: Any) -> Any:
    if isinstance(attribute, StringAttr):
        return attribute.type or NoneType()
    return None if isinstance(attribute, TypeAttr) else getattr(attribute, "type", None)


def _finish(pattern: Pattern, bound: Bindings, constraints: natives.Natives) -> Failure | None:
    """Bind the remaining results and constants, and then call the native constraints."""
    for inst in pattern.match:
        if inst.kind != "apply_native_constraint" and (own := inst.outputs[0]) not in bound:
            bound[own] = inst.constant
            if inst.kind in ("result", "results"):
                bound[own] = pattern.selected(inst, bound[inst.inputs[0]])
                if bound[own] is None:
                    return _failure(pattern, inst.inputs[0], "has no result {}", inst.constant)
    for inst in pattern.match:
        if inst.kind == "apply_native_constraint":
            failure = _constrain(pattern, inst, bound, constraints)
            if failure is not None:
                return failure
    return None


def _constrain(
    pattern: Pattern, inst: Instruction, bound: Bindings, constraints: natives.Natives
) -> Failure | None:
    answer = natives.call(pattern, inst, constraints, [bound[each] for each in inst.inputs])
    is_rejected = answer is None or answer is False or isinstance(answer, Failure)
    holds = not is_rejected if inst.outputs else bool(answer)
    if holds == inst.negated:
        why = f": {answer.reason}" if isinstance(answer, Failure) else ""
        verdict = "holds, and is negated" if holds else f"does not hold{why}"
        return Failure(f"the constraint '{inst.name}' {verdict}")
    if not holds:
        bound |= {each: None for each in inst.outputs if each not in bound}
    elif inst.outputs:
        for variable, value in zip(inst.outputs, natives.outputs(pattern, inst, answer)):
            if (failure := _bind(pattern, bound, variable, value)) is not None:
                return failure
    return None


def _failure(pattern: Pattern, variable: int, template: str, *parts: Any) -> Failure:
    return Failure(
        lambda: f"{pattern.variable_names[variable]} {template.format(*map(_show, parts))}"
    )


def _show(part: Any) -> str:
    if type(part) is tuple:
        return f"({', '.join(map(_show, part))})"
    if part is None:
        return "absent"
    return part.ir_describe() if isinstance(part, Op | Value) else str(part)
