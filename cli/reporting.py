"""`--report`: one HTML page for all the chunks and steps of a run."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from .. import listeners
from ..ir import Listener, Op
from ..strategies import Strategy
from .errors import format_error
from .files import writing_on_exit


class ReportWriter:
    """Tells the report what the command is doing. Without `--report`, it does nothing."""

    def __init__(self, steps: Sequence[Strategy], options: Namespace) -> None:
        self._path: str = options.report
        self._report: listeners.Report | None = None
        self._is_split = options.split_input_file
        self._programs = 0
        if self._path is not None:
            title = "<stdin>" if options.file == "-" else os.path.basename(options.file)
            self._report = listeners.Report(steps, title=title, times=options.mlir_timing)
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
        if self._report:
            text = format_error(error) if isinstance(error, Exception) else "interrupted"
            self._report.failed(text)

    def parsed(self, module: Op) -> None:
        if self._report:
            self._report.start_program(
                module, f"Input {self._programs}" if self._is_split else "Input"
            )

    def step(self, number: int, step: Strategy) -> None:
        if self._report:
            self._report.start_stage(number, step)

    def writing(self) -> AbstractContextManager[None]:
        """A context that writes the page when it ends, even if the run failed."""
        return writing_on_exit(self._path, self._report.html) if self._report else nullcontext()
