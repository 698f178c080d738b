"""Reading whole texts: a file of ops, aliases and resources, or one type or attribute."""

import os
from collections.abc import Callable
from typing import BinaryIO, TypeVar

from ...core.garbage import defer_full_gc
from ...core.trampoline import finish
from ..attributes import Attribute, Location, LocationAttr, Type
from ..ssa.op import Op
from ..store.version import ROOT, Preamble, Program
from . import errors
from .decoding import decode
from .errors import clipped
from .parser import Parser
from .phrases import Phrases
from .reader import SIGIL_NAME

T = TypeVar("T")


@defer_full_gc
def parse(text: str | bytes, filename: str = "<string>") -> Op:
    """The module that `text` spells. Ops that are not in one get a module around them."""
    parser = Parser(decode(text, filename))
    metadata = []
    while not parser.at_end:
        if parser.peek("#") or parser.peek("!"):
            _alias(parser)
        elif parser.peek("{-#"):
            metadata.append(_metadata(parser))
        else:
            parser.make(parser.position, finish, parser.operations())
    nodes = parser.assembly.finish(filename)
    parser.settle_locations(nodes)
    return Op(Program.from_nodes(nodes, Preamble((*parser.aliases.items(),), (*metadata,))), ROOT)


def parse_file(path: str | os.PathLike[str]) -> Op:
    """The module in a file. A file that cannot be read raises `OSError`."""
    with open(path, "rb") as file:
        data = read_bounded(file)
    return parse(data, os.fspath(path))


def read_bounded(file: BinaryIO) -> bytes:
    """All of a file, or one chunk past the limit, which is enough for the parser to refuse it."""
    data = bytearray()
    while len(data) <= errors.MAX_INPUT and (chunk := file.read(1 << 20)):
        data += chunk
    return bytes(data)


def parse_type(text: str) -> Type:
    return _whole(text, Phrases.type)


def parse_attribute(text: str) -> Attribute:
    return _whole(text, Phrases.attribute)


def parse_location(text: str) -> Location:
    def location(phrases: Phrases) -> Location:
        found = phrases.attribute() if phrases.peek("loc") else None
        return found.location if isinstance(found, LocationAttr) else phrases.expected("'loc'")

    return _whole(text, location)


def _whole(text: str, rule: Callable[[Phrases], T]) -> T:
    phrases = Phrases(decode(text, "<string>"))
    found = rule(phrases)
    if not phrases.at_end:
        phrases.expected("the end of the text")
    return found


def _alias(parser: Parser) -> None:
    at = parser.position
    name = (parser.match(SIGIL_NAME) or parser.expected("an alias"))[0]
    if "." in name:
        parser.error("an alias cannot have a '.' in its name: those are for dialects", at)
    if name in parser.aliases:
        parser.error(f"redefinition of alias {clipped(name)}", at)
    parser.expect("=")
    parser.aliases[name] = parser.attribute() if name[0] == "#" else parser.type()


def _metadata(parser: Parser) -> str:
    """The text of `{-# dialect_resources: {group: {key: "value"}} #-}`."""

    def key() -> None:
        parser.name("a key")
        parser.expect(":")

    def resource() -> None:
        key()
        parser.name("a resource's value")

    def group() -> None:
        key()
        parser.separated(resource, "{", "}")

    def section() -> None:
        if not (parser.peek("dialect_resources") or parser.peek("external_resources")):
            parser.expected("'dialect_resources' or 'external_resources'")
        key()
        parser.separated(group, "{", "}")

    start = parser.position
    parser.expect("{-#")
    if not parser.peek("#-}"):
        parser.separated(section)
    end = parser.position
    parser.expect("#-}")
    return f"{parser.text[start:end]}#-}}"
