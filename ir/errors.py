"""The exceptions of the IR. Unlike a `Failure`, no combinator recovers from one."""


class IRError(Exception):
    """An edit that would break the IR, or a question that makes no sense of it."""

    rule: str | None = None
    """The rule that was running, if any."""

    def __str__(self) -> str:
        message = super().__str__()
        return f"in rule '{self.rule}': {message}" if self.rule else message


class StrategyFailed(Exception):
    """A `Failure` was unwrapped. The message is its explanation."""
