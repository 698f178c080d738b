"""The rows of the table: what is set beside what, and the target."""

import sys
from typing import NamedTuple

from jobs import Job
from workloads import Input

PER_OP, PER_NODE, MEMORY_PER_OP = "µs per op", "µs per node", "bytes per op"
SMALL = 8_000
GREEDY = 3 if sys.version_info < (3, 14) else 2.5  # xDSL gains more from the newer Python
NO_MORE = 1.1  # "no more than at a tenth of the size", with room for noise


class Figure(NamedTuple):
    job: Job
    unit: str
    label: str = ""


class Row(NamedTuple):
    """Of rows with one title, the table shows the worst."""

    title: str
    ours: Figure
    other: Figure
    faster: float | None = None
    """The target, as a least ratio of the other figure to ours."""
    within: float | None = None
    """The target, as a greatest ratio of our figure to the other."""
    finishes: bool = False
    """The target is to finish at all."""
    limit: float | None = None
    """The target, as a greatest value of our figure."""


def job(work: str, input: Input, shows_growth: bool = False) -> Job:
    """Stratagem's."""
    engine = "Stratagem on trees" if input.is_tree else "Stratagem"
    special = {"command": "stratagem opt", "simplify": "Stratagem on text"}
    special |= dict.fromkeys(["saturate", "saturate, reordering"], "Stratagem, saturating")
    return Job(special.get(work, engine), work, input, shows_growth)


def beside(peer: str, title: str, work: str, input: Input, unit: str, **target: float) -> Row:
    theirs = Figure(Job(peer, work, input), unit, peer.removesuffix(" on text"))
    return Row(title, Figure(job(work, input), unit), theirs, **target)


def with_equations(row: Row) -> Row:
    """The row, with our rules written as equations."""
    ours = row.ours._replace(job=row.ours.job._replace(work=f"{row.ours.job.work}, equations"))
    return row._replace(title=f"{row.title}, with equations", ours=ours)


def at_two_sizes(title: str, work: str, input: Input, faster: float) -> list[Row]:
    """Beside xDSL, which costs less for each op of a small input."""
    rows = [beside("xDSL", title, work, input, PER_OP, faster=faster)]
    if input.size > SMALL:
        title, input = f"{title}, at {SMALL:,} ops", input._replace(size=SMALL)
        rows.append(beside("xDSL", title, work, input, PER_OP, faster=faster))
    return rows


def against(base: str, title: str, work: str, input: Input, within: float) -> Row:
    """Beside another work of our own."""
    unit = PER_NODE if input.is_tree else PER_OP
    other = Figure(job(base, input), unit, base)
    return Row(title, Figure(job(work, input), unit), other, within=within)


def scaled(title: str, work: str, small: Input, unit: str, within: float, name: str = "") -> Row:
    """Beside the same work on a tenth of the input. With a stage's `name`, it shows growth."""
    ours = Figure(job(work, small._replace(size=10 * small.size), bool(name)), unit, name)
    other = Figure(job(work, small, bool(name)), unit, f"at {small.size:,}")
    return Row(title, ours, other, within=within)


def growth(input: Input, *works: str) -> list[Row]:
    return [
        scaled(f"{what} for `{input._replace(size=10 * input.size)}`", work, input, unit, 15, work)
        for what, unit in (("time", "s"), ("peak memory", "MiB"))
        for work in works
    ]


def rows(size: int) -> dict[str, list[Row]]:
    """By the names that `--only` takes."""
    arith, single, chain, expr = (
        Input(kind, size) for kind in ("arith", "single", "chain", "expr")
    )
    tenth, peano, small = Input("arith", size // 10), Input("peano", 20), Input("arith", 20)
    stages = "parse", "verify", "print", "greedy", "canonicalize", "cse"
    model = Input("transformer", 24)
    dense, long = Input("dense", 3 * size), Input("chain", 10 * size)
    folded = Figure(job("greedy", long, shows_growth=True), MEMORY_PER_OP)
    parsed = Figure(job("parse", long, shows_growth=True), MEMORY_PER_OP, "parse")
    short = Input("arith", min(size, SMALL))
    traced = Figure(job("a rewrite, traced", short), "µs")
    untraced = Figure(job("a rewrite", short), "µs", "no trace")
    simplifying = "`innermost` on `expr`"
    return {
        "parse": at_two_sizes("parse", "parse", arith, faster=20),
        "print": [beside("xDSL", "print", "print", arith, PER_OP, faster=3)],
        "greedy": [beside("xDSL", "`greedy`", "greedy", arith, PER_OP, faster=GREEDY)],
        "canonicalize": at_two_sizes("`canonicalize`", "canonicalize", arith, faster=8),
        "cse": at_two_sizes("`cse`", "cse", arith, faster=5),
        "command": [beside("mlir-opt", "the whole command", "command", arith, PER_OP, within=6)],
        "dense": [
            beside("mlir-opt", f"a list of {dense.size:,} floats", "command", dense, "ms", within=4)
        ],
        "trace": [Row("a streamed trace, for each rewrite", traced, untraced, limit=200)],
        "transformer": [beside("xDSL on text", "a JAX transformer", "simplify", model, "ms")],
        "try": [
            beside("xDSL", "try a rewrite and drop it", "try", arith, "µs", faster=10_000),
            scaled(f"the same, at {size:,} ops", "try", tenth, "µs", NO_MORE),
        ],
        "innermost": [
            beside("tinygrad", simplifying, "innermost", expr, PER_NODE, faster=1.5),
            beside("hand-written", simplifying, "innermost", expr, PER_NODE, within=3),
        ],
        "innermost-others": [
            beside(peer, simplifying, "innermost", expr, PER_NODE)
            for peer in ("SymPy", "MatchPy", "Maude")
        ],
        "normalize": [
            against("innermost", "`normalize` on `expr`", "normalize", expr, 4),
            against("greedy", "`normalize` on `arith --single`", "normalize", single, 4),
        ],
        "peano": [beside("Maude", "`peano 20`", "peano", peano, "ms", finishes=True)],
        "equations": [
            with_equations(
                beside("hand-written", simplifying, "innermost", expr, PER_NODE, within=1.2)
            ),
            with_equations(beside("tinygrad", "`peano 20`", "peano", peano, "ms", faster=1)),
        ],
        "commutative": [
            beside(
                "MatchPy", "cancelling in `sum 200`", "cancel", Input("sum", 200), "ms", faster=1
            )
        ],
        "peano-others": [
            beside(peer, "`peano 20`", "peano", peano, "ms")
            for peer in ("tinygrad", "hand-written", "SymPy", "MatchPy")
        ],
        "saturate": [
            beside("egglog", f"{title} on `{input}`", work, input, "ms", within=2)
            for title, work, input in [
                ("`saturate`", "saturate", Input("expr", size // 20)),
                ("`saturate` with reordering", "saturate, reordering", Input("expr", size // 100)),
            ]
        ],
        "rules": [
            against("greedy", "500 rules, `greedy`", "greedy, 500 rules", arith, 1.2),
            against(
                "innermost, 3 rules", "500 rules, `innermost`", "innermost, 500 rules", expr, 1.2
            ),
        ],
        "memory": [
            beside("xDSL", "memory", "parse", arith, MEMORY_PER_OP, within=0.5),
            scaled(f"a kept version, at {size:,} ops", "keep", tenth, "bytes", NO_MORE),
        ],
        "start-up": [beside("xdsl-opt", "start-up", "command", small, "ms", within=0.5)],
        "folding": [Row(f"folding `{long}`", folded, parsed, limit=1_288)],  # 1.2 GiB a million
        "growth-single": growth(single, *stages, "normalize"),
        "growth-chain": growth(chain, "parse", "verify", "print", "greedy", "cse"),
        "growth-expr": growth(expr, "innermost", "normalize"),
    }
