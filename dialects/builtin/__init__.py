"""The builtin dialect: modules, and the casts that a partial conversion leaves."""

from .ops import module, unrealized_conversion_cast

__all__ = ["module", "unrealized_conversion_cast"]
