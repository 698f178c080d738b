"""The kit for defining dialects. One class per op provides its builder, pattern and syntax."""

from .mlir.kit import __dir__, __getattr__  # noqa: F401

__all__ = __dir__()
