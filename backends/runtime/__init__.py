"""What generated code calls. These names are for that code, and may change with it."""

from .buffers import Lifetime
from .control import Fuel, bodiless, check, grid, steps, unsigned_steps
from .floats import Float, ninf, nnan
from .integers import Int
from .memory import allocate, global_
from .poison import observed, select

__all__ = [
    "Float",
    "Fuel",
    "Int",
    "Lifetime",
    "allocate",
    "bodiless",
    "check",
    "global_",
    "grid",
    "ninf",
    "nnan",
    "observed",
    "select",
    "steps",
    "unsigned_steps",
]
