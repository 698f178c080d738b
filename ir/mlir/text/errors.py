"""What bad input raises, and the limits past which input is bad."""

MAX_NESTING = 1000
"""How deep regions may nest in the module; also types, attributes and locations in each other."""

MAX_INPUT = 1 << 30
"""The size of the largest input, in bytes."""

MAX_EXPANSION = 1 << 28
"""How many characters the parts of attributes may come to, with aliases written out, beyond 16
times the size of the input."""

MAX_DIGITS = 4000
"""The length of the longest decimal integer. Hexadecimal has no limit."""


class ParseError(Exception):
    """The text is not MLIR that can be read. Lines and columns count from 1."""

    def __init__(
        self, message: str, filename: str, line: int = 1, column: int = 1, excerpt: str = ""
    ) -> None:
        super().__init__(message, filename, line, column, excerpt)
        self.message = message
        self.filename = filename
        self.line = line
        self.column = column
        self.excerpt = excerpt
        """The line at fault, and a caret under the place."""

    def __str__(self) -> str:
        heading = f"{self.filename}:{self.line}:{self.column}: error: {self.message}"
        return f"{heading}\n{self.excerpt}" if self.excerpt else heading


def clipped(thing: object) -> str:
    """Something from the input, in quotes and short enough for a message."""
    text = str(thing)
    return f"'{text}'" if len(text) <= 200 else f"'{text[:200]}...'"
