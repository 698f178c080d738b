"""Listing the ways in which a PDL pattern can match ops on scalars."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

from attrs import frozen

from ...dialects import builtin, func
from ...dialects.pdl.interpreter.model import Instruction, Pattern
from ...ir import Argument, BlockDraft, Draft, Op, Type, build
from ...ir.mlir.attributes import StringAttr, UnitAttr, f16, f32, f64, i1, i8, i16, index
from ...ir.mlir.kit import UNIT, Enum, Flags, Mismatch
from ...ir.mlir.kit.fields import REQUIRED
from ...ir.mlir.store.registry import definition
from .results import Deadline, Undecided

_PROBES = i1, i8, i16, index, f16, f32, f64
"""Enough types to show which of an op's operands and results must have the same one."""
_LIKE_AFN = {"reassoc", "arcp", "contract"}
"""Proofs treat these flags as they do `afn`, which can therefore stand for them."""


@frozen
class Match:
    """A choice of all that a pattern leaves open, except for the values of its constants."""

    pattern: Pattern
    types: Mapping[int, Type]
    """The type of each variable that is a type, a value or a constant's attribute."""
    properties: Mapping[tuple[int, str], Any]
    """By an op's variable and a key. None is an absent property."""

    @property
    def constants(self) -> dict[int, Type]:
        """The variable and the type of each attribute that is the open value of a constant."""
        found = (_value_of(inst) for inst in _operations(self.pattern))
        sources = self.pattern.sources
        return {n: self.types[n] for n in found if n is not None and sources[n].constant is None}

    def draft(self, inst: Instruction, operands: Sequence[Any], values: Mapping[int, Any]) -> Draft:
        found = {key: it for (op, key), it in self.properties.items() if op == inst.outputs[0]}
        if (n := _value_of(inst)) is not None:
            found["value"] = values.get(n, self.pattern.sources[n].constant)
        attributes = {key: it for key, it in found.items() if it is not None}
        return Draft(
            str(inst.name), operands, [self.types[n] for n in inst.types], attributes=attributes
        )

    def build(self, values: Mapping[int, Any]) -> Op:
        """The root, in a function that returns its results. `values` are those of `constants`."""
        made: dict[int, Any] = {}
        for inst in self.pattern.match:
            if inst.kind == "operand":
                made[inst.outputs[0]] = Argument(self.types[inst.outputs[0]])
            elif inst.kind == "result":
                made[inst.outputs[0]] = made[inst.inputs[0]].results[inst.constant]
            elif inst.kind == "operation":
                made[inst.outputs[0]] = self.draft(inst, [made[n] for n in inst.inputs], values)
        arguments = [each for each in made.values() if isinstance(each, Argument)]
        ops = [each for each in made.values() if isinstance(each, Draft)]
        body = BlockDraft([*ops, func.return_(made[self.pattern.root].results)], arguments)
        main = func.func("main", [each.type for each in arguments], body=body)
        function = next(build(builtin.module([main])).children())
        return list(function.children())[-2]

    def __str__(self) -> str:
        return " and ".join(dict.fromkeys(map(str, self.types.values()))) or "no types"


def matches(pattern: Pattern, types: Sequence[Type], deadline: Deadline) -> Iterator[Match]:
    """Each valid match whose open types are among `types` and `i1`, in the order of `types`."""
    for inst in pattern.match:
        if inst.kind not in ("type", "attribute", "operand", "operation", "result"):
            raise Undecided(f"'pdl.{inst.kind}' has no meaning in proofs")
        if inst.kind == "operation" and not definition(inst.name or ""):
            raise Undecided(f"it matches {inst.name or 'any op'}, which has no definition")
        if inst.kind == "result" and inst.constant >= len(pattern.sources[inst.inputs[0]].types):
            return
    if pattern.upward_steps:
        raise Undecided("it matches ops that its root does not use")
    choices = list(_property_choices(pattern))
    groups = _type_groups(pattern, choices[0])
    for chosen in _type_choices(pattern, groups, choices[0], types, deadline):
        yield from (Match(pattern, chosen, each) for each in choices)


def _operations(pattern: Pattern) -> list[Instruction]:
    return [inst for inst in pattern.match if inst.kind == "operation"]


def _value_of(inst: Instruction) -> int | None:
    """The variable of a constant's value. If the pattern has none, the op's own stands for it."""
    is_constant = inst.name == "arith.constant"
    return dict(inst.attributes).get("value", inst.outputs[0]) if is_constant else None


def _property_choices(pattern: Pattern) -> Iterator[dict[tuple[int, str], Any]]:
    """A pattern matches an op whatever the properties that it does not mention.

    A flag only allows more, so it need not be tried on an op that the result no longer uses.
    """
    sources = pattern.sources
    used = [n for i in pattern.rewrite for n in i.uses[i.kind in ("replace", "erase") :]]
    for n in used:
        used += [each for each in sources[n].uses if each not in used]
    options: dict[Any, Sequence[Any]] = {}
    owners: dict[tuple[int, str], Any] = {}
    for inst in _operations(pattern):
        op, given, known = inst.outputs[0], dict(inst.attributes), definition(str(inst.name))
        assert known
        fields = {field.key: field for field in known.ir_schema.properties}
        for key in {**fields, **given}:
            if key == "value" and _value_of(inst) is not None:
                continue
            owner = owners[op, key] = given.get(key, (op, key))
            if key in given and sources[given[key]].constant is not None:
                options[owner] = [sources[given[key]].constant]
            elif inst.name == "ub.poison" and key not in given:
                options[owner] = [None]
            elif not (found := _values(fields.get(key), key in given, key in given or op in used)):
                raise Undecided(f"the attribute '{key}' of '{inst.name}' may be anything")
            else:
                options[owner] = found
    for chosen in product(*options.values()):
        by_owner = dict(zip(options, chosen))
        yield {place: by_owner[owner] for place, owner in owners.items()}


def _values(field: Any, is_present: bool, with_flags: bool) -> list[Any]:
    """The attributes that a property can have, if they can be listed."""
    kind = field and field.kind
    if isinstance(kind, Flags):
        flags = [each for each in kind.flags if each not in _LIKE_AFN and with_flags]
        return [kind.encode(c) for n in range(len(flags) + 1) for c in combinations(flags, n)]
    absent = [None] * (not is_present and field.default is not REQUIRED)
    if isinstance(kind, Enum):
        return [*absent, *map(kind.encode, kind.cases)]
    return [*absent, *[UnitAttr()] * with_flags] if kind is UNIT else []


def _is_valid(inst: Instruction, match: Match) -> bool:
    operands = [Argument(match.types[n]) for n in inst.inputs]
    n, known = _value_of(inst), definition(str(inst.name))
    is_open = n is not None and match.pattern.sources[n].constant is None
    values = {n: StringAttr("", match.types[n])} if is_open and n is not None else {}
    assert known
    try:
        known.ir_schema.check(match.draft(inst, operands, values).head, [x.type for x in operands])
    except Mismatch:
        return False
    return True


def _slots(inst: Instruction) -> list[int]:
    value = _value_of(inst)
    return list(dict.fromkeys([*inst.inputs, *inst.types, *([] if value is None else [value])]))


def _type_groups(pattern: Pattern, properties: Mapping[Any, Any]) -> list[set[int]]:
    """The sets of variables that must have the same type, in the order of the ops."""
    groups: list[set[int]] = []

    def join(*members: int) -> None:
        found = [n for n, group in enumerate(groups) if not group.isdisjoint(members)]
        merged = set(members).union(*(groups.pop(n) for n in reversed(found)))
        groups.insert(found[0] if found else len(groups), merged)

    for inst in pattern.match:
        if inst.kind == "result":
            join(inst.outputs[0], pattern.sources[inst.inputs[0]].types[inst.constant])
        elif inst.kind in ("operand", "attribute") and inst.inputs:
            join(inst.outputs[0], inst.inputs[0])
        elif inst.kind == "operation":
            slots = _slots(inst)
            if inst.name == "arith.constant":
                join(*slots)
                continue
            if len(slots) > 4:
                raise Undecided(f"'{inst.name}' has too many operands and results")
            tried = (dict(zip(slots, each)) for each in product(_PROBES, repeat=len(slots)))
            valid = [it for it in tried if _is_valid(inst, Match(pattern, it, properties))]
            for a, b in product(slots, repeat=2):
                if a == b or (valid and all(each[a] is each[b] for each in valid)):
                    join(a, b)
    return groups


def _type_choices(
    pattern: Pattern,
    groups: Sequence[set[int]],
    properties: Mapping[Any, Any],
    types: Sequence[Type],
    deadline: Deadline,
) -> Iterator[dict[int, Type]]:
    """Give each group a type in turn, and check each op once it has all of its own."""
    stack: list[tuple[int, dict[int, Type]]] = [(0, {})]
    while stack:
        deadline.left()
        done, chosen = stack.pop()
        ready = [op for op in _operations(pattern) if chosen.keys() >= set(_slots(op))]
        if not all(_is_valid(op, Match(pattern, chosen, properties)) for op in ready):
            continue
        if done == len(groups):
            yield chosen
            continue
        given = (
            pattern.sources[n].constant for n in groups[done] if pattern.sources[n].kind != "result"
        )
        fixed = {
            it if isinstance(it, Type) else getattr(it, "type", None)
            for it in given
            if it is not None
        }
        options: Any = (
            dict.fromkeys([*types, i1]) if not fixed else fixed - {None} if len(fixed) == 1 else ()
        )
        stack += [
            (done + 1, chosen | dict.fromkeys(sorted(groups[done]), t))
            for t in reversed([*options])
        ]
