"""Deferring the garbage collector's full collections while the engine runs."""

import gc
from contextlib import ContextDecorator
from threading import RLock

_FULL_THRESHOLD = 1000  # middle collections for each full one, where Python's default is 10


class _DeferFullGC(ContextDecorator):
    """A context in which full collections are rare. It nests, and threads may overlap in it.

    A full collection visits every node of every program, and Python starts one each time the heap
    has grown by a quarter. That can take half the time of a large rewrite, and it finds nothing,
    since nodes form no cycles. Young collections still run, and free the cycles that rules leave.
    """

    def __init__(self) -> None:
        self.lock = RLock()  # a finaliser or a signal handler may run a strategy
        self.depth = self.before = 0

    def __enter__(self) -> None:
        with self.lock:
            self.depth += 1
            if self.depth == 1:
                young, middle, self.before = gc.get_threshold()
                gc.set_threshold(young, middle, max(self.before, _FULL_THRESHOLD))

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.depth -= 1
            if self.depth == 0:
                young, middle, full = gc.get_threshold()
                if full == _FULL_THRESHOLD:  # otherwise other code has changed it since
                    gc.set_threshold(young, middle, self.before)


defer_full_gc = _DeferFullGC()
