"""`stratagem run`: call a function of an MLIR file, and print its results."""

from __future__ import annotations

import re
from argparse import Namespace
from typing import Any

from ..ir import parse, verify
from . import files
from .errors import CommandError, UsageError
from .names import Names, add_load_flag


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "run",
        help="run a function of an MLIR file",
        usage="%(prog)s FILE [options] [ARG ...]",
        description="Call a function, and print its results, one a line.",
        allow_abbrev=False,
    )
    parser.set_defaults(run=run)
    # argparse accepts -1 as an argument, but would treat -1e3, -0x10 and -inf as options.
    parser._negative_number_matcher = re.compile(r"-([\d.]|inf|nan)", re.IGNORECASE)
    add = parser.add_argument
    add("file", metavar="FILE", help="the input, or - for standard input")
    # With nargs="*", the arguments could not come after an option.
    help = "one per parameter: a number, true or false, or for an array [[1, 2], [3, 4]]"
    add("arguments", nargs="+", default=[], metavar="ARG", help=help).required = False
    add("--entry", default="main", metavar="NAME", help="the function to call (default: main)")
    help = "python (default), native for tensors, linalg and vector, or jax for StableHLO"
    add("--backend", default="python", metavar="NAME", help=help)
    add("--fuel", type=int, metavar="N", help="stop after N loop iterations and calls")
    add("--emit-python", action="store_true", help="print the Python source instead of running it")
    add_load_flag(parser.add_argument)


def run(options: Namespace) -> int:
    # Deferred, so that the other commands start faster.
    from ..backends import ArgumentError, ExecutionError, compile_module, to_python
    from ..backends.comparing import observe
    from ..backends.compiled import BACKENDS, functions_of
    from . import values

    if options.fuel is not None and options.fuel < 0:
        raise UsageError("--fuel must not be negative")
    if options.backend not in BACKENDS:
        raise UsageError(f"--backend can be {', '.join(BACKENDS)}, not '{options.backend}'")
    if options.backend != "python" and (options.emit_python or options.fuel is not None):
        raise UsageError("--fuel and --emit-python need --backend=python")
    Names(options.load)
    data, source = files.read(options.file)
    module = parse(data, source)
    verify(module)
    known = functions_of(module)
    entry = options.entry if options.entry in known else options.entry.removeprefix("@")
    if entry not in known:
        hint = f"--entry can be {', '.join(known)}" if known else "it has no functions"
        raise CommandError(f"stratagem: error: '{source}' has no function '{entry}': {hint}")
    try:
        if options.emit_python:
            files.write("-", to_python(module, only=[entry], fuel=options.fuel))
            return 0
        compiled = compile_module(module, backend=options.backend, only=[entry], fuel=options.fuel)
        function = compiled[entry]
        arguments = values.parse_values(options.arguments, function.signature, options.backend)
        results = observe(function, arguments, None).values()
    except ImportError as error:
        raise CommandError(f"stratagem: error: {error}") from None
    except ArgumentError as error:
        raise UsageError(error.message) from None
    except ExecutionError as error:
        raise CommandError("\n".join([str(error), *getattr(error, "__notes__", ())])) from None
    types = function.signature.results
    files.write("-", "".join(f"{values.show(*pair)}\n" for pair in zip(results, types)))
    return 0
