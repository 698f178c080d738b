"""Choosing a subcommand, and turning what goes wrong into a message and an exit status."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, HelpFormatter, Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from . import listing, opt, passes, run
from .problems import UsageError, report


class _Parser(ArgumentParser):
    """To find the terminal's width, argparse would import three compressors on every run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=partial(HelpFormatter, width=80), **options)


def read_options(argv: Sequence[str] | None = None) -> Namespace:
    parser = _Parser(prog="stratagem", description="Rewrite MLIR with composable strategies.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    opt.add_to(commands)
    run.add_to(commands)
    listing.add_to(commands)
    arguments = list(sys.argv[1:] if argv is None else argv)
    return parser.parse_args(passes.expand(arguments) if arguments[:1] == ["opt"] else arguments)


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
        print(report(error), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
