"""Counting work, which unlike time is the same on every run."""

import sys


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
