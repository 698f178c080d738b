"""Parsing the command line, running a subcommand, and reporting errors with an exit status."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, HelpFormatter, Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from . import opt
from .errors import UnknownFlag, UsageError, discard, format_error, print_stderr
from .flags import PASS_FLAG, PrintVersion
from .signals import Stopped


class _Parser(ArgumentParser):
    """Has a fixed width. To detect it, argparse would import the slow `shutil` on every run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=partial(HelpFormatter, width=80), **options)


def parse_arguments(argv: Sequence[str] | None = None) -> Namespace:
    if sys.stderr is None:  # it is closed, and `print` and argparse would use standard output
        sys.stderr = open(os.devnull, "w", errors="backslashreplace")  # noqa: SIM115
    parser = _Parser(prog="stratagem", description="Rewrite MLIR with composable strategies.")
    parser.add_argument("--version", action=PrintVersion)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    flags = opt.add_command(commands)
    given = arguments = list(sys.argv[1:] if argv is None else argv)
    if given[:1] == ["opt"]:
        arguments = flags.translate(given)
    else:
        from . import dialect, listing, prove, run  # deferred for the start-up time of `opt`

        for each in run, prove, listing, dialect:
            each.add_command(commands)
    options, extra = parser.parse_known_args(arguments, Namespace(command_line=given))
    if extra:  # an unknown flag may be the cause, if its value was taken for the input
        unknown = [each.partition("=")[2] for each in arguments if each.startswith(PASS_FLAG)]
        parser.error(f"unrecognized arguments: {' '.join([*unknown, *extra])}")
    return options


def execute(options: Namespace) -> int:
    try:
        return int(options.run(options))
    except BrokenPipeError:  # as in `stratagem opt ... | head`
        discard(sys.stdout)
        return 1
    except KeyboardInterrupt as stop:
        print_stderr(format_error(stop))
        return stop.status if isinstance(stop, Stopped) else 130
    except Exception as error:
        print_stderr(format_error(error))
        if isinstance(error, UnknownFlag):
            raise SystemExit(2) from None
        return 2 if isinstance(error, UsageError) else 1
