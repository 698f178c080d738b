"""Making garbage collections rarer while the engine runs."""

import gc
from contextlib import ContextDecorator
from threading import RLock

_THRESHOLD = 50_000  # new objects for each collection, where Python's default is at most 2,000


class _DeferGC(ContextDecorator):
    """A context in which collections are rare. It nests, and threads may overlap in it.

    A young collection visits nodes that later edits would have freed, and a full one visits every
    node of every program. That can take half the time of a large rewrite, and it finds nothing,
    since nodes form no cycles. Collections still run, and free the cycles that rules leave.
    """

    def __init__(self) -> None:
        self.lock = RLock()  # a finaliser or a signal handler may run a strategy
        self.depth = self.before = 0

    def __enter__(self) -> None:
        with self.lock:
            self.depth += 1
            if self.depth == 1:
                self.before = gc.get_threshold()[0]
                if 0 < self.before < _THRESHOLD:  # 0 turns the collector off
                    gc.set_threshold(_THRESHOLD)

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.depth -= 1
            # If it has another value, other code has set it since.
            if self.depth == 0 and gc.get_threshold()[0] == _THRESHOLD:
                gc.set_threshold(self.before)


defer_gc = _DeferGC()
