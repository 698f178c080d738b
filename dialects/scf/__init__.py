"""The scf dialect: structured control flow."""

from .branches import if_
from .loops import for_
from .terminators import yield_

__all__ = ["for_", "if_", "yield_"]
