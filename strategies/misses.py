"""What a search remembers of the places where it failed."""

from ..ir.core.explanation import Nearest
from ..ir.core.failure import WRONG_HEAD, Failure

_KEPT = 3


class Misses:
    """Counts failures, and keeps the first few of those that came nearest to success."""

    __slots__ = ("count", "nearest")

    def __init__(self) -> None:
        self.count = 0
        self.nearest: list[Failure] = []

    def add(self, failure: Failure) -> None:
        self.count += 1
        nearest = self.nearest
        if not nearest or failure.nearness > nearest[0].nearness:
            self.nearest = [failure]
        elif failure.nearness == nearest[0].nearness and len(nearest) < _KEPT:
            nearest.append(failure)

    def failure(self, singular: str, plural: str) -> Failure:
        count, nearest = self.count, Nearest(self.nearest)

        def reason() -> str:
            if count < 2:
                return f"it does not apply to the one {singular}" if count else f"no {plural}"
            return f"it applies to none of {count:,} {plural}"

        return Failure(reason, None, None, nearest, nearest[0].nearness if nearest else WRONG_HEAD)
