"""Recursion without Python's stack, for code that follows a program's nesting."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

Task: TypeAlias = Generator[Any, Any, T]
"""A function that recurses by `result = yield other_task(...)`."""


def finish(task: Task[T]) -> T:
    """Run a task, and the tasks that it yields, to the end.

    An exception propagates at once: it is not thrown into the tasks that are waiting.
    """
    stack: list[Task[Any]] = [task]
    value: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(value))
            value = None
        except StopIteration as done:
            stack.pop()
            value = done.value
    result: T = value
    return result
