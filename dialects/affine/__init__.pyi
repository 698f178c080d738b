# isort: split
# The imports below are written by tools/generate_dialects.py.
from .generated import (
    apply as apply,
    delinearize_index as delinearize_index,
    for_ as for_,
    if_ as if_,
    linearize_index as linearize_index,
    load as load,
    max as max,
    min as min,
    parallel as parallel,
    prefetch as prefetch,
    store as store,
    vector_load as vector_load,
    vector_store as vector_store,
    yield_ as yield_,
)
