"""`stratagem opt`: read MLIR, rewrite it and print it."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from ..drivers import greedy, one_shot
from ..ir import parse, to_text
from ..listeners import Trace
from ..strategies import Strategy, apply_once, choice
from ..strategies.core import as_strategy
from . import files
from .expressions import read_strategy
from .names import Names
from .problems import Problem, UsageError

_PASSES = {
    "--canonicalize": ("canonicalize", "fold and simplify"),
    "--cse": ("cse", "merge common subexpressions"),
    "--dce": ("dce", "erase dead ops and unreachable blocks"),
    "--loop-invariant-code-motion": ("loop_invariant_code_motion", "hoist ops out of loops"),
    "--inline": ("func.inline", "inline calls"),
}


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "opt",
        help="rewrite an MLIR file",
        description="Read MLIR, apply the steps in the order given, and print the result.",
        allow_abbrev=False,
    )
    parser.set_defaults(run=run, steps=[])
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="the input (default: standard input)")
    add(
        "-o",
        dest="output",
        default="-",
        metavar="OUT",
        help="the output (default: standard output)",
    )
    add(
        "--load",
        action="append",
        default=[],
        metavar="FILE.py",
        help="run a file of rules, groups or dialects, and use its names",
    )
    add("--trace", action="store_true", help="write each edit to standard error")
    add("--max-steps", type=int, metavar="N", help="allow exactly so many rewrites in each step")
    add("--mlir-print-op-generic", action="store_true", help="print every op in generic syntax")
    add("--mlir-print-debuginfo", action="store_true", help="print locations")
    add("--allow-unregistered-dialect", action="store_true", help="accepted; it is the default")

    steps = parser.add_argument_group("steps")

    def step(flag: str, metavar: str, read: Callable[[str, Names], Strategy], help: str) -> None:
        # Names can be looked up only once every --load has run.
        steps.add_argument(
            flag,
            dest="steps",
            action="append",
            type=lambda text: partial(read, text),
            metavar=metavar,
            help=help,
        )

    step("--strategy", "EXPR", read_strategy, "run a strategy, such as 'normalize(a | b)'")
    step(
        "--apply-greedily", "GROUP,...", partial(_driven, greedy), "apply rules until none matches"
    )
    step("--one-shot", "GROUP,...", partial(_driven, one_shot), "offer each op to the rules once")
    step("--apply-once", "GROUP,...", partial(_driven, _once), "apply the first rule that matches")
    for flag, (name, help) in _PASSES.items():
        steps.add_argument(
            flag, dest="steps", action="append_const", const=partial(read_strategy, name), help=help
        )


def run(options: Namespace) -> int:
    if options.max_steps is not None and options.max_steps < 0:
        raise UsageError("--max-steps must not be negative")
    names = Names()
    for path in options.load:
        names.load(path)
    steps = [read(names) for read in options.steps]
    module = parse(*files.read(options.file))
    listeners = [Trace(sys.stderr, keep=False)] if options.trace else []
    for step in steps:
        result = step(module, listeners=listeners, max_steps=options.max_steps)
        if not result:
            raise Problem(
                module.location.diagnostic("the strategy failed") + "\n" + result.explain()
            )
        module = result.root
    text = to_text(
        module, generic=options.mlir_print_op_generic, locations=options.mlir_print_debuginfo
    )
    files.write(options.output, text)
    return 0


def _driven(driver: Callable[[list[Strategy]], Strategy], text: str, names: Names) -> Strategy:
    rules: list[Strategy] = []
    for name in text.split(","):
        found = names[name.strip()]
        try:
            rules += map(as_strategy, found if isinstance(found, list | tuple) else [found])
        except TypeError as error:
            raise UsageError(f"{error}: use --strategy") from None
    return driver(rules)


def _once(rules: list[Strategy]) -> Strategy:
    return apply_once(choice(*rules))
