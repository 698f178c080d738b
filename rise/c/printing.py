"""Printing a procedure as a C function."""

from collections.abc import Iterable, Iterator, Sequence
from math import gcd, prod

from attrs import define, field

from .expressions import ExpressionPrinter
from .indices import Counter, Offset
from .statements import (
    Assign,
    Buffer,
    Cell,
    Choice,
    Declare,
    Define,
    Kind,
    Loop,
    Procedure,
    Statement,
    parts,
    substitute,
)

FUNCTION = "kernel"
_STACK_BYTES = 32 * 1024  # per frame, since a thread's stack may be small


@define
class _Frame:
    """The memory of the function's body or of a parallel loop's, private to one thread."""

    stack: int = 0
    heap: list[Buffer] = field(factory=list)


def print_procedure(procedure: Procedure, vector_width: int) -> str:
    """Return a C file with one function, which returns 0, or 1 if it ran out of memory."""
    return _Printer(vector_width).file(procedure)


class _Printer:
    def __init__(self, vector_width: int) -> None:
        self.width = vector_width
        self.c = ExpressionPrinter()
        self.threads_allocate = False

    def file(self, procedure: Procedure) -> str:
        parameters = [
            f"{qualifier}{_element(buffer)} *restrict {self.c.new_name(buffer, buffer.role)}"
            + _shape(buffer)
            for qualifier, buffers in (("const ", procedure.inputs), ("", procedure.outputs))
            for buffer in buffers
        ]
        body = self.frame(procedure.body, 0, ["return 1;"])
        if self.threads_allocate:
            body = ["int failed = 0;", *body, "return failed;"]
        else:
            body.append("return 0;")
        function = [f"int {FUNCTION}(", *_indent(",\n".join(parameters).split("\n")), ") {"]
        sections = [
            "\n".join(f"#include <{header}>" for header in sorted(self.c.headers)),
            *self.c.definitions,
            "\n".join([*function, *_indent(body), "}"]),
        ]
        return "\n\n".join(filter(None, sections)) + "\n"

    def frame(self, body: Sequence[Statement], depth: int, on_failure: list[str]) -> list[str]:
        """Print statements, surrounded by the allocation and release of their heap buffers."""
        frame = _Frame()
        lines = list(self.block(body, depth, frame))
        if not frame.heap:
            return lines
        self.c.headers.add("stdlib.h")
        self.threads_allocate |= depth > 0
        names = [self.c.names[buffer] for buffer in frame.heap]
        release = [f"free({name});" for name in names]
        return [
            *(
                f"{_element(buffer)} *restrict {name} = "
                f"aligned_alloc(64, {-(-_bytes(buffer) // 64) * 64});{_shape(buffer)}"
                for name, buffer in zip(names, frame.heap)
            ),
            f"if ({' || '.join('!' + name for name in names)}) {{",
            *_indent(release + on_failure),
            "}",
            *lines,
            *release,
        ]

    def block(self, body: Sequence[Statement], depth: int, frame: _Frame) -> Iterator[str]:
        c = self.c
        for statement in body:
            match statement:
                case Declare(buffer):
                    yield from self.declare(buffer, frame)
                case Define(counter, value):
                    yield f"const long {c.new_name(counter, 'at')} = {c.scalar(value)};"
                case Assign(target, value):
                    yield f"{c.scalar(target)} = {c.scalar(value)};"
                case Loop(kind, lane, (Assign() as step,)) if self.is_vector(kind, step, lane):
                    yield from self.vectors(step, lane, depth)
                case Loop():
                    yield from self.loop(statement, depth, frame)

    def declare(self, buffer: Buffer, frame: _Frame) -> Iterator[str]:
        name = self.c.new_name(buffer, buffer.role)
        if not buffer.shape:
            yield f"{_element(buffer)} {name};"
        elif frame.stack + _bytes(buffer) > _STACK_BYTES:
            frame.heap.append(buffer)
        else:
            frame.stack += _bytes(buffer)
            length = " * ".join(map(str, buffer.shape))
            yield f"_Alignas(64) {_element(buffer)} {name}[{length}];"

    def header(self, counter: Counter, depth: int) -> str:
        name = self.c.names[counter] = f"i{depth}"
        return f"for (long {name} = 0; {name} < {counter.extent}; {name}++) {{"

    def loop(self, loop: Loop, depth: int, frame: _Frame) -> Iterator[str]:
        header = self.header(loop.counter, depth)
        if loop.kind == "parallel":
            # At most 64 chunks, scheduled dynamically so that a busy core delays only its own.
            yield f"#pragma omp parallel for schedule(dynamic, {-(-loop.counter.extent // 64)})"
            on_failure = ["#pragma omp atomic write", "failed = 1;", "continue;"]
            body = self.frame(loop.body, depth + 1, on_failure)
        else:
            if loop.kind == "vector" and all(isinstance(part, Assign) for part in loop.body):
                yield "#pragma omp simd"
            body = list(self.block(loop.body, depth + 1, frame))
        yield from (header, *_indent(body), "}")

    def is_vector(self, kind: Kind, step: Assign, lane: Counter) -> bool:
        """Whether the loop can use vectors: stores are contiguous and loads have fixed strides."""
        return (
            (kind == "vector" or (kind == "sequential" and _copies_accumulator(step, lane)))
            and gcd(lane.extent, self.width) > 1
            and step.target.buffer.limit is None
            and step.target.offset.stride(lane) == 1
            and not any(
                isinstance(part, Choice) or (isinstance(part, Offset) and part.stride(lane) is None)
                for part in parts(step.value)
            )
        )

    def vectors(self, step: Assign, lane: Counter, depth: int) -> Iterator[str]:
        """Print one assignment for each vector register that the lanes fill."""
        narrow = Counter(-1, gcd(lane.extent, self.width))
        pieces = Counter(-2, lane.extent // narrow.extent)

        def piece(index: Offset) -> str:
            (part,) = substitute([step], lane, index * narrow.extent + Offset.of(narrow))
            assert isinstance(part, Assign)
            target, value = (self.c.vector(side, narrow) for side in (part.target, part.value))
            return f"{target} = {value};"

        if pieces.extent <= 8:  # constant offsets let an accumulator stay in registers
            yield from (piece(Offset(index)) for index in range(pieces.extent))
        else:
            yield self.header(pieces, depth)
            yield from (*_indent([piece(Offset.of(pieces))]), "}")


def _copies_accumulator(step: Assign, lane: Counter) -> bool:
    """C compilers turn such a loop into `memcpy`, which forces the accumulator out of registers."""
    match step:
        case Assign(Cell(target), Cell(source, offset)):
            distinct = source is not target
            return distinct and "acc" in (source.role, target.role) and offset.stride(lane) == 1
    return isinstance(step.value, float) and step.target.buffer.role == "acc"


def _element(buffer: Buffer) -> str:
    return "float" if buffer.limit is None else "long"


def _bytes(buffer: Buffer) -> int:
    return prod(buffer.shape) * (4 if buffer.limit is None else 8)


def _shape(buffer: Buffer) -> str:
    return f" /* {' x '.join(map(str, buffer.shape))} */" if buffer.shape else ""


def _indent(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]
