"""Converting arguments and results between Python and the compiled program."""

from __future__ import annotations

import numbers
import operator
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from ..ir import Op, Type
from ..ir.mlir.attributes import FloatType, IntegerType, MemRefType, SymbolRefAttr, i1
from .errors import ArgumentError, Unsupported
from .python.memrefs import supported
from .python.plan import attribute, is_scalar, symbol_name
from .runtime.buffers import Element
from .runtime.floats import Float
from .runtime.integers import Int
from .runtime.poison import Poison

if TYPE_CHECKING:
    from .arrays import ArrayConverter


@cache
def element_of(type_: Any) -> Element:
    return Float(type_.name) if isinstance(type_, FloatType) else Int(type_.width)


class Signature:
    """Checks and converts the arguments and results of one function."""

    def __init__(self, function: Op) -> None:
        self.function = function
        self.name = str(SymbolRefAttr(symbol_name(function)))
        type_ = attribute(function, "function_type").type
        self.inputs: Sequence[Type] = type_.inputs
        self.results: Sequence[Type] = type_.results
        self._non_scalars = [each for each in (*self.inputs, *self.results) if not is_scalar(each)]

    def start(self) -> ArrayConverter | None:
        """Return the array converter for one call, or None if the function has only scalars."""
        if not self._non_scalars:
            return None
        for type_ in self._non_scalars:
            supported(type_, self.function)
        try:
            from .arrays import ArrayConverter  # NumPy is optional
        except ImportError:
            hint = "pip install 'stratagem[numpy]'"
            message = f"{self.name} takes or returns memrefs, which needs NumPy: {hint}"
            raise Unsupported(message, self.function.location) from None
        return ArrayConverter()

    def check_count(self, count: int) -> None:
        if count != len(self.inputs):
            wanted = f"{len(self.inputs)} argument{'s' * (len(self.inputs) != 1)}"
            raise ArgumentError(f"{self.name} takes {wanted}, not {count}", self.function.location)

    def mismatch(self, position: int, problem: object) -> ArgumentError:
        heading = f"argument {position + 1} of {self.name} has the type '{self.inputs[position]}'"
        return ArgumentError(f"{heading}, but {problem}", self.function.location)

    def convert_arguments(self, values: Sequence[Any], arrays: ArrayConverter | None) -> list[Any]:
        self.check_count(len(values))
        converted: list[Any] = []
        try:
            for value, type_ in zip(values, self.inputs):
                if arrays and isinstance(type_, MemRefType):
                    converted.append(arrays.to_memref(value, type_, element_of(type_.element)))
                else:
                    converted.append(convert_scalar(value, element_of(type_)))
        except ValueError as problem:
            raise self.mismatch(len(converted), problem) from None
        return converted

    def convert_results(self, outcome: Any, arrays: ArrayConverter | None) -> Any:
        """Convert what the function returned to None, a single value or a tuple."""
        if arrays:
            arrays.check_no_poison(self.name)
        if len(self.results) == 1:
            return self._result(outcome, self.results[0], arrays)
        pairs = zip(outcome or (), self.results)
        return tuple(self._result(value, type_, arrays) for value, type_ in pairs) or None

    def _result(self, value: Any, type_: Type, arrays: ArrayConverter | None) -> Any:
        if type(value) is Poison:
            raise value.escaped(f"is returned by {self.name}")
        if arrays and isinstance(type_, MemRefType):
            return arrays.to_array(value, type_, self.name, self.function)
        if isinstance(type_, IntegerType) and type_.signedness == "unsigned":
            return value % (1 << type_.width)
        return bool(value) if type_ is i1 else value


class Function(ABC):
    """A compiled function. It returns None, a single result, or a tuple of results."""

    may_crash = False
    """Whether a faulty program can end the process that calls it."""

    def __init__(self, op: Op) -> None:
        self.signature = Signature(op)

    @abstractmethod
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

    def __repr__(self) -> str:
        return f"<compiled function {self.signature.name}>"


def convert_scalar(value: Any, element: Element) -> Any:
    """Convert a number to a runtime value. Raises `ValueError` if it does not fit `element`."""
    if hasattr(value, "dtype") and getattr(value, "shape", None) == ():
        from .arrays import scalar  # NumPy is optional

        value = scalar(value)
    if isinstance(element, Int):
        if not hasattr(value, "__index__") or hasattr(value, "shape"):
            raise ValueError(f"{reprlib.repr(value)} is not an integer")
        if not -element.half <= (number := operator.index(value)) <= element.mask:
            raise ValueError(f"the value given does not fit in {element.width} bits")
        return element.wrap(number)
    if isinstance(value, float):
        if value != value and element.ieee:  # rounding would make it quiet
            return element.from_bits(element.bits(value))
        return element.round(value)
    if not isinstance(value, numbers.Rational):
        raise ValueError(f"{reprlib.repr(value)} is not a number")
    return element.convert(Fraction(int(value.numerator), int(value.denominator)))
