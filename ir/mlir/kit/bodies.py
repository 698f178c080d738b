"""Parsing and printing a declared region, whose single block or terminator may be implicit."""

from collections.abc import Sequence
from typing import Any

from ...core.trampoline import Task
from ..ssa.structure import Region
from ..text import ParsedArgument, Parser, Printer
from .fields import RegionField


def parse_region(
    p: Parser, field: RegionField[Any, Any], arguments: Sequence[ParsedArgument] | None = None
) -> Task[int]:
    return p.region(arguments, field.terminator, block=field.single_block)


def print_region(
    p: Printer, field: RegionField[Any, Any], region: Region, arguments: bool = True
) -> Task[None]:
    """Pass `arguments=False` if the op's own syntax has declared the entry block's arguments."""
    entry = region.entry
    if entry is None or not field.single_block:
        return p.region(region, arguments)
    last = entry.terminator
    implied = (
        last is not None
        and last.name == field.terminator
        and not (last.head.types or last.head.properties or last.regions or last.successors)
    )
    return p.region(region, arguments and bool(entry.arguments), terminator=not implied)


def region_fits(field: RegionField[Any, Any], region: Region) -> bool:
    """Whether the region round-trips: the parser would add no block and no terminator to it."""
    if not field.single_block:
        return True
    blocks = region.blocks
    if len(blocks) != 1:
        return False
    last = blocks[0].terminator
    return field.terminator is None or (last is not None and last.name == field.terminator)
