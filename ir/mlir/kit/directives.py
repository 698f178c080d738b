"""The compound elements of a format: optional groups, `oilist`, and `custom` directives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import GeneratorType
from typing import Any

from attrs import frozen

from ...core.trampoline import Task
from ..attributes import Type
from ..attributes.regexes import regex
from ..text import Parser, Printer
from .elements import Element, OpParts, Output, Pending, run_steps
from .errors import Mismatch
from .variables import Items, PropertyValue, Variable

_TRAILING_COMMA = regex(r",(?=\s*>)")


@frozen(eq=False)
class Directive:
    """The Python implementation of `custom<Name>(...)` in an op's syntax.

    `parse(parser, *refs)` returns a tuple with a value for each argument that is not a `ref`.
    `print(printer, *arguments)` writes them. Each must be a generator if it handles a region.
    A property is passed as its attribute, and a string in the format as that string.
    """

    parse: Callable[..., Sequence[Any] | Task[Sequence[Any]]]
    print: Callable[..., Pending]
    round_trips: Callable[..., bool] | None = None
    """Given the arguments, whether their text can be parsed again. If not, the op is generic."""
    is_next: Callable[[Parser], bool] | None = None
    """Whether its text comes next. It needs this to start an optional group."""


def _print_arrow_types(p: Printer, types: Sequence[Type]) -> None:
    if types:
        p.write(f" -> ({', '.join(map(p.type, types))})")


ARROW_TYPES = Directive(lambda p: (p.arrow_types(),), _print_arrow_types)
"""An optional `-> (types)`. It prints its own leading space, so put `` before it."""


class Compound(Element):
    def __init__(self, inner: Sequence[Element]) -> None:
        self.inner = inner
        self.fields = [field for element in inner for field in element.fields]
        self.templated = all(element.templated for element in inner)

    def present(self, parts: OpParts) -> bool:
        return _any_present(self.inner, parts)


class Group(Compound):
    """`(then^) : (otherwise)?`"""

    def __init__(
        self, first: Element, anchor: Element, then: list[Element], otherwise: list[Element]
    ) -> None:
        super().__init__(then + otherwise)
        self.first = first
        self.anchor = anchor
        self.then = then
        self.otherwise = otherwise

    def parse(self, p: Parser, parts: OpParts) -> Pending:
        branch = self.then if self.first.is_next(p) else self.otherwise
        return run_steps(element.parse(p, parts) for element in branch) if branch else None

    def print(self, out: Output, parts: OpParts) -> Pending:
        branch = self.then if self.anchor.present(parts) else self.otherwise
        return run_steps(element.print(out, parts) for element in branch)

    def round_trips(self, parts: OpParts) -> bool:
        if not self.anchor.present(parts):
            return _all_round_trip(self.otherwise, parts) and not _any_present(self.then, parts)
        visible = not self.first.fields or self.first.present(parts)
        return (
            visible
            and _all_round_trip(self.then, parts)
            and not _any_present(self.otherwise, parts)
        )


class OIList(Compound):
    """`oilist(a | b)`: optional clauses in any order, each starting with a literal."""

    def __init__(self, clauses: list[list[Element]]) -> None:
        super().__init__([element for clause in clauses for element in clause])
        self.clauses = clauses

    def parse(self, p: Parser, parts: OpParts) -> Pending:
        def steps() -> Any:
            seen = []
            while clause := next((c for c in self.clauses if c[0].is_next(p)), None):
                if clause in seen:
                    raise Mismatch("has this clause twice")
                seen.append(clause)
                yield from (element.parse(p, parts) for element in clause)

        return run_steps(steps())

    def _printed(self, parts: OpParts) -> list[Element]:
        return [e for clause in self.clauses if _any_present(clause, parts) for e in clause]

    def print(self, out: Output, parts: OpParts) -> Pending:
        return run_steps(element.print(out, parts) for element in self._printed(parts))

    def round_trips(self, parts: OpParts) -> bool:
        return _all_round_trip(self._printed(parts), parts)


class Custom(Compound):
    def __init__(self, directive: Directive, arguments: list[tuple[Variable, bool]]) -> None:
        """Each argument has a flag: True if the directive parses it, False for a `ref`."""
        self.directive = directive
        self.arguments = [variable for variable, _ in arguments]
        self.parsed = [variable for variable, parsed in arguments if parsed]
        self.referred = [variable for variable, parsed in arguments if not parsed]
        super().__init__(self.parsed)
        self.can_peek = directive.is_next is not None
        # A directive that receives values could print anything about them.
        self.templated = not any(isinstance(variable, Items) for variable in self.arguments)

    def parse(self, p: Parser, parts: OpParts) -> Pending:
        found = self.directive.parse(p, *(variable.get(parts) for variable in self.referred))
        if isinstance(found, GeneratorType):
            return self._finish_parse(found, parts)
        self._store(found, parts)
        return None

    def is_next(self, p: Parser) -> bool:
        return self.directive.is_next is not None and self.directive.is_next(p)

    def round_trips(self, parts: OpParts) -> bool:
        test = self.directive.round_trips
        return test is None or test(*(variable.get(parts) for variable in self.arguments))

    def _finish_parse(self, task: Task[Sequence[Any]], parts: OpParts) -> Task[None]:
        self._store((yield task), parts)

    def _store(self, values: Any, parts: OpParts) -> None:
        for variable, value in zip(self.parsed, values, strict=True):
            variable.put(parts, value)

    def print(self, out: Output, parts: OpParts) -> Pending:
        out.word()
        return self.directive.print(out.p, *(variable.get(parts) for variable in self.arguments))


class Struct(Compound):
    """`struct(...)`: `key = value` for the parameters of a type or an attribute, in any order."""

    def __init__(self, values: Sequence[PropertyValue]) -> None:
        super().__init__(values)
        self.by_key = {value.field.key: value for value in values}

    def parse(self, p: Parser, parts: OpParts) -> None:
        left, more = dict(self.by_key), not p.peek(">")
        while more:
            at, key = p.position, p.optional_keyword()
            if key not in left:
                p.error(f"expected one of {', '.join(left)}", at)
            p.expect("=")
            left.pop(key).parse(p, parts)
            more = not p.match(_TRAILING_COMMA) and bool(left) and p.accept(",")

    def print(self, out: Output, parts: OpParts) -> None:
        shown = [(key, value) for key, value in self.by_key.items() if value.present(parts)]
        for index, (key, value) in enumerate(shown):
            for literal in [","] * bool(index) + [key, "="]:
                out.literal(literal)
            value.print(out, parts)


def _any_present(elements: Sequence[Element], parts: OpParts) -> bool:
    return any(element.present(parts) for element in elements)


def _all_round_trip(elements: Sequence[Element], parts: OpParts) -> bool:
    return all(element.round_trips(parts) for element in elements)
