"""Matching a pattern at an op: first through operands, then through users, then constraints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

from ....ir import Failure, Op, Value
from ....ir.mlir.attributes import NoneType, StringAttr, TypeAttr
from . import natives
from .model import Line, Pattern, attribute_of, types_of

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
        miss = _bind(pattern, bound, choice[1], choice[2])
        if miss is None and depth > len(pattern.climbs):
            if (miss := _finish(pattern, bound, constraints)) is None:
                return bound
        elif miss is None:
            user, used = pattern.climbs[depth - 1]
            users = _users(pattern, bound, used)
            choices.append(iter([(bound, user, each) for each in users]))
            miss = _miss(
                pattern, user, "is not found, since nothing uses {}", pattern.spellings[used]
            )
        if len(bound) >= furthest:
            nearest, furthest = miss, len(bound)
    return nearest


def _users(pattern: Pattern, bound: Bindings, variable: int) -> tuple[Op, ...]:
    """The users of a variable, newest first as in MLIR. For a range, those of its first value."""
    line = pattern.sources[variable]
    used = bound[variable] if variable in bound else pattern.selected(line, bound[line.inputs[0]])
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
                return _miss(pattern, variable, "cannot be both {} and {}", bound[variable], found)
            continue
        bound[variable], line = found, pattern.sources[variable]
        if line.kind == "operation":
            parts = _parts(pattern, line, found)
            if isinstance(parts, Failure):
                return parts
            stack += reversed(parts)
        elif line.kind in ("result", "results"):
            first = _first(found)
            producer = None if first is None else first.op
            if producer is None or pattern.selected(line, producer) != found:
                which = "the results" if line.constant is None else f"result {line.constant}"
                return _miss(pattern, variable, "is {}, not {} of an op", found, which)
            stack.append((line.inputs[0], producer))
        elif line.constant is not None:
            if found != line.constant:
                return _miss(pattern, variable, "is {}, not {}", found, line.constant)
        elif line.inputs and line.kind != "apply_native_constraint":
            typed = _attribute_type(found) if line.kind == "attribute" else types_of(found)
            stack.append((line.inputs[0], typed))
    return None


def _parts(pattern: Pattern, line: Line, op: Op) -> list[tuple[int, Any]] | Failure:
    """The operands, attributes and result types of an op, each with its variable."""
    own, parts = line.outputs[0], list[tuple[int, Any]]()
    if line.name is not None and op.name != line.name:
        return _miss(pattern, own, "is '{}', not '{}'", op.name, line.name)
    for noun, variables in ("operand", line.inputs), ("result", line.types):
        count = len(op.operands if noun == "operand" else op.head.types)
        least = sum(not pattern.is_range(each) for each in variables)
        if count < least or count > least == len(variables):
            wanted = f"{least} or more" if least < len(variables) else least
            return _miss(
                pattern, own, "has {} {}{}, not {}", count, noun, "s" * (count != 1), wanted
            )
        for index, share in enumerate(pattern.shares(variables, op, noun)):
            if share is None:
                return _miss(pattern, own, "has no {} group {} of the right size", noun, index)
            parts.append((variables[index], share if noun == "operand" else types_of(share)))
    for name, variable in line.attributes:
        if (found := attribute_of(op, name)) is None:
            return _miss(pattern, own, "has no attribute '{}'", name)
        parts.append((variable, found))
    return parts


def _attribute_type(attribute: Any) -> Any:
    if isinstance(attribute, StringAttr):
        return attribute.type or NoneType()
    return None if isinstance(attribute, TypeAttr) else getattr(attribute, "type", None)


def _finish(pattern: Pattern, bound: Bindings, constraints: natives.Natives) -> Failure | None:
    """Bind the remaining results and constants, and then call the native constraints."""
    for line in pattern.match:
        if line.kind != "apply_native_constraint" and (own := line.outputs[0]) not in bound:
            bound[own] = line.constant
            if line.kind in ("result", "results"):
                bound[own] = pattern.selected(line, bound[line.inputs[0]])
                if bound[own] is None:
                    return _miss(pattern, line.inputs[0], "has no result {}", line.constant)
    for line in pattern.match:
        if line.kind == "apply_native_constraint":
            miss = _constrain(pattern, line, bound, constraints)
            if miss is not None:
                return miss
    return None


def _constrain(
    pattern: Pattern, line: Line, bound: Bindings, constraints: natives.Natives
) -> Failure | None:
    answer = natives.call(pattern, line, constraints, [bound[each] for each in line.inputs])
    is_refusal = answer is None or answer is False or isinstance(answer, Failure)
    holds = not is_refusal if line.outputs else bool(answer)
    if holds == line.negated:
        why = f": {answer.reason}" if isinstance(answer, Failure) else ""
        verdict = "holds, and is negated" if holds else f"does not hold{why}"
        return Failure(f"the constraint '{line.name}' {verdict}")
    if not holds:
        bound |= {each: None for each in line.outputs if each not in bound}
    elif line.outputs:
        for variable, value in zip(line.outputs, natives.outputs(pattern, line, answer)):
            if (miss := _bind(pattern, bound, variable, value)) is not None:
                return miss
    return None


def _miss(pattern: Pattern, variable: int, template: str, *parts: Any) -> Failure:
    return Failure(lambda: f"{pattern.spellings[variable]} {template.format(*map(_show, parts))}")


def _show(part: Any) -> str:
    if type(part) is tuple:
        return f"({', '.join(map(_show, part))})"
    if part is None:
        return "absent"
    return part.ir_describe() if isinstance(part, Op | Value) else str(part)
