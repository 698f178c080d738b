# isort: split
# The imports below are written by tools/generate_dialects.py.
from .generated import (
    alloc_tensor as alloc_tensor,
    clone as clone,
    dealloc as dealloc,
    dealloc_tensor as dealloc_tensor,
    materialize_in_destination as materialize_in_destination,
    to_buffer as to_buffer,
    to_tensor as to_tensor,
)
