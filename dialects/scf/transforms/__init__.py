"""Rules that reshape `scf.for` loops."""

from .fusing import fuse as fuse
from .interchanging import interchange as interchange
from .peeling import peel as peel
from .tiling import tile as tile
from .unrolling import unroll as unroll, unroll_fully as unroll_fully
