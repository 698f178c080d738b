"""The steps of `stratagem opt` that are passes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..drivers.pipelines import library, pipeline
from ..drivers.pipelines.reading import read_stages
from ..drivers.pipelines.registry import PassDefinition
from ..drivers.pipelines.stages import ANY, Pass, Pipeline
from ..ir import ParseError
from ..strategies import Strategy
from .names import Names
from .problems import UsageError

# Those that take groups have flags of their own, which can name single rules too.
_FLAGS = {
    f"--{each.name}": each
    for each in vars(library).values()
    if isinstance(each, PassDefinition) and all(o.name != "groups" for o in each.options)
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


def read_pipeline(text: str, names: Names) -> Strategy:
    return _read(pipeline, text)


def read_pass(text: str, names: Names) -> Strategy:
    return _read(_on_the_module, text)


def _on_the_module(text: str) -> Strategy:
    """A pass that is for other ops is nested, as in mlir-opt."""
    stages = [
        Pipeline(ANY, stage)
        if isinstance(stage, Pass) and not stage._admits("builtin.module")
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
