"""All that is said to egglog, and read back from it.

Only numbers are sent: those of symbols and terms. Users' data stays in Python, with its meaning.
Terms go in as flat rows from a file, since egglog recurses on a nested expression, and takes far
longer over a command than over a row.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import itemgetter, mul
from pathlib import Path
from typing import Any, TypeAlias

from egglog import bindings

from .library import free
from .rewrites import Form, Rewrite
from .terms import Terms

EClass: TypeAlias = bindings.Value
ENode: TypeAlias = tuple[int, Sequence[EClass], EClass]
"""A symbol, the classes of its parts, and its own class."""


class EGraph:
    """A symbol that patterns may match has a table `S<symbol>`, and the others share `N<arity>`.

    `(Term n)` is the class of the term numbered n. A rewrite that needs Python lists its matches
    in `Ask<index>`, and fires on those that come back in `Answer<index>`.
    """

    def __init__(self, terms: Terms, folder: Path) -> None:
        self._egraph = bindings.EGraph(fact_directory=folder)
        self._terms, self._folder = terms, folder
        self._tables: list[str] = []
        self._loaded = self._rulesets = 0
        self._run("(sort T) (constructor Term (i64) T) (ruleset load)")

    def close(self) -> None:
        """egglog must free its graph in the thread that made it, which a traceback may leave."""
        free(vars(self).pop("_egraph"))

    def _run(self, program: str) -> list[Any]:
        return self._egraph.run_program(*self._egraph.parse_program(program))

    def _table(self, symbol: int, arity: int) -> str:
        is_named = symbol in self._terms.matchable
        if (name := f"S{symbol}" if is_named else f"N{arity}") not in self._tables:
            self._tables.append(name)
            row = f"(In{name} term symbol {' '.join(f'p{n}' for n in range(arity))})"
            parts = " ".join(f"(Term p{n})" for n in range(arity))
            node = f"({name} {'' if is_named else 'symbol'} {parts})"
            self._run(
                f"(constructor {name} ({'' if is_named else 'i64'}{' T' * arity}) T)"
                f"(relation In{name} (i64 i64{' i64' * arity}))"
                f"(rule ({row}) ((union (Term term) {node}) (delete {row})) :ruleset load)"
            )
        return name

    def _text(self, form: Form) -> str:
        if not isinstance(form, tuple):
            return form if isinstance(form, str) else f"(Term {form})"
        symbol, parts = form
        return f"({self._table(symbol, len(parts))} {' '.join(map(self._text, parts))})"

    def declare(self, index: int, rewrite: Rewrite) -> None:
        query, text = f"(= root {self._text(rewrite.left)})", f"(ruleset apply{index})"
        if isinstance(rewrite.right, str) and rewrite.right not in rewrite.results:
            # A rule whose result is None has not matched.
            query += f"(!= {rewrite.right} {self._text(self._terms.add(None))})"
        if rewrite.answer:
            known = [*rewrite.asked, *rewrite.results]
            ask = f"(Ask{index} {' '.join(rewrite.asked)})"
            text += (
                f"(relation Ask{index} ({' T' * len(rewrite.asked)})) (ruleset ask{index})"
                f"(rule ({query}) ({ask}) :ruleset ask{index})"
                # egglog skips an empty row, so there is a first column that says nothing.
                f"(relation Answer{index} (i64{' i64' * len(known)}))"
            )
            query += f"(Answer{index} 0 {' '.join(f't{n}' for n in known)})"
            query += "".join(f"(= {n} (Term t{n}))" for n in known)
        action = f"(union root {self._text(rewrite.right)})"
        self._run(f"{text} (rule ({query}) ({action}) :ruleset apply{index})")

    def _input(self, relation: str, rows: Iterable[Iterable[int]]) -> None:
        text = "\n".join(["\t".join(map(str, row)) for row in rows])
        (file := self._folder / "rows").write_text(text, "ascii")
        self._run(f'(input {relation} "rows")')
        file.unlink()  # to overwrite a file, some systems wait for the disk

    def load(self) -> None:
        """Add the terms that have been numbered since the last call."""
        rows, tables = self._terms.rows, defaultdict(list)
        for term in range(self._loaded, len(rows)):
            row = rows[term]
            tables[self._table(row[0], len(row) - 1)].append((term, *row))
        self._loaded = len(rows)
        for name, new in tables.items():
            self._input(f"In{name}", new)
        self._run("(run load 1)")

    def ask(self, indices: Iterable[int]) -> None:
        """Find the matches of these rewrites, for `Snapshot.questions`."""
        self._step(f"ask{index}" for index in indices)

    def answer(self, index: int, rows: Sequence[Sequence[int]]) -> None:
        """Let a rewrite fire where it has these terms for `asked`, with these for `results`."""
        if rows:
            self._input(f"Answer{index}", ((0, *row) for row in rows))

    def apply(self, indices: Iterable[int]) -> bool:
        """Fire these rewrites at all their matches, and return whether the graph has changed."""
        return self._step(f"apply{index}" for index in indices)

    def _step(self, rulesets: Iterable[str]) -> bool:
        self._rulesets += 1
        name = f"step{self._rulesets}"
        program = f"(unstable-combined-ruleset {name} {' '.join(rulesets)}) (run {name} 1)"
        return bool(self._run(program)[-1].report.updated)

    def size(self) -> int:
        sizes = dict(self._run("(print-size)")[0].sizes)
        return sum(sizes[name] for name in self._tables)

    def snapshot(self) -> Snapshot:
        return Snapshot(self)


class Snapshot:
    """The e-graph as it is now. Each table is read when it is first needed."""

    def __init__(self, graph: EGraph) -> None:
        self._graph, self._functions = graph, graph._egraph.freeze().functions
        self._tables: dict[str, tuple[list[list[EClass]], list[EClass]]] = {}

    def _table(self, name: str) -> tuple[list[list[EClass]], list[EClass]]:
        if name not in self._tables:
            rows = self._functions[name].rows
            self._tables[name] = [row.inputs for row in rows], [row.output for row in rows]
        return self._tables[name]

    def nodes(self, only_leaves: bool = False) -> Iterator[ENode]:
        number = self._graph._egraph.value_to_i64
        for name in self._graph._tables:
            if only_leaves and "T" in self._functions[name].input_sorts:
                continue
            inputs, outputs = self._table(name)
            if name.startswith("S"):
                yield from zip(repeat(int(name[1:])), inputs, outputs)
            else:
                yield from ((number(row[0]), row[1:], out) for row, out in zip(inputs, outputs))

    @cached_property
    def class_of(self) -> dict[int, EClass]:
        """The class of each term that has been loaded."""
        number = self._graph._egraph.value_to_i64
        return {number(row.inputs[0]): row.output for row in self._functions["Term"].rows}

    def questions(self, index: int) -> list[list[EClass]]:
        return self._table(f"Ask{index}")[0]

    def matches(self, form: Form) -> int:
        """How many matches a left side has, or more if it has data or repeats a variable."""
        return sum(self._matches_by_node(form)) if isinstance(form, tuple) else 1

    def _matches_by_node(self, form: Any) -> Iterable[int]:
        symbol, parts = form
        inputs, _ = self._table(f"S{symbol}")
        counts: Iterable[int] = repeat(1, len(inputs))
        for at, part in enumerate(parts):
            if isinstance(part, tuple):
                below = self._matches_by_class(part)
                counts = map(mul, counts, map(below.get, map(itemgetter(at), inputs), repeat(0)))
        return counts

    def _matches_by_class(self, form: Any) -> dict[EClass, int]:
        _, outputs = self._table(f"S{form[0]}")
        if tuple not in map(type, form[1]):
            return Counter(outputs)
        found: dict[EClass, int] = {}
        for eclass, count in zip(outputs, self._matches_by_node(form)):
            if count:
                found[eclass] = found.get(eclass, 0) + count
        return found
