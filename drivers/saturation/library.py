"""Having egglog in a process: whether it is installed, and what a fork does to it."""

import ctypes
import os
import sys
from importlib.util import find_spec

_has_lost_its_thread = False


def require() -> None:
    """It is not imported yet, so that a process which only makes the strategy can still fork."""
    if find_spec("egglog") is None:
        raise ImportError("saturate needs egglog: pip install 'stratagem[saturate]'", name="egglog")


def free(egraph: object) -> None:
    """Freeing an e-graph waits for a thread of egglog's, which a fork lacks. There it is kept."""
    if _has_lost_its_thread:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(egraph))


def _note_fork() -> None:
    global _has_lost_its_thread
    _has_lost_its_thread = "egglog.bindings" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
