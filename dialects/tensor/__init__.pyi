from .ops.access import extract as extract, insert as insert
from .ops.creation import (
    empty as empty,
    from_elements as from_elements,
    generate as generate,
    splat as splat,
    yield_ as yield_,
)
from .ops.gather_scatter import gather as gather, scatter as scatter
from .ops.pad_concat import concat as concat, pad as pad
from .ops.queries import bitcast as bitcast, cast as cast, dim as dim, rank as rank
from .ops.reshapes import (
    collapse_shape as collapse_shape,
    expand_shape as expand_shape,
    reshape as reshape,
)
from .ops.slices import (
    extract_slice as extract_slice,
    insert_slice as insert_slice,
    parallel_insert_slice as parallel_insert_slice,
)
