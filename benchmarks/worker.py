"""One engine on one input, in a new process: `worker.py ENGINE FILE KIND LIMIT SHOW TRIES WORK...`.

It prints an `Outcome` for each work, as JSON. The input is read once, and each work is done in a
fork of its own. So all start from the same heap, though an engine may mutate or memoize.
"""

import json
import os
import pickle
import pkgutil
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from engines import ENGINES, Engine, Measured, Work
from timing import timed
from workloads import Input


class Outcome(NamedTuple):
    seconds: float = 0.0
    bytes: float = 0.0
    """How far the peak of resident memory rose, counted from before the input was parsed."""
    text: str | None = None
    """The result, if it was asked for."""
    error: str | None = None


def peak() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def forked(function: Callable[[], Any], limit: float = 0) -> Any:
    """What a call returns in a copy of this process, or an `Outcome` that says why it did not."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.setitimer(signal.ITIMER_PROF, limit)  # CPU seconds, or 0 for no limit
            result = function()
        except Exception as error:
            result = Outcome(error=f"{type(error).__name__}: {error}")
        with open(writing, "wb") as pipe:
            pickle.dump(result, pipe)
        os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGPROF:
        return Outcome(error=f"not done in {limit:g} s")
    return Outcome(error=f"exit status {status}") if status else pickle.loads(answer)


def session(
    engine: Engine, text: str, sample: str, works: list[str], limit: float, show: bool, most: int
) -> list[Outcome]:
    def shown(result: Any) -> str | None:
        return None if not show else result if isinstance(result, str) else engine.show(result)

    def measure(way: Work) -> Outcome:
        way(engine.load(sample))  # imports and first uses are not what is measured
        result, seconds = timed(way, subject)
        result, seconds, held = result if type(result) is Measured else (result, seconds, None)
        held = max(parsed.bytes, peak() - floor) if held is None else held
        return Outcome(seconds, held, shown(result))

    def tries(way: Work) -> Iterator[Outcome]:
        """Short work is repeated, since one try may be in a busy spell."""
        end = time.monotonic() + 1
        for _ in range(most):
            yield (outcome := forked(lambda: measure(way), limit))
            if outcome.error or time.monotonic() > end:
                break

    def best(ways: Work | list[Work]) -> Outcome:
        ways = ways if isinstance(ways, list) else [ways]
        outcomes = [outcome for way in ways for outcome in tries(way)]
        return min(outcomes, key=lambda outcome: (outcome.error is not None, outcome.seconds))

    engine.load(sample)
    floor = peak()
    subject, seconds = timed(engine.load, text)
    parsed = Outcome(seconds, peak() - floor)
    return [
        forked(lambda: parsed._replace(text=shown(subject)))
        if work == "parse"
        else best(engine.works[work])
        for work in works
    ]


def main(name: str, file: str, kind: str, limit: str, show: str, tries: str, *works: str) -> None:
    engine = pkgutil.resolve_name(ENGINES[name][0])
    text = Path(file).read_text()
    sample = Input(kind, {"peano": 5, "sum": 6, "transformer": 1}.get(kind, 200)).text(0)
    # A fork's peak starts at what it holds, where this process's starts at its parent's.
    options = float(limit), bool(show), int(tries)
    done = forked(lambda: session(engine, text, sample, list(works), *options))
    print(json.dumps([done] * len(works) if type(done) is Outcome else done))


if __name__ == "__main__":
    main(*sys.argv[1:])
