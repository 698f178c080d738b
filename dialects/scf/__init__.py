"""The scf dialect: structured control flow."""

import lazy_loader

# Importing these modules registers the ops and their rules.
from . import branch_rules, branches, grid_rules, grids, loop_rules, loops, refining, terminators  # noqa: F401

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
