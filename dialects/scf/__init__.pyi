from .ops.branches import execute_region as execute_region, if_ as if_, index_switch as index_switch
from .ops.loops import for_ as for_, while_ as while_
from .ops.parallel import forall as forall, parallel as parallel
from .ops.terminators import (
    condition as condition,
    in_parallel as in_parallel,
    reduce as reduce,
    reduce_return as reduce_return,
    yield_ as yield_,
)
from .transforms.fusion import fuse as fuse
from .transforms.interchange import interchange as interchange
from .transforms.iter_args import add_carried as add_carried
from .transforms.lowering import to_cf as to_cf
from .transforms.peeling import peel as peel
from .transforms.tiling import tile as tile
from .transforms.unrolling import unroll as unroll, unroll_fully as unroll_fully
