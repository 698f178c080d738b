"""The `stratagem` command."""

from collections.abc import Sequence

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. Returns 0 on success, 1 for bad input or a failed step, 2 for bad usage."""
    from .command import execute, parse_arguments  # deferred: see `__main__.run`

    return execute(parse_arguments(argv))
