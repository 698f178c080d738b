# isort: split
# The imports below are written by tools/generate_dialects.py.
from .generated import (
    clone as clone,
    dealloc_tensor as dealloc_tensor,
    to_buffer as to_buffer,
    to_tensor as to_tensor,
)
from .ops import (
    alloc_tensor as alloc_tensor,
    dealloc as dealloc,
    materialize_in_destination as materialize_in_destination,
)
