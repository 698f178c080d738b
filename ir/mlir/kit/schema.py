"""An op's declaration as data, with type inference, normalisation and checking."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from ..attributes import Attribute, DictionaryAttr, Type
from ..store.nodes import Head
from . import fields as declare
from .errors import DeclarationError, Mismatch
from .fields import REQUIRED, Arity, Field, OperandField, Property, Span, Typed
from .layout import Layout, Sizes
from .relations import Inference, Relation, as_tuple, fixed

F = TypeVar("F")

FieldValues: TypeAlias = dict[str, Any]
"""By field name: the types of operands and results, and the attributes of properties."""


class Schema:
    def __init__(
        self,
        name: str,
        fields: Mapping[str, Field[Any, Any]],
        relations: Iterable[Relation],
        sizes: tuple[Sizes | None, Sizes | None] = (None, None),
        is_open: bool = False,
    ) -> None:
        """An op that `is_open` may have properties that it does not declare."""
        self.name, self.is_open = name, is_open
        self.fields = fields
        self.relations = tuple(relations)
        self.operands = Layout("operand", self._fields_of(OperandField), sizes[0])
        self.results = Layout("result", self._fields_of(declare.ResultField), sizes[1])
        self.regions = Layout("region", self._fields_of(declare.RegionField))
        self.successors = Layout("successor", self._fields_of(declare.SuccessorField))
        self.properties: list[Property[Any]] = self._fields_of(Property)
        self.segments = {self.operands.segments, self.results.segments} - {None}
        self.keys = {field.key for field in self.properties} | self.segments
        for relation in self.relations:
            for mentioned in relation.names:
                if not isinstance(fields.get(mentioned), Typed | Property):
                    raise DeclarationError(
                        f"a relation names '{mentioned}', which is no operand, result or property"
                    )
        steps = (step for relation in self.relations for step in relation.inferences)
        self.defaults = [step for step in steps if isinstance(fields[step.target], Property)]
        """How to compute each property whose default depends on the rest of the op."""

    def _fields_of(self, cls: type[F]) -> list[F]:
        return [field for field in self.fields.values() if isinstance(field, cls)]

    def plan(self, given: Iterable[str]) -> list[Inference]:
        """The steps that infer every type that follows from the types of the `given` fields."""
        known = {*given, *(field.name for field in self.properties)}
        usable = [step for step in self._inferences() if self._usable(step)]
        steps = []
        while step := next(
            (s for s in usable if s.target not in known and known.issuperset(s.sources)), None
        ):
            steps.append(step)
            known.add(step.target)
        return steps

    def _inferences(self) -> Iterable[Inference]:
        for field in (*self.operands, *self.results):
            if field.constraint.only is not None:
                yield fixed(field.name, field.constraint.only)
        for relation in self.relations:
            yield from relation.inferences

    def _usable(self, step: Inference) -> bool:
        def single(name: str) -> bool:
            field = self.fields[name]
            return not isinstance(field, Span) or field.arity is Arity.ONE

        # The number of operands is known, but that of variadic results is not.
        counted = single(step.target) or isinstance(self.fields[step.target], OperandField)
        return not step.spread or (counted and all(map(single, step.sources)))

    def infer(
        self, plan: Sequence[Inference], known: FieldValues, operands: Mapping[str, Any]
    ) -> None:
        """Run a `plan`, adding to `known`. `operands` is used only to count each field's values."""
        for step in self.defaults:
            found = self._compute(step, known)
            known[step.target] = found if known.get(step.target) is None else known[step.target]
        for step in plan:
            if step.spread:
                found = step.compute(*map(known.get, step.sources))
                target = self.fields[step.target]
                if isinstance(target, OperandField) and target.arity is not Arity.ONE:
                    found = target.pack([found] * len(as_tuple(operands.get(step.target))))
            else:
                found = self._compute(step, known)
            known[step.target] = found

    def _compute(self, step: Inference, known: FieldValues) -> Any:
        for source in step.sources:
            if isinstance(field := self.fields[source], Span) and source not in known:
                known[source] = field.pack([])  # the text left it out
            self._check_field(source, known.get(source))
        return step.compute(*map(known.get, step.sources))

    def stored(self, known: FieldValues) -> dict[str, Attribute]:
        """The properties of the op that `known` describes, by key."""
        found = {f.key: known[f.name] for f in self.properties if known.get(f.name) is not None}
        self.operands.record(known, found)
        self.results.record(known, found)
        return found

    def known(self, head: Head, operand_types: Sequence[Type]) -> FieldValues:
        found = self.operands.split(operand_types, head) | self.results.split(head.types, head)
        return found | {field.name: field.stored(head) for field in self.properties}

    def normalize(self, head: Head) -> Head:
        """Move inherent attributes into the properties and add defaults, as MLIR does."""
        if not self.keys or not isinstance(head.properties, DictionaryAttr | None):
            return head
        properties = dict(head.properties or {})
        attributes = dict(head.attributes)
        for key in [key for key in attributes if key in self.keys]:
            properties[key] = attributes.pop(key)
        for field in self.properties:
            value = properties.get(field.key, field.implied)
            if value is not None:
                properties[field.key] = field.kind.canonical(value)
        stored = DictionaryAttr(properties) if properties else None
        return Head(head.name, head.types, stored, DictionaryAttr(attributes))

    def check(self, head: Head, operand_types: Sequence[Type]) -> None:
        """Raise `Mismatch` unless this head and these operand types match the declaration."""
        if not isinstance(head.properties, DictionaryAttr | None):
            raise Mismatch("requires its properties to be a dictionary")
        for key in () if self.is_open else head.properties or ():
            if key not in self.keys:
                raise Mismatch(f"has no property '{key}'")
        for key in head.attributes:
            if key in self.keys:
                raise Mismatch(f"has '{key}' among its attributes, but that is a property")
        known = self.known(head, operand_types)
        for name, value in known.items():
            self._check_field(name, value)
        for relation in self.relations:
            values = [known[name] for name in relation.names]
            if not relation.holds(*values):
                found = ", ".join(f"{n}: {_show(v)}" for n, v in zip(relation.names, values))
                raise Mismatch(f"requires that {relation.summary}, but has {found}")

    def _check_field(self, name: str, value: Any) -> None:
        field = self.fields[name]
        if isinstance(field, Typed):
            for type_ in as_tuple(value):
                if not field.constraint.accepts(type_):
                    wanted = field.constraint.unmet(type_).summary
                    raise Mismatch(f"{field} must be {wanted}, not {type_}")
        elif isinstance(field, Property):
            if value is None and field.default is REQUIRED:
                raise Mismatch(f"requires {field}")
            if value is not None and not field.kind.accepts(value):
                raise Mismatch(f"{field} must be {field.kind.summary}, not {value}")


def _show(value: Any) -> str:
    return f"({', '.join(map(str, value))})" if isinstance(value, tuple) else str(value)
