"""The kit for defining dialects: one class for each op gives its builder, pattern and syntax."""

from .mlir.kit import *  # noqa: F403
from .mlir.kit import __all__ as __all__
