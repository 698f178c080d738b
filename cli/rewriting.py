"""From the text of one program to the text of the result, verifying on the way."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence

from ..drivers.mlir.pipelines.stages import Pass, Stage
from ..ir import Failure, Op, ParseError, VerifyError, parse, verify
from ..ir.core.events import Instrument
from ..ir.mlir.attributes.source import Source
from ..listeners import DialectCheck, Listener, Timing
from ..strategies import Strategy
from .blaming import blaming
from .instruments import Dump, VerifyPasses, as_text
from .meters import Meters
from .problems import StepFailed
from .reporting import Reporting
from .tracing import traced


def process(
    source: Source, steps: Sequence[Strategy], options: Namespace, meters: Meters, page: Reporting
) -> str:
    """The output. There is none for a program that goes wrong as its comments expect."""
    text, error, timing = "", None, Timing()
    try:
        with timing.measuring("Parser"), meters.measuring("Parser"):
            module = parse(source.text, source.name)
            verify(module)
        page.parsed(module)
        options.programs = [module]  # whoever holds the options decides when they are freed
        with (
            blaming(options.make_check, module) as witnesses,
            meters.measuring("Steps"),
            traced(options) as traces,
        ):
            listeners = [
                *traces,
                *witnesses,
                *_listeners(options, timing),
                *page.listeners,
                *meters.listeners,
            ]
            module = _rewrite(module, steps, listeners, options, page)
        options.programs.append(module)
        with timing.measuring("Output"), meters.measuring("Output"):
            text = as_text(module, options)
    except (ParseError, VerifyError, StepFailed) as problem:
        if not options.verify_diagnostics:
            raise
        error = problem
        page.failed(problem)
    finally:
        if options.mlir_timing:
            print(timing, file=sys.stderr)
    if options.verify_diagnostics:
        from .expectations import check

        check(source, error)
    return text


def _listeners(options: Namespace, timing: Timing) -> list[Listener]:
    """When a pass ends, the clock stops first, and the dump comes before any complaint."""
    listeners: list[Listener] = [DialectCheck(), VerifyPasses()] if options.verify_each else []
    listeners += [Dump(options)] if options.mlir_print_ir_after_all else []
    return [*listeners, timing] if options.mlir_timing else listeners


def _run(step: Strategy, module: Op, listeners: list[Listener], limit: int | None) -> Op | Failure:
    """A step that is no pass is timed and dumped as if it were one."""
    instruments = (
        [] if isinstance(step, Stage) else [x for x in listeners if isinstance(x, Instrument)]
    )
    for instrument in instruments:
        instrument.before_stage(step, str(step))
    result = step(module, listeners=listeners, max_steps=limit)
    for instrument in reversed(instruments):
        instrument.after_stage(step, result and result.root)
    return result


def _rewrite(
    module: Op,
    steps: Sequence[Strategy],
    listeners: list[Listener],
    options: Namespace,
    page: Reporting,
) -> Op:
    verified = module.ir_version.step
    for number, step in enumerate(steps, 1):
        page.step(number, step)
        result = _run(step, module, listeners, options.max_steps)
        if not result:
            raise StepFailed(module.location, result)
        module = result.root
        if options.verify_each and isinstance(step, Pass):
            verified = module.ir_version.step  # by `VerifyPasses`
        is_due = options.verify_each or number == len(steps)
        try:
            if is_due and module.ir_version.step is not verified:
                verify(module)
                verified = module.ir_version.step
        except VerifyError as error:
            if options.verify_each or number == 1:
                error.add_note(f"the program was valid before step {number}, {step}")
            else:
                error.add_note("the input was valid: --verify-each finds the step that broke it")
            raise
    return module
