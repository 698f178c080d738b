"""From the text of one program to the text of the result, verifying on the way."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence

from ..ir import Op, ParseError, VerifyError, parse, to_text, verify
from ..ir.attributes.source import Source
from ..listeners import DialectCheck, Listener, Trace
from ..strategies import Strategy
from . import expectations
from .problems import StepFailed


def process(source: Source, steps: Sequence[Strategy], options: Namespace) -> str:
    """The output. There is none for a program that goes wrong as its comments expect."""
    text, error = "", None
    try:
        module = _rewrite(parse(source.text, source.name), steps, options)
        text = to_text(
            module, generic=options.mlir_print_op_generic, locations=options.mlir_print_debuginfo
        )
    except (ParseError, VerifyError, StepFailed) as problem:
        if not options.verify_diagnostics:
            raise
        error = problem
    if options.verify_diagnostics:
        expectations.check(source, error)
    return text


def _rewrite(module: Op, steps: Sequence[Strategy], options: Namespace) -> Op:
    verify(module)
    listeners: list[Listener] = [Trace(sys.stderr, keep=False)] if options.trace else []
    listeners += [DialectCheck()] if options.verify_each else []
    for number, step in enumerate(steps, 1):
        result = step(module, listeners=listeners, max_steps=options.max_steps)
        if not result:
            raise StepFailed(module.location, result)
        module = result.root
        try:
            if options.verify_each or number == len(steps):
                verify(module)
        except VerifyError as error:
            if options.verify_each or number == 1:
                error.add_note(f"the program was valid before step {number}, {step}")
            else:
                error.add_note("the input was valid: --verify-each finds the step that broke it")
            raise
    return module
