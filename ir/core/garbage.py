"""Putting off the garbage collector's full passes while the engine works."""

import gc
from contextlib import ContextDecorator
from threading import RLock

_RARELY = 1000  # middle collections to each full one, where Python's default is 10


class _Respite(ContextDecorator):
    """A context in which full collections are rare. It nests, and threads may overlap in it.

    A full collection visits every node of every program, and Python starts one each time the
    heap has grown by a quarter: half the time of a large rewrite, to find nothing, since nodes
    form no cycles. The young collections go on, and they find the cycles that rules leave behind.
    """

    def __init__(self) -> None:
        self.lock = RLock()  # a finaliser or a signal handler may run a strategy
        self.depth = self.before = 0

    def __enter__(self) -> None:
        with self.lock:
            self.depth += 1
            if self.depth == 1:
                young, middle, self.before = gc.get_threshold()
                gc.set_threshold(young, middle, max(self.before, _RARELY))

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.depth -= 1
            if self.depth == 0:
                young, middle, full = gc.get_threshold()
                if full == _RARELY:  # else someone has chosen another since
                    gc.set_threshold(young, middle, self.before)


defer_full_gc = _Respite()
