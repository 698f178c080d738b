"""How every benchmark here tells the time."""

import gc
import time
from collections.abc import Callable
from typing import Any


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    """What a call returns, and its CPU seconds with those of any collection that it put off."""
    gc.collect()
    start = time.process_time()
    result = function(*arguments, **options)
    [[] for _ in range(2 * gc.get_threshold()[0])]  # starts the collection, if one is owed
    return result, time.process_time() - start


def least(calls: dict[Any, Callable[[], object]], runs: int) -> dict[Any, float]:
    """Each call's best time. They take turns, so that a busy spell slows them all."""
    rounds = [{name: timed(call)[1] for name, call in calls.items()} for _ in range(runs)]
    return {name: min(seconds[name] for seconds in rounds) for name in calls}
