"""What ops compute, with NumPy. Import it only when it is needed.

Only correctly rounded functions are here. A result that StableHLO leaves to the implementation is
not computed: a division by zero, a float out of an integer's range, the bits of a NaN, and anything
with subnormal numbers, which XLA may flush to zero.
"""

from importlib.util import find_spec
from typing import Any

import numpy as np

from ....ir import Type
from ....ir.mlir.attributes import FloatType, IntegerType, arrays, bf16, f16, f32, f64, i1
from .identities import limits

_UFUNCS = {
    "negate": "negative",
    "remainder": "fmod",
    "round_nearest_even": "rint",
    "select": "where",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "not": "invert",
    "EQ": "equal",
    "NE": "not_equal",
    "LT": "less",
    "LE": "less_equal",
    "GT": "greater",
    "GE": "greater_equal",
    "convert": "asarray",
}
"""NumPy's name for each op or comparison, where it has another."""


def is_supported(element: Type) -> bool:
    if isinstance(element, IntegerType):
        return element.width in (1, 8, 16, 32, 64)
    return element in (f16, f32, f64) or (element is bf16 and find_spec("ml_dtypes") is not None)


def compact(array: Any) -> Any:
    """The array with size 1 in each dimension that only repeats."""
    return array[(*(slice(None if step else 1) for step in array.strides), ...)]


def rearrange(op: Any, source: Any) -> Any:
    array = np.asarray(source)
    match op.name.removeprefix("stablehlo."):
        case "transpose":
            return array.transpose(op.permutation)
        case "reverse":
            return np.flip(array, op.dimensions)
        case "slice":
            return array[tuple(map(slice, op.start_indices, op.limit_indices, op.strides))]
    return array.reshape(op.type.shape)


def evaluate(op: Any, operands: list[Any]) -> Any:
    """The result of an elementwise op, or None."""
    name, source, target = op.name.removeprefix("stablehlo."), op.operands[-1].type, op.type.element
    a, b, is_float = operands[0], operands[-1], isinstance(source.element, FloatType)
    if target is i1 and name in ("subtract", "negate"):
        return None
    if name == "compare":
        natural = "FLOAT" if is_float else "SIGNED" if limits(source.element)[0] else "UNSIGNED"
        if op.compare_type not in (None, "NOTYPE", natural):
            return None
        name = op.comparison_direction
    with np.errstate(all="ignore"):
        if is_float and name != "select" and not all(map(_is_ordinary, operands)):
            return None
        if name in ("divide", "remainder") and not is_float:
            least = limits(source.element)[0]
            if (b == 0).any() or (least and ((a == least) & (b == -1)).any()):
                return None
            return np.fmod(a, b) if name == "remainder" else (a - np.fmod(a, b)) // b
        if name == "convert" and is_float and isinstance(target, IntegerType) and target is not i1:
            least, most = limits(target)
            if not least - 1 < float(a.min()) <= float(a.max()) < most + 1:
                return None
        if name == "convert" and target is bf16 and (a.astype(np.float32) != a).any():
            return None  # ml_dtypes would round twice
        result = np.asarray(getattr(np, _UFUNCS.get(name, name))(*operands))
        if is_float and name in ("minimum", "maximum"):  # -0.0 is less than 0.0
            result = np.where(a == b, np.where(np.signbit(a) == (name == "minimum"), a, b), result)
        result = result.astype(arrays.dtype_of(target), copy=False)
        is_known = name == "select" or not isinstance(target, FloatType) or _is_ordinary(result)
    return result if is_known else None


def _is_ordinary(floats: Any) -> bool:
    """Whether none is a NaN or subnormal."""
    format = arrays.element_for(floats.dtype).format  # type: ignore[attr-defined]
    return bool(((floats == 0) | (abs(floats) >= 2.0 ** (1 - format.bias))).all())
