"""The parser's entry points: a whole file, or a single type, attribute or location."""

import os
from collections.abc import Callable
from typing import BinaryIO, TypeVar

from ...core.garbage import defer_gc
from ...core.trampoline import finish
from ..attributes import Attribute, Location, LocationAttr, Type
from ..ssa.op import Op
from ..store.version import ROOT, Preamble, Program, Sections
from .asm_parser import AsmParser
from .decoding import check_size, decode
from .errors import clipped
from .parser import Parser
from .reader import SIGIL_NAME

T = TypeVar("T")


@defer_gc
def parse(text: str | bytes, filename: str = "<string>") -> Op:
    """Parse MLIR text into a module, adding one if the text has none. Raises `ParseError`."""
    parser = Parser(decode(text, filename))
    metadata = []
    while not parser.at_end:
        if parser.peek("#") or parser.peek("!"):
            _alias(parser)
        elif parser.peek("{-#"):
            metadata.append(_section(parser))
        else:
            parser.make(parser.position, finish, parser.operations())
    nodes = parser.assembly.finish(filename)
    parser.settle_locations(nodes)
    aliases, used = (*parser.aliases.items(),), frozenset(parser.used_blobs)
    preamble = Preamble(aliases, Sections((*metadata,)), parser.generic_prefixes, used)
    return Op(Program.from_nodes(nodes, preamble), ROOT)


def parse_file(path: str | os.PathLike[str]) -> Op:
    """Parse an MLIR file and return its module. Raises `OSError` or `ParseError`."""
    with open(path, "rb") as file:
        data = read_bounded(file, os.fspath(path))
    return parse(data, os.fspath(path))


def read_bounded(file: BinaryIO, filename: str) -> bytes:
    """Read a whole file. Raises `ParseError` as soon as it is known to exceed the size limit."""
    size = os.fstat(file.fileno()).st_size
    check_size(size, filename)
    chunks, total = [], 0
    while chunk := file.read(max(size - total, 1 << 20)):  # a pipe has no size
        chunks.append(chunk)
        check_size(total := total + len(chunk), filename)
    return b"".join(chunks)


def parse_type(text: str) -> Type:
    """Parse one type, such as `tensor<4xf32>`. Raises `ParseError`."""
    return _parse_all(text, AsmParser.type)


def parse_attribute(text: str) -> Attribute:
    """Parse one attribute, such as `1 : i32`. Raises `ParseError`."""
    return _parse_all(text, AsmParser.attribute)


def parse_location(text: str) -> Location:
    """Parse one location, such as `loc("a.mlir":1:2)`. Raises `ParseError`."""

    def location(parser: AsmParser) -> Location:
        found = parser.attribute() if parser.peek("loc") else None
        return found.location if isinstance(found, LocationAttr) else parser.expected("'loc'")

    return _parse_all(text, location)


def _parse_all(text: str, rule: Callable[[AsmParser], T]) -> T:
    parser = AsmParser(decode(text, "<string>"))
    found = rule(parser)
    while parser.peek("{-#"):  # the blobs of an attribute's resources
        _section(parser)
    if not parser.at_end:
        parser.expected("the end of the text")
    return found


def _section(parser: AsmParser) -> tuple[str, int, int]:
    from . import resources

    found = resources.section(parser)
    return parser.text, found.start, found.stop


def _alias(parser: Parser) -> None:
    at = parser.position
    name = (parser.match(SIGIL_NAME) or parser.expected("an alias"))[0]
    if "." in name:
        parser.error("an alias cannot have a '.' in its name: those are for dialects", at)
    if name in parser.aliases:
        parser.error(f"redefinition of alias {clipped(name)}", at)
    parser.expect("=")
    parser.define_alias(name, parser.attribute() if name[0] == "#" else parser.type())
