"""Running a function in a forked process, which can crash or hang without taking this one along."""

from __future__ import annotations

import faulthandler
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from .scalars import from_numpy

T = TypeVar("T")

_MAX_SECONDS = 2_000_000
"""A longer wait overflows the system's timers, so it has no limit."""


class Crashed(Exception):
    """The process ended with no result. The message is the cause, such as "Segmentation fault"."""


class TimedOut(Exception):
    """The process was killed, since it ran out of time."""


def checked_timeout(timeout: float | None) -> float | None:
    if timeout is None:
        return None
    if type(from_numpy(timeout)) not in (int, float) or not timeout > 0:
        raise ValueError(f"timeout is a positive number of seconds, not {timeout!r}")
    return float(timeout)


def isolated(job: Callable[[], T], timeout: float | None) -> T:
    """Return `job()` or raise its exception, either of which must pickle. Other effects are lost.

    The fork has only this thread, so `job` must not need a pool of threads that already exists.
    """
    from multiprocessing.connection import Pipe  # deferred for start-up time

    timeout = None if timeout is None or timeout > _MAX_SECONDS else timeout
    reader, writer = Pipe(duplex=False)
    with reader, writer:
        _flush()
        if not (child := os.fork()):
            _serve(job, writer, timeout)
        try:
            writer.close()
            answer, is_late = b"", not reader.poll(timeout)
            with suppress(EOFError, OSError):
                answer = b"" if is_late else reader.recv_bytes()
        finally:
            with suppress(OSError):  # it may have no group of its own
                os.killpg(child, signal.SIGKILL)
            os.kill(child, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if answer:
        result: T
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result
    if status == -signal.SIGALRM or (is_late and status == -signal.SIGKILL):
        raise TimedOut(f"did not finish in {timeout or 0:.3g} s")
    raise Crashed(signal.strsignal(-status) if status < 0 else f"exit status {status}")


def _serve(job: Callable[[], Any], writer: Any, timeout: float | None) -> NoReturn:
    try:
        import resource  # like fork, it is only on Unix

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        faulthandler.disable()
        if timeout is not None:
            os.setpgid(0, 0)  # so that the programs that it starts are killed with it
            signal.signal(signal.SIGALRM, signal.SIG_DFL)  # in case the parent is killed first
            signal.setitimer(signal.ITIMER_REAL, timeout + 1)
        try:
            answer = _pickled((job(), None))
        except Exception as error:
            answer = _pickled((None, error))
        _flush()
        writer.send_bytes(answer)
    finally:
        os._exit(1)


def _pickled(value: Any) -> bytes:
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, AttributeError):
        if "cloudpickle" not in sys.modules:
            raise
        # On a Dask worker, the classes of a script exist only as cloudpickle has sent them.
        return bytes(sys.modules["cloudpickle"].dumps(value))


def _flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()
