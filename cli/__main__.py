"""The entry point of the `stratagem` script and of `python -m stratagem.cli`."""

import gc
import sys

_GC_THRESHOLD = 2_000_000  # allocations between collections; Python's default is at most 2,000


def run() -> int:
    """Like `main`, but tunes the garbage collector for a process that exits afterwards.

    Programs contain no reference cycles, so collection is only needed for those that rules create.
    """
    if sys.argv[1:2] != ["run"]:  # where a few objects may hold gigabytes
        gc.set_threshold(_GC_THRESHOLD, 100, 100)
    from .command import execute, parse_arguments  # only now, to avoid collections during imports

    options = parse_arguments()
    status = execute(options)
    # A frozen reference cycle is never freed, so exit skips deallocating the programs. Not after
    # `--load`, since a user's module may hold a file that still has to be flushed.
    if not any(hasattr(module, "__stratagem_loaded__") for module in list(sys.modules.values())):
        options.itself = options
        gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
