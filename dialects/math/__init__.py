"""The math dialect: elementary functions, on scalars and on vectors and tensors of them."""

from ...ir.core.exports import attach_stub
from . import folds  # noqa: F401  (importing it registers the ops and their folds)

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
