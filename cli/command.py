"""Parsing the command line, running a subcommand, and reporting errors with an exit status."""

from __future__ import annotations

import os
import sys
from argparse import Action, ArgumentParser, HelpFormatter, Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from . import listing, opt, run, steps
from .errors import UsageError, format_error


class _Parser(ArgumentParser):
    """Has a fixed width. To detect it, argparse would import the slow `shutil` on every run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=partial(HelpFormatter, width=80), **options)


class _PrintVersion(Action):
    def __call__(self, parser: ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"stratagem {version('stratagem')}")
        parser.exit()


def parse_arguments(argv: Sequence[str] | None = None) -> Namespace:
    parser = _Parser(prog="stratagem", description="Rewrite MLIR with composable strategies.")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    opt.add_command(commands)
    run.add_command(commands)
    listing.add_command(commands)
    arguments = list(sys.argv[1:] if argv is None else argv)
    return parser.parse_args(steps.expand(arguments) if arguments[:1] == ["opt"] else arguments)


def execute(options: Namespace) -> int:
    try:
        return int(options.run(options))
    except BrokenPipeError:  # as in `stratagem opt ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        print("stratagem: interrupted", file=sys.stderr)
        return 130
    except Exception as error:
        print(format_error(error), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
