"""The parts that an op declares: operands, results, properties, regions and successors.

Each is a descriptor. Annotating one, as in `lhs: Single = operand()`, tells a type checker that
the builder takes it; nothing reads the annotation at run time.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypeVar, overload

from ..attributes import Attribute, DictionaryAttr, Type, as_type
from .constraints import ANY_TYPE, Constraint, exactly
from .errors import Mismatch
from .kinds import ANY_ATTRIBUTE, Kind

if TYPE_CHECKING:
    from ..ssa.drafts import BlockDraft, Draft, Operand
    from ..ssa.op import Op
    from ..ssa.structure import Block, Region
    from ..ssa.value import Value
    from ..store.nodes import Head
    from .layout import Layout

Got = TypeVar("Got", covariant=True)
T = TypeVar("T")
Given = TypeVar("Given")

REQUIRED: Any = object()
"""The default of a field that the builder must be given."""


class Arity(Enum):
    ONE = "single"
    OPTIONAL = "optional"
    MANY = "variadic"


class Field(Generic[Got, Given]):
    """Reading it gives a `Got`; the builder takes a `Given` for it."""

    noun: ClassVar[str]
    name: str
    default: Any = REQUIRED

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: object, owner: type) -> Got: ...
    def __get__(self, op: Any, owner: type) -> Self | Got:
        return self if op is None else self.read(op)

    if TYPE_CHECKING:

        def __set__(self, op: Any, value: Given) -> None: ...

    def read(self, op: Op | Draft) -> Got:
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.noun} '{self.name}'"


class Span(Field[Got, Given]):
    """A run of an op's operands, results, regions or successors."""

    layout: Layout[Any]
    index: int

    def __init__(self, arity: Arity, default: Any = REQUIRED) -> None:
        self.arity = arity
        self.default = default

    def read(self, op: Op | Draft) -> Got:
        try:
            found: Got = self.layout.share(self, getattr(op, f"{self.noun}s"), op.head)
        except Mismatch as problem:
            # An AttributeError makes a class pattern pass over a malformed op.
            raise AttributeError(f"'{op.name}' op {problem}") from None
        return found

    def pack(self, items: Sequence[Any]) -> Any:
        """The one item, the item or None, or a tuple, as the arity says."""
        if self.arity is Arity.MANY:
            return tuple(items)
        return items[0] if items else None


class Typed(Span[Got, Given]):
    """Operands or results."""

    def __init__(
        self, arity: Arity, constraint: Constraint | Type | str, default: Any = REQUIRED
    ) -> None:
        super().__init__(arity, default)
        if not isinstance(constraint, Constraint):
            constraint = exactly(as_type(constraint))
        self.constraint = constraint


class OperandField(Typed[Got, Given]):
    noun = "operand"


class ResultField(Typed[Got, Given]):
    noun = "result"


class SuccessorField(Span[Got, Given]):
    noun = "successor"


class RegionField(Span[Got, Given]):
    noun = "region"

    def __init__(self, arity: Arity, single_block: bool, terminator: str | None, default: Any):
        super().__init__(arity, default)
        self.single_block = single_block or terminator is not None
        self.terminator = terminator


class Property(Field[Got, Any]):
    """An attribute that belongs to the op's meaning, stored under `key`."""

    noun = "property"

    def __init__(self, kind: Kind[Any], key: str | None, default: Any) -> None:
        self.kind = kind
        self.default = default
        self.key = key or ""
        self.implied = None if default is REQUIRED or default is None else kind.encode(default)
        """What the op holds when nothing is said. None if it then lacks the property."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.key = self.key or name

    def stored(self, head: Head) -> Attribute | None:
        if isinstance(head.properties, DictionaryAttr):
            found: Attribute | None = head.properties.get(self.key, self.implied)
            return found
        return self.implied

    def read(self, op: Op | Draft) -> Got:
        attribute = self.stored(op.head)
        if attribute is None and self.default is not REQUIRED:
            absent: Got = self.kind.absent
            return absent
        if attribute is None or not self.kind.accepts(attribute):
            raise AttributeError(f"'{op.name}' op requires {self} to be {self.kind.summary}")
        found: Got = self.kind.decode(attribute)
        return found


Single: TypeAlias = OperandField["Value", "Operand"]
Maybe: TypeAlias = OperandField["Value | None", "Operand | None"]
Many: TypeAlias = OperandField["tuple[Value, ...]", "Iterable[Operand]"]
Result: TypeAlias = ResultField["Value", "Type | str"]
MaybeResult: TypeAlias = ResultField["Value | None", "Type | str | None"]
Results: TypeAlias = ResultField["tuple[Value, ...]", "Iterable[Type | str]"]
Body: TypeAlias = RegionField["Region", "Region | BlockDraft | Sequence[BlockDraft]"]
Bodies: TypeAlias = RegionField["tuple[Region, ...]", "Iterable[Any]"]
Target: TypeAlias = SuccessorField["Block", "Block | int"]
Targets: TypeAlias = SuccessorField["tuple[Block, ...]", "Iterable[Block | int]"]

_Types: TypeAlias = Constraint | Type | str


def operand(constraint: _Types = ANY_TYPE) -> Single:
    return OperandField(Arity.ONE, constraint)


def optional_operand(constraint: _Types = ANY_TYPE, *, default: None = REQUIRED) -> Maybe:
    return OperandField(Arity.OPTIONAL, constraint, default)


def operands(constraint: _Types = ANY_TYPE, *, default: tuple[()] = REQUIRED) -> Many:
    return OperandField(Arity.MANY, constraint, default)


def result(constraint: _Types = ANY_TYPE) -> Result:
    """A result. The builder takes its type, unless the constraint or a relation gives it."""
    return ResultField(Arity.ONE, constraint)


def optional_result(constraint: _Types = ANY_TYPE, *, default: None = REQUIRED) -> MaybeResult:
    return ResultField(Arity.OPTIONAL, constraint, default)


def results(constraint: _Types = ANY_TYPE, *, default: tuple[()] = REQUIRED) -> Results:
    return ResultField(Arity.MANY, constraint, default)


def prop(
    kind: Kind[T] = ANY_ATTRIBUTE,  # type: ignore[assignment]
    *,
    key: str | None = None,
    default: object = REQUIRED,
) -> Property[T]:
    """A property, called `key` in the text. With `default=None` the op may lack it."""
    return Property(kind, key, default)


def region(
    *, single_block: bool = False, terminator: str | None = None, default: tuple[()] = REQUIRED
) -> Body:
    """A region. `terminator` names the op that ends its one block where the text shows none."""
    return RegionField(Arity.ONE, single_block, terminator, default)


def regions(
    *, single_block: bool = False, terminator: str | None = None, default: tuple[()] = REQUIRED
) -> Bodies:
    return RegionField(Arity.MANY, single_block, terminator, default)


def successor() -> Target:
    return SuccessorField(Arity.ONE)


def successors(*, default: tuple[()] = REQUIRED) -> Targets:
    return SuccessorField(Arity.MANY, default)
