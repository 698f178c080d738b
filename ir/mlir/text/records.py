"""What the parser hands to an op's custom syntax, and what it takes back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import define, field

from ..attributes import Attribute, Location, Type


class Use(NamedTuple):
    """`%name` or `%name#number`, not yet looked up."""

    name: str
    number: int
    at: int

    def __str__(self) -> str:
        return f"%{self.name}#{self.number}" if self.number else f"%{self.name}"


@define
class ParsedArgument:
    """A block's argument, not yet defined. If the text gives no type, set one before its region."""

    name: str
    at: int
    location: Location
    type: Type | None = None
    attributes: dict[str, Attribute] = field(factory=dict)


@define
class ParsedOp:
    """An op as its syntax gives it. Regions and successors are what the parser returned."""

    operands: Sequence[Use] = ()
    operand_types: Sequence[Type] = ()
    types: Sequence[Type] = ()
    properties: Mapping[str, Attribute] | Attribute | None = None
    attributes: Mapping[str, Attribute] = field(factory=dict)
    regions: Sequence[int] = ()
    successors: Sequence[int] = ()
