"""`--report`: one HTML page for all the chunks and steps of a run."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from .. import listeners
from ..ir import Listener, Op
from ..strategies import Strategy
from . import signals
from .errors import format_error
from .files import writing_on_exit


class ReportWriter:
    """Tells the report what the command is doing. Without `--report`, it does nothing."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._programs = 0
        self._last_error: BaseException | None = None
        self.expect(())

    def expect(self, steps: Sequence[Strategy]) -> None:
        """Start a page that lists the rules of `steps`."""
        options = self._options
        self._report = None if options.report is None else _new_report(steps, options)
        self.listeners: list[Listener] = [self._report] if self._report else []

    @contextmanager
    def program(self) -> Iterator[None]:
        """A context for the work on one program, including parsing it."""
        self._programs += 1
        if self._report:
            self._report.start_program(None)
        try:
            yield
        except BaseException as error:
            self.failed(error)
            raise

    def failed(self, error: BaseException) -> None:
        if self._report and error is not self._last_error:
            self._last_error = error
            self._report.failed(format_error(error))

    def parsed(self, module: Op) -> None:
        if self._report:
            name = f"Input {self._programs}" if self._options.split_input_file else "Input"
            with signals.deferred():
                self._report.start_program(module, name)

    def step(self, number: int, step: Strategy) -> None:
        if self._report:
            self._report.start_stage(number, step)

    def writing(self) -> AbstractContextManager[None]:
        """A context that writes the page when it ends, even if the run failed."""
        if self._report is None:
            return nullcontext()
        return writing_on_exit(self._options.report, self._html, self.failed)

    def _html(self) -> str:
        assert self._report is not None
        return self._report.html()


def _new_report(steps: Sequence[Strategy], options: Namespace) -> listeners.Report:
    class Report(listeners.Report):  # defined here, so that other runs do not import its base
        def on_rewrite(self, rewrite: listeners.Rewrite) -> None:
            with signals.deferred():
                super().on_rewrite(rewrite)

    title = "<stdin>" if options.file == "-" else os.path.basename(options.file)
    return Report(steps, title=title, times=options.mlir_timing)
