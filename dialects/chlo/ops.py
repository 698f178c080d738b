"""The syntax of chlo that is not in its declarations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...ir import Attribute, attributes, kit
from ..stablehlo.attributes import DIMS, STRUCT, Dims, Versioned
from ..stablehlo.directives import function_type
from ..stablehlo.families import HloOp, ops_of
from ..stablehlo.ops import OF_VALUE
from . import generated

kit.attach(*ops_of(generated))(HloOp)


class RaggedDotDimensionNumbersAttr(
    generated.RaggedDotDimensionNumbersAttr, Versioned, syntax=STRUCT
):
    lhs_batching_dimensions: Dims = kit.parameter(DIMS, default=())
    rhs_batching_dimensions: Dims = kit.parameter(DIMS, default=())
    lhs_contracting_dimensions: Dims = kit.parameter(DIMS, default=())
    rhs_contracting_dimensions: Dims = kit.parameter(DIMS, default=())
    lhs_ragged_dimensions: Dims = kit.parameter(DIMS, default=())
    rhs_group_dimensions: Dims = kit.parameter(DIMS, default=())


class constant(generated.constant, relations=[OF_VALUE]):
    def __init__(self, value: Attribute) -> None:
        self.ir_build(value=value)


def _parse_signature(p: kit.Parser, inits: Sequence[Any] | None) -> Sequence[Any]:
    found = function_type(p)
    outputs = max(0, len(found.results) - len(inits or ()))
    return found.inputs, found.results[:outputs], found.results[outputs:]


_SIGNATURE = kit.Directive(
    _parse_signature,
    lambda p, _, types, *results: p.write(p.type(attributes.FunctionType(types, sum(results, ())))),
    lambda inits, types, outputs, carries: len(inits) == len(carries),
)


class scan(
    generated.scan,
    syntax="`(` $inputs `)` `inits` ` ` `(` $inits `)` `dimension` `=` $dimension"
    " attr-dict-with-keyword $body `:`"
    " custom<Signature>(ref($inits), type(operands), type($outputs), type($carries))",
    directives={"Signature": _SIGNATURE},
):
    pass
