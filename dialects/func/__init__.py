"""The func dialect: functions and calls."""

from ...ir.core.exports import attach_stub
from ...ir.mlir.kit.opdef import defer_rules
from . import ops  # noqa: F401  (importing it registers the ops)

defer_rules(__name__)

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
