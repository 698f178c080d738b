"""The compound elements of a format: optional groups, `oilist`, and `custom` directives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import GeneratorType
from typing import TYPE_CHECKING, Any

from attrs import frozen

from ...core.trampoline import Task
from ..attributes import Type
from .elements import Element, Output, Parts, Pending, in_turn
from .errors import Mismatch
from .variables import Items, Variable

if TYPE_CHECKING:
    from ..text import Parser, Printer


@frozen(eq=False)
class Directive:
    """The Python behind `custom<Name>(...)`.

    `parse(parser, *refs)` returns a tuple with a value for each argument that is not a `ref`.
    `print(printer, *arguments)` writes them. Either is a generator if it handles a region.
    """

    parse: Callable[..., Sequence[Any] | Task[Sequence[Any]]]
    print: Callable[..., Pending]


def _print_arrow_types(p: Printer, types: Sequence[Type]) -> None:
    if types:
        p.write(f" -> ({', '.join(map(p.type, types))})")


ARROW_TYPES = Directive(lambda p: (p.arrow_types(),), _print_arrow_types)
"""`-> (types)`, or nothing if there are none. It writes its own space: put `` before it."""


class Compound(Element):
    def __init__(self, inner: Sequence[Element]) -> None:
        self.inner = inner
        self.fields = [field for element in inner for field in element.fields]
        self.templated = all(element.templated for element in inner)

    def present(self, parts: Parts) -> bool:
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

    def parse(self, p: Parser, parts: Parts) -> Pending:
        branch = self.then if self.first.ahead(p) else self.otherwise
        return in_turn(element.parse(p, parts) for element in branch) if branch else None

    def print(self, out: Output, parts: Parts) -> Pending:
        branch = self.then if self.anchor.present(parts) else self.otherwise
        return in_turn(element.print(out, parts) for element in branch)

    def keeps(self, parts: Parts) -> bool:
        if not self.anchor.present(parts):
            return _all_keep(self.otherwise, parts) and not _any_present(self.then, parts)
        visible = not self.first.fields or self.first.present(parts)
        return visible and _all_keep(self.then, parts) and not _any_present(self.otherwise, parts)


class OrderFree(Compound):
    """`oilist(a | b)`: optional clauses in any order, each starting with a literal."""

    def __init__(self, clauses: list[list[Element]]) -> None:
        super().__init__([element for clause in clauses for element in clause])
        self.clauses = clauses

    def parse(self, p: Parser, parts: Parts) -> Pending:
        def steps() -> Any:
            seen = []
            while clause := next((c for c in self.clauses if c[0].ahead(p)), None):
                if clause in seen:
                    raise Mismatch("has this clause twice")
                seen.append(clause)
                yield from (element.parse(p, parts) for element in clause)

        return in_turn(steps())

    def _printed(self, parts: Parts) -> list[Element]:
        return [e for clause in self.clauses if _any_present(clause, parts) for e in clause]

    def print(self, out: Output, parts: Parts) -> Pending:
        return in_turn(element.print(out, parts) for element in self._printed(parts))

    def keeps(self, parts: Parts) -> bool:
        return _all_keep(self._printed(parts), parts)


class Custom(Compound):
    def __init__(self, directive: Directive, arguments: list[tuple[Variable, bool]]) -> None:
        """Each argument comes with whether the directive parses it, or only refers to it."""
        self.directive = directive
        self.arguments = [variable for variable, _ in arguments]
        self.parsed = [variable for variable, parsed in arguments if parsed]
        self.referred = [variable for variable, parsed in arguments if not parsed]
        super().__init__(self.parsed)
        # Given a value, Python code could print anything about it.
        self.templated = not any(isinstance(variable, Items) for variable in self.arguments)

    def parse(self, p: Parser, parts: Parts) -> Pending:
        found = self.directive.parse(p, *(variable.get(parts) for variable in self.referred))
        if isinstance(found, GeneratorType):
            return self._await(found, parts)
        self._store(found, parts)
        return None

    def _await(self, task: Task[Sequence[Any]], parts: Parts) -> Task[None]:
        self._store((yield task), parts)

    def _store(self, values: Any, parts: Parts) -> None:
        for variable, value in zip(self.parsed, values, strict=True):
            variable.put(parts, value)

    def print(self, out: Output, parts: Parts) -> Pending:
        out.word()
        return self.directive.print(out.p, *(variable.get(parts) for variable in self.arguments))


def _any_present(elements: Sequence[Element], parts: Parts) -> bool:
    return any(element.present(parts) for element in elements)


def _all_keep(elements: Sequence[Element], parts: Parts) -> bool:
    return all(element.keeps(parts) for element in elements)
