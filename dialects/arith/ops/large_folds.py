"""Folding elementwise ops on large constants with NumPy. Import it only when it is needed.

A kernel computes the ordinary elements. The op's evaluator defines the result, and computes the
others, such as NaNs and divisions by zero, once for each distinct combination of operands.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ....ir.mlir.attributes import DenseElementsAttr, FloatType, arrays
from .elements import MAX_ELEMENTS
from .predicates import holds_for_floats

_TABLE: dict[str, Callable[..., Any]] = {
    "addi addf": np.add,
    "subi subf": np.subtract,
    "muli mulf": np.multiply,
    "divf": np.divide,
    "negf": np.negative,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "maxsi maxui maximumf maxnumf": np.maximum,
    "minsi minui minimumf minnumf": np.minimum,
    "shli": np.left_shift,
    "shrsi shrui": np.right_shift,
    "divui floordivsi": np.floor_divide,
    "divsi": lambda a, b: (a - np.fmod(a, b)) // b,
    "ceildivsi ceildivui": lambda a, b: a // b + (a % b != 0),
    "remsi remui remf": np.fmod,
    "extsi extui trunci index_cast index_castui extf truncf": np.asarray,
    "sitofp uitofp": lambda a: a.astype(float),
    "fptosi fptoui": np.trunc,
}
_KERNELS = {name: kernel for names, kernel in _TABLE.items() for name in names.split()}


def fold(
    op: Any, operands: Sequence[tuple[Any, Any]], evaluate: Callable[..., Any]
) -> DenseElementsAttr | None:
    """The op's result. An operand is an element type, with its data or the bits of a splat."""
    count, target = op.type.size, op.type.element
    columns = [
        np.broadcast_to(np.uint64(data), count)
        if isinstance(data, int)
        else arrays.unpack(data, element, count).astype(np.uint64)
        for element, data in operands
    ]
    with np.errstate(all="ignore"):
        bits, is_done = _ordinary(op, columns, operands[0][0], target)
    rest = np.flatnonzero(~np.broadcast_to(is_done, count))
    # A sample comes first, because it is usually enough to show that there are too many.
    for sample in rest[: 4 * MAX_ELEMENTS], rest:
        which = np.zeros(len(sample), np.intp)
        for column in columns:
            distinct, codes = np.unique(column[sample], return_inverse=True)
            _, first, which = np.unique(which * len(distinct) + codes, True, True)
        if len(first) > MAX_ELEMENTS:
            return None
    results = [evaluate(*(int(column[at]) for column in columns)) for at in rest[first]]
    if None in results:
        return None
    bits = np.array(np.broadcast_to(bits, count), np.uint64)
    bits[rest] = np.array([each % (1 << 64) for each in results], np.uint64)[which]
    return DenseElementsAttr.from_bytes(op.type, arrays.pack(bits, target))


def _ordinary(op: Any, columns: list[Any], source: Any, target: Any) -> tuple[Any, Any]:
    """The bits of the results, and which of them are right."""
    name = op.name.removeprefix("arith.")
    if name in ("select", "bitcast"):
        return np.where(*columns) if name == "select" else columns[0], True
    predicate = op.predicate if name in ("cmpi", "cmpf") else ""
    if (name not in _KERNELS and not predicate) or getattr(op, "rounding", None):
        return 0, False
    is_done: Any = True
    if isinstance(source, FloatType):
        columns = [arrays.decode_floats(each, source.format) for each in columns]
        is_done = np.isfinite(columns[0]) & np.isfinite(columns[-1])
    elif name.endswith("si") or name in ("index_cast", "sitofp") or predicate.startswith("s"):
        columns = [arrays.sign_extended(each, source.width) for each in columns]
    a, b = columns[0], columns[-1]
    if predicate:
        # Whether it holds depends only on how the operands are ordered.
        as_float = predicate if name == "cmpf" else f"o{predicate[-2:]}"
        lt, eq, gt, unordered = (holds_for_floats(as_float, x, 0) for x in (-1, 0, 1, np.nan))
        return np.select([a < b, a == b, a > b], [lt, eq, gt], unordered), True
    result = _KERNELS[name](*columns)
    if name.startswith("sh"):
        is_done = (b >= 0) & (b < source.width)
    elif name.endswith(("divsi", "remsi")):
        is_done = (b != 0) & ((b != -1) | (a != -(1 << source.width - 1)))
    elif name.endswith(("divui", "remui")):
        is_done = b != 0
    elif name.startswith(("max", "min")) and name.endswith("f"):
        is_done &= (a != 0) | (b != 0)
    elif name.endswith("tofp") and target.width < 64:
        is_done = abs(result) < 2.0**53  # or else it would be rounded twice
    elif name.startswith("fpto"):
        least = -(2.0 ** (target.width - 1)) if name == "fptosi" else 0
        is_done &= (least <= result) & (result < least + 2.0**target.width)
        result = result.astype(np.int64 if least else np.uint64)
    if not isinstance(target, FloatType):
        return result.astype(np.uint64), is_done
    # A double has over twice the digits of a narrower float, so rounding again is harmless.
    bits, is_finite = arrays.encode_floats(result, target.format)
    return bits, is_done & is_finite
