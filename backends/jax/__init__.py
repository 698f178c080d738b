"""StableHLO from JAX, and run by JAX. JAX is imported only when one of them is asked for."""

from typing import Any


def require_jax() -> Any:
    try:
        import jax
    except ImportError as error:
        raise ImportError("this needs JAX: pip install 'stratagem[jax]'", name="jax") from error
    return jax
