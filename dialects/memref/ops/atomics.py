"""Atomic read-modify-write ops."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve

from ....ir import Op
from ....ir.mlir.kit import (
    FLOAT,
    INDEX,
    INTEGER,
    TERMINATOR,
    Enum,
    Many,
    OpDef,
    Property,
    Single,
    memref_of,
    operand,
    operands,
    prop,
    region,
    result,
)
from ....ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import RANKED, CheckedOp, element_type, ensure, shape_of, type_of
from ...shaped_common.mixed import Index, as_values
from .properties import with_effects

_NUMBERS = memref_of(INTEGER | FLOAT) & RANKED
_KINDS = Enum(
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
)


class atomic_rmw(
    CheckedOp,
    name="memref.atomic_rmw",
    traits=with_effects("read", "write"),
    syntax="$kind $value `,` $memref `[` $indices `]` attr-dict "
    "`:` `(` type($value) `,` type($memref) `)` `->` type($result)",
    relations=[element_type("value", "memref"), element_type("result", "memref")],
):
    """Combines `value` into an element, returning the old one: `atomic_rmw("addi", x, m, [i])`."""

    kind: Property[str] = prop(_KINDS)
    value: Single = operand()
    memref: Single = operand(_NUMBERS)
    indices: Many = operands(INDEX)
    result = result()

    def __init__(
        self, kind: str, value: Operand, memref: Operand, indices: Iterable[Index] = ()
    ) -> None:
        self.ir_build(kind=kind, value=value, memref=memref, indices=as_values(indices))

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(
            len(op.indices) == len(shape_of(op.memref)),
            "expects the number of subscripts to be equal to memref rank",
        )
        is_float = op.kind.endswith("f")
        wanted = "a floating-point" if is_float else "an integer"
        ensure(
            op.kind in ("assign", "maxnumf", "minnumf") or FLOAT.accepts(op.type) == is_float,
            f"with kind '{op.kind}' expects {wanted} type",
        )


class atomic_yield(
    OpDef,
    name="memref.atomic_yield",
    traits=TERMINATOR,
    syntax="$value attr-dict `:` type($value)",
    parents="memref.generic_atomic_rmw",
):
    """Returns the new element to the enclosing `generic_atomic_rmw`."""

    value: Single = operand()

    @classmethod
    def verify(cls, op: Op) -> None:
        if op.parent is not None and len(op.parent.results) == 1:
            found, wanted = op.value.type, op.parent.type
            ensure(
                found is wanted,
                f"types mismatch between yield op: '{found}' and its parent: '{wanted}'",
            )


class generic_atomic_rmw(
    OpDef,
    name="memref.generic_atomic_rmw",
    traits=evolve(with_effects("read", "write"), recursive=True),
    syntax="$memref `[` $indices `]` `:` type($memref) $body attr-dict",
    relations=[element_type("result", "memref")],
):
    """Atomically replaces an element with the result of `body`, which may run more than once."""

    memref: Single = operand(_NUMBERS)
    indices: Many = operands(INDEX)
    body = region(terminator=atomic_yield.op_name)
    result = result()

    def __init__(self, memref: Operand, indices: Iterable[Index], body: BodyLike) -> None:
        element = [type_of(memref).element]
        built = build_body(body, element, lambda values: atomic_yield(*values))
        check_yielded_types(self.op_name, built, atomic_yield.op_name, element)
        self.ir_build(memref=memref, indices=as_values(indices), body=built)

    @classmethod
    def verify(cls, op: Op) -> None:
        arguments: Any = op.body.entry.arguments if op.body.entry else ()
        ensure(len(arguments) == 1, "expected single number of entry block arguments")
        ensure(arguments[0].type is op.type, "expected block argument of the same type result type")
        ensure(
            not any(inner.traits.effects for inner in op.walk() if inner != op),
            "body of 'memref.generic_atomic_rmw' should contain only operations "
            "with no side effects",
        )
