"""The canonicalization and specialization rules of scf. Importing these modules registers them."""

from . import branches, loops, parallel, specialize  # noqa: F401
