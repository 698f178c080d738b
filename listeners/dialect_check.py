"""Holding rules to the dialects that they say they produce."""

from __future__ import annotations

from typing import Any

from ..ir import Handle, IRError, Op
from ..ir.core.events import Instrument


class DialectCheck(Instrument):
    """Raises `IRError` when a rule with `produces=` makes an op of another dialect.

    A rule may also copy what is in the op that it rewrites.
    """

    def after_rule(self, rule: Any, place: Handle, result: Handle) -> None:
        if rule.produces is None or not isinstance(place, Op) or not isinstance(result, Op):
            return
        version = result.ir_version
        made = (
            Op(version, slot)
            for step in reversed(list(version.step.back_to(place.ir_version.step)))
            for kind, slot in step.where[0]
            if kind == "insert"
        )
        strays = [op for op in made if not op.is_vacant and _dialect(op) not in rule.produces]
        copied = {op.name for op in place.walk()} if strays else ()
        for op in strays:
            if op.name not in copied:
                declared = ", ".join(sorted(rule.produces)) or "nothing"
                raise IRError(
                    f"rule '{rule.name}' says that it produces {declared}, "
                    f"but made {op.ir_describe()}"
                )


def _dialect(op: Op) -> str:
    return op.name.partition(".")[0]
