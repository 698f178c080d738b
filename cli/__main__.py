"""The command as a process of its own: the `stratagem` script, and `python -m stratagem.cli`."""

import gc
import sys

_YOUNG = 200_000  # new objects to each young collection, where Python's default is 2,000 at most


def run() -> int:
    """`main`, with the collector set for a process that ends with it.

    Neither imports nor programs leave cycles, so it runs seldom, for those of users' rules.
    """
    gc.set_threshold(_YOUNG, 100, 100)
    from .command import main

    status = main()
    # Spare the collections at exit, unless they may have a user's file to close.
    if not any(hasattr(module, "__stratagem_loaded__") for module in list(sys.modules.values())):
        gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
