"""A clear error for terms that exceed Python's recursion limit."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def too_deep() -> str:
    return (
        f"the term is nested too deeply for Python's recursion limit of {sys.getrecursionlimit()}: "
        "write a long chain as a `reduce`, or raise the limit with sys.setrecursionlimit"
    )


def recursive(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function that recurses over a term, to explain any `RecursionError`."""

    @wraps(function)
    def guarded(*arguments: P.args, **named: P.kwargs) -> T:
        try:
            return function(*arguments, **named)
        except RecursionError:
            raise RecursionError(too_deep()) from None

    return guarded
