"""Parsing, verifying, rewriting and printing one program."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext

from .. import listeners as library
from ..drivers.mlir.pipelines.stages import Pass, Stage
from ..ir import Failure, Listener, Op, ParseError, VerifyError, equivalent, parse, to_text, verify
from ..ir.core.events import Instrument
from ..ir.mlir.attributes.source import Source
from ..strategies import Strategy
from .errors import CommandError, StepFailed, print_stderr
from .instruments import PrintAfterPasses, VerifyPasses, as_text
from .meters import Meters
from .reporting import ReportWriter
from .tracing import traced


def process(
    source: Source, steps: list[Strategy], options: Namespace, meters: Meters, page: ReportWriter
) -> str:
    """Return the output text. It is empty if the program fails as its comments expect."""
    if not options.verify_diagnostics:
        return _process(source, steps, options, meters, page)
    from . import diagnostics  # deferred for start-up time

    text, error = "", None
    with diagnostics.collecting() as reported:
        try:
            text = _process(source, steps, options, meters, page)
        except (ParseError, VerifyError, StepFailed) as problem:
            error = problem
            page.failed(problem)
    diagnostics.check(source, error, reported, options.verify_diagnostics == "only-expected")
    return text


def _process(
    source: Source, steps: list[Strategy], options: Namespace, meters: Meters, page: ReportWriter
) -> str:
    timing = library.Timing() if options.mlir_timing else None
    timed = timing.measuring if timing else nullcontext
    try:
        with timed("Parser"), meters.measuring("Parser"):
            module = parse(source.text, source.name)
            verify(module)
            if options.verify_roundtrip:
                _verify_roundtrip(module)
        page.parsed(module)
        options.programs = [module]  # kept alive, so that `__main__` can skip freeing them
        with (
            options.blaming(module) as blame_traces,
            meters.measuring("Steps"),
            traced(options) as traces,
        ):
            listeners = [*traces, *blame_traces, *_listeners(options, timing)]
            listeners += page.listeners + meters.listeners
            module = _rewrite(module, steps, listeners, options, page)
        options.programs.append(module)
        with timed("Output"), meters.measuring("Output"):
            return as_text(module, options)
    finally:
        if timing:
            print_stderr(timing)


def _verify_roundtrip(module: Op) -> None:
    """`--verify-roundtrip`: the input must parse back from both of its printed forms."""
    for form in "custom", "generic":
        text = to_text(module, generic=form == "generic", locations=True)
        if not equivalent(module, parse(text, f"<the input in {form} form>")):
            message = f"the input is different after it is printed in {form} form and parsed"
            raise CommandError(module.location.diagnostic(message))


def _listeners(options: Namespace, timing: Listener | None) -> list[Listener]:
    """Hooks after a pass run in reverse: timing stops, the IR is printed, then it is verified."""
    checks = [library.DialectCheck, VerifyPasses] if options.verify_each else []
    listeners: list[Listener] = [check() for check in checks]
    listeners += [PrintAfterPasses(options)] if options.mlir_print_ir_after_all else []
    return [*listeners, timing] if timing else listeners


def _run(step: Strategy, module: Op, listeners: list[Listener], limit: int | None) -> Op | Failure:
    """Run a step. One that is not a pass is timed and printed as if it were."""
    is_stage = isinstance(step, Stage)  # which calls the instruments itself
    instruments = [each for each in listeners if isinstance(each, Instrument) and not is_stage]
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
    page: ReportWriter,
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
        must_verify = options.verify_each or number == len(steps)
        try:
            if must_verify and module.ir_version.step is not verified:
                verify(module)
                verified = module.ir_version.step
        except VerifyError as error:
            if options.verify_each or number == 1:
                error.add_note(f"the program was valid before step {number}, {step}")
            else:
                error.add_note("the input was valid: --verify-each finds the step that broke it")
            raise
    return module
