"""What the comparison needs of an engine, and where each one is."""

import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple

MLIR_OPT = os.environ.get("MLIR_OPT", "mlir-opt-22")

Work = Callable[[Any], Any]


class Engine(NamedTuple):
    load: Callable[[str], Any]
    """From text to the engine's own form. This is the work called "parse"."""
    show: Callable[[Any], str]
    """From a result back to text, off the clock."""
    works: dict[str, Work | list[Work]]
    """Where there are several ways to do one, the fastest that finishes counts."""


class Measured(NamedTuple):
    """What a work returns if it takes its own figure."""

    result: Any
    seconds: float = 0.0
    bytes: float | None = None
    """None for the worker's own peak, which says nothing of work done in another process."""


def whole(engine: Engine, simplify: Work) -> Engine:
    """From text to text, in one process."""
    return Engine(str, str, {"simplify": lambda text: engine.show(simplify(engine.load(text)))})


def command(*arguments: str) -> Engine:
    """A whole process, from its start to its exit, which filters text."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def run(text: str) -> Measured:
        start = used()
        printed = subprocess.check_output(arguments, input=text, text=True)
        return Measured(printed, used() - start, bytes=0)

    return Engine(str, str, {"command": run})


PASSES = "--canonicalize", "--cse"
STRATAGEM_OPT = command(sys.executable, "-m", "stratagem.cli", "opt", "-", *PASSES)
XDSL_OPT = command(sys.executable, "-m", "xdsl.tools.xdsl_opt", "-p", "canonicalize,cse")
UPSTREAM_OPT = command(MLIR_OPT, "--mlir-disable-threading", *PASSES)  # threads cost CPU time

# Where each engine is defined, and the package or program that it needs.
ENGINES = {
    "Stratagem": ("with_stratagem:ENGINE", "stratagem"),
    "Stratagem on trees": ("with_stratagem_trees:ENGINE", "stratagem"),
    "Stratagem on text": ("with_stratagem:WHOLE", "stratagem"),
    "Stratagem, saturating": ("with_saturation:ENGINE", "egglog"),
    "stratagem opt": ("engines:STRATAGEM_OPT", "stratagem"),
    "xDSL": ("peers.xdsl:ENGINE", "xdsl"),
    "xDSL on text": ("peers.xdsl:WHOLE", "xdsl"),
    "xdsl-opt": ("engines:XDSL_OPT", "xdsl"),
    "mlir-opt": ("engines:UPSTREAM_OPT", MLIR_OPT),
    "tinygrad": ("peers.tinygrad:ENGINE", "tinygrad"),
    "SymPy": ("peers.sympy:ENGINE", "sympy"),
    "MatchPy": ("peers.matchpy:ENGINE", "matchpy"),
    "Maude": ("peers.maude:ENGINE", "maude"),
    "egglog": ("peers.egglog:ENGINE", "egglog"),
    "hand-written": ("peers.handwritten:ENGINE", "stratagem"),
}


def is_peer(engine: str) -> bool:
    return not engine.lower().startswith("stratagem")


@cache
def version(engine: str) -> str | None:
    """None if the engine is not installed."""
    _, needs = ENGINES[engine]
    if needs in (MLIR_OPT, "maude"):
        banner = shutil.which(needs) and subprocess.check_output([needs, "--version"], text=True)
        return banner and next(iter(re.findall(r"\d+\.[\d.]+", banner)), "of unknown version")
    try:
        return metadata.version(needs)
    except metadata.PackageNotFoundError:
        return None
