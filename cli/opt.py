"""`stratagem opt`: read MLIR, rewrite it and print it."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from ..ir.mlir.attributes.source import Source
from ..ir.mlir.text.decoding import decode
from ..strategies import Strategy
from ..strategies.groups import sifted
from . import chunks, files, passes, tracing
from .blaming import read_check
from .expressions import read_strategy
from .meters import Meters
from .names import Names
from .patterns import read_patterns
from .problems import UsageError, report
from .reporting import Reporting
from .rewriting import process
from .sizes import read_sizes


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
    add(
        "--disable-patterns",
        dest="disabled",
        action="append",
        default=[],
        metavar="RULE,...",
        help="leave these rules out of the groups that the steps name",
    )
    add("--statistics", action="store_true", help="report each rule's attempts, matches and time")
    add("--report", metavar="FILE.html", help="write a page that steps through the rewrites")
    add("--profile", metavar="FILE.json", help="write a timeline of passes and rules, for Perfetto")
    add(
        "--blame",
        metavar="CHECK",
        help="find the rewrite that breaks verify, run[:ENTRY[:ARG,...]] or a loaded function",
    )
    add("--max-steps", type=int, metavar="N", help="allow exactly so many rewrites in each step")
    add("--verify-each", action="store_true", help="verify after every step and every pass")
    add("--verify-diagnostics", action="store_true", help="match errors to expected-error comments")
    add("--split-input-file", action="store_true", help="treat '// -----' as the end of a program")
    add("--mlir-print-op-generic", action="store_true", help="print every op in generic syntax")
    add("--mlir-print-debuginfo", action="store_true", help="print locations")
    add("--mlir-print-ir-after-all", action="store_true", help="show what each pass leaves")
    add("--mlir-timing", action="store_true", help="report the time that each pass takes")
    add("--allow-unregistered-dialect", action="store_true", help="accepted; it is the default")

    tracing.add_flags(parser)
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
    step("--pdl", "FILE", read_patterns, "apply a file's PDL patterns greedily, and fold")
    step("--pdl-no-fold", "FILE", partial(read_patterns, fold=False), "the same, without folding")
    for name, (driver, help) in passes.DRIVERS.items():
        step(f"--{name}", "GROUP,...", partial(passes.read_rules, driver), help)
    step("--specialize", "F:SHAPE,...", read_sizes, "give a function's arguments sizes: 'f:4x?,_'")
    step("--pass-pipeline", "TEXT", passes.read_pipeline, "run 'builtin.module(func.func(cse))'")
    step("--pass", "NAME{OPTIONS}", passes.read_pass, "run any registered pass")
    passes.add_flags(steps)


def run(options: Namespace) -> int:
    if options.max_steps is not None and options.max_steps < 0:
        raise UsageError("--max-steps must not be negative")
    names = Names(options.load, (n.strip() for text in options.disabled for n in text.split(",")))
    with sifted(names.enabled):  # it reaches the groups that passes look up for themselves
        steps = [read(names) for read in options.steps]
    names.check_disabled()
    options.make_check = None if options.blame is None else read_check(options.blame, names)
    files.keep_apart(
        {
            "--trace-file": options.trace_file,
            "--profile": options.profile,
            "--report": options.report,
        },
        [options.file, options.output, *names.files_read],
    )
    source = decode(*files.read(options.file))
    with Meters(steps, options) as meters, Reporting(steps, options) as page:
        with meters.showing_progress():
            outputs, failures = _process_all(source, steps, options, meters, page)
        if not failures or options.output == "-":  # a file is written whole or not at all
            files.write(options.output, chunks.SEPARATOR.join(outputs))
    return 1 if failures else 0


def _process_all(
    source: Source, steps: list[Strategy], options: Namespace, meters: Meters, page: Reporting
) -> tuple[list[str], int]:
    """The output of each program, and how many failed."""
    outputs, failures = [], 0
    for chunk in chunks.split(source) if options.split_input_file else [source]:
        try:
            with page.program():
                outputs.append(process(chunk, steps, options, meters, page))
        except Exception as error:
            if not options.split_input_file or isinstance(error, BrokenPipeError):
                raise
            print(report(error), file=sys.stderr)
            outputs.append("")
            failures += 1
    return outputs, failures
