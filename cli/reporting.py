"""`--report`: one page for all the programs and steps of a run, however it ends."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .. import listeners
from ..ir import Listener, Op
from ..strategies import Strategy
from . import files, problems
from .problems import Problem


class Reporting:
    """On leaving it as a context, the page is written. Without `--report` it does nothing."""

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
        """Encloses the work on one program, from its text on."""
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
            text = problems.report(error) if isinstance(error, Exception) else "interrupted"
            self._report.failed(text)

    def parsed(self, module: Op) -> None:
        if self._report:
            self._report.start_program(
                module, f"Input {self._programs}" if self._is_split else "Input"
            )

    def step(self, number: int, step: Strategy) -> None:
        if self._report:
            self._report.start_stage(number, step)

    def __enter__(self) -> Reporting:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if self._report:
                files.write(self._path, self._report.html())
        except Problem as problem:
            if error is None:
                raise
            print(problem, file=sys.stderr)  # the run's own error matters more
