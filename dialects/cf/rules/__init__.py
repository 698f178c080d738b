"""The canonicalization rules of cf. Importing these modules registers them."""

from . import blocks, conditions  # noqa: F401
