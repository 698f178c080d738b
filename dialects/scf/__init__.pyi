from .branches import execute_region as execute_region, if_ as if_, index_switch as index_switch
from .carrying import add_carried as add_carried
from .grids import forall as forall, parallel as parallel
from .loops import for_ as for_, while_ as while_
from .lowering import to_cf as to_cf
from .terminators import (
    condition as condition,
    in_parallel as in_parallel,
    reduce as reduce,
    reduce_return as reduce_return,
    yield_ as yield_,
)
from .transforms import (
    fuse as fuse,
    interchange as interchange,
    peel as peel,
    tile as tile,
    unroll as unroll,
    unroll_fully as unroll_fully,
)
