"""`stratagem prove`: decide whether one MLIR file refines another."""

from __future__ import annotations

from argparse import Namespace
from importlib.util import find_spec
from typing import Any

from ..ir import parse
from . import files
from .errors import CommandError, UsageError
from .names import Names, add_load_flag

_STATUS = {"proved": 0, "refuted": 1, "unknown": 3}


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "prove",
        help="prove that one MLIR file refines another",
        description="Prove that each function of AFTER refines its namesake in BEFORE. "
        "The exit status is 0 if it is proved, 1 if it is refuted, and 3 if it is unknown.",
        allow_abbrev=False,
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("before", metavar="BEFORE", help="the original program, or - for standard input")
    add("after", metavar="AFTER", help="the rewritten program, or - for standard input")
    help = "give up after this long (default: 10)"
    add("--timeout", type=float, default=10.0, metavar="SECONDS", help=help)
    add("--poison", action="store_true", help="let arguments be poison too")
    add_load_flag(add)


def require_solver() -> None:
    if not (find_spec("z3") and find_spec("hypothesis")):
        problem = "proofs need Z3 and Hypothesis: pip install 'stratagem[proofs]'"
        raise CommandError(f"stratagem: error: {problem}")


def run(options: Namespace) -> int:
    if not options.timeout > 0:
        raise UsageError("--timeout must be a positive number of seconds")
    if options.before == options.after == "-":
        raise UsageError("only one of BEFORE and AFTER can be standard input")
    require_solver()
    # Deferred, so that the other commands start faster.
    from ..backends import ExecutionError
    from ..laws import prove

    Names(options.load)
    before, after = (parse(*files.read(path)) for path in (options.before, options.after))
    try:
        proof = prove(before, after, timeout=options.timeout, poison=options.poison)
    except ExecutionError as error:
        raise CommandError(str(error)) from None
    files.write("-", f"{proof}\n")
    return _STATUS[proof.status]
