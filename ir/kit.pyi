from .mlir.kit import *  # noqa: F403
