"""The figures, as Markdown and as a plot."""

import math
import platform
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pyrsistent

from agreement import meaning_of
from engines import is_peer, version
from jobs import GROWTH_RUNS, Job, Settings
from rows import MEMORY_PER_OP, PER_NODE, PER_OP, Figure, Row
from worker import Outcome
from workloads import count_ops

TIMES = {"s": 1, "ms": 1e3, "µs": 1e6, PER_OP: 1e6, PER_NODE: 1e6}
SIZES = {"MiB": 2**-20, "bytes": 1, MEMORY_PER_OP: 1}
PEERS = "xDSL", "mlir-opt", "tinygrad", "SymPy", "MatchPy", "Maude", "egglog"


class Line(NamedTuple):
    """A row with its figures, or with the reason that one is missing."""

    row: Row
    ours: float | str
    other: float | str

    @property
    def cost(self) -> float | None:
        """Our figure as a multiple of the other."""
        known = all(type(figure) is float and figure > 0 for figure in (self.ours, self.other))
        return self.ours / self.other if known else None

    @property
    def ratio(self) -> str:
        if (cost := self.cost) is None:
            return ""
        if self.row.faster or (cost < 1 and not self.row.within):
            return f"{number(1 / cost)} times as fast"
        return f"{number(cost)} times the {'time' if self.row.ours.unit in TIMES else 'memory'}"

    @property
    def verdict(self) -> tuple[str, str]:
        """The target, and whether it is met."""
        row, cost = self.row, self.cost
        if row.faster:
            target, met = f"at least {row.faster:,}", cost and cost * row.faster <= 1
        elif row.within:
            target, met = f"at most {row.within}", cost and cost <= row.within
        elif row.limit:
            target, met = f"at most {row.limit:,} {row.ours.unit}", cost and self.ours <= row.limit
        elif row.finishes:
            target, met = "finishes", not isinstance(self.ours, str)
        else:
            return "", ""
        return target, "*unknown*" if met is None else "yes" if met else "**no**"


def lines(rows: list[Row], outcomes: dict[Job, Outcome], seed: int) -> list[Line]:
    def value(figure: Figure) -> float | str:
        job, unit, outcome = figure.job, figure.unit, outcomes[figure.job]
        if outcome.error:
            return outcome.error.partition(":")[0]
        amount = outcome.seconds * TIMES[unit] if unit in TIMES else outcome.bytes * SIZES[unit]
        return amount / (job.input.items(seed) if " per " in unit else 1.0)

    every = (Line(row, value(row.ours), value(row.other)) for row in rows)
    rivals = groupby(every, lambda line: (line.row.title, line.row.other.label))
    return [max(group, key=lambda line: line.cost or math.inf) for _, group in rivals]


def number(x: float) -> str:
    return f"{x:,.0f}" if x >= 99.95 else f"{x:#.3g}"


def cells(line: Line) -> list[str]:
    def cell(figure: Figure, value: float | str) -> str:
        shown = f"*{value}*" if isinstance(value, str) else f"{number(value)} {figure.unit}"
        return f"{figure.label}: {shown}" if figure.label else shown

    figures = cell(line.row.ours, line.ours), cell(line.row.other, line.other)
    return [line.row.title, *figures, line.ratio, *line.verdict]


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return named[1] if named else platform.processor() or platform.machine()


def markdown(lines: list[Line], outcomes: dict[Job, Outcome], settings: Settings) -> str:
    build = "C" if type(pyrsistent.pvector()).__module__ != "pyrsistent._pvector" else "pure-Python"
    peers = ", ".join(f"{peer} {version(peer) or '*not installed*'}" for peer in PEERS)
    text = [
        f"{platform.python_implementation()} {platform.python_version()} with pyrsistent's {build}"
        f" build, on {processor()}.\n{peers}.",
        f"Size {settings.size:,}, seed {settings.seed}, least of {settings.runs}"
        f" ({min(settings.runs, GROWTH_RUNS)} at both sizes for growth, and 1 for a slow peer).",
        "",
        "| work | Stratagem | beside | ratio | target | met |",
        "|---|--:|--:|--:|--:|:-:|",
        *(f"| {' | '.join(cells(line))} |" for line in lines),
    ]
    if left := list(ops_left(lines, outcomes, settings.seed)):
        text += ["", "| work | ops before | left by Stratagem | by the peer |", "|---|--:|--:|--:|"]
    return "\n".join(text + left)


def ops_left(lines: list[Line], outcomes: dict[Job, Outcome], seed: int) -> Iterator[str]:
    """How much each side simplified, where that may differ."""
    for row, _, _ in lines:
        jobs = row.ours.job, row.other.job
        texts = [outcomes[job].text for job in jobs]
        if not meaning_of(jobs[0]) and is_peer(jobs[1].engine) and all(texts):
            before, ours, theirs = map(count_ops, [jobs[0].input.text(seed), *texts])
            yield f"| {row.title} | {before:,} | {ours:,} | {row.other.label}: {theirs:,} |"


def plot(lines: list[Line], path: Path) -> None:
    """Our speed as a multiple of each peer's, in colours that suit a light page and a dark one."""
    import matplotlib.pyplot as plt

    shown = [
        line
        for line in lines
        if line.cost and line.row.ours.unit in TIMES
        if is_peer(line.row.other.job.engine)
    ]
    grey, blue, orange = "#7d8590", "#2f81d6", "#d9822b"
    inks = "text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "performance", "font.size": 10}
    plt.rcParams |= dict.fromkeys(inks, grey)
    figure, axes = plt.subplots(figsize=(8, 1 + 0.3 * len(shown)), layout="constrained")
    speeds = [1 / line.cost for line in shown]
    colours = [blue if speed >= 1 else orange for speed in speeds]
    axes.barh(range(len(shown)), [speed - 1 for speed in speeds], 0.65, left=1, color=colours)
    for y, speed in enumerate(speeds):
        label = (
            f"{number(speed)} times as fast"
            if speed >= 1
            else f"{number(1 / speed)} times the time"
        )
        axes.annotate(label, (max(speed, 1), y), (5, 0), textcoords="offset points", va="center")
    names = [f"{line.row.title.replace('`', '')}, beside {line.row.other.label}" for line in shown]
    axes.set_yticks(range(len(shown)), names)
    axes.set(
        xscale="log",
        xlim=(min(1, *speeds) / 2, max(1, *speeds) * 200),
        ylim=(len(shown) - 0.4, -0.6),
    )
    axes.set_xlabel("Stratagem's speed, where the peer's is 1 (log scale)")
    axes.axvline(1, color=grey, linewidth=0.8)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    axes.minorticks_off()
    figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
