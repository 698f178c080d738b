"""The canonicalization rules of tensor. Importing these modules registers them."""

from . import refinement, simplification  # noqa: F401
