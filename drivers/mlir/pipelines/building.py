"""Building pipelines from text or from Python values."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ....strategies.core import Strategy, StrategyLike, as_strategy, makes_strategies
from ....strategies.expression import Expression
from .parser import parse_pipeline, parse_stages
from .registry import PassDefinition, find_pass
from .stages import Pass, Pipeline, Stage, check_anchor


@makes_strategies
def pipeline(text: str, /, *stages: str | StrategyLike | PassDefinition) -> Pipeline:
    """`pipeline("func.func(canonicalize,cse)")`, or `pipeline("func.func", canonicalize, "cse")`.

    A stage is a pass, a nested pipeline for the op's children, text that lists those, or any other
    strategy. Invalid text raises `ParseError`. The pipeline fails on any op other than its anchor.
    """
    if not isinstance(text, str):
        raise TypeError(f"a pipeline starts with its text, or the name of an op, not {text!r}")
    if not stages:
        return parse_pipeline(text)
    check_anchor(text)
    return Pipeline(text, *(found for stage in stages for found in _stages(stage, text)))


def as_pass(strategy: Strategy) -> Pass:
    """The registered pass that equals `strategy`, or else a new pass named `str(strategy)`."""
    name = str(strategy)
    with suppress(LookupError, TypeError):
        if (known := find_pass(name.replace("_", "-"))()).strategy == strategy:
            return known
    return Pass(name, strategy, Expression(as_pass, "as_pass", (strategy,)), name, name, None)


def _stages(given: str | StrategyLike | PassDefinition, anchor: str) -> Iterator[Stage]:
    if isinstance(given, str):
        yield from parse_stages(given, anchor)
    elif isinstance(given, PassDefinition):
        yield given()
    else:
        yield given if isinstance(given, Stage) else as_pass(as_strategy(given))
