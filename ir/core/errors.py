"""The exceptions of the IR. Unlike a `Failure`, no combinator recovers from one."""


class IRError(Exception):
    """An edit that would break the IR, or a query that is not valid on it.

    Edits refuse:

    - to erase a value that is still used, or a block that is still a branch target;
    - the wrong number of replacements or arguments, or a new type for a used value without
      `retype`;
    - a handle to something that was erased, or was made in an unrelated, sibling or later version;
    - a use of a value that is defined later in the block, in a region that does not enclose the
      use, or outside an isolated op such as `func.func`;
    - a branch to an entry block, or to a block of another region;
    - to erase or move the outermost op, or to replace it by anything but one draft.

    Order does not matter in an unreachable block or in a graph region, which is the body of a
    module or a one-block region of an unknown op.
    """

    rule: str | None = None
    """The rule that was running, if any."""

    def __str__(self) -> str:
        message = super().__str__()
        return f"in rule '{self.rule}': {message}" if self.rule else message


class StrategyFailed(Exception):
    """Raised by `Failure.unwrap`. The message is the explanation of the failure."""


class ToolError(Exception):
    """A program such as `mlir-opt` is missing, crashed or ran out of time."""
