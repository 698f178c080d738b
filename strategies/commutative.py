"""Rules that match whatever the order of commutative operands."""

from __future__ import annotations

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

from ..ir.core.failure import Failure


class InAnyOrder:
    """A rule's function, tried on each of an op's `commutations()` until it applies."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function

    def __call__(self, op: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not hasattr(op, "commutations"):
            raise TypeError("commutative=True is for ops. For a tree, write both patterns with `|`")
        failure = None
        for view in op.commutations():
            outcome = self.function(view, *args, **kwargs)
            if outcome is not None and type(outcome) is not Failure:
                return outcome
            failure = outcome if failure is None else failure
        return failure

    def __eq__(self, other: object) -> bool:
        return isinstance(other, InAnyOrder) and self.function == other.function

    def __hash__(self) -> int:
        return hash(self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return InAnyOrder, (self.function,)
