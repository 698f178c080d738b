"""Reading and writing MLIR text."""

from .errors import ParseError
from .files import parse, parse_attribute, parse_file, parse_location, parse_type
from .parser import Parser
from .printer import Printer, to_text
from .records import ParsedArgument, ParsedOp, Use

__all__ = [
    "ParseError",
    "ParsedArgument",
    "ParsedOp",
    "Parser",
    "Printer",
    "Use",
    "parse",
    "parse_attribute",
    "parse_file",
    "parse_location",
    "parse_type",
    "to_text",
]
