"""The kit for defining dialects. One class per op provides its builder, pattern and syntax."""

from ...core.exports import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
