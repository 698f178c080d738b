"""The records that the parser and an op's custom `parse` method exchange."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import define, field

from ..attributes import Attribute, Location, Type


class Use(NamedTuple):
    """An unresolved operand, `%name` or `%name#number`, at the offset `at`."""

    name: str
    number: int
    at: int

    def __str__(self) -> str:
        return f"%{self.name}#{self.number}" if self.number else f"%{self.name}"


@define
class ParsedArgument:
    """A block argument to pass to `Parser.region`. If the text has no type, set `type` first."""

    name: str
    at: int
    location: Location
    type: Type | None = None
    attributes: dict[str, Attribute] = field(factory=dict)


@define
class ParsedOp:
    """The result of a custom `parse`. Its regions and successors come from the `Parser`."""

    operands: Sequence[Use] = ()
    operand_types: Sequence[Type] = ()
    types: Sequence[Type] = ()
    properties: Mapping[str, Attribute] | Attribute | None = None
    attributes: Mapping[str, Attribute] = field(factory=dict)
    regions: Sequence[int] = ()
    successors: Sequence[int] = ()
