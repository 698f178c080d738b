"""The command as a process of its own: the `stratagem` script, and `python -m stratagem.cli`."""

import gc
import sys

_YOUNG = 2_000_000  # new objects to each young collection, where Python's default is 2,000 at most


def run() -> int:
    """`main`, for a process that ends with it.

    Programs have no cycles, so the collector runs only seldom, for those that rules leave behind.
    """
    if sys.argv[1:2] != ["run"]:  # there, a few objects may hold gigabytes
        gc.set_threshold(_YOUNG, 100, 100)
    from .command import execute, read_options

    options = read_options()
    status = execute(options)
    # A frozen cycle is never taken apart, but those of a user's module may have a file to flush.
    if not any(hasattr(module, "__stratagem_loaded__") for module in list(sys.modules.values())):
        options.itself = options
        gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
