"""A listener that checks that rules create ops only of the dialects that they declare."""

from __future__ import annotations

from typing import Any

from ..ir import Handle, IRError, Op
from ..ir.core.events import Instrument


class DialectCheck(Instrument):
    """Raises `IRError` when a rule with `produces=` creates an op of another dialect.

    Copies of the matched op, or of ops nested in it, are allowed whatever their dialect.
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
        allowed = rule.produces
        others = [op for op in made if not op.is_vacant and op.name.split(".")[0] not in allowed]
        copied = {op.name for op in place.walk()} if others else ()
        for op in others:
            if op.name not in copied:
                declared = ", ".join(sorted(allowed)) or "nothing"
                raise IRError(
                    f"rule '{rule.name}' says that it produces {declared}, "
                    f"but made {op.ir_describe()}"
                )
