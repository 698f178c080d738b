"""`ParseError`, and the parser's limits."""

MAX_NESTING = 1000
"""The maximum nesting depth of regions, and that of types, attributes and locations."""

MAX_INPUT = 1 << 30
"""The maximum size of the input, in bytes."""

MAX_EXPANSION = 1 << 28
"""How far attributes may grow as aliases are expanded: characters beyond 16 times the input."""

MAX_DIGITS = 4000
"""The maximum length of a decimal integer. Hexadecimal has no limit."""


class ParseError(Exception):
    """The text is not valid MLIR, or exceeds a limit. Lines and columns count from 1."""

    def __init__(
        self, message: str, filename: str, line: int = 1, column: int = 1, excerpt: str = ""
    ) -> None:
        super().__init__(message, filename, line, column, excerpt)
        self.message = message
        self.filename = filename
        self.line = line
        self.column = column
        self.excerpt = excerpt
        """The offending line, and a caret under the error."""

    def __str__(self) -> str:
        heading = f"{self.filename}:{self.line}:{self.column}: error: {self.message}"
        return f"{heading}\n{self.excerpt}" if self.excerpt else heading


def clipped(thing: object) -> str:
    """Quote part of the input for a message, truncating it if it is long."""
    text = str(thing)
    return f"'{text}'" if len(text) <= 200 else f"'{text[:200]}...'"
