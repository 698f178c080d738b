"""Arrays for the arguments of MLIR functions. It imports NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from ..ir.mlir.attributes import ComplexType, FloatType, IntegerType
from ..ir.mlir.attributes.arrays import dtype_of
from .literals import numbers

_SIZES = (2, 3, 1, 5, 0, 4, 7, 8, 9, 3, 2, 6)


def array(type_: Any, run: int, random: Random, hints: Sequence[Any], is_exact: bool) -> Any:
    """The argument for one run. All dynamic sizes in a run are equal, so that they fit each other.

    Early runs have small integers, whose sums are exact in any order. Unless `is_exact`, later ones
    have no extreme floats, on which no tolerance would allow for a change of order.
    """
    stated = (None,) if type_.shape is None else type_.shape
    shape = [_SIZES[run % len(_SIZES)] if size is None else size for size in stated]
    rng, element = np.random.default_rng(random.getrandbits(32)), type_.element
    if isinstance(element, ComplexType):
        values = rng.integers(-4, 5, shape) + 1j * rng.integers(-4, 5, shape)
    elif element.width == 1:
        values = rng.integers(0, 2, shape)
    elif run < 6:
        values = rng.integers(-8 if run else 1, 10, shape)
    elif isinstance(element, FloatType) and not is_exact:
        values = rng.standard_normal(shape)
    else:
        domain = numbers(element if isinstance(element, FloatType) else IntegerType(element.width))
        values = rng.choice([domain.draw(random.randrange, hints) for _ in range(8)], shape)
    return np.asarray(values).astype(dtype_of(element))
