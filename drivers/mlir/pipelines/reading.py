"""Reading mlir-opt's text for pipelines.

stages = [stage {"," stage}]
stage  = OP "(" stages ")" | PASS ["{" {OPTION ["=" VALUE]} "}"]
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from ....ir.mlir.attributes.source import Source
from ....ir.mlir.text.errors import ParseError
from ....strategies.groups import unknown
from .options import Unclosed, skip
from .registry import NAME, PassDefinition, find_pass
from .stages import Pipeline, Stage, check_anchor, check_fit

_SPACE = " \t\r\n"
_DEEPEST = 64


def read_stages(text: str, anchor: str) -> list[Stage]:
    """The stages that `text` lists, for a pipeline on `anchor`."""
    reader = _Reader(text)
    stages = reader.stages(anchor, 0)
    reader.finish("expected ','")
    return stages


def read_pipeline(text: str) -> Pipeline:
    reader = _Reader(text)
    start, anchor = reader.name(f"a pipeline, such as builtin.module({text.strip() or '...'})")
    if not reader.takes("("):
        reader.refuse(
            f"a pipeline starts with the op that it runs on, as in builtin.module({text.strip()})",
            start,
        )
    found = reader.pipeline(start, anchor, 0)
    reader.finish("expected the end of the pipeline")
    return found


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def stages(self, anchor: str, depth: int) -> list[Stage]:
        found: list[Stage] = []
        more = self.peek() not in ("", ")")
        while more:
            start, name = self.name("the name of a pass or an op")
            if self.takes("("):
                found.append(self.pipeline(start, name, depth + 1))
            else:
                with self.blaming(start):
                    definition = find_pass(name)
                    found.append(definition(**self.options(definition)))
                    check_fit(anchor, found[-1])
            more = self.takes(",")
        return found

    def pipeline(self, start: int, anchor: str, depth: int) -> Pipeline:
        if depth > _DEEPEST:
            self.refuse(f"pipelines nest at most {_DEEPEST} deep", start)
        with self.blaming(start):
            check_anchor(anchor)
        stages = self.stages(anchor, depth)
        if not self.takes(")"):
            self.refuse(f"expected ',' or the ')' that ends '{anchor}('", self.at)
        return Pipeline(anchor, *stages)

    def options(self, definition: PassDefinition) -> dict[str, Any]:
        """As in MLIR, a repeated option adds to a list, and replaces any other value."""
        known = {option.name: option for option in definition.options}
        values: dict[str, Any] = {}
        if not self.takes("{"):
            return values
        while not self.takes("}"):
            start, name = self.name("the name of an option, or '}'")
            if name not in known:
                problem = unknown(f"option of '{definition.name}'", name, known)
                if not problem.endswith("?"):
                    problem += f" (options: {', '.join(known) or 'none'})"
                self.refuse(problem, start)
            option, text = known[name], ""
            if self.text.startswith("=", self.at):
                start = self.at + 1
                try:
                    self.at = skip(self.text, start, _SPACE + "}")
                except Unclosed as error:
                    self.refuse(str(error), error.offset)
                text = self.text[start : self.at]
            with self.blaming(start):
                value = option.read(text)
            earlier = values.get(option.keyword, ())
            values[option.keyword] = earlier + value if option.is_list else value
        return values

    def name(self, wanted: str) -> tuple[int, str]:
        self.peek()
        if not (found := NAME.match(self.text, self.at)):
            self.refuse(f"expected {wanted}", self.at)
        self.at = found.end()
        return found.start(), found[0]

    def peek(self) -> str:
        while self.at < len(self.text) and self.text[self.at] in _SPACE:
            self.at += 1
        return self.text[self.at : self.at + 1]

    def takes(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def finish(self, otherwise: str) -> None:
        if self.peek():
            self.refuse(otherwise, self.at)

    @contextmanager
    def blaming(self, offset: int) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            raise self._error(str(error), offset) from error

    def refuse(self, message: str, offset: int) -> NoReturn:
        raise self._error(message, offset) from None

    def _error(self, message: str, offset: int) -> ParseError:
        source = Source("<pipeline>", self.text)
        line, column = source.line_and_column(offset)
        return ParseError(message, source.name, line, column, source.excerpt(offset))
