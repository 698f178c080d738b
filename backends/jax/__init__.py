"""StableHLO from JAX, and run by JAX. JAX is imported only when one of them is asked for."""

import os
import sys
from typing import Any

_has_lost_threads = False


def require_jax() -> Any:
    try:
        import jax
    except ImportError as error:
        raise ImportError("this needs JAX: pip install 'stratagem[jax]'", name="jax") from error
    return jax


def require_threads() -> None:
    """Raise where XLA would wait for ever, for threads that only the parent process has."""
    if _has_lost_threads:
        raise RuntimeError(
            "JAX cannot run in a fork of a process that has used it: use a pool of processes "
            "that are started with multiprocessing.get_context('spawn')"
        )


def _after_fork() -> None:
    global _has_lost_threads
    _has_lost_threads = bool(getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
