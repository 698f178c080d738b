"""The parser and the printer of MLIR text."""

from .errors import ParseError as ParseError
from .files import (
    parse as parse,
    parse_attribute as parse_attribute,
    parse_file as parse_file,
    parse_location as parse_location,
    parse_type as parse_type,
)
from .parsed import ParsedArgument as ParsedArgument, ParsedOp as ParsedOp, Use as Use
from .parser import Parser as Parser
from .printer import Printer as Printer, to_text as to_text
