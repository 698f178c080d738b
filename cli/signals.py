"""Turning signals into exceptions, so that a run that is stopped still writes its report."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGHUP", "SIGINT", "SIGTERM")]
_deferred: list[list[int]] = []
"""For each `deferred` block that is running, the signals that have arrived in it."""


class Stopped(KeyboardInterrupt):
    """A signal asked the process to stop."""

    def __init__(self, number: int) -> None:
        name = signal.Signals(number).name
        super().__init__("interrupted" if number == signal.SIGINT else f"terminated by {name}")
        self.status = 128 + number


@contextmanager
def raising() -> Iterator[None]:
    """Raise `Stopped` on a signal, unless it is ignored (as under nohup) or has another handler."""
    with ExitStack() as stack:
        with suppress(ValueError):  # only the main thread can set handlers
            for number in _SIGNALS:
                if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                    stack.callback(signal.signal, number, signal.signal(number, _handle))
        yield


@contextmanager
def deferred() -> Iterator[None]:
    """Hold `Stopped` back until the block ends, so that it leaves nothing half updated."""
    _deferred.append([])
    try:
        yield
    finally:
        for number in _deferred.pop():
            _handle(number, None)


def _handle(number: int, frame: object) -> None:
    if _deferred:
        _deferred[-1].append(number)
    # `timeout` and closing terminals send a second signal, which must not stop the clean-up.
    elif number == signal.SIGINT or not isinstance(sys.exception(), Stopped):
        raise Stopped(number)
