"""`OpDef`: one class declares an op, builds it, and matches it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, dataclass_transform

from ...core.trampoline import Task
from ..attributes import DictionaryAttr, Location, Type
from ..ssa.drafts import Draft
from ..ssa.op import Op
from ..ssa.patterns import QUICK_OPERANDS, expose_field
from ..ssa.value import Value
from ..store import registry
from ..store.nodes import Head, OpNode
from ..store.registry import Traits
from . import fields as declare
from .builder import Builder
from .directives import Directive
from .errors import DeclarationError, Mismatch
from .fields import Arity, Field, OperandField, Property, ResultField
from .relations import Relation, as_tuple
from .schema import Schema
from .syntax import Syntax

if TYPE_CHECKING:
    from ..text import ParsedOp, Parser, Printer

Folded: TypeAlias = "Value | Draft | Sequence[Value | Draft] | None"
"""One item for each result, where a draft is of a constant op; or None if nothing is known."""


class _Pattern(type):
    """Makes an op's class match the `Op`s of its name, and their results."""

    op_name: str

    def __instancecheck__(cls, instance: Any) -> bool:
        sort = type(instance)
        if (sort is not Op and sort is not Value) or cls is OpDef:
            return super().__instancecheck__(instance)
        node = instance.ir_version.content(instance.ir_slot)
        if type(node) is not OpNode:
            # Only an op's first result shares its node.
            node = instance.op if sort is Value else None
            if node is None:
                return False
        if cls.op_name:
            return bool(node.head.name == cls.op_name)
        found = registry.definition(node.head.name)
        return found is not None and issubclass(found, cls)


@dataclass_transform(
    eq_default=False,
    field_specifiers=(
        declare.operand,
        declare.optional_operand,
        declare.operands,
        declare.result,
        declare.optional_result,
        declare.results,
        declare.prop,
        declare.region,
        declare.regions,
        declare.successor,
        declare.successors,
    ),
)
class OpDef(Draft, metaclass=_Pattern):
    """The base of ops' classes. With a `name`, a class defines that op; without, a family.

    A class inherits its family's fields, traits, syntax, relations and directives. Instead of a
    `syntax`, an irregular op overrides `parse` and `print`, and `printable` if they can lose
    anything. To change the builder, write an `__init__` that calls `ir_build`.
    """

    op_name: ClassVar[str] = ""
    traits: ClassVar[Traits] = registry.UNKNOWN
    fields: ClassVar[Mapping[str, Field[Any, Any]]] = {}
    default_dialect: ClassVar[str | None] = None
    """The dialect whose prefix the ops in its regions may leave out."""
    parents: ClassVar[tuple[str, ...]] = ()
    """The names of the ops that it may be directly in. Without any, it may be anywhere."""
    has_syntax: ClassVar[bool] = False
    templated: ClassVar[bool] = False
    """Its custom text depends only on its head, and its operands' types and names."""
    simplifications: ClassVar[tuple[Any, ...]] = ()
    """The rules that `canonicalize` tries on it, which `stratagem.drivers.simplifies` adds."""

    ir_folds_only_constants: ClassVar[bool] = False
    """`fold` gives None unless some operand is a constant."""
    _states_pattern: ClassVar[bool] = False
    _format: ClassVar[str | None] = None
    _relations: ClassVar[tuple[Relation, ...]] = ()
    _directives: ClassVar[Mapping[str, Directive]] = {}
    ir_schema: ClassVar[Schema]
    _syntax: ClassVar[Syntax | None] = None
    _builder: ClassVar[Builder]

    def __init_subclass__(
        cls,
        name: str = "",
        traits: Traits | None = None,
        syntax: str | None = None,
        relations: Iterable[Relation] = (),
        directives: Mapping[str, Directive] | None = None,
        default_dialect: str | None = None,
        parents: str | Iterable[str] = (),
    ) -> None:
        if cls.op_name:
            raise DeclarationError(f"'{cls.op_name}' is an op: only a family can be derived from")
        cls.traits = traits or cls.traits
        cls.default_dialect = default_dialect or cls.default_dialect
        cls.parents = ((parents,) if isinstance(parents, str) else tuple(parents)) or cls.parents
        cls._format = cls._format if syntax is None else syntax
        cls._relations = (*cls._relations, *relations)
        cls._directives = {**cls._directives, **(directives or {})}
        try:
            cls._collect_fields()
            if name:
                cls._define(name)
        except DeclarationError as error:
            raise DeclarationError(f"'{name or cls.__name__}': {error}") from None

    @classmethod
    def _collect_fields(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Field)}
        for name, field in own.items():
            taken = name == "self" or any(hasattr(other, name) for other in (OpDef, Op, Value))
            if taken and not (name == "result" and isinstance(field, ResultField)):
                raise DeclarationError(f"a field cannot be called '{name}': all ops have that")
        # Copies, because a field's position differs from one member of a family to the next.
        cls.fields = {name: copy(field) for name, field in {**cls.fields, **own}.items()}
        for name, field in cls.fields.items():
            setattr(cls, name, field)
            expose_field(name)
        if "__match_args__" in vars(cls) or cls._states_pattern:
            cls._states_pattern = True
            return
        fixed = takewhile(
            lambda field: field.arity is Arity.ONE,
            (field for field in cls.fields.values() if isinstance(field, OperandField)),
        )
        quick = {field.name: f"_operand{n}" for n, field in zip(range(QUICK_OPERANDS), fixed)}
        matched = [n for n, f in cls.fields.items() if isinstance(f, OperandField | Property)]
        cls.__match_args__ = tuple(quick.get(name, name) for name in matched)  # type: ignore[assignment, misc]

    @classmethod
    def _define(cls, name: str) -> None:
        if "." not in name:
            raise DeclarationError("an op's name starts with its dialect's and a dot")
        cls.op_name = name
        cls.ir_schema = Schema(name, cls.fields, cls._relations)
        cls._builder = Builder(cls.ir_schema)
        written = {"parse", "print"} & _overridden(cls)
        if cls._format is not None:
            cls._syntax = Syntax(cls._format, cls.ir_schema, cls._directives)
            cls.templated = cls._syntax.templated and not written
        elif len(written) == 1:
            raise DeclarationError("without a syntax, it needs both `parse` and `print`")
        cls.has_syntax = cls._syntax is not None or bool(written)
        if "__init__" not in _overridden(cls):
            cls.__init__ = _compile_and_init  # type: ignore[method-assign]
        registry.register(name, cls)

    def __init__(self, *arguments: Any, **named: Any) -> None:
        raise TypeError(f"{type(self).__name__} is a family of ops: build one of its members")

    def ir_build(self, **arguments: Any) -> None:
        """Fill this draft from an argument for each field, inferring and checking types."""
        self._builder.build(self, arguments)

    def _build(self, **arguments: Any) -> None:
        """The first release's name for `ir_build`."""
        self.ir_build(**arguments)

    def but(
        self,
        *,
        attributes: Mapping[str, object] | None = None,
        location: Location | None = None,
        names: Iterable[str | None] | None = None,
    ) -> Self:
        """This draft with more attributes, a location, or names for its results."""
        head = self.head
        if attributes:
            merged = DictionaryAttr({**head.attributes, **attributes})
            head = self.normalize(head._replace(attributes=merged))
        return object.__new__(type(self)).ir_fill(
            head,
            self.operands,
            self.regions,
            self.successors,
            location or self.location,
            self.names if names is None else as_tuple(names),
            self.substitution,
        )

    @classmethod
    def verify(cls, op: Op) -> None:
        """Raise `Mismatch` if `op` breaks a rule that the declaration does not state.

        The verifier calls it only once `op` and all in it are as declared.
        """

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """What each result always equals, if that is a value that exists or a constant."""
        return None

    @classmethod
    def can_poison(cls, op: Op) -> bool:
        """Whether a result may be poison though no operand is."""
        return not cls.traits.constant

    @classmethod
    def infer_types(cls, op: Op) -> Sequence[Type] | None:
        """Its shape rule: what its operands, by their types or as constants, say of its results.

        It raises `Mismatch` if they contradict each other.
        """
        return None

    @classmethod
    def with_types(cls, op: Op, operands: Sequence[Value], types: Sequence[Type]) -> Draft:
        """A draft of `op` with these operands and result types, which say more than its own.

        Override it if more must change with them. It raises `Mismatch` at a contradiction.
        """
        head = op.head._replace(types=tuple(types))
        return Draft.__new__(Draft).ir_fill(head, tuple(operands), op.regions, op.successors)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        """`traits.may_trap` for one op: a division by the constant 2 cannot."""
        return cls.traits.may_trap

    @classmethod
    def normalize(cls, head: Head) -> Head:
        return _normalized(cls.ir_schema, head)

    @classmethod
    def parse(cls, p: Parser) -> ParsedOp | Task[ParsedOp]:
        """Read what follows the op's name."""
        assert cls._syntax is not None
        return cls._syntax.parse(p)

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None] | None:
        """Write what follows the op's name."""
        assert cls._syntax is not None
        return cls._syntax.print(p, op)

    @classmethod
    def printable(cls, op: Op) -> bool:
        """Whether `op` is as declared, and its custom text would read back the same."""
        schema, head = cls.ir_schema, op.head
        if not cls.has_syntax or not _fits(schema, head, tuple(v.type for v in op.operands)):
            return False
        try:
            schema.regions.split(op.regions, head)
            schema.successors.split(op.successors, head)
        except Mismatch:
            return False
        return cls._syntax is None or cls._syntax.keeps(op)


def _quick_operand(index: int) -> property:
    return property(lambda draft: draft.operands[index])


# So that the patterns that match ops match drafts too.
for _index in range(QUICK_OPERANDS):
    setattr(OpDef, f"_operand{_index}", _quick_operand(_index))


def _overridden(cls: type[OpDef]) -> set[str]:
    return {name for base in cls.__mro__[: cls.__mro__.index(OpDef)] for name in vars(base)}


def _compile_and_init(self: OpDef, *arguments: Any, **named: Any) -> None:
    """Stands in for an op's `__init__` until its first use, to keep imports quick."""
    initialise = self._builder.compile()
    type(self).__init__ = initialise  # type: ignore[method-assign]
    initialise(self, *arguments, **named)


_normalized = lru_cache(4096)(Schema.normalize)


@lru_cache(4096)
def _fits(schema: Schema, head: Head, operand_types: tuple[Type, ...]) -> bool:
    try:
        schema.check(head, operand_types)
    except Mismatch:
        return False
    return True
