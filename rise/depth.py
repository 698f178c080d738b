"""A clear error for terms that are too deep for the functions that recurse on them."""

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
    """Mark a function that recurses on a term's depth."""

    @wraps(function)
    def guarded(*arguments: P.args, **named: P.kwargs) -> T:
        try:
            return function(*arguments, **named)
        except RecursionError:
            raise RecursionError(too_deep()) from None

    return guarded
