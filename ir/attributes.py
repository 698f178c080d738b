"""MLIR's types and attributes: immutable values whose `str` is their text."""

from .mlir.attributes import *  # noqa: F403
from .mlir.attributes import (
    Attribute as Attribute,
    Location as Location,
    Type as Type,
    __all__ as __all__,
)
