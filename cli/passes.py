"""The steps of `stratagem opt` that are passes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .. import drivers
from ..drivers.mlir.pipelines import library, pipeline
from ..drivers.mlir.pipelines.reading import read_stages
from ..drivers.mlir.pipelines.registry import PassDefinition
from ..drivers.mlir.pipelines.stages import ANY, Pass, Pipeline
from ..ir import ParseError
from ..strategies import Strategy
from ..strategies.core import as_strategy
from .names import Names
from .problems import UsageError

_Driver = Callable[[list[Strategy]], Strategy]

DRIVERS: dict[str, tuple[_Driver, str]] = {
    "apply-greedily": (lambda rules: drivers.greedy(rules), "apply rules until none matches"),
    "one-shot": (lambda rules: drivers.one_shot(rules), "offer each op to the rules once"),
    "apply-once": (library.first_match, "apply the first rule that matches"),
}
"""The passes whose flag takes no options, but any rules that the command can name."""

_FLAGS = {
    f"--{each.name}": each
    for each in vars(library).values()
    if isinstance(each, PassDefinition) and each.name not in DRIVERS
}


def add_flags(steps: Any) -> None:
    for flag, each in _FLAGS.items():
        read, help = partial(read_pass, each.name), each.summary.rstrip(".")
        steps.add_argument(
            flag, dest="steps", action="append_const", const=read, help=help[0].lower() + help[1:]
        )


def expand(arguments: Sequence[str]) -> list[str]:
    """`--NAME=OPTIONS` means `--pass=NAME{OPTIONS}`.

    If argparse knew that the flags may have a value, it would take the file after one for it.
    """
    split = (argument.partition("=") for argument in arguments)
    return [
        f"--pass={flag[2:]}{{{value}}}" if sign and flag in _FLAGS else flag + sign + value
        for flag, sign, value in split
    ]


def read_rules(driver: _Driver, text: str, names: Names) -> Strategy:
    rules: list[Strategy] = []
    for name in text.split(","):
        found = names[name.strip()]
        try:
            rules += map(as_strategy, found if isinstance(found, list | tuple) else [found])
        except TypeError as error:
            raise UsageError(f"{error}: use --strategy") from None
    return driver(rules)


def read_pipeline(text: str, names: Names) -> Strategy:
    return _read(pipeline, text)


def read_pass(text: str, names: Names) -> Strategy:
    return _read(_on_the_module, text)


def _on_the_module(text: str) -> Strategy:
    """A pass that is for other ops is nested, as in mlir-opt."""
    stages = [
        Pipeline(ANY, stage)
        if isinstance(stage, Pass) and not stage.admits("builtin.module")
        else stage
        for stage in read_stages(text, ANY)
    ]
    return stages[0] if len(stages) == 1 and type(stages[0]) is Pass else Pipeline(ANY, *stages)


def _read(read: Callable[[str], Strategy], text: str) -> Strategy:
    try:
        return read(text)
    except ParseError as error:
        place = f"line {error.line}, " * ("\n" in text) + f"column {error.column}"
        raise UsageError(f"in the pipeline, {place}: {error.message}\n{error.excerpt}") from None
