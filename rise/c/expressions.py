"""Printing scalar and vector expressions as C."""

import math
import struct
from collections import Counter as Tally

from .indices import Atom, Clamped, Counter, Offset, Quotient, Remainder
from .statements import Buffer, Cell, Choice, Expression, Operation, parts

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}
_CLAMP = "static inline long clamp(long i, long last) { return i < 0 ? 0 : i > last ? last : i; }"


class ExpressionPrinter:
    """Names variables, prints expressions, and collects the definitions that they need."""

    def __init__(self) -> None:
        self.names: dict[Buffer | Counter, str] = {}
        self.headers: set[str] = set()
        self.definitions: dict[str, None] = {}
        self._taken: Tally[str] = Tally()

    def new_name(self, variable: Buffer | Counter, stem: str) -> str:
        self.names[variable] = f"{stem}{self._taken[stem]}"
        self._taken[stem] += 1
        return self.names[variable]

    def offset(self, offset: Offset) -> str:
        terms = [self._atom(atom) + (f" * {k}" if k != 1 else "") for atom, k in offset.terms]
        if offset.constant or not terms:
            terms.append(str(offset.constant))
        return " + ".join(terms).replace("+ -", "- ")

    def _atom(self, atom: Atom) -> str:
        match atom:
            case Counter():
                return self.names[atom]
            case Clamped(operand, last):
                self.definitions[_CLAMP] = None
                return f"clamp({self.offset(operand)}, {last})"
            case Quotient(operand, divisor) | Remainder(operand, divisor):
                text = self.offset(operand)
                text = text if text.isalnum() else f"({text})"
                return f"{text} {'/' if isinstance(atom, Quotient) else '%'} {divisor}"

    def scalar(self, expression: Expression, lane: Counter | None = None, outer: int = 0) -> str:
        """Print an expression. Cells whose offset depends on `lane` are loaded as vectors."""
        match expression:
            case Offset():
                return self.offset(expression)
            case Cell(buffer, offset):
                if lane and (stride := offset.stride(lane)):
                    return self._load(expression, lane, stride)
                if not buffer.shape and buffer.role not in ("in", "out"):
                    return self.names[buffer]
                return f"{self.names[buffer]}[{self.offset(offset)}]"
            case Operation(symbol, left, right):
                level = _PRECEDENCE[symbol]
                x, y = self.scalar(left, lane, level), self.scalar(right, lane, level + 1)
                return f"({x} {symbol} {y})" if level < outer else f"{x} {symbol} {y}"
            case Choice(offset, extent, inside, outside):
                index, (low, high) = self.offset(offset), offset.bounds()
                tests = [f"{index} >= 0"] * (low < 0) + [f"{index} < {extent}"] * (high >= extent)
                return f"({' && '.join(tests)} ? {self.scalar(inside)} : {self.scalar(outside)})"
        return self._number(expression)

    def vector(self, expression: Expression, lane: Counter) -> str:
        """Print an expression as a vector, broadcasting it if it does not depend on `lane`."""
        text = self.scalar(expression, lane)
        if any(isinstance(part, Offset) and part.stride(lane) for part in parts(expression)):
            return text
        return f"{self._helper('splat', 'float x', ['x'] * lane.extent)}({text})"

    def _load(self, cell: Cell, lane: Counter, stride: int) -> str:
        first = self.scalar(Cell(cell.buffer, cell.offset.substitute(lane, Offset())))
        if stride == 1:
            return f"*({self._vector_type(lane.extent)} *)&{first}"
        lanes = [f"p[{index} * step]" for index in range(lane.extent)]
        return f"{self._helper('gather', 'const float *p, long step', lanes)}(&{first}, {stride})"

    def _vector_type(self, lanes: int) -> str:
        attributes = f"vector_size({4 * lanes}), aligned(4), may_alias"
        self.definitions[f"typedef float f32x{lanes} __attribute__(({attributes}));"] = None
        return f"f32x{lanes}"

    def _helper(self, stem: str, parameters: str, lanes: list[str]) -> str:
        name, type_ = f"{stem}{len(lanes)}", self._vector_type(len(lanes))
        rows = ",\n        ".join(", ".join(lanes[i : i + 4]) for i in range(0, len(lanes), 4))
        self.definitions[
            f"static inline {type_} {name}({parameters}) {{\n"
            f"    return ({type_}){{\n        {rows}\n    }};\n}}"
        ] = None
        return name

    def _number(self, value: float) -> str:
        try:
            rounded = struct.pack("<f", value)
        except OverflowError:
            value = math.copysign(math.inf, value)
        if not math.isfinite(value):
            self.headers.add("math.h")
            return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
        (value,) = struct.unpack("<f", rounded)
        short = float(f"{value:.6g}")
        return f"{short if struct.pack('<f', short) == rounded else float(f'{value:.9g}')!r}f"
