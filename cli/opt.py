"""`stratagem opt`: read MLIR, rewrite it and print it."""

from __future__ import annotations

from argparse import Namespace
from contextlib import nullcontext
from functools import partial
from typing import Any

from ..ir.mlir.attributes.source import Source
from ..ir.mlir.text.decoding import decode
from ..strategies import Strategy
from ..strategies.groups import filtering_groups
from . import chunks, files, signals, steps as step_flags, tracing
from .chunks import DEFAULT_MARKER
from .errors import FileError, UsageError, format_error, print_stderr
from .flags import Flags, PrintVersion
from .meters import Meters
from .names import Names, add_load_flag
from .reporting import ReportWriter
from .rewriting import process

_WITHOUT_EFFECT = (
    "--mlir-disable-threading",
    "--mlir-print-assume-verified",
    "--mlir-print-op-on-diagnostic",
)
"""mlir-opt's switches that cannot change the output here."""


def add_command(commands: Any) -> Flags:
    parser = commands.add_parser(
        "opt",
        help="rewrite an MLIR file",
        usage="%(prog)s [FILE] [-o OUT] [options] [steps]",
        description="Read MLIR (by default from stdin), apply the steps in order, and print it.",
        epilog="As in mlir-opt, a flag may have one dash, a switch takes =true or =false, and any "
        "pass, including a loaded one, can be given as --NAME or --NAME=OPTIONS.",
        allow_abbrev=False,
        add_help=False,
    )
    parser.set_defaults(run=run, steps=[])
    flags = Flags(parser)
    add = flags.group()
    switch = partial(add, action="store_true")
    flags.actions["help"] = parser.add_argument("-h", "--help", action="help", help="show help")
    add("--version", action=PrintVersion)
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="the input file")
    add("-o", dest="output", default="-", metavar="OUT", help="the output (default: stdout)")
    add_load_flag(add)
    add(
        "--disable-patterns",
        dest="disabled",
        action="append",
        default=[],
        metavar="RULE,...",
        help="remove these rules from the groups that the steps use",
    )
    switch("--statistics", help="report each rule's attempts, matches and time")
    add("--report", metavar="FILE.html", help="write a page that steps through the rewrites")
    add("--profile", metavar="FILE.json", help="write a timeline of passes and rules, for Perfetto")
    checks = "verify, prove, run[:ENTRY[:ARG,...]] or a loaded function"
    add("--blame", metavar="CHECK", help=f"find the rewrite that makes a check fail: {checks}")
    add("--blame-backend", metavar="NAME", help="for --blame=run: python (default), native or jax")
    help = "for --blame=run: let a float x change by X * (1 + |x|)"
    add("--blame-tolerance", type=float, metavar="X", help=help)
    add("--max-steps", type=int, metavar="N", help="allow at most N rewrites in each step")
    switch("--verify-each", help="verify after every step and every pass")
    switch("--verify-roundtrip", help="check that the input can be printed and parsed back")
    help = "check expected-error comments; with =only-expected, allow other errors"
    add("--verify-diagnostics", nargs="?", const="all", choices=["all", "only-expected"], help=help)
    help = "split the input at '// -----', or at the marker given after ="
    add("--split-input-file", nargs="?", const=DEFAULT_MARKER, metavar="=MARKER", help=help)
    help = "the line between the results of --split-input-file"
    add("--output-split-marker", default=DEFAULT_MARKER, metavar="TEXT", help=help)
    switch("--mlir-print-op-generic", help="print every op in generic syntax")
    switch("--mlir-print-debuginfo", help="print locations")
    switch("--mlir-print-local-scope", help="print without aliases and resources")
    switch("--mlir-print-ir-after-all", help="print the IR after each pass")
    switch("--mlir-timing", help="report the time that each pass takes")
    switch("--allow-unregistered-dialect", default=True, help="always on")
    for flag in _WITHOUT_EFFECT:
        switch(flag, help="accepted, and has no effect")
    tracing.add_flags(flags)
    step_flags.add_flags(flags)
    return flags


def run(options: Namespace) -> int:
    paths = options.trace_file, options.profile, options.report
    extras = dict(zip(("--trace-file", "--profile", "--report"), paths))
    inputs = [options.file, *options.load, *step_flags.files_read(options.steps)]
    files.check_distinct(extras, [*inputs, options.output])
    page = ReportWriter(options)
    with signals.raising(), page.writing():  # any failure from here on replaces an earlier page
        steps = _build_steps(options)
        page.expect(steps)
        source = decode(*files.read(options.file))
        meters = Meters(steps, options)
        with meters.reporting():
            outputs, failures = _process_chunks(source, steps, options, meters, page)
            if not failures or options.output == "-":  # never write a partial result to a file
                files.write(options.output, f"{options.output_split_marker}\n".join(outputs))
    return 1 if failures else 0


def _build_steps(options: Namespace) -> list[Strategy]:
    if options.max_steps is not None and options.max_steps < 0:
        raise UsageError("--max-steps must not be negative")
    names = Names(options.load, (n.strip() for text in options.disabled for n in text.split(",")))
    flag = f"-o{options.output}"
    if flag in options.command_line and step_flags.is_pass(flag[1:].partition("=")[0]):
        raise UsageError(f"{flag} is ambiguous: write -{flag} for the pass, or -o {options.output}")
    with filtering_groups(names.without_disabled):  # also for the groups that passes look up
        steps = [build(names) for build in options.steps]
    names.check_disabled()
    options.blaming = lambda module: nullcontext([])
    if (options.blame, options.blame_backend, options.blame_tolerance) != (None, None, None):
        from .blame import blaming, parse_check  # deferred for start-up time

        options.blaming = partial(blaming, parse_check(options, names))
    return steps


def _process_chunks(
    source: Source, steps: list[Strategy], options: Namespace, meters: Meters, page: ReportWriter
) -> tuple[list[str], int]:
    """Return the output of each chunk, and the number that failed."""
    marker, outputs, failures = options.split_input_file, [], 0
    with tracing.trace_file(options.trace_file) as jsonl, meters.showing_progress():
        options.jsonl = jsonl
        for chunk in chunks.split(source, marker) if marker else [source]:
            try:
                with page.program():
                    outputs.append(process(chunk, steps, options, meters, page))
            except Exception as error:
                if not marker or isinstance(error, BrokenPipeError | FileError):
                    raise
                print_stderr(format_error(error))
                outputs.append("")
                failures += 1
    return outputs, failures
