"""Drafts: ops, blocks and values that are in no program until an edit places them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from attrs import field, frozen

from ...core.errors import IRError
from ..attributes import Attribute, DictionaryAttr, Location, Type, as_type
from ..store.nodes import Head
from ..store.registry import definition

if TYPE_CHECKING:
    from .op import Op
    from .structure import Block, Region
    from .value import Value

_T = TypeVar("_T")

Operand: TypeAlias = "Value | Op | Draft | DraftResult | Argument"
"""Anything that stands for one value. An op or a draft must have exactly one result."""


def _frozen(cls: type[_T]) -> type[_T]:
    """`attrs.frozen`, hidden from type checkers, which would add the fields to every builder."""
    return frozen(eq=False, init=False, repr=False)(cls)


@_frozen
class Draft:
    """An op to be made. Placing it also places the drafts among its operands, just before it.

    A region is a `BlockDraft`, a sequence of them, or a `Region` of a program. A `Region` is moved
    if its op is the one being replaced, and is otherwise copied. A successor is a `Block`, or the
    index of a block in the draft's own region. Without a `location`, the op takes that
    of the op it replaces or is put next to.
    """

    head: Head
    operands: tuple[Operand, ...]
    regions: tuple[Region | tuple[BlockDraft, ...], ...]
    successors: tuple[Block | int, ...]
    location: Location | None
    names: tuple[str | None, ...]
    """What to call the results in the text."""
    substitution: Mapping[Value, Operand] | None
    """What the copied regions use in place of these values from outside."""

    def __init__(
        self,
        name: str,
        operands: Iterable[Operand] = (),
        types: Iterable[Type | str] = (),
        *,
        properties: Mapping[str, object] | Attribute | None = None,
        attributes: Mapping[str, object] | None = None,
        regions: Iterable[Region | BlockDraft | Sequence[BlockDraft]] = (),
        successors: Iterable[Block | int] = (),
        location: Location | None = None,
        names: Iterable[str | None] = (),
    ) -> None:
        if properties is not None and not isinstance(properties, Attribute):
            properties = DictionaryAttr(properties) if properties else None
        result_types = tuple(map(as_type, [types] if isinstance(types, str | Type) else types))
        head = Head(name, result_types, properties, DictionaryAttr(attributes or {}))
        known = definition(name)
        self.ir_fill(
            known.normalize(head) if known else head,
            tuple(operands),
            tuple(map(_as_region, regions)),
            tuple(successors),
            location,
            tuple(names),
        )

    def ir_fill(
        self,
        head: Head,
        operands: tuple[Operand, ...] = (),
        regions: tuple[Region | tuple[BlockDraft, ...], ...] = (),
        successors: tuple[Block | int, ...] = (),
        location: Location | None = None,
        names: tuple[str | None, ...] = (),
        substitution: Mapping[Value, Operand] | None = None,
    ) -> Self:
        """Set the fields without conversion, for builders that already have a `Head`."""
        put = object.__setattr__
        put(self, "head", head)
        put(self, "operands", operands)
        put(self, "regions", regions)
        put(self, "successors", successors)
        put(self, "location", location)
        put(self, "names", names)
        put(self, "substitution", substitution)
        return self

    @property
    def name(self) -> str:
        """The name of the op."""
        return self.head.name

    @property
    def results(self) -> tuple[DraftResult, ...]:
        """Its results, which other drafts can use as operands."""
        return tuple(DraftResult(self, index) for index in range(len(self.head.types)))

    @property
    def type(self) -> Type:
        """The type of its one result."""
        if len(self.head.types) != 1:
            raise IRError(
                f"a draft of '{self.name}' has {len(self.head.types)} results, "
                "so it does not stand for one value: pick one of its `results`"
            )
        return self.head.types[0]

    def __repr__(self) -> str:
        types = ", ".join(map(str, self.head.types))
        return f"<draft of {self.name}: {len(self.operands)} operands -> ({types})>"


@frozen
class DraftResult:
    """One of a draft's results."""

    draft: Draft
    index: int

    @property
    def type(self) -> Type:
        return self.draft.head.types[self.index]


@frozen(eq=False)
class Argument:
    """An argument of a `BlockDraft`, for that block's ops to use."""

    type: Type = field(converter=as_type)
    name: str | None = None
    location: Location | None = None


@frozen(eq=False, init=False)
class BlockDraft:
    """A block to be made. List the ops whose order matters: their operands are placed too."""

    ops: tuple[Draft, ...]
    arguments: tuple[Argument, ...]

    def __init__(self, ops: Iterable[Draft] = (), arguments: Iterable[Argument] = ()) -> None:
        object.__setattr__(self, "ops", tuple(ops))
        object.__setattr__(self, "arguments", tuple(arguments))


def _as_region(region: Any) -> Any:
    if isinstance(region, BlockDraft):
        return (region,)
    if isinstance(region, Sequence):
        return tuple(region)
    if not hasattr(region, "entry"):
        raise TypeError(f"expected a Region, a BlockDraft or a list of those, not {region!r}")
    return region
