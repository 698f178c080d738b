from .ops.arithmetic import folded as folded
from .ops.memory import dma_start as dma_start, dma_wait as dma_wait

# isort: split
# The imports below are written by tools/generate_dialects.py.
from .ops.arithmetic import (
    apply as apply,
    delinearize_index as delinearize_index,
    linearize_index as linearize_index,
    max as max,
    min as min,
)
from .ops.control import for_ as for_, if_ as if_, parallel as parallel, yield_ as yield_
from .ops.memory import (
    load as load,
    prefetch as prefetch,
    store as store,
    vector_load as vector_load,
    vector_store as vector_store,
)
