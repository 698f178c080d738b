"""The runtime library of generated code. These names are not public, and may change."""

from .buffers import Lifetime as Lifetime
from .control import (
    Fuel as Fuel,
    check as check,
    grid as grid,
    missing_body as missing_body,
    steps as steps,
    unsigned_steps as unsigned_steps,
)
from .floats import Float as Float, ninf as ninf, nnan as nnan
from .integers import Int as Int, greatest as greatest, least as least, positive as positive
from .locations import undefined as undefined
from .memory import allocate as allocate, global_ as global_
from .poison import Poison as Poison, observed as observed, select as select

NAMES = sorted(name for name, value in list(globals().items()) if callable(value))
