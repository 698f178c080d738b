"""Emitting one function: its lines, variables and nested regions."""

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
from .plan import Plan, attribute

Translation: TypeAlias = Callable[["Writer", Op], Task[None] | None]
T = TypeVar("T", bound=Translation)

_TRANSLATIONS: dict[str, Translation] = {}
_YIELDS = "scf.yield", "affine.yield", "memref.alloca_scope.return", "memref.atomic_yield"
_OTHER_BACKENDS = {"stablehlo": "jax", "chlo": "jax"} | dict.fromkeys(
    ("bufferization", "complex", "linalg", "tensor", "vector"), "native"
)
_MAX_DEPTH = 14
"""CPython allows 20 nested loops, and one op may open several. Deeper ops are outlined."""


def translates(dialect: str, names: str | Iterable[str]) -> Callable[[T], T]:
    """Register the translation of some ops. For ops with regions it is a trampolined `Task`."""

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
    used: dict[str, None] = Factory(dict)
    assigned: set[str] = Factory(set)


class Writer:
    def __init__(self, plan: Plan, function: Op) -> None:
        self.plan = plan
        self.function = function
        self.op = function
        """The op that the next line is attributed to."""
        self.stack = ""
        """The variable that holds the lifetime of the current `memref.alloca` scope."""
        self.jumps: dict[Block, tuple[str, int]] = {}
        """For each block, the dispatch variable and the value that selects the block."""
        self.definitions: list[list[Line]] = []
        self._names = Names(plan.names)
        self._variables: dict[Value, str] = {}
        self._body = _Body()

    # Names

    def name(self, value: Value) -> str:
        if (name := self._variables.get(value)) is None:
            name = self._variables[value] = self._names.fresh(value.name)
        return self.use(name)

    def names(self, values: Iterable[Value]) -> list[str]:
        return [self.name(value) for value in values]

    def use(self, name: str) -> str:
        self._body.used[name] = None
        return name

    def targets(self, values: Iterable[Value]) -> list[str]:
        """Return the names of values that are about to be assigned."""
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

    def emit(self, values: Iterable[Value], expression: str) -> None:
        names = self.targets(values)
        self.line(f"{', '.join(names)} = {expression}" if names else expression)

    def assign(self, targets: Sequence[Value], sources: Sequence[Value]) -> None:
        """Assign in parallel, since a target may also be a source."""
        if pairs := [pair for pair in zip(targets, sources, strict=True) if pair[0] != pair[1]]:
            self.emit([new for new, _ in pairs], ", ".join(self.name(old) for _, old in pairs))

    @contextmanager
    def indented(self, header: str) -> Iterator[None]:
        body = self._body
        self.line(f"{header}:")
        body.depth += 1
        start = len(body.lines)
        yield
        if len(body.lines) == start:
            self.line("pass")
        body.depth -= 1

    def use_fuel(self) -> None:
        if self.plan.fuel is not None:
            self.line("fuel.consume()")

    # Structure

    def ops(self, ops: Iterable[Op]) -> Task[None]:
        outer = self.op
        for op in ops:
            self.op = op
            translation = _TRANSLATIONS.get(op.name)
            if translation is None:
                other = _OTHER_BACKENDS.get(op.name.partition(".")[0])
                hint = f' (try the backend "{other}")' if other else ""
                problem = f"cannot be run: the backend does not know its meaning{hint}"
                raise Unsupported.at(op, problem)
            if self._body.depth > _MAX_DEPTH and op.regions:
                yield self._outline(op)
            elif (task := translation(self, op)) is not None:
                yield task
        self.op = outer

    def block(self, block: Block) -> Task[Op]:
        """Emit all ops but the terminator, and return that for the parent op to translate."""
        *ops, last = block.ops
        yield self.ops(ops)
        return last

    def region(self, region: Region, results: Sequence[Value]) -> Task[None]:
        """Emit a region whose terminators assign their operands to `results`."""
        blocks = region.blocks
        if len(blocks) == 1:
            yield self._terminator((yield self.block(blocks[0])), results, False)
        elif blocks:
            # A forward jump falls through to its block, and a backward jump starts a new iteration.
            label = self.temporary("block")
            self.jumps.update({block: (label, number) for number, block in enumerate(blocks)})
            self.line(f"{label} = 0")
            with self.indented("while True"):
                self.use_fuel()
                for number, block in enumerate(blocks):
                    self.targets(block.arguments)
                    with self.indented(f"if {label} == {number}"):
                        yield self._terminator((yield self.block(block)), results, True)

    def scope(self, region: Region, results: Sequence[Value]) -> Task[None]:
        """Emit a region, at the end of which memory from `memref.alloca` is released."""
        outer, self.stack = self.stack, self.temporary("stack")
        with self.indented(f"with Lifetime() as {self.stack}"):
            yield self.region(region, results)
        self.stack = outer

    def _terminator(self, last: Op, results: Sequence[Value], looping: bool) -> Task[None]:
        if last.name in _YIELDS:
            self.assign(results, last.operands)
            if looping:
                self.line("break")
        else:
            yield self.ops([last])

    def define(self, name: str, parameters: Iterable[str]) -> None:
        """Finish the Python function that is being emitted."""
        header = Line(f"def {name}({', '.join(parameters)}):", self.op)
        self.definitions.append([header, *self._body.lines])

    def _outline(self, op: Op) -> Task[None]:
        """Emit a deeply nested op as a separate function of the variables that it reads."""
        outer, self._body = self._body, _Body()
        yield self.ops([op])
        self.line(f"return {', '.join(self.targets(op.results))}".rstrip())
        free = [name for name in self._body.used if name not in self._body.assigned]
        # No other name has two underscores in a row.
        name = f"{self.plan.symbols[self.function]}__part{len(self.definitions) + 1}"
        self.define(name, free)
        self._body = outer
        call = f"{name}({', '.join(map(self.use, free))})"
        self.emit(op.results, call if self.function in self.plan.direct else f"yield {call}")


def segments(op: Op) -> list[tuple[Value, ...]]:
    """Return the operands, grouped by `operandSegmentSizes`."""
    return split(op.operands, attribute(op, "operandSegmentSizes").values)


def split(values: tuple[Value, ...], sizes: Iterable[int]) -> list[tuple[Value, ...]]:
    return [values[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def static_list(op: Op, key: str) -> list[int | None]:
    """Return a static index list, with None for each dynamic entry (INT64_MIN in MLIR)."""
    return [None if each == -(2**63) else each for each in attribute(op, key).values]


def mixed_list(w: Writer, pattern: Iterable[int | None], values: Iterable[Value]) -> list[str]:
    """Return `pattern` as text, with each None replaced by the name of the next of `values`."""
    given = iter(values)
    return [w.name(next(given)) if each is None else str(each) for each in pattern]


def literal(number: int) -> str:
    return str(number) if number.bit_length() <= 128 else hex(number)
