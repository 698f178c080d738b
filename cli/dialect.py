"""`stratagem dialect`: write a Python module for a dialect, from its TableGen declarations."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import Any

from . import files
from .errors import CommandError


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "dialect", help="generate a dialect from TableGen", allow_abbrev=False
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("inputs", nargs="+", metavar="FILE", help="a .td file, or the .json that llvm-tblgen dumps")
    add("-I", dest="includes", action="append", default=[], metavar="DIR", help="an include folder")
    add("-o", dest="output", default="-", metavar="NAME.py", help="by default, standard output")
    add("--dialect", metavar="NAME", help="which dialect, if the files declare several")
    add("--notice", default="", metavar="TEXT", help="a credit or a licence, for the header")


def run(options: Namespace) -> int:
    # Late, since the other commands do not need them.
    from ..ir.mlir.tablegen.module import generate
    from ..ir.mlir.tablegen.records import TableGenError

    files.check_distinct({"-o": None if options.output == "-" else options.output}, options.inputs)
    try:
        module = generate(options.inputs, options.includes, options.dialect, options.notice)
    except TableGenError as error:
        raise CommandError(str(error)) from None
    files.write(options.output, module.source)
    ops, missing = [name for name in module.names if name[0] not in "!#"], module.without_syntax
    summary = f"{len(ops)} ops, and {len(module.names) - len(ops)} types and attributes"
    if missing:
        summary += ". The following stay generic or opaque until you attach a syntax:"
    print(
        summary, *(f"  {name}: {why}" for name, why in missing.items()), sep="\n", file=sys.stderr
    )
    return 0
