"""The `stratagem` command."""

from collections.abc import Sequence

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 bad input or a failed strategy, 2 bad usage."""
    from .command import execute, read_options  # not before `__main__` has set the collector

    return execute(read_options(argv))
