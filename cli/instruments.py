"""Listeners that print or verify the program as soon as each pass has run."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from ..drivers.mlir.pipelines.stages import Pass, Pipeline
from ..ir import Op, VerifyError, to_text, verify
from ..ir.core.events import Instrument
from .errors import print_stderr


class PrintAfterPasses(Instrument):
    """`--mlir-print-ir-after-all`."""

    def __init__(self, options: Namespace) -> None:
        self.options = options

    def after_stage(self, stage: Any, outcome: Any) -> None:
        if isinstance(stage, Pipeline) or not isinstance(outcome, Op) or outcome.is_vacant:
            return
        name = f"{stage.title} ({stage.name})" if isinstance(stage, Pass) else stage
        text = as_text(outcome, self.options).rstrip("\n")
        print_stderr(f"// -----// IR Dump After {name} //----- //\n{text}\n")


class VerifyPasses(Instrument):
    """`--verify-each`. It verifies only the op that a pass ran on, to keep pipelines linear."""

    def after_stage(self, stage: Any, outcome: Any) -> None:
        if isinstance(stage, Pass) and isinstance(outcome, Op) and not outcome.is_vacant:
            try:
                verify(outcome)
            except VerifyError as error:
                error.add_note(f"found after the pass '{stage}' ran on {outcome.ir_describe()}")
                raise


def as_text(op: Op, options: Namespace) -> str:
    generic, locations = options.mlir_print_op_generic, options.mlir_print_debuginfo
    return to_text(op, generic=generic, locations=locations, local=options.mlir_print_local_scope)
