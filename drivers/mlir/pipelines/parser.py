"""The parser for mlir-opt's pipeline syntax.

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
from .options import UnclosedError, skip
from .registry import NAME, PassDefinition, find_pass
from .stages import Pipeline, Stage, check_anchor, check_runs_on

_SPACE = " \t\r\n"
_MAX_DEPTH = 64


def parse_stages(text: str, anchor: str) -> list[Stage]:
    """Parse a list of stages for a pipeline on `anchor`."""
    parser = _Parser(text)
    stages = parser.stages(anchor, 0)
    parser.expect_end("expected ','")
    return stages


def parse_pipeline(text: str) -> Pipeline:
    parser = _Parser(text)
    start, anchor = parser.name(f"a pipeline, such as builtin.module({text.strip() or '...'})")
    if not parser.accept("("):
        parser.fail(
            f"a pipeline starts with the op that it runs on, as in builtin.module({text.strip()})",
            start,
        )
    found = parser.pipeline(start, anchor, 0)
    parser.expect_end("expected the end of the pipeline")
    return found


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def stages(self, anchor: str, depth: int) -> list[Stage]:
        found: list[Stage] = []
        more = self.peek() not in ("", ")")
        while more:
            start, name = self.name("the name of a pass or an op")
            if self.accept("("):
                found.append(self.pipeline(start, name, depth + 1))
            else:
                with self.errors_at(start):
                    definition = find_pass(name)
                    found.append(definition(**self.options(definition)))
                    check_runs_on(anchor, found[-1])
            more = self.accept(",")
        return found

    def pipeline(self, start: int, anchor: str, depth: int) -> Pipeline:
        if depth > _MAX_DEPTH:
            self.fail(f"pipelines nest at most {_MAX_DEPTH} deep", start)
        with self.errors_at(start):
            check_anchor(anchor)
        stages = self.stages(anchor, depth)
        if not self.accept(")"):
            self.fail(f"expected ',' or the ')' that ends '{anchor}('", self.at)
        return Pipeline(anchor, *stages)

    def options(self, definition: PassDefinition) -> dict[str, Any]:
        """Parse `{...}`. As in MLIR, a repeated option extends a list, or overrides a value."""
        known = {option.name: option for option in definition.options}
        values: dict[str, Any] = {}
        if not self.accept("{"):
            return values
        while not self.accept("}"):
            start, name = self.name("the name of an option, or '}'")
            if name not in known:
                problem = unknown(f"option of '{definition.name}'", name, known)
                if not problem.endswith("?"):
                    problem += f" (options: {', '.join(known) or 'none'})"
                self.fail(problem, start)
            option, text = known[name], ""
            if self.text.startswith("=", self.at):
                start = self.at + 1
                try:
                    self.at = skip(self.text, start, _SPACE + "}")
                except UnclosedError as error:
                    self.fail(str(error), error.offset)
                text = self.text[start : self.at]
            with self.errors_at(start):
                value = option.parse(text)
            earlier = values.get(option.keyword, ())
            values[option.keyword] = earlier + value if option.is_list else value
        return values

    def name(self, wanted: str) -> tuple[int, str]:
        self.peek()
        if not (found := NAME.match(self.text, self.at)):
            self.fail(f"expected {wanted}", self.at)
        self.at = found.end()
        return found.start(), found[0]

    def peek(self) -> str:
        while self.at < len(self.text) and self.text[self.at] in _SPACE:
            self.at += 1
        return self.text[self.at : self.at + 1]

    def accept(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def expect_end(self, message: str) -> None:
        if self.peek():
            self.fail(message, self.at)

    @contextmanager
    def errors_at(self, offset: int) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            raise self._error(str(error), offset) from error

    def fail(self, message: str, offset: int) -> NoReturn:
        raise self._error(message, offset) from None

    def _error(self, message: str, offset: int) -> ParseError:
        source = Source("<pipeline>", self.text)
        line, column = source.line_and_column(offset)
        return ParseError(message, source.name, line, column, source.excerpt(offset))
