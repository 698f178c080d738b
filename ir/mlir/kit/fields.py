"""The fields that an op declares: operands, results, properties, regions and successors.

Each field is a descriptor. An annotation, as in `lhs: Single = operand()`, tells type checkers that
the builder takes the field. Annotations are not read at run time.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from types import GenericAlias
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypeVar, overload

from ..attributes import Attribute, DictionaryAttr, Type, as_type
from ..ssa.drafts import BlockDraft, Draft, Operand
from ..ssa.op import Op
from ..ssa.structure import Block, Region
from ..ssa.value import Value
from ..store.nodes import Head
from .constraints import ANY_TYPE, Constraint, exactly
from .errors import Mismatch
from .kinds import ANY_ATTRIBUTE, Kind

if TYPE_CHECKING:
    from .layout import Layout

Read = TypeVar("Read", covariant=True)
T = TypeVar("T")
Given = TypeVar("Given")

REQUIRED: Any = object()
"""The default of a field that the builder requires."""


class Arity(Enum):
    ONE = "single"
    OPTIONAL = "optional"
    MANY = "variadic"


class Field(Generic[Read, Given]):
    """A declared part of an op. Reading it returns a `Read`, and the builder takes a `Given`."""

    noun: ClassVar[str]
    name: str
    owner: Any
    """The definition that has this copy of the field."""
    default: Any = REQUIRED

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: object, owner: type) -> Read: ...
    def __get__(self, op: Any, owner: type) -> Self | Read:
        return self if op is None else self.read(op)

    if TYPE_CHECKING:

        def __set__(self, op: Any, value: Given) -> None: ...

    else:
        __class_getitem__ = classmethod(GenericAlias)  # `Generic`'s own is slow

    def __copy__(self) -> Self:
        made = object.__new__(type(self))  # each op copies its fields, and the default is slow
        vars(made).update(vars(self))
        return made

    def read(self, op: Op | Draft) -> Read:
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.noun} '{self.name}'"


class Span(Field[Read, Given]):
    """A field for consecutive operands, results, regions or successors."""

    index: int

    def __init__(self, arity: Arity, default: Any = REQUIRED) -> None:
        self.arity = arity
        self.default = default

    @cached_property
    def layout(self) -> Layout[Any]:
        """The owner's schema sets this and `index`, but may not have been made yet."""
        return getattr(self.owner.ir_schema, f"{self.noun}s")  # type: ignore[no-any-return]

    def read(self, op: Op | Draft) -> Read:
        try:
            found: Read = self.layout.share(self, getattr(op, self.layout.plural), op.head)
        except Mismatch as problem:
            # An AttributeError makes a class pattern fail to match a malformed op.
            raise AttributeError(f"'{op.name}' op {problem}") from None
        return found

    def pack(self, items: Sequence[Any]) -> Any:
        """Convert `items` to a single item, an item or None, or a tuple, according to the arity."""
        if self.arity is Arity.MANY:
            return tuple(items)
        return items[0] if items else None


class Typed(Span[Read, Given]):
    """A field of operands or results."""

    def __init__(
        self, arity: Arity, constraint: Constraint | Type | str, default: Any = REQUIRED
    ) -> None:
        super().__init__(arity, default)
        if not isinstance(constraint, Constraint):
            constraint = exactly(as_type(constraint))
        self.constraint = constraint


class OperandField(Typed[Read, Given]):
    noun = "operand"


class ResultField(Typed[Read, Given]):
    noun = "result"


class SuccessorField(Span[Read, Given]):
    noun = "successor"


class RegionField(Span[Read, Given]):
    noun = "region"

    def __init__(self, arity: Arity, single_block: bool, terminator: str | None, default: Any):
        super().__init__(arity, default)
        self.single_block = single_block or terminator is not None
        self.terminator = terminator


class Property(Field[Read, Any]):
    """The annotation of a `prop` field: an inherent attribute of the op, stored under `key`."""

    noun = "property"

    def __init__(self, kind: Kind[Any], key: str | None, default: Any, absent: Any = None) -> None:
        self.kind = kind
        self.absent = kind.absent if absent is None else absent
        self.default = default
        self.key = key or ""
        self.implied = None if default is REQUIRED or default is None else kind.encode(default)
        """The default as an attribute, or None if the property is absent by default."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.key = self.key or name

    def stored(self, head: Head) -> Attribute | None:
        if isinstance(head.properties, DictionaryAttr):
            found: Attribute | None = head.properties.get(self.key, self.implied)
            return found
        return self.implied

    def read(self, op: Op | Draft) -> Read:
        attribute = self.stored(op.head)
        if attribute is None and self.default is not REQUIRED:
            absent: Read = self.absent
            return absent
        if attribute is None or not self.kind.accepts(attribute):
            raise AttributeError(f"'{op.name}' op requires {self} to be {self.kind.summary}")
        found: Read = self.kind.decode(attribute)
        return found


Single: TypeAlias = OperandField["Value", "Operand"]
"""The annotation of an `operand()` field."""
Maybe: TypeAlias = OperandField["Value | None", "Operand | None"]
"""The annotation of an `optional_operand()` field."""
Many: TypeAlias = OperandField["tuple[Value, ...]", "Iterable[Operand]"]
"""The annotation of an `operands()` field."""
Result: TypeAlias = ResultField["Value", "Type | str"]
"""The annotation of a `result()` field."""
MaybeResult: TypeAlias = ResultField["Value | None", "Type | str | None"]
"""The annotation of an `optional_result()` field."""
Results: TypeAlias = ResultField["tuple[Value, ...]", "Iterable[Type | str]"]
"""The annotation of a `results()` field."""
Body: TypeAlias = RegionField["Region", "Region | BlockDraft | Sequence[BlockDraft]"]
"""The annotation of a `region()` field."""
Bodies: TypeAlias = RegionField["tuple[Region, ...]", "Iterable[Any]"]
"""The annotation of a `regions()` field."""
Target: TypeAlias = SuccessorField["Block", "Block | int"]
"""The annotation of a `successor()` field."""
Targets: TypeAlias = SuccessorField["tuple[Block, ...]", "Iterable[Block | int]"]
"""The annotation of a `successors()` field."""

_Types: TypeAlias = Constraint | Type | str


def operand(constraint: _Types = ANY_TYPE) -> Single:
    """Declare one operand, of a type that `constraint` accepts."""
    return OperandField(Arity.ONE, constraint)


def optional_operand(constraint: _Types = ANY_TYPE, *, default: None = REQUIRED) -> Maybe:
    """Declare an operand that may be None."""
    return OperandField(Arity.OPTIONAL, constraint, default)


def operands(constraint: _Types = ANY_TYPE, *, default: tuple[()] = REQUIRED) -> Many:
    """Declare a variadic operand, which reads as a tuple."""
    return OperandField(Arity.MANY, constraint, default)


def result(constraint: _Types = ANY_TYPE) -> Result:
    """Declare one result. The builder takes its type unless inferred."""
    return ResultField(Arity.ONE, constraint)


def optional_result(constraint: _Types = ANY_TYPE, *, default: None = REQUIRED) -> MaybeResult:
    """Declare a result that may be None."""
    return ResultField(Arity.OPTIONAL, constraint, default)


def results(constraint: _Types = ANY_TYPE, *, default: tuple[()] = REQUIRED) -> Results:
    """Declare a variadic result, which reads as a tuple."""
    return ResultField(Arity.MANY, constraint, default)


def prop(
    kind: Kind[T] = ANY_ATTRIBUTE,  # type: ignore[assignment]
    *,
    key: str | None = None,
    default: object = REQUIRED,
    absent: object = None,
) -> Property[T]:
    """Declare a property, named `key` in the text.

    With `default=None` it is optional, and reads as `absent` if the op lacks it.
    """
    return Property(kind, key, default, absent)


def region(
    *, single_block: bool = False, terminator: str | None = None, default: tuple[()] = REQUIRED
) -> Body:
    """Declare a region. `terminator` names its one block's implicit last op."""
    return RegionField(Arity.ONE, single_block, terminator, default)


def regions(
    *, single_block: bool = False, terminator: str | None = None, default: tuple[()] = REQUIRED
) -> Bodies:
    """Declare any number of regions, each as for `region`."""
    return RegionField(Arity.MANY, single_block, terminator, default)


def successor() -> Target:
    """Declare one successor block."""
    return SuccessorField(Arity.ONE)


def successors(*, default: tuple[()] = REQUIRED) -> Targets:
    """Declare any number of successor blocks."""
    return SuccessorField(Arity.MANY, default)
