"""StableHLO's ops without regions: builders that infer types, and irregular syntax."""

from __future__ import annotations

from typing import Any

from ...ir import Attribute, kit
from . import families, generated  # noqa: F401
from .directives import function_type, same_types

OF_VALUE = kit.inferred("output", lambda value: getattr(value, "type", None), "value")


class constant(generated.constant, syntax="attr-dict $value", relations=[OF_VALUE]):
    def __init__(self, value: Attribute) -> None:
        self.ir_build(value=value)

    @classmethod
    def parse(cls, p: kit.Parser) -> Any:
        """A quantized constant, whose type is not its value's, has most of the generic syntax."""
        at = p.position
        if not p.accept("("):
            found: Any = super().parse(p)
            return found if any(found.types) else p.error("expected a value that has a type", at)
        p.expect(")")
        op = kit.ParsedOp()
        if p.accept("<"):
            op.properties = p.dictionary()
            p.expect(">")
        op.attributes = p.dictionary()
        p.expect(":")
        signature = function_type(p)
        op.operand_types, op.types = signature.inputs, signature.results
        return op


class clamp(generated.clamp, directives=same_types(3)):
    pass
