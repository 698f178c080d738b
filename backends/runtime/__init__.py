"""What generated code calls. These names are for that code, and may change with it."""

from .buffers import Lifetime as Lifetime
from .control import (
    Fuel as Fuel,
    bodiless as bodiless,
    check as check,
    grid as grid,
    steps as steps,
    unsigned_steps as unsigned_steps,
)
from .floats import Float as Float, ninf as ninf, nnan as nnan
from .integers import Int as Int
from .memory import allocate as allocate, global_ as global_
from .poison import observed as observed, select as select

NAMES = sorted(name for name, value in list(globals().items()) if callable(value))
