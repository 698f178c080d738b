"""`stratagem opt`: read MLIR, rewrite it and print it."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import Any

from ..ir.mlir.text.decoding import decode
from ..strategies.groups import filtering_groups
from . import chunks, files, steps as step_flags, tracing
from .blame import parse_check
from .errors import UsageError, format_error
from .meters import Meters
from .names import Names, add_load_flag
from .reporting import ReportWriter
from .rewriting import process


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "opt",
        help="rewrite an MLIR file",
        description="Read MLIR, apply the steps in the order given, and print the result.",
        allow_abbrev=False,
    )
    parser.set_defaults(run=run, steps=[])
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="the input (default: stdin)")
    add("-o", dest="output", default="-", metavar="OUT", help="the output (default: stdout)")
    add_load_flag(parser)
    add(
        "--disable-patterns",
        dest="disabled",
        action="append",
        default=[],
        metavar="RULE,...",
        help="remove these rules from the groups that the steps use",
    )
    add("--statistics", action="store_true", help="report each rule's attempts, matches and time")
    add("--report", metavar="FILE.html", help="write a page that steps through the rewrites")
    add("--profile", metavar="FILE.json", help="write a timeline of passes and rules, for Perfetto")
    checks = "verify, run[:ENTRY[:ARG,...]] or a loaded function"
    add("--blame", metavar="CHECK", help=f"find the rewrite that makes a check fail: {checks}")
    add("--max-steps", type=int, metavar="N", help="allow at most N rewrites in each step")
    add("--verify-each", action="store_true", help="verify after every step and every pass")
    add("--verify-diagnostics", action="store_true", help="check expected-error comments")
    add("--split-input-file", action="store_true", help="split the input at '// -----' lines")
    add("--mlir-print-op-generic", action="store_true", help="print every op in generic syntax")
    add("--mlir-print-debuginfo", action="store_true", help="print locations")
    add("--mlir-print-ir-after-all", action="store_true", help="print the IR after each pass")
    add("--mlir-timing", action="store_true", help="report the time that each pass takes")
    add("--allow-unregistered-dialect", action="store_true", help="always on")

    tracing.add_flags(parser)
    step_flags.add_flags(parser)


def run(options: Namespace) -> int:
    if options.max_steps is not None and options.max_steps < 0:
        raise UsageError("--max-steps must not be negative")
    names = Names(options.load, (n.strip() for text in options.disabled for n in text.split(",")))
    with filtering_groups(names.without_disabled):  # also for the groups that passes look up
        steps = [build(names) for build in options.steps]
    names.check_disabled()
    options.make_check = None if options.blame is None else parse_check(options.blame, names)
    paths = options.trace_file, options.profile, options.report
    extras = dict(zip(("--trace-file", "--profile", "--report"), paths))
    files.check_distinct(extras, [options.file, options.output, *names.files_read])
    source = decode(*files.read(options.file))
    meters, page = Meters(steps, options), ReportWriter(steps, options)
    outputs, failures = [], 0
    with meters.reporting(), page.writing():
        with meters.showing_progress():
            for chunk in chunks.split(source) if options.split_input_file else [source]:
                try:
                    with page.program():
                        outputs.append(process(chunk, steps, options, meters, page))
                except Exception as error:
                    if not options.split_input_file or isinstance(error, BrokenPipeError):
                        raise
                    print(format_error(error), file=sys.stderr)
                    outputs.append("")
                    failures += 1
        if not failures or options.output == "-":  # never write a partial result to a file
            files.write(options.output, chunks.SEPARATOR.join(outputs))
    return 1 if failures else 0
