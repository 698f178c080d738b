"""Rules that reshape `scf.for` loops."""

from .fusing import fuse
from .interchanging import interchange
from .peeling import peel
from .tiling import tile
from .unrolling import unroll, unroll_fully

__all__ = ["fuse", "interchange", "peel", "tile", "unroll", "unroll_fully"]
