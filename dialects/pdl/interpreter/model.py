"""A pattern as plain data, which can be compared and pickled without its source program."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import field, frozen

from ....ir import Draft, IRError, Location, Op, Type
from ....ir.mlir.attributes import DenseArrayAttr, DictionaryAttr
from ..ops.types import TYPES, VALUES


class PatternError(IRError):
    """A pattern cannot be applied. `location` is that of the pdl op at fault."""

    is_located = True

    def __init__(self, location: Location, pattern: str, problem: str) -> None:
        super().__init__(location, pattern, problem)
        self.location = location
        self.message = f"in pattern '{pattern}': {problem}"

    def __str__(self) -> str:
        return self.location.diagnostic(self.message)


@frozen
class Instruction:
    """One pdl op. Its operands and results are variables, numbered in order of definition."""

    kind: str
    """The op's name, without `pdl.`."""
    location: Location = field(eq=False)
    outputs: tuple[int, ...]
    inputs: tuple[int, ...]
    """Its operands. For an `operation`, the operands of the op that it describes."""
    name: str | None = None
    """The name of an op or of a native function."""
    constant: Any = None
    """A type, a tuple of types, an attribute, or the index of a result."""
    attributes: tuple[tuple[str, int], ...] = ()
    types: tuple[int, ...] = ()
    replaces: int | None = None
    """The op that this one replaces, whose result types it may take."""
    negated: bool = False

    @property
    def uses(self) -> tuple[int, ...]:
        return (*self.inputs, *(variable for _, variable in self.attributes), *self.types)


@frozen
class Pattern:
    name: str
    benefit: int
    root: int
    match: tuple[Instruction, ...]
    rewrite: tuple[Instruction, ...]
    upward_steps: tuple[tuple[int, int], ...]
    """The ops not reachable from the root through operands, each with a value that it uses."""
    pdl_types: tuple[Type, ...]
    """The pdl type of each variable."""
    sources: tuple[Instruction, ...] = field(eq=False)
    """The instruction that defines each variable."""
    variable_names: tuple[str, ...] = field(eq=False)
    text: str = field(eq=False)

    def is_range(self, variable: int) -> bool:
        return self.pdl_types[variable] in (TYPES, VALUES)

    def error(self, inst: Instruction, problem: str) -> PatternError:
        return PatternError(inst.location, self.name, problem)

    def partition(self, variables: Sequence[int], op: Op | Draft, noun: str) -> list[Any]:
        """The operands or results that each variable binds to, or None where there are none.

        Variables before the first range bind by position. From there on, they bind to segments.
        """
        items = getattr(op, f"{noun}s")
        if len(variables) == 1 and self.is_range(variables[0]):
            return [items]
        found, grouped = [], False
        for index, variable in enumerate(variables):
            grouped |= (is_range := self.is_range(variable))
            found.append(group(op, noun, index, is_range) if grouped else item(items, index))
        return found

    def selected(self, inst: Instruction, op: Op | Draft) -> Any:
        """The values that a `result` or `results` instruction selects from an op, or None."""
        if inst.kind == "result":
            return item(op.results, inst.constant)
        if inst.constant is None:
            return op.results
        return group(op, "result", inst.constant, self.is_range(inst.outputs[0]))


def item(items: Sequence[Any], index: int) -> Any:
    return items[index] if 0 <= index < len(items) else None


def group(op: Op | Draft, noun: str, index: int, is_range: bool) -> Any:
    """One segment of an op's operands or results. Without segments, all from `index` on."""
    items, sizes = getattr(op, f"{noun}s"), attribute_of(op, f"{noun}SegmentSizes")
    if isinstance(sizes, DenseArrayAttr):
        if not 0 <= index < len(sizes.values):
            return None
        start = int(sum(sizes.values[:index]))
        items = items[start : start + int(sizes.values[index])]
    elif 0 <= index <= len(items):
        items = items[index:]
    else:
        return None
    return items if is_range else items[0] if len(items) == 1 else None


def attribute_of(op: Op | Draft, name: str) -> Any:
    """The property of this name, or else the attribute, or None."""
    properties = op.head.properties
    if isinstance(properties, DictionaryAttr) and name in properties:
        return properties[name]
    return op.head.attributes.get(name)


def types_of(values: Any) -> Any:
    return tuple(each.type for each in values) if type(values) is tuple else values.type


def flat(items: Iterable[Any]) -> tuple[Any, ...]:
    """The items, with each range replaced by its members."""
    return tuple(each for one in items for each in (one if type(one) is tuple else (one,)))
