"""`OpDef`: one class declares an op, builds it and matches it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from importlib import import_module
from inspect import Signature, signature
from itertools import takewhile
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, dataclass_transform

from ...core.trampoline import Task
from ..attributes import DictionaryAttr, Location, Type
from ..attributes.base import attribute_cache
from ..ssa.drafts import Draft
from ..ssa.op import Op
from ..ssa.patterns import QUICK_OPERANDS, expose_field
from ..ssa.value import Value
from ..store import registry
from ..store.nodes import Head, OpNode
from ..store.registry import Effect, Traits
from ..store.version import Program
from ..text import ParsedOp, Parser, Printer
from . import fields as declare
from .directives import Directive
from .errors import DeclarationError, Mismatch
from .fields import Arity, Field, OperandField, Property, ResultField
from .layout import Sizes
from .relations import Relation, as_tuple
from .schema import Schema
from .syntax import Syntax

if TYPE_CHECKING:
    from .builder import Builder

_Base = Draft

# mypy takes the name MYPY to be true, so only pyright reads these declarations.
MYPY = False
if TYPE_CHECKING:
    if not MYPY:
        # pyright skips a class pattern as unreachable unless the class derives from its subject's.
        class _Base(Op, Value, Draft):
            result: Any  # a field may have this name

        # If it saw the field specifiers, it would reject every field that has no annotation.
        declare: Any = None

Folded: TypeAlias = "Value | Draft | Sequence[Value | Draft] | None"
"""A fold's outcome: an existing value or a constant's draft for each result, or None."""


class _Deferred:
    """Stands for a class attribute that `define` sets."""

    def __init__(self, name: str, define: Callable[[], None]) -> None:
        self.name, self.define = name, define

    def __get__(self, instance: object, owner: type) -> Any:
        self.define()
        return getattr(owner, self.name)


class _Pattern(type):
    """Makes `isinstance` and class patterns match a definition's `Op`s and their results."""

    op_name: str
    _simplifications: tuple[Any, ...] = ()
    _rules_module = ""

    def ir_load_rules(cls) -> None:
        if cls._rules_module:  # see `defer_rules`
            import_module(cls._rules_module)  # which also waits for a thread that is importing it

    @property
    def simplifications(cls) -> tuple[Any, ...]:
        cls.ir_load_rules()
        return cls._simplifications

    @simplifications.setter
    def simplifications(cls, rules: tuple[Any, ...]) -> None:
        cls.ir_load_rules()  # or they would be added to these later
        cls._simplifications = rules

    @property
    def __signature__(cls: Any) -> Signature:
        """For `help`, since a builder is generated only when it is first called."""
        init = cls._builder.compile() if cls.__init__ is _compile_and_init else cls.__init__
        return signature(partial(init, None))

    def __instancecheck__(cls, instance: Any) -> bool:
        kind = type(instance)
        if (kind is not Op and kind is not Value) or cls is OpDef:
            return super().__instancecheck__(instance)
        node = instance.ir_version.content(instance.ir_slot)
        if type(node) is not OpNode:
            # Only an op's first result shares its node.
            node = instance.op if kind is Value else None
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
class OpDef(_Base, metaclass=_Pattern):
    """The base class of op definitions. Calling a subclass builds a draft of its op.

    A subclass with a `name` defines that op. One without is a family, whose subclasses inherit its
    fields, traits, syntax, relations and directives. An op that no `syntax` string can describe
    overrides `parse` and `print`, and also `printable` if its text can lose information. To
    customise the builder, write an `__init__` that calls `ir_build`.

    An op with several variadic operands stores their sizes in a property. `operand_sizes="equal"`
    gives each the same size instead, and `"stored"` stores the size even of a single one.
    `result_sizes` does the same for results.

    Only type checkers read the class keywords `init` and `match_args`. Pass `init=False` to inherit
    a family's own `__init__`, and `match_args=False` above or below an explicit `__match_args__`.
    """

    op_name: ClassVar[str] = ""
    traits: ClassVar[Traits] = registry.UNKNOWN
    fields: ClassVar[Mapping[str, Field[Any, Any]]] = {}
    default_dialect: ClassVar[str | None] = None
    """The dialect whose ops may omit their prefix inside this op's regions."""
    parents: ClassVar[tuple[str, ...]] = ()
    """The names of the ops that may directly contain this one. If empty, any op may."""
    has_syntax: ClassVar[bool] = False
    templated: ClassVar[bool] = False
    """Whether its custom text depends only on its head and its operands' types and names."""
    simplifications: ClassVar[Any] = property(lambda draft: type(draft).simplifications)
    """The rules that `canonicalize` tries on this op, added by `drivers.simplifies`."""

    ir_folds_only_constants: ClassVar[bool] = False
    """Whether `fold` always returns None unless it has operands, and all are constants."""
    ir_keeps_templates: ClassVar[bool] = False
    """Whether it may be `templated` although it overrides `parse` or `print`. Not inherited."""
    ir_is_open: ClassVar[bool] = False
    """Whether it was generated, and so may be completed by a subclass: see `GeneratedOp`."""
    _options: ClassVar[dict[str, Any]] = {}
    _sizes: ClassVar[tuple[Sizes | None, Sizes | None]] = None, None
    _has_own_match_args: ClassVar[bool] = False
    ir_format: ClassVar[str | None] = None
    _relations: ClassVar[tuple[Relation, ...]] = ()
    _directives: ClassVar[Mapping[str, Directive]] = {}
    ir_schema: ClassVar[Schema]
    _syntax: ClassVar[Syntax | None] = None
    _builder: ClassVar[Builder]

    if TYPE_CHECKING:
        # A class pattern narrows an `Op` or a `Value` to a common subclass with this class. mypy
        # skips the case as unreachable unless their shared members have compatible types.
        @property
        def operands(self) -> tuple[Value, ...]: ...  # type: ignore[override]
        @property
        def results(self) -> tuple[Any, ...]: ...
        @property
        def regions(self) -> tuple[Any, ...]: ...  # type: ignore[override]
        @property
        def successors(self) -> tuple[Any, ...]: ...  # type: ignore[override]
        @property
        def location(self) -> Any: ...  # type: ignore[override]

    def __init_subclass__(
        cls,
        name: str = "",
        traits: Traits | None = None,
        syntax: str | None = None,
        relations: Iterable[Relation] = (),
        directives: Mapping[str, Directive] | None = None,
        default_dialect: str | None = None,
        parents: str | Iterable[str] = (),
        operand_sizes: Sizes | None = None,
        result_sizes: Sizes | None = None,
        init: bool = True,
        match_args: bool = True,
    ) -> None:
        if cls.op_name and not cls.ir_is_open:
            raise DeclarationError(f"'{cls.op_name}' is an op: only a family can be derived from")
        cls.ir_load_rules()  # now, or a rule for the base class would take this op in too
        for base in takewhile(lambda base: "_simplifications" not in vars(base), cls.__mro__):
            if isinstance(listed := vars(base).get("simplifications"), tuple | list):
                cls._simplifications = tuple(listed)
                break
        options = {
            "traits": traits,
            "syntax": syntax,
            "relations": tuple(relations),
            "directives": directives,
            "default_dialect": default_dialect,
            "parents": (parents,) if isinstance(parents, str) else tuple(parents),
            "operand_sizes": operand_sizes,
            "result_sizes": result_sizes,
        }
        cls._options = {key: value for key, value in options.items() if value or value == ""}
        cls._configure(name or cls.op_name, **cls._options)

    @classmethod
    def _configure(cls, name: str, /, **options: Any) -> None:
        """Apply the options of a `class` statement, and define the op if there is a `name`."""
        cls.traits = options.get("traits", cls.traits)
        cls.default_dialect = options.get("default_dialect", cls.default_dialect)
        cls.parents = options.get("parents", cls.parents)
        cls.ir_format = options.get("syntax", cls.ir_format)
        cls._relations = (*cls._relations, *options.get("relations", ()))
        cls._directives = {**cls._directives, **options.get("directives", {})}
        cls._sizes = (
            options.get("operand_sizes", cls._sizes[0]),
            options.get("result_sizes", cls._sizes[1]),
        )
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
            if is_reserved(name) and not (name == "result" and isinstance(field, ResultField)):
                raise DeclarationError(f"a field cannot be called '{name}': all ops have that")
        # Copy the fields, since their positions differ between the members of a family.
        cls.fields = {name: copy(field) for name, field in {**cls.fields, **own}.items()}
        for name, field in cls.fields.items():
            field.owner = cls
            setattr(cls, name, field)
            expose_field(name)
        if "__match_args__" in vars(cls) or cls._has_own_match_args:
            cls._has_own_match_args = True
            return
        fixed = takewhile(
            lambda field: field.arity is Arity.ONE,
            (field for field in cls.fields.values() if isinstance(field, OperandField)),
        )
        quick = {field.name: f"_operand{n}" for n, field in zip(range(QUICK_OPERANDS), fixed)}
        matched = [n for n, f in cls.fields.items() if isinstance(f, OperandField | Property)]
        cls.__match_args__ = tuple(quick.get(name, name) for name in matched)  # type: ignore[attr-defined, misc]

    @classmethod
    def _define(cls, name: str) -> None:
        if "." not in name:
            raise DeclarationError("an op's name starts with its dialect's and a dot")
        cls.op_name = name
        custom = {"parse", "print"} & _overridden(cls)
        may_template = not custom or vars(cls).get("ir_keeps_templates", False)

        def read_fields() -> None:
            cls.ir_schema = Schema(name, cls.fields, cls._relations, cls._sizes, cls.ir_is_open)

        def read_format() -> None:
            cls._syntax = cls._compile_syntax(cls.ir_format or "")
            cls.templated = cls._syntax is not None and cls._syntax.templated and may_template

        cls._declare(read_fields, "ir_schema")
        cls._builder = _Deferred("_builder", cls._make_builder)  # type: ignore[assignment]
        if cls.ir_format is not None:
            cls._declare(read_format, "_syntax", "templated")
        elif len(custom) == 1:
            raise DeclarationError("without a syntax, it needs both `parse` and `print`")
        cls.has_syntax = vars(cls).get("_syntax") is not None or bool(custom)
        if not _has_own_init(cls):
            cls.__init__ = _compile_and_init  # type: ignore[method-assign]
        registry.register(name, cls)

    @classmethod
    def _declare(cls, read: Callable[[], None], *names: str) -> None:
        """`read` sets `names`: on first use for a built-in op, else now, since it may be wrong."""
        if cls.ir_is_open or not cls.__module__.startswith("stratagem."):
            read()
        else:
            for name in names:
                setattr(cls, name, _Deferred(name, read))

    @classmethod
    def _make_builder(cls) -> None:
        from .builder import Builder  # late, since reading and printing build no op

        cls._builder = Builder(cls.ir_schema)

    @classmethod
    def _compile_syntax(cls, text: str) -> Syntax | None:
        return Syntax(text, cls.ir_schema, cls._directives)

    def __init__(self, *arguments: Any, **named: Any) -> None:
        raise TypeError(f"{type(self).__name__} is a family of ops: build one of its members")

    def ir_build(self, **arguments: Any) -> None:
        """Fill this draft from an argument for each field, inferring and checking types."""
        self._builder.build(self, arguments)

    def _build(self, **arguments: Any) -> None:
        """The first release's name for `ir_build`, which subclasses may override."""
        self.ir_build(**arguments)

    def but(
        self,
        *,
        attributes: Mapping[str, object] | None = None,
        location: Location | None = None,
        names: Iterable[str | None] | None = None,
    ) -> Self:
        """A copy of this draft with more attributes, another location or other result names."""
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
        """Override to raise `Mismatch` if `op` breaks a rule that the fields cannot express.

        The verifier calls it only if `op` and everything in it match their declarations.
        """

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """Override to return the existing value or the constant that each result equals."""
        return None

    @classmethod
    def can_poison(cls, op: Op) -> bool:
        """Whether a result may be poison even though no operand is."""
        return not cls.traits.constant

    @classmethod
    def infer_types(cls, op: Op) -> Sequence[Type] | None:
        """Override to infer the result types from the operands' types and constant values.

        Raises `Mismatch` if the operands contradict each other.
        """
        return None

    @classmethod
    def with_types(cls, op: Op, operands: Sequence[Value], types: Sequence[Type]) -> Draft:
        """A draft of `op` with these operands and these more precise result types.

        Override it if other parts must change too. Raises `Mismatch` on a contradiction.
        """
        head = op.head._replace(types=tuple(types))
        return Draft.__new__(Draft).ir_fill(head, tuple(operands), op.regions, op.successors)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        """Refines `traits.may_trap` for one op: a division by the constant 2 cannot trap."""
        return cls.traits.may_trap

    @classmethod
    def own_effects(cls, op: Op) -> frozenset[Effect] | None:
        """Refines `traits.effects` for one op: it may write a memref, but be pure on tensors.

        The traits must still cover every op of this name. The op may not have been verified.
        """
        return cls.traits.effects

    @classmethod
    def ir_effects_at(cls, version: Program, slot: int) -> frozenset[Effect] | None:
        """`own_effects`, for the store, which has no handles."""
        return cls.own_effects(Op(version, slot))

    @classmethod
    def normalize(cls, head: Head) -> Head:
        """Move inherent attributes into the properties and add defaults, as MLIR does."""
        return _normalized(cls.ir_schema, head)

    @classmethod
    def parse(cls, p: Parser) -> ParsedOp | Task[ParsedOp]:
        """Parse the custom syntax after the op's name. It is a generator if there are regions."""
        assert cls._syntax is not None
        return cls._syntax.parse(p)

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None] | None:
        """Print the custom syntax after the op's name. It is a generator if there are regions."""
        assert cls._syntax is not None
        return cls._syntax.print(p, op)

    @classmethod
    def printable(cls, op: Op) -> bool:
        """Whether `op` matches its declaration and its custom syntax would round-trip."""
        schema, head = cls.ir_schema, op.head
        if not cls.has_syntax or not _matches_schema(
            schema, head, tuple(v.type for v in op.operands)
        ):
            return False
        try:
            schema.regions.split(op.regions, head)
            schema.successors.split(op.successors, head)
        except Mismatch:
            return False
        return cls._syntax is None or cls._syntax.round_trips(op)


# These let class patterns match drafts as well as ops.
for _index in range(QUICK_OPERANDS):
    setattr(OpDef, f"_operand{_index}", property(lambda draft, n=_index: draft.operands[n]))  # type: ignore[misc]


def defer_rules(package: str) -> None:
    """Import a built-in dialect's `rules` only when the simplifications of one of its ops are read.

    Reading and printing its ops then loads no strategies. Call this once the ops are defined.
    """
    for op in OpDef.__subclasses__():
        if op.__module__.startswith(f"{package}."):
            op._rules_module = f"{package}.rules"


def is_reserved(name: str) -> bool:
    """Whether every op has a member of this name, so that no field can have it."""
    return name == "self" or any(hasattr(other, name) for other in (OpDef, Op, Value))


def _overridden(cls: type[OpDef]) -> set[str]:
    return {name for base in cls.__mro__[: cls.__mro__.index(OpDef)] for name in vars(base)}


def _has_own_init(cls: type[OpDef]) -> bool:
    """Whether it has a hand-written `__init__`. If so, that becomes its builder."""
    for base in cls.__mro__[: cls.__mro__.index(OpDef)]:
        found = vars(base).get("__init__")
        if found and found is not _compile_and_init and not hasattr(found, "is_generated"):
            if base is not cls:
                cls.__init__ = found  # type: ignore[method-assign]
            return True
    return False


def _compile_and_init(self: OpDef, *arguments: Any, **named: Any) -> None:
    """Generate an op's real `__init__` on first use, which keeps importing a dialect fast."""
    initialise = self._builder.compile()
    vars(initialise).update(is_generated=True)
    type(self).__init__ = initialise  # type: ignore[method-assign]
    initialise(self, *arguments, **named)


_normalized = attribute_cache(Schema.normalize)


@attribute_cache
def _matches_schema(schema: Schema, head: Head, operand_types: tuple[Type, ...]) -> bool:
    try:
        schema.check(head, operand_types)
    except Mismatch:
        return False
    return True
