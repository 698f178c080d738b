"""Writing one function: its lines, its variables, and the regions inside it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias, TypeVar

from attrs import Factory, define

from ...ir import Block, Op, Region, Type, Value
from ...ir.core.trampoline import Task
from ..errors import Unsupported
from .names import Names
from .plan import Plan, held

Translation: TypeAlias = Callable[["Writer", Op], Task[None] | None]
T = TypeVar("T", bound=Translation)

_TRANSLATIONS: dict[str, Translation] = {}
_MAX_DEPTH = 14
"""CPython compiles 20 nested loops, and one op may open a few."""


def translates(dialect: str, names: str | Iterable[str]) -> Callable[[T], T]:
    """Register how to write some ops. One with regions is a task, which yields theirs."""

    def register(translation: T) -> T:
        for name in names.split() if isinstance(names, str) else names:
            _TRANSLATIONS[f"{dialect}.{name}"] = translation
        return translation

    return register


class Line(NamedTuple):
    text: str
    op: Op | None = None


@define
class _Body:
    """The body of one Python function."""

    lines: list[Line] = Factory(list)
    depth: int = 1
    mentioned: dict[str, None] = Factory(dict)
    assigned: set[str] = Factory(set)


class Writer:
    def __init__(self, plan: Plan, function: Op) -> None:
        self.plan = plan
        self.function = function
        self.op = function
        """The op that the next line stands for."""
        self.stack = ""
        """The variable for the lifetime of what `memref.alloca` makes."""
        self.jumps: dict[Block, tuple[str, int]] = {}
        """For each block, the variable and the value of it that lead there."""
        self.definitions: list[list[Line]] = []
        self._names = Names(plan.names)
        self._variables: dict[Value, str] = {}
        self._body = _Body()

    # Names

    def name(self, value: Value) -> str:
        if (name := self._variables.get(value)) is None:
            name = self._variables[value] = self._names.fresh(value.name)
        return self.mention(name)

    def names(self, values: Iterable[Value]) -> list[str]:
        return [self.name(value) for value in values]

    def mention(self, name: str) -> str:
        self._body.mentioned[name] = None
        return name

    def targets(self, values: Iterable[Value]) -> list[str]:
        """The names of values that are about to be given."""
        names = self.names(values)
        self._body.assigned.update(names)
        return names

    def temporary(self, hint: str) -> str:
        self._body.assigned.add(name := self._names.fresh(hint))
        return name

    def kind(self, type_: Type) -> str:
        return self.plan.kind(type_, self.op)

    # Lines

    def line(self, text: str) -> None:
        self._body.lines.append(Line("    " * self._body.depth + text, self.op))

    def give(self, values: Iterable[Value], expression: str) -> None:
        names = self.targets(values)
        self.line(f"{', '.join(names)} = {expression}" if names else expression)

    def assign(self, targets: Sequence[Value], sources: Sequence[Value]) -> None:
        """All at once, as a target may also be a source."""
        if pairs := [pair for pair in zip(targets, sources, strict=True) if pair[0] != pair[1]]:
            self.give([new for new, _ in pairs], ", ".join(self.name(old) for _, old in pairs))

    @contextmanager
    def suite(self, heading: str) -> Iterator[None]:
        body = self._body
        self.line(f"{heading}:")
        body.depth += 1
        start = len(body.lines)
        yield
        if len(body.lines) == start:
            self.line("pass")
        body.depth -= 1

    def burn(self) -> None:
        if self.plan.fuel is not None:
            self.line("fuel.burn()")

    # Structure

    def ops(self, ops: Iterable[Op]) -> Task[None]:
        outer = self.op
        for op in ops:
            self.op = op
            translation = _TRANSLATIONS.get(op.name)
            if translation is None:
                raise Unsupported.at(op, "cannot be run: the backend does not know its meaning")
            if self._body.depth > _MAX_DEPTH and op.regions:
                yield self._outline(op)
            elif (task := translation(self, op)) is not None:
                yield task
        self.op = outer

    def block(self, block: Block) -> Task[Op]:
        """Write all but the terminator, which is returned: its meaning is the parent's to give."""
        *ops, last = block.ops
        yield self.ops(ops)
        return last

    def region(self, region: Region, results: Sequence[Value]) -> Task[None]:
        """Write a region, whose exits assign what they yield to `results`."""
        blocks = region.blocks
        if len(blocks) == 1:
            yield self._leave((yield self.block(blocks[0])), results, False)
        elif blocks:
            # A jump forward falls through to its block, and a jump back goes round the loop.
            label = self.temporary("block")
            self.jumps.update({block: (label, number) for number, block in enumerate(blocks)})
            self.line(f"{label} = 0")
            with self.suite("while True"):
                self.burn()
                for number, block in enumerate(blocks):
                    self.targets(block.arguments)
                    with self.suite(f"if {label} == {number}"):
                        yield self._leave((yield self.block(block)), results, True)

    def scope(self, region: Region, results: Sequence[Value]) -> Task[None]:
        """Write a region, at whose end the memory from `memref.alloca` is gone."""
        outer, self.stack = self.stack, self.temporary("stack")
        with self.suite(f"with Lifetime() as {self.stack}"):
            yield self.region(region, results)
        self.stack = outer

    def _leave(self, last: Op, results: Sequence[Value], looping: bool) -> Task[None]:
        if last.name in ("scf.yield", "memref.alloca_scope.return", "memref.atomic_yield"):
            self.assign(results, last.operands)
            if looping:
                self.line("break")
        else:
            yield self.ops([last])

    def define(self, name: str, parameters: Iterable[str]) -> None:
        """End the Python function that is being written."""
        heading = Line(f"def {name}({', '.join(parameters)}):", self.op)
        self.definitions.append([heading, *self._body.lines])

    def _outline(self, op: Op) -> Task[None]:
        """Write a deeply nested op as a function of the variables that it reads."""
        outer, self._body = self._body, _Body()
        yield self.ops([op])
        self.line(f"return {', '.join(self.targets(op.results))}".rstrip())
        free = [name for name in self._body.mentioned if name not in self._body.assigned]
        # No other name has two underscores in a row.
        name = f"{self.plan.symbols[self.function]}__part{len(self.definitions) + 1}"
        self.define(name, free)
        self._body = outer
        call = f"{name}({', '.join(map(self.mention, free))})"
        self.give(op.results, call if self.function in self.plan.shallow else f"yield {call}")


def segments(op: Op) -> list[tuple[Value, ...]]:
    """The operands, in the groups that `operandSegmentSizes` gives."""
    return split(op.operands, held(op, "operandSegmentSizes").values)


def split(values: tuple[Value, ...], sizes: Iterable[int]) -> list[tuple[Value, ...]]:
    return [values[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def statics(op: Op, key: str) -> list[int | None]:
    """An array of numbers, with None for each hole. MLIR marks one by the least 64-bit number."""
    return [None if each == -(2**63) else each for each in held(op, key).values]


def filled(w: Writer, pattern: Iterable[int | None], values: Iterable[Value]) -> list[str]:
    """The numbers, with the name of the next value in each hole."""
    given = iter(values)
    return [w.name(next(given)) if each is None else str(each) for each in pattern]


def literal(number: int) -> str:
    return str(number) if number.bit_length() <= 128 else hex(number)
