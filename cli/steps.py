"""The flags of `stratagem opt` that add a step, and the strategies that they stand for."""

from __future__ import annotations

from argparse import SUPPRESS
from collections.abc import Callable, Sequence
from functools import partial

from .. import drivers, strategies
from ..drivers.mlir.pipelines import library
from ..drivers.mlir.pipelines.parser import parse_stages
from ..drivers.mlir.pipelines.registry import PassDefinition, find_pass, known_passes
from ..drivers.mlir.pipelines.stages import ANY, Pass, Pipeline
from ..ir import ParseError
from ..ir.mlir.attributes.regexes import regex
from ..strategies import Strategy, choice
from ..strategies.core import as_strategy
from ..strategies.groups import unknown
from .errors import UnknownFlag, UsageError
from .flags import PASS_FLAG, Flags
from .names import Names

_Driver = Callable[[list[Strategy]], Strategy]

_DRIVERS: dict[str, tuple[_Driver, str]] = {
    "apply-greedily": (lambda rules: drivers.greedy(rules), "apply rules until none matches"),
    "one-shot": (lambda rules: drivers.one_shot(rules), "try the rules once on each op"),
    "apply-once": (
        lambda rules: strategies.apply_once(choice(*rules)),
        "apply the first rule that matches; fail if none does, unlike the pass apply-once",
    ),
}
"""Flags that take names of rules and groups, unlike the passes of the same names."""

_FLAGS = {
    f"--{each.name}": each
    for each in vars(library).values()
    if isinstance(each, PassDefinition) and each.name not in _DRIVERS
}
_SHAPE = regex(r"([0-9]{1,30}|\?)(x([0-9]{1,30}|\?))*")


def add_flags(flags: Flags) -> None:
    """Each flag appends a function from `Names` to a strategy, to be called after `--load`."""
    add = partial(flags.group("steps"), dest="steps")

    def step(flag: str, metavar: str, build: Callable[[str, Names], Strategy], help: str) -> None:
        add(flag, action="append", type=partial(partial, build), metavar=metavar, help=help)

    parse_pass = partial(_parse, _on_the_module)
    step("--strategy", "EXPR", _expression, "run a strategy, such as 'normalize(a | b)'")
    step("--pdl", "FILE", _pdl, "apply a file's PDL patterns greedily, with folding")
    step("--pdl-no-fold", "FILE", _pdl_no_fold, "the same, without folding")
    for name, (driver, help) in _DRIVERS.items():
        step(f"--{name}", "GROUP,...", partial(parse_rules, driver), help)
    step("--specialize", "F:SHAPE,...", parse_sizes, "set a function's argument shapes: 'f:4x?,_'")
    step("--pass-pipeline", "TEXT", _pipeline, "run 'builtin.module(cse)'")
    step("--mlir-opt", "PIPELINE", _upstream, "run upstream's passes, with mlir-opt")
    step("--pass", "NAME{OPTIONS}", parse_pass, "run any registered pass")
    step(PASS_FLAG, "FLAG", partial(_parse_pass_flag, flags), SUPPRESS)
    for flag, each in _FLAGS.items():
        help = each.summary[:1].lower() + each.summary[1:].rstrip(".")
        add(flag, action="append_const", const=partial(parse_pass, each.name), help=help)


def files_read(steps: Sequence[partial[Strategy]]) -> list[str]:
    """The files that these values of the flags will read."""
    return [each.args[0] for each in steps if each.func in (_pdl, _pdl_no_fold)]


def is_pass(name: str) -> bool:
    try:
        return bool(find_pass(name))
    except LookupError:
        return False


def _parse_pass_flag(flags: Flags, argument: str, names: Names) -> Strategy:
    """`--NAME=OPTIONS`, for a pass that was loaded or installed."""
    flag, _, options = argument.partition("=")
    name = flag.removeprefix("-").removeprefix("-")
    if not is_pass(name):
        known = {*flags.actions, *(each.name for each in known_passes())} - {PASS_FLAG[2:]}
        hint = "it may be one that only mlir-opt has, or a --load may be missing"
        problem = unknown("flag or pass", name, sorted(known), otherwise=hint)
        raise UnknownFlag(f"unrecognized argument {flag}: {problem}")
    return _parse(_on_the_module, f"{name}{{{options}}}", names)


def _expression(text: str, names: Names) -> Strategy:
    from .expressions import parse_strategy  # deferred for start-up time

    return parse_strategy(text, names)


def _pipeline(text: str, names: Names) -> Strategy:
    return _parse(drivers.pipeline, text, names)


def _upstream(pipeline: str, names: Names) -> Strategy:
    try:
        return drivers.mlir_opt(pipeline)
    except ValueError as error:
        raise UsageError(f"--mlir-opt: {error}") from None


def parse_rules(driver: _Driver, text: str, names: Names) -> Strategy:
    rules: list[Strategy] = []
    for name in text.split(","):
        found = names[name.strip()]
        try:
            rules += map(as_strategy, found if isinstance(found, list | tuple) else [found])
        except TypeError as error:
            raise UsageError(f"{error}: use --strategy") from None
    return driver(rules)


def _on_the_module(text: str) -> Strategy:
    """Parse passes to run on the module. As in mlir-opt, a pass for other ops is nested."""
    stages = [
        Pipeline(ANY, stage)
        if isinstance(stage, Pass) and not stage.admits("builtin.module")
        else stage
        for stage in parse_stages(text, ANY)
    ]
    return stages[0] if len(stages) == 1 and type(stages[0]) is Pass else Pipeline(ANY, *stages)


def _parse(parser: Callable[[str], Strategy], text: str, names: Names) -> Strategy:
    try:
        return parser(text)
    except ParseError as error:
        place = f"line {error.line}, " * ("\n" in text) + f"column {error.column}"
        raise UsageError(f"in the pipeline, {place}: {error.message}\n{error.excerpt}") from None


def _pdl(path: str, names: Names, fold: bool = True) -> Strategy:
    from .patterns import load_patterns  # deferred for start-up time

    return load_patterns(path, names, fold)


def _pdl_no_fold(path: str, names: Names) -> Strategy:
    return _pdl(path, names, fold=False)


def parse_sizes(text: str, names: Names) -> Strategy:
    """`f:4x8,_,16x?` is `specialize("f", (4, 8), None, (16, None))`."""
    function, colon, shapes = text.rpartition(":")
    if not colon or not function:
        raise UsageError(f"--specialize takes a function and shapes, as in 'f:4x?,_', not {text!r}")
    items = shapes.split(",") if shapes.strip() else []
    return drivers.specialize(function.removeprefix("@"), *map(_shape, map(str.strip, items)))


def _shape(text: str) -> tuple[int | None, ...] | None:
    if text == "_":
        return None
    if not _SHAPE.fullmatch(text):
        raise UsageError(f"--specialize: {text!r} is not a shape such as '4x?', or '_'")
    return tuple(None if size == "?" else int(size) for size in text.split("x"))
