"""Running the engines in turns, and keeping the best of each."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from engines import is_peer, version
from worker import Outcome
from workloads import Input

HERE = Path(__file__).parent
MISSING = Outcome(error="not installed")
GROWTH_RUNS = 2
SLOW = 15
"""A peer that takes more seconds than this on an input gets only one run."""

# Every engine has its bytecode cached after its first use, even if it is installed read-only.
CACHING = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(HERE / "__pycache__" / "all")}


class Job(NamedTuple):
    engine: str
    work: str
    input: Input
    shows_growth: bool = False
    """It is timed `GROWTH_RUNS` times at most, as its partner of another size is."""

    def __str__(self) -> str:
        return f"{self.engine}: {self.work} on {self.input}"


class Settings(NamedTuple):
    size: int = 100_000
    """MLIR results for larger inputs, which are there to show growth, are not checked."""
    seed: int = 0
    runs: int = 3
    patience: float = 15
    """The CPU seconds that a peer gets for `peano`."""


def measure(jobs: Iterable[Job], settings: Settings) -> dict[Job, Outcome]:
    """The least time and memory of each job, and its result."""
    sessions = defaultdict(list)
    for job in dict.fromkeys(jobs):
        sessions[job.input, job.engine, job.shows_growth].append(job)
    best = {job: MISSING for batch in sessions.values() for job in batch if not version(job.engine)}
    for run in range(settings.runs):
        for (input, engine, shows_growth), batch in sorted(sessions.items()):
            start = time.monotonic()
            if batch := [job for job in batch if not (job in best and best[job].error)]:
                for job, new in zip(batch, _run(batch, settings, show=run == 0)):
                    best[job] = _least(best.get(job, new), new)
                    figures = new.error or f"{new.seconds:.4g} s, {new.bytes / 1024:,.0f} KiB"
                    print(f"run {run + 1}, {job}: {figures}", file=sys.stderr)
            is_slow = is_peer(engine) and time.monotonic() - start > SLOW
            if is_slow or (shows_growth and run + 1 == GROWTH_RUNS):
                del sessions[input, engine, shows_growth]
    return best


def _least(old: Outcome, new: Outcome) -> Outcome:
    return Outcome(min(old.seconds, new.seconds), min(old.bytes, new.bytes), old.text, new.error)


def _run(batch: list[Job], settings: Settings, show: bool) -> list[Outcome]:
    engine, _, input, shows_growth = batch[0]
    tries = 1 if show or shows_growth else 8  # once its result has been seen, work is repeated
    limit = settings.patience if input.kind == "peano" and is_peer(engine) else 0
    show &= input.kind not in ("arith", "single", "chain") or input.size <= settings.size
    with tempfile.NamedTemporaryFile("w") as file:
        print(input.text(settings.seed), file=file, flush=True)
        arguments = [engine, file.name, input.kind, str(limit), "show" * show, str(tries)]
        command = [sys.executable, HERE / "worker.py", *arguments, *(job.work for job in batch)]
        done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | CACHING)
    if done.returncode:
        return [Outcome(error=f"exit status {done.returncode}")] * len(batch)
    return [Outcome(*fields) for fields in json.loads(done.stdout)]
