"""Computing new loop bounds: as numbers if the inputs are constant, and otherwise with new ops.

Lengths and trip counts are unsigned, so that they always fit the induction variable's type.
"""

from collections.abc import Callable

from ....ir import Draft, Op, Value
from ... import arith
from .edits import LoopEditor
from .ranges import Number, Range


class BoundsBuilder:
    """Builds arithmetic in the type of a loop's induction variable, before the op `place`.

    `place` may be changed. Constants go before the initial `place`, so it must not move upward.
    """

    def __init__(self, editor: LoopEditor, loop: Op, place: Op) -> None:
        self.editor = editor
        self.range = Range.of(loop)
        self.top = self.place = place
        self._constants = {
            known % self.range.modulus: value
            for value in loop.operands[:3]
            if isinstance(known := arith.constant_value(value), int)
        }

    def value(self, number: Number) -> Value:
        if not isinstance(number, int):
            return number
        bits = number % self.range.modulus
        if bits not in self._constants:
            made = arith.constant(bits, self.range.type)
            self._constants[bits] = self.editor.insert(made, before=self.top).result
        return self._constants[bits]

    def values(self, *numbers: Number) -> list[Value]:
        return [self.value(number) for number in numbers]

    def emit(self, make: Callable[..., Draft], *operands: Number, **properties: object) -> Value:
        draft = make(*self.values(*operands), **properties)
        return self.editor.insert(draft, before=self.place).result

    def add(self, a: Number, b: Number, *, exact: bool = False) -> Number:
        """a + b. `exact` sets the no-wrap flag, from which `Range.span` gets a tile's length."""
        if isinstance(a, int) and isinstance(b, int):
            return a + b
        if a == 0 or b == 0:
            return b if a == 0 else a
        a, b = (b, a) if isinstance(a, int) else (a, b)
        return self.emit(arith.addi, a, b, overflow=[self.range.no_wrap] * exact)

    def subtract(self, a: Number, b: Number) -> Number:
        if isinstance(a, int) and isinstance(b, int):
            return a - b
        return a if b == 0 else self.emit(arith.subi, a, b)

    def multiply(self, a: Number, b: Number) -> Number:
        if isinstance(a, int) and isinstance(b, int):
            return a * b
        if a == 0 or b == 0:
            return 0
        return a if b == 1 else b if a == 1 else self.emit(arith.muli, a, b)

    def divide(self, a: Number, b: Number, *, round_up: bool = False) -> Number:
        if isinstance(a, int) and isinstance(b, int):
            return -(-a // b) if round_up else a // b
        return a if b == 1 else self.emit(arith.ceildivui if round_up else arith.divui, a, b)

    def remainder(self, a: Number, b: Number) -> Number:
        if isinstance(a, int) and isinstance(b, int):
            return a % b
        return 0 if b == 1 else self.emit(arith.remui, a, b)

    def compare(self, predicate: str, a: Number, b: Number) -> Value:
        return self.emit(lambda x, y: arith.cmpi(predicate, x, y), a, b)

    def select(self, condition: Value, a: Number, b: Number) -> Value:
        return self.emit(arith.select, condition, a, b)

    def span(self) -> Number:
        """`max(upper - lower, 0)`"""
        range_ = self.range
        if range_.span is not None:
            return range_.span
        later = arith.maxui if range_.unsigned else arith.maxsi
        return self.subtract(self.emit(later, range_.upper, range_.lower), range_.lower)

    def divisor(self) -> Number:
        """The step, made at least 1: an empty loop may have any step, and must not trap."""
        step = self.range.step
        return step if isinstance(step, int) else self.emit(arith.maxui, step, 1)

    def trips(self) -> Number:
        known = self.range.trips
        if known is not None:
            return known
        return self.divide(self.span(), self.divisor(), round_up=True)

    def needs_unsigned(self, count: Number) -> bool:
        """Whether a loop from 0 to `count` needs an unsigned comparison."""
        return not isinstance(count, int) or max(count, 1) >= self.range.modulus // 2
