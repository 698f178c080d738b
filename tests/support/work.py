"""Counting work, which unlike time is the same on every run."""

import sys
import tracemalloc


def calls_made(action):
    """How many Python functions `action` calls."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event == "call"

    profiler = sys.getprofile()
    sys.setprofile(count)
    try:
        action()
    finally:
        sys.setprofile(profiler)
    return calls


def lines_run(action):
    lines = 0

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        return count

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        action()
    finally:
        sys.settrace(tracer)
    return lines


def bytes_allocated(action):
    """The peak, which shows the copies that C code makes."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
