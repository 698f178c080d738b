"""One run of saturation: the iterations, their limits, and the calls of guards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from ...strategies.equations.equation import Equation
from .egraph import EGraph, Snapshot
from .extraction import Extraction
from .rewrites import Rewrite, Translation
from .terms import Terms, bare

_MATCHES_PER_NODE = 20
"""Most matches add nothing, so an iteration may have this many for each node of the limit."""


class Outcome(NamedTuple):
    best: Any
    limit: Literal["max_nodes", "max_iterations"] | None
    iterations: int
    nodes: int


def run(
    tree: Any, terms: Terms, equations: Sequence[Equation], max_nodes: int, max_iterations: int
) -> Outcome:
    terms.add(tree)
    translation = Translation(equations, terms)
    rewrites: list[Rewrite] = []
    asked: defaultdict[int, set[tuple[int, ...]]] = defaultdict(set)
    with TemporaryDirectory() as folder, closing(EGraph(terms, Path(folder))) as graph:

        def update() -> bool:
            """Tell egglog of new terms, and return whether they led to new rewrites."""
            for rewrite in (new := translation.new_rewrites()):
                graph.declare(len(rewrites), rewrite)
                rewrites.append(rewrite)
            graph.load()
            return bool(new)

        update()
        most, iterations = graph.size() + max_nodes, 0
        limit: Literal["max_nodes", "max_iterations"] | None = "max_iterations"
        while iterations < max_iterations:
            iterations += 1
            chosen = _affordable(graph.snapshot(), rewrites, _MATCHES_PER_NODE * most)
            is_complete, has_news = len(chosen) == len(rewrites), False
            if asking := [index for index in chosen if rewrites[index].answer]:
                graph.ask(asking)
                questions = _Questions(terms, graph.snapshot())
                for index in asking:
                    graph.answer(index, questions.answers(index, rewrites[index], asked[index]))
                has_news = update()
            if not (graph.apply(chosen) or has_news):
                limit = None if is_complete else "max_nodes"
                break
            if graph.size() > most:
                limit = "max_nodes"
                break
        best = bare(Extraction(terms, graph.snapshot()).improved(tree))
        return Outcome(best, limit, iterations, graph.size())


def _affordable(snapshot: Snapshot, rewrites: Sequence[Rewrite], allowance: int) -> list[int]:
    """The rewrites with the fewest matches. egglog cannot be stopped within an iteration."""
    chosen = []
    for count, index in sorted((snapshot.matches(r.left), i) for i, r in enumerate(rewrites)):
        if (allowance := allowance - count) >= 0:
            chosen.append(index)
    return sorted(chosen)


class _Questions:
    """The matches that wait for Python. A class is shown to it as its cheapest member."""

    def __init__(self, terms: Terms, snapshot: Snapshot) -> None:
        self._terms, self._snapshot = terms, snapshot
        self._extraction: Extraction | None = None
        leaves = sorted(snapshot.nodes(only_leaves=True), reverse=True)
        self._members = {
            eclass: terms.data[symbol] for symbol, _, eclass in leaves if symbol in terms.data
        }

    def answers(
        self, index: int, rewrite: Rewrite, asked: set[tuple[int, ...]]
    ) -> list[tuple[int, ...]]:
        """For `EGraph.answer`. It skips the arguments in `asked`, and adds the others to it."""
        assert rewrite.answer
        terms, members, rows = self._terms, self._members, self._snapshot.questions(index)
        if subtrees := {eclass for row in rows for eclass in row if eclass not in members}:
            found = self._extraction = self._extraction or Extraction(terms, self._snapshot)
            for eclass in sorted(subtrees, key=found.ranks.__getitem__):
                members[eclass] = terms.add(found.cheapest(eclass))
        new = sorted({tuple(map(members.__getitem__, row)) for row in rows} - asked)
        asked.update(new)
        return [
            (*row, *map(terms.add, results))
            for row in new
            if (results := rewrite.answer([bare(terms.values[term]) for term in row])) is not None
        ]
